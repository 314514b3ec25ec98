"""The command `fpf check --all`: the verdict of every artifact."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from forgeplan_lsp.engine.pausable import Job, map_pausably
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import BUCKETS, KINDS, STATUSES, Bucket, is_decision
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.lead import Lead, list_lead_facts
from forgeplan_lsp.features.diagnostics.score_warnings import add_score_warnings, list_score_warnings
from forgeplan_lsp.features.verdict.commands.check import RuleCheck, check
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, parameter, require_rules
from forgeplan_lsp.store.disk.snapshot import Snapshot

# Listed in full, the chains of the artifacts along one long path would grow with the square of its length.
_LONGEST_CHAIN = 32


class CheckAllParameters(Parameters):
    status: str | None = parameter("With --all: only this status.", default=None, choices=tuple(STATUSES))
    kind: str | None = parameter("With --all: only this kind.", default=None, metavar="KIND", choices=KINDS)
    action: str | None = parameter("With --all: only this bucket.", default=None, choices=BUCKETS)
    as_json: bool = False


class VerdictRow(NamedTuple):
    artifact: Artifact
    bucket: Bucket | None
    rule: str | None
    r_eff: float
    phase: str
    lead: Lead


@dataclass(frozen=True)
class VerdictTable:
    rows: list[VerdictRow]
    other_kinds: Counter[str]  # the packs, notes and memories that are left out, by kind
    retired: int  # the number of retired artifacts that are left out
    warnings: list[str]


def _check_all(snapshot: Snapshot, params: CheckAllParameters) -> Job[list[RuleCheck] | VerdictTable]:
    """JSON gets each check in full. The table needs less, and is much faster to compute."""
    workspace = snapshot.workspace
    require_rules(workspace)
    chosen = []
    for artifact in workspace.artifacts():
        yield
        if _matches_filters(workspace, artifact, params):
            chosen.append(artifact)
    if params.as_json:
        checks = yield from map_pausably(lambda artifact: check(workspace, artifact, _LONGEST_CHAIN), chosen)
        return [add_score_warnings(result, workspace) for result in checks]
    current = [artifact for artifact in chosen if params.status or not artifact.retired]
    shown = [artifact for artifact in current if params.kind or is_decision(artifact.kind)]
    other_kinds = Counter(artifact.kind for artifact in current) - Counter(
        artifact.kind for artifact in shown
    )
    rows = yield from map_pausably(lambda artifact: _row(workspace, artifact), shown)
    return VerdictTable(rows, other_kinds, len(chosen) - len(current), list_score_warnings(workspace))


def _matches_filters(workspace: Workspace, artifact: Artifact, params: CheckAllParameters) -> bool:
    if params.status not in (None, artifact.status) or params.kind not in (None, artifact.kind):
        return False
    return params.action is None or params.action == judge(workspace, artifact).bucket


def _row(workspace: Workspace, artifact: Artifact) -> VerdictRow:
    verdict = judge(workspace, artifact)
    winner = None if artifact.retired else verdict.winner
    return VerdictRow(
        artifact=artifact,
        bucket=winner.action if winner else None,
        rule=winner.name if winner else None,
        r_eff=verdict.trust.r_eff,
        phase=workspace.state(artifact).shown_phase,
        lead=list_lead_facts(workspace, artifact),
    )


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="fpf_check_all",
        words="fpf check --all",
        summary="show a table of every decision",
        parameters=CheckAllParameters,
        result=list[RuleCheck] | VerdictTable,
        run=_check_all,
        offered_by=("cli",),
        notes_unreadable=False,
    ),
)
