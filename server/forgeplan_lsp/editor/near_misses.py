"""Which of the rules that do not match come closest."""

from forgeplan_lsp.engine.rules.conditions import Facts, FieldTest, Trace
from forgeplan_lsp.engine.rules.verdict import Outcome, Verdict

_WHOLE_CLAUSE = 1.0
_SCORES = ("r_eff", "overall")


def near_misses(verdict: Verdict) -> list[Outcome]:
    """For each bucket but the verdict's own, the rule that misses by least. The nearest comes first."""
    nearest: dict[str, Outcome] = {}
    for outcome in sorted(verdict.unmatched, key=lambda it: _distance(it.trace, verdict.facts)):
        if outcome.rule.action != verdict.bucket:
            nearest.setdefault(outcome.rule.action, outcome)
    return list(nearest.values())


def _distance(trace: Trace, facts: Facts) -> float:
    """How many clauses would have to change."""
    if trace.holds:
        return 0.0
    if isinstance(trace.condition, FieldTest):
        return _gap(trace.condition, trace, facts)
    if trace.condition.op == "not":
        return _WHOLE_CLAUSE
    distances = [_distance(child, facts) for child in trace.children]
    return sum(distances) if trace.condition.op == "all" else min(distances, default=_WHOLE_CLAUSE)


def _gap(comparison: FieldTest, trace: Trace, facts: Facts) -> float:
    """A score that is just short of its bar counts as part of a clause."""
    field, _, wanted = comparison
    if field not in _SCORES or isinstance(wanted, tuple):
        return _WHOLE_CLAUSE
    bar: float = sum(facts.threshold(wanted)) if isinstance(wanted, str) else wanted
    return abs(bar - float(trace.actual))
