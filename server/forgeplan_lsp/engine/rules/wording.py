"""Puts a condition into words: as it is written, and as it applies to one artifact."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from forgeplan_lsp.engine.formatting import decimal, exact, listing
from forgeplan_lsp.engine.rules.conditions import FIELDS, Condition, Facts, FieldTest, Trace
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE
from forgeplan_lsp.engine.vocabulary import NO_PHASE, describe_phase

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
_OPPOSITES |= {"in": "not_in", "not_in": "in", "contains": "lacks"}
_SYMBOLS = {"eq": "is", "ne": "is not", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SYMBOLS |= {"in": "is in", "not_in": "is not in", "contains": "contains", "lacks": "does not contain"}
_POSITIVE = ("eq", "in", "contains")
_SCORES = {"r_eff": "trust", "overall": "quality"}
_SCORE_BOUNDS = {"lt": "below {}", "le": "{} or less", "gt": "above {}", "ge": "{} or more"}
_TRUE_BOUNDS = {"lt": "below", "le": "not above", "gt": "above", "ge": "not below"}
_COUNT_BOUNDS = {"lt": "fewer than {}", "le": "at most {}", "gt": "more than {}", "ge": "at least {}"}
_COUNTED = {
    "link_count": ("link", "links"),
    "evidence_count": ("evidence pack", "evidence packs"),
    "expired_evidence_count": ("expired evidence pack", "expired evidence packs"),
    "checked_evidence_count": ("checked evidence pack", "checked evidence packs"),
    "open_requirement_count": ("open requirement", "open requirements"),
    "days_until_expiry": ("day until expiry", "days until expiry"),
}
_LIST_ITEMS = {"linked_kinds": "linked", "tags": "tag"}


def describe_condition(condition: Condition, thresholds: Mapping[str, str] | None = None) -> str:
    """Write a condition on one line. A name that is in `thresholds` is followed by its value."""
    if isinstance(condition, FieldTest):
        field, op, value = condition
        if field == HAS_EVIDENCE:
            return f"it has an {value.describe()}"
        text = f"{field} {_SYMBOLS[op]} {shown(field, value, brackets=True)}"
        if thresholds and FIELDS[field].type == "number" and value in thresholds:
            text += f" ({thresholds[value]})"
        return text
    parts = []
    for child in condition.children:
        text = describe_condition(child, thresholds)
        parts.append(f"({text})" if len(condition.children) > 1 and _has_clauses(child) else text)
    if condition.op == "not":
        return f"not ({parts[0]})"
    return (" and " if condition.op == "all" else " or ").join(parts)


def state_reason(trace: Trace, facts: Facts) -> str:
    """State the comparisons that decided the outcome, with their actual values, for JSON's `reason`."""
    statements = [_state(test, clause, facts) for test, clause in _deciding_tests(trace)]
    return "; ".join(dict.fromkeys(statements))


def explain_outcome(trace: Trace, facts: Facts) -> str:
    """Return "has …" for a condition that holds, and "needs …" for one that does not."""
    if not trace.holds:
        return f"needs {_missing(trace, facts)}"
    true_facts = [_describe_fact(test, clause, facts) for test, clause in _deciding_tests(trace)]
    return f"has {_joined(true_facts, 'and')}"


def explain_match(trace: Trace, facts: Facts) -> str:
    """Say why a rule matches, or state the fact that rules it out. Neither may read as a thing to fix."""
    if trace.holds:
        return f"it {explain_outcome(trace, facts)}"
    if _is_ruled_out_by_depth(trace, facts):
        return f"cannot match at depth {facts['depth']}"
    return _joined(list(_list_contrary_facts(trace, facts)), "and")


def shown(field: str, value: Any, *, brackets: bool = False, beside: float | None = None) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple | list):
        items = listing((shown(field, item) for item in value), 12)
        return f"[{items}]" if brackets else items or "none"
    if isinstance(value, str):
        return value
    if field == "overall" and not brackets:
        return decimal(value, beside)
    return exact(value) if field in ("r_eff", "overall") else f"{value:g}"


def _has_clauses(condition: Condition) -> bool:
    if isinstance(condition, FieldTest) or condition.op == "not":
        return False
    return len(condition.children) > 1 or any(map(_has_clauses, condition.children))


def _deciding(trace: Trace) -> list[Trace]:
    is_negation = trace.condition.op == "not"
    return [child for child in trace.children if is_negation or child.holds == trace.holds]


def _deciding_tests(trace: Trace) -> Iterator[tuple[FieldTest, Trace]]:
    if isinstance(trace.condition, FieldTest):
        yield trace.condition, trace
    for child in _deciding(trace):
        yield from _deciding_tests(child)


