"""Evaluates condition trees. Each evaluation returns a trace, which is used to explain the outcome."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, Protocol

from typing_extensions import TypedDict

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE, EvidenceFilterJson
from forgeplan_lsp.engine.vocabulary import DEPTHS, KINDS, NO_PHASE, PHASES, STATUSES, kind_of, name_key

FieldType = Literal["text", "number", "boolean", "list"]


class Field(NamedTuple):
    type: FieldType
    description: str


OPEN_REQUIREMENTS = "open_requirement_count"
FIELDS = {
    "id": Field("text", "The artifact's id."),
    "kind": Field("text", "The artifact's kind, such as prd, rfc, adr or evidence."),
    "status": Field("text", "draft, active, stale, superseded or deprecated."),
    "depth": Field("text", "note, tactical, standard, deep or critical."),
    "phase": Field("text", "The current phase, or unknown if none is recorded."),
    "r_eff": Field("number", "Trust, from 0 to 1: the score of the weakest evidence or dependency."),
    "overall": Field("number", "Quality, from 0 to 1: formality, granularity and reliability combined."),
    "link_count": Field("number", "The number of links to or from the artifact."),
    "evidence_count": Field("number", "The number of linked evidence packs that are not retired."),
    "expired_evidence_count": Field("number", "The number of counted evidence packs that have expired."),
    "checked_evidence_count": Field(
        "number", "The number of unexpired packs whose checks passed within evidence_days."
    ),
    OPEN_REQUIREMENTS: Field("number", "The number of requirements that no counted pack mentions or covers."),
    "is_stale": Field("boolean", "The status is stale, or the artifact's valid_until has passed."),
    "days_until_expiry": Field("number", "Whole days until valid_until. If unset, comparisons are false."),
    "linked_kinds": Field("list", "The kinds of all artifacts linked in either direction."),
    "tags": Field("list", "The frontmatter's tags."),
}
VALUES_BY_FIELD: dict[str, Mapping[str, str]] = {
    "status": STATUSES,
    "depth": DEPTHS,
    "kind": dict.fromkeys(KINDS, ""),
    "linked_kinds": dict.fromkeys(KINDS, ""),
    "phase": dict.fromkeys((NO_PHASE, *PHASES), ""),
}
THRESHOLDS = {
    "explore_reff": "Below this R_eff an artifact is not proven.",
    "investigate_reff": "Below this R_eff an artifact is only partly trusted.",
    "exploit_reff": "The R_eff needed to build on an artifact. Rules add the depth adjustment to it.",
}
OPS = {
    "eq": "Equals the value.",
    "ne": "Differs from the value.",
    "lt": "Is less than the value.",
    "le": "Is at most the value.",
    "gt": "Is greater than the value.",
    "ge": "Is at least the value.",
    "in": "Is one of a list of values. For a list field: has any of them.",
    "not_in": "Is none of a list of values. For a list field: has none of them.",
    "contains": "A list field contains the value, or a text field contains it as a substring.",
}
OP_SYNONYMS = {"lte": "le", "gte": "ge"}
OPS_BY_TYPE: dict[FieldType, tuple[str, ...]] = {
    "text": ("eq", "ne", "in", "not_in", "contains"),
    "number": ("eq", "ne", "lt", "le", "gt", "ge", "in", "not_in"),
    "boolean": ("eq", "ne"),
    "list": ("contains", "in", "not_in"),
}

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    **{op: getattr(operator, op) for op in ("eq", "ne", "lt", "le", "gt", "ge", "contains")},
    "in": lambda actual, expected: any(item in expected for item in _as_tuple(actual)),
    "not_in": lambda actual, expected: not any(item in expected for item in _as_tuple(actual)),
}
_COMBINATIONS: dict[str, Callable[[list[bool]], bool]] = {
    "all": all,
    "any": any,
    "not": lambda results: not any(results),
}
_NUMBER = r"\s*+([-+]?(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)\s*+"
_COMPARISON = regex(rf"\s*+(<=|>=|==|<|>)?{_NUMBER}")
_RANGE = regex(rf"{_NUMBER}\.\.{_NUMBER}")
_SIGNS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", None: "eq"}


class FieldTest(NamedTuple):
    field: str
    op: str
    value: Any  # text, number, threshold name or boolean, or a tuple of them; or an EvidenceFilter


class Group(NamedTuple):
    op: Literal["all", "any", "not"]
    children: tuple["Condition", ...]


Condition = FieldTest | Group


class ComparisonJson(TypedDict):
    field: str
    op: str
    value: Any


# Exactly one key is present.
GroupJson = TypedDict(
    "GroupJson",
    {
        "all": list["ConditionJson"],
        "any": list["ConditionJson"],
        "not": "ConditionJson",
        "has_evidence": EvidenceFilterJson,
    },
    total=False,
)
ConditionJson = ComparisonJson | GroupJson


class Facts(Protocol):
    """The values that a condition can read for one artifact."""

    def __getitem__(self, field: str) -> Any: ...

    def threshold(self, name: str) -> tuple[float, float]:
        """Return a threshold and the adjustment for the artifact's depth."""


