"""Every operation."""

from forgeplan_lsp.operations import (
    add_evidence,
    authoring,
    branch_changes,
    decisions,
    drift,
    lifecycle,
    lint,
    listing,
    next_steps,
    over_time,
    phases,
    verdicts,
)
from forgeplan_lsp.operations.operation import FrontEnd, Operation
from forgeplan_lsp.operations.unreadable import noting_unreadable

_DECLARED: tuple[Operation, ...] = (
    *verdicts.OPERATIONS,
    *phases.OPERATIONS,
    *next_steps.OPERATIONS,
    *listing.OPERATIONS,
    *over_time.OPERATIONS,
    *branch_changes.OPERATIONS,
    *decisions.OPERATIONS,
    *drift.OPERATIONS,
    *authoring.OPERATIONS,
    *lifecycle.OPERATIONS,
    *add_evidence.OPERATIONS,
    *lint.OPERATIONS,
)
# These show no score, or report each unreadable file themselves.
_UNSCORED = {"fpf_rules"} | {it.name for it in phases.OPERATIONS + add_evidence.OPERATIONS + lint.OPERATIONS}
OPERATIONS = tuple(it if it.name in _UNSCORED else noting_unreadable(it) for it in _DECLARED)


def offered_by(front_end: FrontEnd) -> list[Operation]:
    return [operation for operation in OPERATIONS if front_end in operation.offered_by]
