"""Sentences that explain a score."""

from itertools import islice
from typing import NamedTuple

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.rules.facts import fields_shown, find_failed_evidence
from forgeplan_lsp.engine.rules.verdict import Verdict
from forgeplan_lsp.engine.score.trust import Limit, Trust, left_out
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES, TYPE_PENALTIES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.link_penalties import find_penalty_links

_CONTEXTS = ("an opposed", "a different", "a similar", "the same")  # by congruence level
_SAME_CONTEXT = 3


class Omission(NamedTuple):
    artifact: Artifact
    relation: str
    why: str


def describe_pack(workspace: Workspace, pack: Artifact, relation: str | None = None) -> str:
    """Describe a pack's result as it counts through `relation`, such as "supports, CL3"."""
    return ", ".join(list_result_parts(workspace, pack, relation))


def list_result_parts(workspace: Workspace, pack: Artifact, relation: str | None = None) -> list[str]:
    """Return the result, followed by its details."""
    if failure := open_failure(pack, workspace.now):
        return ["checks failed", f"{failure.day}"]
    if pack.valid_until and pack.expired(workspace.now):
        return [f"expired {pack.valid_until:%Y-%m-%d}"]
    fields = read_evidence_fields(pack)
    if fields.verdict_through(relation) != fields.verdict:
        return ["refutes", f"because of its '{relation}' link"]
    if fields.verdict is None:
        return ["no result"]
    parts = [fields.verdict, "no congruence level" if fields.stated_level is None else f"CL{fields.level}"]
    if fields.type and TYPE_PENALTIES.get(fields.type):
        parts.append(fields.type)
    return parts


def explain_level(pack: Artifact) -> str:
    """Explain a pack's congruence level, or return nothing if `describe_pack` does not show one."""
    fields = read_evidence_fields(pack)
    if fields.verdict is None or fields.stated_level is None:
        return ""
    return f"CL{fields.level} means that it comes from {_CONTEXTS[fields.level]} context."


def describe_limit(workspace: Workspace, limit: Limit) -> str:
    """Describe the result of the pack that limits a score, taking its link relation into account."""
    assert limit.evidence
    relation = workspace.graph.evidence_relations(limit.holder).get(limit.evidence)
    return describe_pack(workspace, workspace.graph[limit.evidence], relation)


class Lead(TypedDict):
    """Whether the artifact is retired and, for an evidence pack, its own result."""

    retired: bool
    successor: str | None
    result: str | None
    result_name: str | None  # the result without its details, such as "supports"
    own_score: float | None
    label: str | None  # shown in place of the bucket: the retirement, or the result


def list_lead_facts(workspace: Workspace, artifact: Artifact) -> Lead:
    successor = workspace.graph.successor(artifact)
    is_scored = artifact.is_evidence and not workspace.config_error
    result = describe_pack(workspace, artifact) if artifact.is_evidence else None
    retirement = f"{artifact.status}, see {successor.id}" if successor else artifact.status
    return {
        "retired": artifact.retired,
        "successor": successor.id if successor else None,
        "result": result,
        "result_name": list_result_parts(workspace, artifact)[0] if artifact.is_evidence else None,
        "own_score": workspace.pack_score(artifact) if is_scored else None,
        "label": retirement if artifact.retired else result,
    }


def describe_lead_facts(workspace: Workspace, artifact: Artifact) -> str | None:
    """Return the sentence shown before the verdict: that the artifact is retired, or a pack's result."""
    if artifact.retired:
        successor = workspace.graph.successor(artifact)
        if successor:
            return f"{artifact.id} is {artifact.status}. Its successor is {successor.id}."
        return f"{artifact.id} is {artifact.status} and has no successor. Do not build on it."
    if artifact.is_evidence:
        score = exact(workspace.pack_score(artifact))
        return f"This pack: {describe_pack(workspace, artifact)} (score {score})."
    return None


