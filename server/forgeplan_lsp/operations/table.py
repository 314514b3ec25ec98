"""Every operation."""

from forgeplan_lsp.operations import (
    add_evidence,
    authoring,
    check,
    check_all,
    decisions,
    drift,
    forecast,
    gate,
    history,
    importing,
    lifecycle,
    lint,
    lint_summary,
    listing,
    next_steps,
    phases,
    record_failure,
    report,
    reported_tests,
    rules,
    verify,
)
from forgeplan_lsp.operations.operation import FrontEnd, Operation
from forgeplan_lsp.operations.unreadable import noting_unreadable

_DECLARED: tuple[Operation, ...] = (
    *check.OPERATIONS,
    *check_all.OPERATIONS,
    *rules.OPERATIONS,
    *phases.OPERATIONS,
    *next_steps.OPERATIONS,
    *listing.OPERATIONS,
    *history.OPERATIONS,
    *forecast.OPERATIONS,
    *report.OPERATIONS,
    *gate.OPERATIONS,
    *decisions.OPERATIONS,
    *drift.OPERATIONS,
    *authoring.OPERATIONS,
    *importing.OPERATIONS,
    *lifecycle.OPERATIONS,
    *verify.OPERATIONS,
    *record_failure.OPERATIONS,
    *reported_tests.OPERATIONS,
    *add_evidence.OPERATIONS,
    *lint.OPERATIONS,
    *lint_summary.OPERATIONS,
)
# These show no score, or report each unreadable file themselves.
_UNSCORED = {
    it.name
    for module in (add_evidence, check_all, lint, lint_summary, phases, reported_tests, rules)
    for it in module.OPERATIONS
}
OPERATIONS = tuple(it if it.name in _UNSCORED else noting_unreadable(it) for it in _DECLARED)


def offered_by(front_end: FrontEnd) -> list[Operation]:
    return [operation for operation in OPERATIONS if front_end in operation.offered_by]