class Trace(NamedTuple):
    condition: Condition
    holds: bool
    children: tuple["Trace", ...] = ()
    actual: Any = None


def evaluate(condition: Condition, facts: Facts) -> Trace:
    if isinstance(condition, Group):
        children = tuple([evaluate(child, facts) for child in condition.children])
        combine = _COMBINATIONS[condition.op]
        return Trace(condition, combine([child.holds for child in children]), children)
    field, op, expected = condition
    actual = facts[field]
    if actual is None:
        return Trace(condition, False)
    if field == HAS_EVIDENCE:
        return Trace(condition, any(map(expected.is_met_by, actual)), (), actual)
    holds = _TESTS[op](_comparable(condition, actual, facts), _comparable(condition, expected, facts))
    return Trace(condition, holds, (), actual)


def list_comparisons(condition: Condition) -> Iterator[FieldTest]:
    if isinstance(condition, FieldTest):
        yield condition
    else:
        for child in condition.children:
            yield from list_comparisons(child)


def as_json(condition: Condition) -> ConditionJson:
    if isinstance(condition, FieldTest) and condition.field == HAS_EVIDENCE:
        return {"has_evidence": condition.value.as_json()}
    if isinstance(condition, FieldTest):
        value = list(condition.value) if isinstance(condition.value, tuple) else condition.value
        return {"field": condition.field, "op": condition.op, "value": value}
    children = [as_json(child) for child in condition.children]
    if condition.op == "not":
        return {"not": children[0]}
    return {"all": children} if condition.op == "all" else {"any": children}


def parse_expression(text: str) -> list[tuple[str, float]]:
    """Parse `>= 0.5`, `3` or `0.5..0.7` into comparisons. Raises ValueError."""
    if found := _COMPARISON.fullmatch(text):
        return [(_SIGNS[found[1]], float(found[2]))]
    if found := _RANGE.fullmatch(text):
        if float(found[1]) >= float(found[2]):
            raise ValueError("This range is empty: a..b includes a and excludes b.")
        return [("ge", float(found[1])), ("lt", float(found[2]))]
    raise ValueError('Expected a number, a comparison such as ">= 0.5", or a range such as "0.5..0.7".')


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _comparable(comparison: FieldTest, value: Any, facts: Facts) -> Any:
    if isinstance(value, tuple):
        return tuple([_comparable(comparison, item, facts) for item in value])
    if not isinstance(value, str):
        return round(value, 9)
    if FIELDS[comparison.field].type == "number":
        return round(sum(facts.threshold(value)), 9)
    if comparison.field == "id" and comparison.op != "contains":
        return name_key(value)
    return kind_of(value) if comparison.field in ("kind", "linked_kinds") else value.casefold()