def describe_verdict(workspace: Workspace, verdict: Verdict) -> str:
    """Return the winning rule's message. The built-in ones are worded for decisions, and for expiry."""
    artifact, rule = verdict.artifact, verdict.winner
    if rule is None or rule.source == "config":
        return verdict.message
    if rule.name == "stale_investigate":
        failed = (
            [artifact] if open_failure(artifact, workspace.now) else find_failed_evidence(workspace, artifact)
        )
        if failed:
            names = listing((pack.id for pack in failed), 3)
            return f"The checks of {names} failed. Fix the cause, then verify again."
    if "r_eff" not in fields_shown(rule.message):
        return verdict.message
    if artifact.is_evidence:
        return _advise_on_pack(workspace, verdict)
    if not artifact.needs_evidence and rule.action != "EXPLOIT":
        return f"Trust (R_eff) is {exact(verdict.trust.r_eff)}. A {artifact.kind} does not need evidence."
    return verdict.message


def _advise_on_pack(workspace: Workspace, verdict: Verdict) -> str:
    pack, result = verdict.artifact, read_evidence_fields(verdict.artifact)
    if not result.complete:
        return "Fill in its result."
    if verdict.trust.r_eff != workspace.pack_score(pack):
        return f"Its links set its trust score (R_eff) to {exact(verdict.trust.r_eff)}. Go by its own result."
    if result.verdict == "refutes":
        return "The claim failed this test. Record any follow-up in a new pack."
    if verdict.bucket == "EXPLOIT":
        return "You can build on this result."
    return "Test the claim again, and record the result in a new pack."


def summarize_pack(workspace: Workspace, pack: Artifact) -> str:
    """Describe a pack's result and, if its R_eff differs from the result's score, explain why."""
    if workspace.scorer.trust(pack.path).r_eff == workspace.pack_score(pack):
        return str(describe_lead_facts(workspace, pack))
    return f"{describe_lead_facts(workspace, pack)} {explain_limit(workspace, pack)}"


def describe_own_result(workspace: Workspace, pack: Artifact) -> str:
    """Describe a pack's result briefly, for a label."""
    result, *_ = list_result_parts(workspace, pack)
    return f"{result} ({exact(workspace.pack_score(pack))})"


def find_link_to_other_pack(
    workspace: Workspace, pack: Artifact, trust: Trust
) -> tuple[Artifact, Link, Artifact] | None:
    """Return (source, link, target) for a link between this pack and another pack.

    Such a link makes the pack's R_eff depend on the other pack instead of its own result.
    """
    others = workspace.graph.linked_packs(pack.path)
    others.sort(key=lambda other: other.path != trust.limit.evidence)
    for other in others:
        for source, target in ((pack, other), (other, pack)):
            for link in source.links:
                if link.key in target.names and link.relation != "references":
                    return source, link, target
    return None


def find_limiting_path(trust: Trust, most: int | None = None) -> list[str]:
    """Return the paths that lead from an artifact (not included) to whatever limits its R_eff.

    With `most`, the middle of a longer chain is skipped.
    """
    paths = [step.path for step in islice(trust.steps(), most)]
    if len(paths) < trust.length:
        paths[-1] = trust.limit.holder
    if trust.limit.cause == "evidence" and trust.limit.evidence:
        paths.append(trust.limit.evidence)
    return paths


def explain_limit(workspace: Workspace, artifact: Artifact) -> str:
    graph, trust = workspace.graph, workspace.scorer.trust(artifact.path)
    limit = trust.limit
    holder = graph[limit.holder].id
    away = f", {plural(trust.length, 'link')} away" if trust.length > 1 else ""
    if artifact.is_evidence:
        return _explain_pack_score(workspace, artifact, trust)
    if limit.cause == "no-evidence" and (joined := find_displacing_link(workspace, trust)):
        return f"Limited by {holder}{away}, which scores 0.00 because {_describe_link(*joined)}."
    if limit.cause == "no-evidence":
        lack = "has only retired evidence" if graph.linked_packs(limit.holder) else "has no evidence"
        return f"Limited by {holder}{away}, which {lack}." if trust.length else f"It {lack}."
    if trust.r_eff == 1:
        return "Nothing lowers its score."
    if limit.evidence is None or limit.score == 1:
        return _explain_penalties(workspace, artifact, trust)
    pack = graph[limit.evidence]
    if limit.cause != "evidence":
        return f"Limited by evidence {pack.id} ({describe_limit(workspace, limit)}){away}."
    return f"Limited by evidence {pack.id}, which {_describe_weakness(workspace, trust, pack)}{away}."


def explain_limit_unless_obvious(workspace: Workspace, artifact: Artifact) -> str:
    """Return `explain_limit`, or an empty string if there is nothing to explain."""
    unlimited = workspace.pack_score(artifact) if artifact.is_evidence else 1
    is_obvious = artifact.retired or workspace.scorer.trust(artifact.path).r_eff == unlimited
    return "" if is_obvious else explain_limit(workspace, artifact)


