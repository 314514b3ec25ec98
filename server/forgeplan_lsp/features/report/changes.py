"""What happened to the decisions since an earlier state of the workspace, and why."""

from typing import Literal, NamedTuple

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.moves import Move, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.forecast import find_expiries_affecting
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.differences import Difference
from forgeplan_lsp.features.gate.status_changes import find_status_changes
from forgeplan_lsp.features.history.trend import Trend, TrendEvent

ChangeKind = Literal["decided", "retired", "lifted", "dropped"]


class Changed(NamedTuple):
    artifact: Artifact
    cause: str
    move: Move | None = None


Changes = dict[ChangeKind, list[Changed]]


def find_changes_since(earlier: Workspace, workspace: Workspace, trend: Trend) -> Job[Changes]:
    changes: Changes = {"decided": [], "retired": [], "lifted": [], "dropped": []}
    for change in find_status_changes(earlier, workspace):
        artifact, event, is_decided = change.artifact, change.event, change.group == "decided"
        if artifact.is_decision and (is_decided or artifact.retired or event == "deleted"):
            origin = "" if event == "deleted" else _origin(artifact, trend.events.get(artifact, []))
            cause = f"It was {'accepted' if is_decided else event}{origin}."
            changes["decided" if is_decided else "retired"].append(Changed(artifact, cause))

    comparison, moves = Comparison(earlier.at(workspace.now), workspace), {}
    for artifact in workspace.artifacts():
        yield
        old = comparison.sides.earlier_of.get(artifact)
        if old and artifact.is_decision and not (artifact.retired or old.retired):
            move = Move(artifact, rate(earlier, old), rate(workspace, artifact))
            if move.rise:
                moves[artifact] = move
    edits = {change.artifact: change.causes for change in (yield from comparison.score_changes(moves))}
    for artifact, move in moves.items():
        causes = [_clause(difference) for difference in edits.get(artifact, ())]
        old = comparison.sides.earlier_of[artifact]
        if not causes or rate(comparison.before, old) != move.before:
            causes += _expiries(earlier, old, workspace) or ["an expiry date came closer"]
        cause = f"Because {listing(causes, 3, '; ')}."
        changes["lifted" if move.rise > 0 else "dropped"].append(Changed(artifact, cause, move))
    return changes


def _origin(artifact: Artifact, events: list[TrendEvent]) -> str:
    """Says when the artifact got its status, and in which commit."""
    first = None
    for event in events:
        if event.status != artifact.status:
            break
        first = event
    return f" on {first.day} ({first.cause[0].lower()}{first.cause[1:]})" if first else ""


def _clause(difference: Difference) -> str:
    file = difference.file
    if difference.detail:
        return f"{difference.name} was edited ({difference.detail.replace(' -> ', ' → ')})"
    if difference.aspect == "added" and isinstance(file, Artifact) and file.is_evidence:
        return f"the evidence {file.id} was added (result: {read_evidence_fields(file).verdict or 'none'})"
    return f"{difference.name} was {difference.aspect}"


def _expiries(earlier: Workspace, artifact: Artifact, workspace: Workspace) -> list[str]:
    return [
        f"{pack.id} expired on {moment.date()}"
        for moment, packs in sorted(find_expiries_affecting(earlier, artifact).items())
        if earlier.now <= moment < workspace.now
        for pack in packs
    ]
