"""The command `fpf check --all`: the verdict of every artifact."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import clip, exact, plural
from forgeplan_lsp.engine.pausable import Job, map_pausably
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import (
    BUCKETS,
    KINDS,
    STATUSES,
    Bucket,
    is_decision,
)
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import Lead, list_lead_facts
from forgeplan_lsp.features.diagnostics.score_warnings import add_score_warnings, list_score_warnings
from forgeplan_lsp.features.verdict.commands.check import RuleCheck, check
from forgeplan_lsp.operations.formatter import Formatter, PackRow, format_phase, print_packs, print_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, parameter, require_rules
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal, style_tag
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


def _print_table(out: Terminal, result: VerdictTable) -> None:
    if result.rows and all(row.artifact.is_evidence for row in result.rows):
        print_packs(out, map(_pack_row, result.rows))
        total = f"{plural(len(result.rows), 'evidence pack')}."
    else:
        total = _print_verdicts(out, result.rows)
    out.line(total)
    if result.other_kinds:
        counts = ", ".join(f"{count} of kind {kind}" for kind, count in sorted(result.other_kinds.items()))
        out.line(f"Not shown, because they are not decisions: {counts}. Use --kind to see them.")
    if result.retired:
        out.line(f"{plural(result.retired, 'retired artifact')} not shown; use --status.")
    print_warnings(out, result.warnings)


def _print_verdicts(out: Terminal, rows: list[VerdictRow]) -> str:
    """Print the table, and return a sentence with its totals."""
    order: dict[str | None, int] = {bucket: place for place, bucket in enumerate(BUCKETS)}
    titles = ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "RULE", "TITLE")
    rows = sorted(rows, key=lambda row: order.get(row.bucket, len(order)))
    if rows:
        out.table([[Styled(title, "bold") for title in titles], *map(_cells, rows)], "", clip_last=True)
        out.line()
    counts = Counter(row.bucket for row in rows)
    totals = [f"{counts[bucket]} {bucket}" for bucket in BUCKETS]
    totals += [f"{counts[None]} with no verdict"] if counts[None] else []
    noun = "decision" if all(row.artifact.needs_evidence for row in rows) else "artifact"
    return f"{plural(len(rows), noun)}: {', '.join(totals)}."


def _pack_row(row: VerdictRow) -> PackRow:
    pack, lead = row.artifact, row.lead
    return PackRow(pack.id, lead["result"] or "", lead["own_score"] or 0, pack.status, pack.title)


def _cells(row: VerdictRow) -> list[Part]:
    return [
        clip(row.artifact.id, 24),
        style_tag(row.bucket or "-"),
        exact(row.r_eff),
        row.artifact.status,
        format_phase(row.phase),
        row.rule or "-",
        row.artifact.title,
    ]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="fpf_check_all",
        words="fpf check --all",
        summary="show a table of every decision",
        parameters=CheckAllParameters,
        result=list[RuleCheck] | VerdictTable,
        output=Formatter(_print_table),
        run=_check_all,
        offered_by=("cli",),
        notes_unreadable=False,
    ),
)