def _state(test: FieldTest, trace: Trace, facts: Facts) -> str:
    field, op, expected = test
    if trace.actual is None:
        return f"{field} has no value, as there is no valid_until"
    if field == HAS_EVIDENCE:
        return f"it has {'an' if trace.holds else 'no'} {expected.describe()}"
    true_op = op if trace.holds else _OPPOSITES[op]
    wording = _SYMBOLS[true_op]
    if true_op == "eq" or FIELDS[field].type == "boolean" or trace.actual == expected == 0:
        return f"{field} is {shown(field, trace.actual)}"
    if FIELDS[field].type == "list" and op != "contains":
        wording = "has one of" if true_op == "in" else "has none of"
    other, beside = shown(field, expected, brackets=True), None
    if FIELDS[field].type == "number" and not isinstance(expected, tuple):
        beside = _number(expected, facts)
        if isinstance(expected, str):
            base, added = facts.threshold(expected)
            other = f"{expected} ({exact(base)})"
            if added and not (true_op == "lt" and trace.actual < base):
                other += f" + {exact(added)} for {facts['depth']}"
    return f"{field} ({shown(field, trace.actual, beside=beside)}) {wording} {other}"


def _describe_fact(test: FieldTest, trace: Trace, facts: Facts) -> str:
    if trace.actual is None:
        return "no expiry date"
    if _is_text(test):
        is_unset = (test.field, trace.actual) == ("phase", NO_PHASE)
        return describe_phase(facts["shown_phase"]) if is_unset else f"{test.field} {trace.actual}"
    return _phrase(test, facts, negated=not trace.holds)


def _list_required_tests(trace: Trace) -> Iterator[tuple[FieldTest, Trace]]:
    if isinstance(trace.condition, FieldTest):
        yield trace.condition, trace
    elif trace.condition.op == "all":
        for child in trace.children:
            yield from _list_required_tests(child)


def _is_ruled_out_by_depth(trace: Trace, facts: Facts) -> bool:
    """Whether the rule is for other depths, or its range of R_eff is empty at this one."""
    lowest, ceiling = 0.0, math.inf
    for test, clause in _list_required_tests(trace):
        if test.field == "depth" and not clause.holds:
            return True
        if test.field == "r_eff" and test.op in ("ge", "gt"):
            lowest = max(lowest, _number(test.value, facts))
        if test == FieldTest("r_eff", "lt", "exploit_reff"):
            ceiling = _number(test.value, facts)
    return lowest >= ceiling


def _list_contrary_facts(trace: Trace, facts: Facts) -> Iterator[str]:
    """Yield just enough facts to settle the outcome."""
    if isinstance(trace.condition, FieldTest):
        yield _state_plainly(trace.condition, trace, facts)
        return
    is_settled_by_one = (trace.condition.op == "all") != trace.holds
    for child in _deciding(trace)[: 1 if is_settled_by_one else None]:
        yield from _list_contrary_facts(child, facts)


def _state_plainly(test: FieldTest, trace: Trace, facts: Facts) -> str:
    true_op = test.op if trace.holds else _OPPOSITES[test.op]
    if test.field in _SCORES:
        return _state_score(test, true_op, trace.actual, facts)
    if test.field == "is_stale":
        return "it is stale" if trace.actual else "it is not stale"
    if (test.field, trace.actual) == ("expired_evidence_count", 0):
        return "no evidence has expired"
    if test.field in _COUNTED and trace.actual is not None:
        one, many = _COUNTED[test.field]
        return f"it has {trace.actual:g} {one if trace.actual == 1 else many}"
    if _is_text(test) and (test.field, trace.actual) != ("phase", NO_PHASE):
        wanted = f", not {_choices(_as_values(test))}" if true_op in ("ne", "not_in") else ""
        # Alone, "its status is draft" would read as the reason for a match.
        excluded = ", which the rule excludes" if test.op in ("ne", "not_in") and not trace.holds else ""
        return f"its {test.field} is {trace.actual}{wanted}{excluded}"
    return f"it has {_describe_fact(test, trace, facts)}"


def _state_score(test: FieldTest, true_op: str, actual: float, facts: Facts) -> str:
    limits = [_number(value, facts) for value in _as_values(test)]
    score = f"{_SCORES[test.field]} is {shown(test.field, actual, beside=limits[0])}"
    if true_op not in _TRUE_BOUNDS:
        return score
    if (true_op, test.value) == ("lt", "exploit_reff") and facts.threshold("exploit_reff")[1]:
        return f"{score}, and this depth needs {exact(limits[0])}"
    if true_op == "lt" and test.op == "ge":
        return f"{score}, and the rule starts at {exact(limits[0])}"
    return f"{score}, {_TRUE_BOUNDS[true_op]} {exact(limits[0])}"


def _as_values(test: FieldTest) -> tuple[Any, ...]:
    return test.value if isinstance(test.value, tuple) else (test.value,)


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
        return f"{'an' if is_positive else 'no'} {test.value.describe()}"
    if test.field == "is_stale":
        return _staleness(is_stale=test.value == is_positive)
    values = _as_values(test)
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
