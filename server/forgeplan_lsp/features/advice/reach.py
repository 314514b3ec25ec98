"""Whether evidence that a plan does not try could still let an EXPLOIT rule win."""

from forgeplan_lsp.engine.rules.conditions import OPEN_REQUIREMENTS, FieldTest, Trace
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE
from forgeplan_lsp.engine.rules.verdict import Outcome, Verdict
from forgeplan_lsp.engine.workspace import Workspace

# R_eff is not here, because a plan already raises it as far as evidence can.
_CHANGED_BY_EVIDENCE = {
    OPEN_REQUIREMENTS,
    HAS_EVIDENCE,
    "checked_evidence_count",
    "evidence_count",
    "expired_evidence_count",
    "link_count",
    "linked_kinds",
    "overall",
}


def find_reachable_exploit_rule(workspace: Workspace, verdict: Verdict) -> Outcome | None:
    """The first EXPLOIT rule that more evidence might make the winner. None if it is known that none can."""
    outcomes = {outcome.rule.name: outcome for outcome in verdict.matched + verdict.unmatched}
    for rule in workspace.config.rules:
        possible = _find_possible_results(outcomes[rule.name].trace)
        if rule.action == "EXPLOIT" and True in possible:
            return outcomes[rule.name]
        if possible == {True}:
            break
    return None


def _find_possible_results(trace: Trace) -> set[bool]:
    condition = trace.condition
    if isinstance(condition, FieldTest):
        return {True, False} if condition.field in _CHANGED_BY_EVIDENCE else {trace.holds}
    children = [_find_possible_results(child) for child in trace.children]
    combine = all if condition.op == "all" else any
    extremes = {combine(map(min, children)), combine(map(max, children))}
    return {not result for result in extremes} if condition.op == "not" else extremes
