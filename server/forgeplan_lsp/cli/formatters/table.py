"""How the command line prints each type of result."""

from collections.abc import Callable
from typing import Any, NamedTuple

from forgeplan_lsp.cli.formatters import (
    check,
    decisions,
    drift,
    edits,
    forecast,
    history,
    importing,
    lint,
    listing,
    next_steps,
    parts,
    phases,
    report,
    review,
    rules,
    verify,
)
from forgeplan_lsp.cli.output import print_json
from forgeplan_lsp.cli.terminal import Terminal
from forgeplan_lsp.operations.check import Check
from forgeplan_lsp.operations.check_all import VerdictTable
from forgeplan_lsp.operations.decisions import DecisionsByFile
from forgeplan_lsp.operations.drift import Drift
from forgeplan_lsp.operations.editing import Edited
from forgeplan_lsp.operations.forecast import Expiries
from forgeplan_lsp.operations.history import History
from forgeplan_lsp.operations.importing import Imported
from forgeplan_lsp.operations.lifecycle import Review
from forgeplan_lsp.operations.lint import LintResult
from forgeplan_lsp.operations.listing import Listing
from forgeplan_lsp.operations.next_steps import ArtifactPlan, WorkspacePlan
from forgeplan_lsp.operations.phases import PhaseAdvance, PhaseState
from forgeplan_lsp.operations.report import SiteReport
from forgeplan_lsp.operations.rules import Rules
from forgeplan_lsp.operations.verify import Verification

TextFormatter = Callable[[Terminal, Any], None]


class Formatter(NamedTuple):
    text: TextFormatter
    json: Callable[[Any], None] = print_json
    exit_status: Callable[[Any], int] = lambda _result: 0


def _then_warnings(text: TextFormatter) -> Formatter:
    def show(out: Terminal, result: Any) -> None:
        text(out, result)
        parts.warnings(out, result.get("warnings", []))

    return Formatter(show)


FORMATTERS: dict[object, Formatter] = {
    Check: _then_warnings(check.check),
    list[Check] | VerdictTable: Formatter(check.table),
    Rules: Formatter(rules.rules),
    PhaseState: Formatter(phases.phase),
    PhaseAdvance: Formatter(phases.advance),
    ArtifactPlan | WorkspacePlan: _then_warnings(next_steps.plan),
    Edited: Formatter(edits.edited),
    Imported: Formatter(importing.imported),
    Verification: Formatter(verify.verification, exit_status=verify.exit_status),
    Review: Formatter(review.review),
    Listing: _then_warnings(listing.listing),
    DecisionsByFile: _then_warnings(decisions.decisions),
    Drift: _then_warnings(drift.drift),
    History: _then_warnings(history.history),
    Expiries: _then_warnings(forecast.forecast),
    SiteReport: _then_warnings(report.report),
    LintResult: Formatter(lint.lint, lint.write, lint.exit_status),
}
