"""Explains in plain words why a condition holds, or what it needs. JSON's `reason` is in conditions.py."""

from typing import Any

from forgeplan_lsp.engine.formatting import exact, listing
from forgeplan_lsp.engine.rules.conditions import FIELDS, Facts, FieldTest, Trace, shown
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE, pack_words
from forgeplan_lsp.engine.vocabulary import NO_PHASE, describe_phase

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
_OPPOSITES |= {"in": "not_in", "not_in": "in", "contains": "lacks"}
_POSITIVE = ("eq", "in", "contains")
_SCORES = {"r_eff": "R_eff", "overall": "quality"}
_SCORE_BOUNDS = {"lt": "below {}", "le": "{} or less", "gt": "above {}", "ge": "{} or more"}
_COUNT_BOUNDS = {"lt": "fewer than {}", "le": "at most {}", "gt": "more than {}", "ge": "at least {}"}
_COUNTED = {
    "link_count": ("link", "links"),
    "evidence_count": ("evidence pack", "evidence packs"),
    "expired_evidence_count": ("expired evidence pack", "expired evidence packs"),
    "checked_evidence_count": ("checked evidence pack", "checked evidence packs"),
    "days_until_expiry": ("day until expiry", "days until expiry"),
}
_LIST_ITEMS = {"linked_kinds": "linked", "tags": "tag"}


def plain_reason(trace: Trace, facts: Facts) -> str:
    """Return "has …" for a condition that holds, and "needs …" for one that does not."""
    if trace.holds:
        return f"has {_joined(_facts_behind(trace, facts), 'and')}"
    return f"needs {_missing(trace, facts)}"


def _deciding(trace: Trace) -> list[Trace]:
    is_negation = trace.condition.op == "not"
    return [child for child in trace.children if is_negation or child.holds == trace.holds]


def _facts_behind(trace: Trace, facts: Facts) -> list[str]:
    """List what is true of the artifact in the clauses that decided the outcome."""
    test = trace.condition
    if not isinstance(test, FieldTest):
        return [fact for child in _deciding(trace) for fact in _facts_behind(child, facts)]
    if trace.actual is None:
        return ["no expiry date"]
    if _is_text(test):
        is_unset = (test.field, trace.actual) == ("phase", NO_PHASE)
        return [describe_phase(facts["shown_phase"]) if is_unset else f"{test.field} {trace.actual}"]
    return [_phrase(test, facts, negated=not trace.holds)]


def _missing(trace: Trace, facts: Facts, *, nested: bool = False) -> str:
    """Describe what would reverse the outcome."""
    test = trace.condition
    if isinstance(test, FieldTest):
        # With several clauses, their actual values would make the line too long to scan.
        return _phrase(test, facts, negated=trace.holds) + ("" if nested else _actual(test, trace, facts))
    children = _deciding(trace)
    if len(children) == 1:
        return _missing(children[0], facts, nested=nested)
    needs_every_child = (test.op == "all") != trace.holds
    parts = [_missing(child, facts, nested=True) for child in children]
    text = _joined(parts, "and" if needs_every_child else "or")
    return f"({text})" if nested else text


def _actual(test: FieldTest, trace: Trace, facts: Facts) -> str:
    """Return the artifact's own value in brackets, unless the requirement already implies it."""
    if trace.actual is None:
        return " (it has no expiry date)"
    if test.field in _SCORES:
        limit = None if isinstance(test.value, tuple) else _number(test.value, facts)
        return f" (it is {shown(test.field, trace.actual, beside=limit)})"
    if test.field in _COUNTED:
        return f" (it has {trace.actual:g})" if trace.actual else ""
    if _is_text(test) and (test.op == "contains" or (test.op in _POSITIVE) != trace.holds):
        is_unset = (test.field, trace.actual) == ("phase", NO_PHASE)
        if is_unset and facts["shown_phase"] != NO_PHASE:
            return " (its state file cannot be read)"
        return " (none is set)" if is_unset else f" (it is {trace.actual})"
    return ""


def _phrase(test: FieldTest, facts: Facts, *, negated: bool) -> str:
    """Describe a comparison, or its opposite, as something that an artifact can have."""
    op = _OPPOSITES[test.op] if negated else test.op
    is_positive = op in _POSITIVE
    if test.field == HAS_EVIDENCE:
        return f"{'an' if is_positive else 'no'} {pack_words(test.value.as_json())}"
    if test.field == "is_stale":
        return _staleness(is_stale=test.value == is_positive)
    values = test.value if isinstance(test.value, tuple) else (test.value,)
    if FIELDS[test.field].type == "number":
        return _amount(test.field, op, values, facts)
    if test.field in _LIST_ITEMS:
        return f"{'a' if is_positive else 'no'} {_LIST_ITEMS[test.field]} {_choices(values)}"
    names = _choices(["not set" if (test.field, name) == ("phase", NO_PHASE) else name for name in values])
    wording = {"contains": "containing ", "lacks": "without ", "ne": "other than ", "not_in": "other than "}
    return f"{test.field} {wording.get(op, '')}{names}"


def _staleness(*, is_stale: bool) -> str:
    return "status stale or a past expiry" if is_stale else "neither status stale nor a past expiry"


def _amount(field: str, op: str, values: tuple[Any, ...], facts: Facts) -> str:
    numbers = [_number(value, facts) for value in values]
    otherwise = "{}" if op in _POSITIVE else "other than {}"
    if field in _SCORES:
        bound = _SCORE_BOUNDS.get(op, otherwise).format(_choices([exact(number) for number in numbers]))
        is_adjusted = values == ("exploit_reff",) and facts.threshold("exploit_reff")[1]
        return f"{_SCORES[field]} {bound}" + (f" at depth {facts['depth']}" if is_adjusted else "")
    one, many = _COUNTED[field]
    if field != "days_until_expiry":
        if (op, *numbers) in (("eq", 0), ("le", 0), ("lt", 1)):
            return f"no {many}"
        if (op, *numbers) in (("ne", 0), ("gt", 0), ("ge", 1)):
            return "expired evidence" if field == "expired_evidence_count" else f"at least 1 {one}"
    bound = _COUNT_BOUNDS.get(op, otherwise).format(_choices([f"{number:g}" for number in numbers]))
    return f"{bound} {one if numbers == [1] else many}"


def _number(value: str | float, facts: Facts) -> float:
    return round(sum(facts.threshold(value)), 9) if isinstance(value, str) else value


def _is_text(test: FieldTest) -> bool:
    return test.field in FIELDS and FIELDS[test.field].type == "text"


def _choices(names: list[str] | tuple[str, ...]) -> str:
    return _joined(list(names), "or") if len(names) <= 8 else listing(names, 8)


def _joined(parts: list[str], conjunction: str) -> str:
    *first, last = dict.fromkeys(parts)
    return f"{', '.join(first)} {conjunction} {last}" if first else last
