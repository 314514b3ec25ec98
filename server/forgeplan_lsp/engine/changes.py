"""The changes that an author can make to lift an artifact, each as advice and as the files it would leave."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from forgeplan_lsp.engine.artifact import Artifact, Link
from forgeplan_lsp.engine.conditions import comparisons
from forgeplan_lsp.engine.evidence import evidence_fields, new_evidence
from forgeplan_lsp.engine.explain import describe_pack, displacing_link
from forgeplan_lsp.engine.files import File
from forgeplan_lsp.engine.frontmatter import parse_expiry
from forgeplan_lsp.engine.phases import StateFile, state_path
from forgeplan_lsp.engine.reading import parse_file
from forgeplan_lsp.engine.text import listing
from forgeplan_lsp.engine.verdict import Verdict, expired_evidence
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace

_BEST_RESULT = ("supports", "3", "test")
_ASSUMING = "The figures assume a supporting test in the same context (CL3)."
_IMAGINED = "evidence/_imagined-"  # no file that is read starts with an underscore
_RENEWAL = timedelta(days=180)


@dataclass(frozen=True)
class Change:
    kind: str
    target: Artifact
    title: str
    detail: str
    facts: dict[str, Any] = field(default_factory=dict)  # what a program needs in order to carry it out


def fields_in_use(workspace: Workspace) -> set[str]:
    return {part.field for rule in workspace.config.rules for part in comparisons(rule.condition)}


def cure_for_limit(workspace: Workspace, verdict: Verdict) -> Change | None:
    """What would raise R_eff, if anything can."""
    limit = verdict.trust.limit
    if limit.cause == "no-evidence":
        joined = displacing_link(workspace, verdict.trust)
        return _unlinking(*joined) if joined else adding_evidence(workspace.graph[limit.holder])
    if limit.evidence is None or limit.score >= workspace.best_pack_score:
        return None
    pack = workspace.graph[limit.evidence]
    fields = evidence_fields(pack)
    if fields.verdict in (None, "supports"):
        if not fields.complete:
            return _completing(pack)
        if pack.expired(workspace.now):
            return _refreshing(workspace, pack)
    return None if pack.path == verdict.artifact.path else superseding(workspace, pack)


def renewals(workspace: Workspace, verdict: Verdict) -> list[Change]:
    """Cures for staleness, which rules may hold against an artifact whatever its R_eff."""
    artifact = verdict.artifact
    changes = [
        _refreshing(workspace, pack)
        if evidence_fields(pack).verdict in (None, "supports")
        else superseding(workspace, pack)
        for pack in expired_evidence(workspace, artifact)[:1]
    ]
    if artifact.expired(workspace.now):
        changes.append(_refreshing(workspace, artifact))
    if artifact.status == "stale":
        detail = "If it still holds, set its status back to active."
        changes.append(Change("review", artifact, f"Review {artifact.id}, which is stale", detail))
    return changes


def phase_moves(workspace: Workspace, artifact: Artifact) -> list[Change]:
    state = workspace.state(artifact)
    if workspace.why_no_advance(artifact):
        return []
    ahead = PHASES[PHASES.index(state.phase) + 1 :] if state.phase in PHASES else PHASES
    detail = "Do so once the work is there: your rules look at the phase."
    return [
        Change("advance-phase", artifact, f"Advance {artifact.id} to {to}", detail, {"to": to})
        for to in ahead
    ]


def adding_evidence(artifact: Artifact) -> Change:
    detail = f"Test its main claim, and record the result in a pack that informs it. {_ASSUMING}"
    return Change(
        "add-evidence", artifact, f"Add evidence for {artifact.id}", detail, {"informs": [artifact.handle]}
    )


def superseding(workspace: Workspace, pack: Artifact) -> Change:
    linked = (workspace.graph[path] for path in sorted(workspace.graph.neighbours(pack.path)))
    live = [other for other in linked if not other.retired and not other.path.startswith(_IMAGINED)]
    informs = list(dict.fromkeys(other.id for other in live))
    verdict = evidence_fields(pack).verdict
    if verdict in ("weakens", "refutes"):
        title, work = f"Answer {pack.id}, which {verdict} {listing(informs, 2)}", "Deal with what it found"
    else:
        title = f"Replace {pack.id} ({describe_pack(workspace, pack)}) with stronger evidence"
        work = "Test the claim directly"
    detail = (
        f"{work}. Once a newer pack that informs {listing(informs)} holds the result, "
        f"set the status of {pack.id} to superseded. Leave its verdict as it is. {_ASSUMING}"
    )
    return Change(
        "supersede-evidence", pack, title, detail, {"informs": list(dict.fromkeys(it.handle for it in live))}
    )


def apply(workspace: Workspace, change: Change) -> None:
    """Make the change. For use inside `Workspace.trial`."""
    target = workspace.graph[change.target.path]
    files: list[File] = []
    if "informs" in change.facts:
        _, text = new_evidence("the new pack", "New result", change.facts["informs"], _BEST_RESULT)
        files.append(parse_file(f"{_IMAGINED}{len(workspace.files)}.md", text.encode()))
    if change.kind == "supersede-evidence":
        files.append(replace(target, status="superseded"))
    elif change.kind == "unlink":
        gone = workspace.graph.resolve(change.facts["unlink"])[0].names
        files.append(replace(target, links=tuple(link for link in target.links if link.key not in gone)))
    elif change.kind == "review":
        files.append(replace(target, status="active"))
    elif change.kind == "refresh":
        files.append(replace(target, valid_until=parse_expiry(change.facts["valid_until"])))
    elif change.kind == "complete-evidence":
        lines = "".join(f"\n{key}: {value}" for key, value in change.facts["assumes"].items())
        text = f"{target.text.value[: target.body_start]}{lines}\n{target.body}"
        files.append(replace(target, raw=text.encode()))
    elif change.kind == "advance-phase":
        files.append(
            StateFile(
                state_path(target.slug or target.written_id),
                f"current_phase: {change.facts['to']}".encode(),
                (),
            )
        )
    for file in files:
        workspace.put(file.path, file)


def _unlinking(source: Artifact, link: Link, target: Artifact) -> Change:
    title = f"Remove the {link.relation} link from {source.id} to {target.id}"
    detail = (
        "Forgeplan scores linked packs by one another, and not by their results. Name it in the body instead."
    )
    return Change("unlink", source, title, detail, {"unlink": target.handle})


def _completing(pack: Artifact) -> Change:
    fields = evidence_fields(pack)
    assumes = {} if fields.verdict else {"verdict": "supports"}
    if fields.stated_level is None:
        assumes["congruence_level"] = "3"
    lines = " and ".join(f"`{key}: {value}`" for key, value in assumes.items())
    detail = f"State what the result really was. The figures assume {lines}."
    title = f"Fill in {pack.id}'s {' and '.join(assumes)}"
    return Change("complete-evidence", pack, title, detail, {"assumes": assumes})


def _refreshing(workspace: Workspace, artifact: Artifact) -> Change:
    until = f"{workspace.now + _RENEWAL:%Y-%m-%d}"
    work = "Repeat it" if artifact.is_evidence else "Review it"
    detail = f"{work}, and if it still holds, move its valid_until on, say to {until}."
    return Change(
        "refresh", artifact, f"Refresh {artifact.id}, which has expired", detail, {"valid_until": until}
    )
