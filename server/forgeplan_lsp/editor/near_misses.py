"""Finds the rules that almost match."""

from forgeplan_lsp.engine.rules.conditions import Facts, FieldTest, Trace
from forgeplan_lsp.engine.rules.verdict import Outcome, Verdict

_WHOLE_CLAUSE = 1.0
_SCORES = ("r_eff", "overall")


def near_misses(verdict: Verdict) -> list[Outcome]:
    """Returns the closest unmatched rule of each other bucket, closest first."""
    nearest: dict[str, Outcome] = {}
    for outcome in sorted(verdict.unmatched, key=lambda outcome: _distance(outcome.trace, verdict.facts)):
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
    """Counts a score that is just below its threshold as a fraction of a clause."""
    field, _, expected = comparison
    if field not in _SCORES or isinstance(expected, tuple):
        return _WHOLE_CLAUSE
    threshold: float = sum(facts.threshold(expected)) if isinstance(expected, str) else expected
    return abs(threshold - float(trace.actual))