def _explain_penalties(workspace: Workspace, artifact: Artifact, trust: Trust) -> str:
    total, links = exact(1 - trust.r_eff), find_penalty_links(workspace, artifact, trust)
    names = [f"the {link.relation} link from {link.source.id} to {link.target.id}" for link in links]
    if len(names) == 1:
        return f"Limited only by {names[0]}, which subtracts {total}."
    example = f", such as {names[0]}" if names else ""
    return f"Limited only by links that subtract {total} in total{example}."


def _describe_weakness(workspace: Workspace, trust: Trust, pack: Artifact) -> str:
    """Say why a pack scores less than 1 for its subject."""
    limit = trust.limit
    subject = f"its dependency {workspace.graph[limit.holder].id}" if trust.length else "it"
    whose = f" and is linked to {subject}" if trust.length else ""
    if failure := open_failure(pack, workspace.now):
        return f"failed its checks on {failure.day}{whose}"
    if pack.valid_until and pack.expired(workspace.now):
        return f"expired on {pack.valid_until:%Y-%m-%d}{whose}"
    fields, relation = (
        read_evidence_fields(pack),
        workspace.graph.evidence_relations(limit.holder).get(pack.path),
    )
    if fields.verdict_through(relation) != fields.verdict:
        return f"refutes {subject} because of its '{relation}' link"
    if fields.verdict is None:
        return f"has no result{whose}"
    finding = f"{fields.verdict} {subject}"
    if fields.verdict == "refutes":
        return finding
    if fields.stated_level is None:
        finding += " but has no congruence level"
    elif fields.level < _SAME_CONTEXT:
        finding += f" in {_CONTEXTS[fields.level]} context (CL{fields.level})"
    return finding + (f", as {fields.type} evidence" if TYPE_PENALTIES.get(fields.type or "") else "")


def find_displacing_link(workspace: Workspace, trust: Trust) -> tuple[Artifact, Link, Artifact] | None:
    """Return the link that makes the limiting pack take its score from another pack, if there is one."""
    holder = workspace.graph[trust.limit.holder]
    return find_link_to_other_pack(workspace, holder, trust) if holder.is_evidence else None


def _explain_pack_score(workspace: Workspace, pack: Artifact, trust: Trust) -> str:
    joined = find_link_to_other_pack(workspace, pack, trust)
    if joined is None or trust.r_eff == workspace.pack_score(pack):
        return "Its R_eff is the score of its own result."
    sentence = (
        f"Its R_eff ({exact(trust.r_eff)}) differs from its result because {_describe_link(*joined)}. "
        "When packs are linked, Forgeplan scores each from the linked packs that are not retired."
    )
    if trust.length:
        sentence += f" It also depends on {workspace.graph[trust.limit.holder].id}, which limits its R_eff."
    return sentence


def _describe_link(source: Artifact, link: Link, target: Artifact) -> str:
    return f"{source.id} links to {target.id} with '{link.relation}'"


def list_omissions(workspace: Workspace, artifact: Artifact) -> list[Omission]:
    """Return the linked evidence and dependencies that do not affect the artifact's score."""
    graph = workspace.graph
    found, evidence_relations = {}, graph.evidence_relations(artifact.path)
    for path, relation in graph.neighbours(artifact.path).items():
        other = graph[path]
        if other.is_evidence and (other.retired or path not in evidence_relations):
            found[path] = Omission(other, relation, other.status if other.retired else "only a reference")
    for edge in graph.outgoing(artifact.path):
        target = graph[edge.other]
        # A draft pack is not a dependency, but it still counts as evidence.
        is_candidate = edge.relation in DEPENDENCY_PENALTIES and not (
            target.is_evidence or artifact.is_evidence
        )
        if is_candidate and (why := left_out(artifact, edge, target)):
            found[edge.other] = Omission(target, edge.relation, why)
    return list(found.values())


def find_result_span(workspace: Workspace, pack: Artifact) -> Span:
    """Return the span of the line that decides a pack's score."""
    if pack.expired(workspace.now):
        return pack.frontmatter().get("valid_until").span
    stated = read_evidence_fields(pack).counted.get("verdict")
    return stated.span if stated else pack.id_span
