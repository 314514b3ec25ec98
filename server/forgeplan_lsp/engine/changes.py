"""The changes that an author can make to lift an artifact, each as advice and as the files it would leave."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.conditions import comparisons
from forgeplan_lsp.engine.evidence import evidence_fields, new_evidence
from forgeplan_lsp.engine.explain import describe_pack
from forgeplan_lsp.engine.files import File
from forgeplan_lsp.engine.frontmatter import parse_expiry
from forgeplan_lsp.engine.phases import StateFile, state_paths
from forgeplan_lsp.engine.reading import parse_file
from forgeplan_lsp.engine.text import listing
from forgeplan_lsp.engine.verdict import Verdict, expired_evidence
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace

_BEST_RESULT = ("supports", "3", "test")
_ASSUMING = "The figures assume a supporting test in the same context (CL3)."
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
        return adding_evidence(workspace.graph[limit.holder])
    if limit.evidence is None or limit.score == 1:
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
    if state.error or not workspace.config.phase_enabled:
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
        "add-evidence", artifact, f"Add evidence for {artifact.id}", detail, {"informs": [artifact.id]}
    )


def superseding(workspace: Workspace, pack: Artifact) -> Change:
    linked = (workspace.graph[path] for path in sorted(workspace.graph.neighbours(pack.path)))
    informs = list(dict.fromkeys(other.id for other in linked if not other.retired))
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
    return Change("supersede-evidence", pack, title, detail, {"informs": informs})


def apply(workspace: Workspace, change: Change) -> None:
    """Make the change. For use inside `Workspace.trial`."""
    target = workspace.graph[change.target.path]
    files: list[File] = []
    if "informs" in change.facts:
        name = f"EVID-TRIAL-{len(workspace.files)}"
        path, text = new_evidence(name, "New result", change.facts["informs"], _BEST_RESULT)
        files.append(parse_file(path, text.encode()))
    if change.kind == "supersede-evidence":
        files.append(replace(target, status="superseded"))
    elif change.kind == "review":
        files.append(replace(target, status="active"))
    elif change.kind == "refresh":
        files.append(replace(target, valid_until=parse_expiry(change.facts["valid_until"])))
    elif change.kind == "complete-evidence":
        lines = "".join(f"\n{key}: {value}" for key, value in change.facts["assumes"].items())
        text = f"{target.text.value[: target.body_start]}{lines}\n{target.body}"
        files.append(replace(target, raw=text.encode()))
    elif change.kind == "advance-phase":
        files.append(StateFile(state_paths(target)[0], f"current_phase: {change.facts['to']}".encode(), ()))
    for file in files:
        workspace.put(file.path, file)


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
