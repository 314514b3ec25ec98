"""Why a score is what it is, in words."""

from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import exact, plural
from forgeplan_lsp.engine.score.trust import Limit, Trust, left_out
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_COSTS, TYPE_COSTS
from forgeplan_lsp.engine.workspace import Workspace


class Omission(NamedTuple):
    artifact: Artifact
    relation: str
    why: str


def describe_pack(workspace: Workspace, pack: Artifact, relation: str | None = None) -> str:
    if pack.valid_until and pack.expired(workspace.now):
        return f"expired {pack.valid_until:%Y-%m-%d}"
    fields = evidence_fields(pack)
    if fields.verdict_through(relation) != fields.verdict:
        return f"linked by {relation}, so it refutes"
    if fields.verdict is None:
        return "no verdict"
    level = "no congruence level" if fields.stated_level is None else f"CL{fields.level}"
    return f"{fields.verdict}, {level}" + (f", {fields.type}" if TYPE_COSTS.get(fields.type or "") else "")


def describe_limit(workspace: Workspace, limit: Limit) -> str:
    """The result of the pack that sets a score, as it counts there."""
    assert limit.evidence
    relation = workspace.graph.bearing(limit.holder).get(limit.evidence)
    return describe_pack(workspace, workspace.graph[limit.evidence], relation)


def lead(workspace: Workspace, artifact: Artifact) -> str | None:
    """What matters more than the rules' verdict: that it is retired, or what a pack itself found."""
    if artifact.retired:
        successor = workspace.graph.successor(artifact)
        if successor:
            return f"{artifact.id} is {artifact.status}: its successor is {successor.id}."
        return f"{artifact.id} is {artifact.status}, with no successor: do not build on it."
    if artifact.is_evidence:
        score = exact(workspace.pack_score(artifact))
        return f"Its own result: {describe_pack(workspace, artifact)}, which scores {score}."
    return None


def pack_standing(workspace: Workspace, pack: Artifact) -> str:
    """A live pack's own result and, where its R_eff is another number, why."""
    if workspace.scorer.trust(pack.path).r_eff == workspace.pack_score(pack):
        return str(lead(workspace, pack))
    return f"{lead(workspace, pack)} {limit_sentence(workspace, pack)}"


def own_result(workspace: Workspace, pack: Artifact) -> str:
    """In brief, for a label."""
    return f"{describe_pack(workspace, pack)}: {exact(workspace.pack_score(pack))}"


def linked_pack(workspace: Workspace, pack: Artifact, trust: Trust) -> tuple[Artifact, Link, Artifact] | None:
    """A link that joins it to another pack, and so displaces its result, with its source and target."""
    others = workspace.graph.linked_packs(pack.path)
    others.sort(key=lambda other: other.path != trust.limit.evidence)
    for other in others:
        for source, target in ((pack, other), (other, pack)):
            for link in source.links:
                if link.key in target.names and link.relation != "references":
                    return source, link, target
    return None


def limiting_path(trust: Trust, most: int | None = None) -> list[str]:
    """From the artifact, which is left out, to what sets its R_eff. With `most`, the middle is skipped."""
    paths = [step.path for step in islice(trust.steps(), most)]
    if len(paths) < trust.length:
        paths[-1] = trust.limit.holder
    if trust.limit.cause == "evidence" and trust.limit.evidence:
        paths.append(trust.limit.evidence)
    return paths


def limit_sentence(workspace: Workspace, artifact: Artifact) -> str:
    graph, trust = workspace.graph, workspace.scorer.trust(artifact.path)
    limit = trust.limit
    holder = graph[limit.holder].id
    away = f", {plural(trust.length, 'link')} away" if trust.length > 1 else ""
    if artifact.is_evidence:
        return _pack_sentence(workspace, artifact, trust)
    if limit.cause == "no-evidence" and (joined := displacing_link(workspace, trust)):
        return f"Limited by {holder}{away}, which scores 0.00 because {_link_words(*joined)}."
    if limit.cause == "no-evidence":
        lack = "has only retired evidence" if graph.linked_packs(limit.holder) else "has no evidence"
        return f"Limited by {holder}{away}, which {lack}." if trust.length else f"It {lack}."
    if trust.r_eff == 1:
        return "Nothing lowers its score."
    if limit.evidence is None or limit.score == 1:
        return f"Limited only by what its informs and based_on links cost: {exact(1 - trust.r_eff)}."
    pack = graph[limit.evidence]
    result = describe_limit(workspace, limit)
    whose = f", the evidence of {holder}" if trust.length and limit.cause == "evidence" else ""
    return f"Limited by {pack.id} ({result}){whose}{away}."


def displacing_link(workspace: Workspace, trust: Trust) -> tuple[Artifact, Link, Artifact] | None:
    """Where the limit is a pack that is scored by another pack, the link that joins them."""
    holder = workspace.graph[trust.limit.holder]
    return linked_pack(workspace, holder, trust) if holder.is_evidence else None


def _pack_sentence(workspace: Workspace, pack: Artifact, trust: Trust) -> str:
    joined = linked_pack(workspace, pack, trust)
    if joined is None or trust.r_eff == workspace.pack_score(pack):
        return "Its R_eff is what its own result scores."
    sentence = (
        f"Its R_eff of {exact(trust.r_eff)} is not its own result, because {_link_words(*joined)}: "
        "Forgeplan then scores a pack by the live packs linked to it."
    )
    if trust.length:
        sentence += f" It also rests on {workspace.graph[trust.limit.holder].id}, which sets the number."
    return sentence


def _link_words(source: Artifact, link: Link, target: Artifact) -> str:
    return f"{source.id} links {link.relation} to {target.id}"


def omissions(workspace: Workspace, artifact: Artifact) -> list[Omission]:
    """Linked evidence and would-be dependencies that play no part in its score."""
    graph = workspace.graph
    found, bearing = {}, graph.bearing(artifact.path)
    for path, relation in graph.neighbours(artifact.path).items():
        other = graph[path]
        if other.is_evidence and (other.retired or path not in bearing):
            found[path] = Omission(other, relation, other.status if other.retired else "only a reference")
    for edge in graph.outgoing(artifact.path):
        target = graph[edge.other]
        # A draft pack is no dependency, but still counts as evidence.
        is_candidate = edge.relation in DEPENDENCY_COSTS and not (target.is_evidence or artifact.is_evidence)
        if is_candidate and (why := left_out(artifact, edge, target)):
            found[edge.other] = Omission(target, edge.relation, why)
    return list(found.values())


def result_span(workspace: Workspace, pack: Artifact) -> Span:
    """The line that decides a pack's score."""
    if pack.expired(workspace.now):
        return pack.frontmatter().get("valid_until").span
    stated = evidence_fields(pack).counted.get("verdict")
    return stated.span if stated else pack.id_span
