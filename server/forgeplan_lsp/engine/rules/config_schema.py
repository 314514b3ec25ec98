"""The `fpf` and `phase` sections of config.yaml, as pydantic models.

The models are used for validation, completion, hover and the JSON Schema. They receive scalars as strings.
"""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.rules.conditions import (
    FIELDS,
    OP_SYNONYMS,
    OPS,
    OPS_BY_TYPE,
    THRESHOLDS,
    Condition,
    FieldTest,
    Group,
    parse_expression,
)
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE, EvidenceFilter
from forgeplan_lsp.engine.severities import LEVEL_SYNONYMS, LEVELS, Level
from forgeplan_lsp.engine.vocabulary import (
    BUCKETS,
    PRESETS,
    TYPE_PENALTIES,
    VERDICT_SCORES,
    Bucket,
    suggested_name,
    unknown_name,
    word,
)


class ItemError(ValueError):
    """An error in one item of a list. The diagnostic marks that item instead of the whole list."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


class UnknownNameError(ValueError):
    """A misspelled name. The diagnostic offers the suggestion as a quick fix."""

    def __init__(self, what: str, written: str, names: Collection[str], context: str = "") -> None:
        super().__init__(context + unknown_name(what, written, names))
        self.suggestion = suggested_name(written, names)


def _each(items: list[Any], read: Callable[[Any], Any]) -> tuple[Any, ...]:
    values = []
    for index, item in enumerate(items):
        try:
            values.append(read(item))
        except ValueError as error:
            raise ItemError(str(error), index) from error
    return tuple(values)


def _choice(what: str, names: Collection[str], synonyms: Mapping[str, str] | None = None) -> PlainValidator:
    spellings = {word(name): name for name in names} | dict(synonyms or {})

    def choose(written: Any) -> str:
        if not isinstance(written, str):
            raise ValueError(f"Expected one {what}: {', '.join(names)}.")
        if word(written) not in spellings:
            raise UnknownNameError(what, written, names)
        return spellings[word(written)]

    allowed = dict.fromkeys([*names, *(name.lower() for name in names), *(synonyms or ())])
    return PlainValidator(choose, json_schema_input_type=Literal[tuple(allowed)])


def _choices(what: str, names: Collection[str]) -> PlainValidator:
    choose: Any = _choice(what, names).func
    one: Any = Literal[tuple(names)]

    def choose_all(written: Any) -> tuple[str, ...]:
        return _each(written, choose) if written and isinstance(written, list) else (choose(written),)

    return PlainValidator(choose_all, json_schema_input_type=one | list[one])


def _name(written: Any) -> str:
    if not isinstance(written, str) or not written.strip():
        raise ValueError("Expected a name, or a list of names.")
    return written.strip()


def _texts(written: Any) -> tuple[str, ...]:
    return _each(written, _name) if written and isinstance(written, list) else (_name(written),)


def _report_paths(written: Any) -> tuple[str, ...]:
    paths = written if isinstance(written, list) else [written]
    if not all(isinstance(path, str) and path.strip() for path in paths):
        raise ValueError("Expected a path or glob, or a list of them.")
    return tuple(path.strip() for path in paths)


def _checked(field: str, number: float) -> float:
    if not math.isfinite(number):
        raise ValueError("Expected a finite number.")
    if number < 0 and field != "days_until_expiry":
        raise ValueError(f"{field} cannot be negative.")
    return int(number) if number.is_integer() and field not in ("r_eff", "overall") else number


def _expression(written: Any, info: ValidationInfo) -> tuple[FieldTest, ...]:
    field = str(info.field_name)
    parsed = parse_expression(written if isinstance(written, str) else "")
    return tuple(FieldTest(field, op, _checked(field, number)) for op, number in parsed)


def _operand(field: str, written: Any) -> Any:
    if not isinstance(written, str):
        raise ValueError("Expected a single value. To compare with a list, use the op in or not_in.")
    if FIELDS[field].type == "boolean":
        try:
            return TypeAdapter(bool).validate_python(written)
        except ValidationError:
            raise ValueError(f"{field} must be true or false, not {quote(written)}.") from None
    if FIELDS[field].type != "number":
        return written.strip()
    if word(written) in THRESHOLDS:
        return word(written)
    try:
        number = float(written)
    except ValueError:
        context = f"{field} must be a number or a threshold. "
        raise UnknownNameError("threshold", written, THRESHOLDS, context) from None
    return _checked(field, number)


Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Names = Annotated[tuple[str, ...], PlainValidator(_texts, json_schema_input_type=str | list[str])]
ReportPaths = Annotated[
    tuple[str, ...], PlainValidator(_report_paths, json_schema_input_type=str | list[str])
]
Expression = Annotated[tuple[FieldTest, ...], PlainValidator(_expression, json_schema_input_type=str | float)]
_SCALAR = {"type": ["string", "number", "boolean"]}
_EXPRESSION = ' A number, a comparison such as ">= 0.5", or a range a..b that excludes b.'


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class HasEvidence(_Section):
    """True if at least one counted, unexpired evidence pack matches all of these keys."""

    verdict: Annotated[tuple[str, ...], _choices("verdict", VERDICT_SCORES)] = Field(
        (), description="The pack's result, or a list of accepted results."
    )
    evidence_type: Annotated[tuple[str, ...], _choices("evidence_type", TYPE_PENALTIES)] = Field(
        (), description="One type, or a list of them."
    )
    min_level: int = Field(0, ge=0, le=3, description="The lowest congruence level, from 0 to 3.")
    checked: bool | None = Field(None, description="Whether a pass of the pack's checks is recorded.")


class ConditionTree(_Section):
    """A comparison (field, op and value), has_evidence, or a combination with all, any or not."""

    all: list["ConditionTree"] | None = Field(None, min_length=1, description="All must be true.")
    any: list["ConditionTree"] | None = Field(None, min_length=1, description="At least one must be true.")
    negated: "ConditionTree | None" = Field(None, alias="not", description="The condition must be false.")
    has_evidence: HasEvidence | None = Field(None, description=HasEvidence.__doc__)
    field: Annotated[str, _choice("field", FIELDS)] | None = Field(None, description="What to compare.")
    op: Annotated[str, _choice("op", OPS, OP_SYNONYMS)] | None = Field(None, description="How to compare.")
    value: Annotated[Any, WithJsonSchema({"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]})] = Field(
        None, description="The value to compare with. For a number field, it can be a threshold's name."
    )

    @field_validator("op")
    @classmethod
    def _suits_field(cls, op: str, info: ValidationInfo) -> str:
        field = info.data.get("field")
        if field and op not in OPS_BY_TYPE[FIELDS[field].type]:
            raise ValueError(
                f"{op} does not apply to {field}. Use {', '.join(OPS_BY_TYPE[FIELDS[field].type])}."
            )
        return op

    @field_validator("value")
    @classmethod
    def _typed(cls, value: Any, info: ValidationInfo) -> Any:
        field, op = info.data.get("field"), info.data.get("op")
        if not field or not op:
            return value
        if op not in ("in", "not_in"):
            return _operand(field, value)
        if not isinstance(value, list) or not value:
            raise ValueError(f"{op} needs a list of values, such as [a, b].")
        return _each(value, lambda item: _operand(field, item))

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        missing = [key for key in ("field", "op", "value") if getattr(self, key) is None]
        parts = (self.all, self.any, self.negated, self.has_evidence)
        shapes = sum(part is not None for part in parts) + (len(missing) < 3)
        if shapes == 0:
            raise ValueError(
                "This condition is empty. Add `all`, `any`, `not`, `has_evidence`, or a comparison."
            )
        if shapes > 1:
            raise ValueError(
                "A condition can have only one of `all`, `any`, `not`, `has_evidence` or a comparison. "
                "To combine several, list them under `all`."
            )
        if 0 < len(missing) < 3:
            raise ValueError(f"This comparison has no {' and no '.join(missing)}.")
        return self

    def compiled(self) -> Condition:
        if self.field and self.op:
            return FieldTest(self.field, self.op, self.value)
        if self.has_evidence:
            return FieldTest(HAS_EVIDENCE, "contains", EvidenceFilter(**dict(self.has_evidence)))
        if self.negated:
            return Group("not", (self.negated.compiled(),))
        return Group(
            "all" if self.all else "any", tuple(part.compiled() for part in self.all or self.any or ())
        )


class When(_Section):
    """The condition format that the Forgeplan binary reads. Every key must match."""

    status: Names = Field((), description="One status, or a list of them.")
    kind: Names = Field((), description="One kind, or a list of them.")
    depth: Names = Field((), description="One depth, or a list of them.")
    r_eff: Expression = Field((), description=FIELDS["r_eff"].description + _EXPRESSION)
    overall: Expression = Field((), description=FIELDS["overall"].description + _EXPRESSION)
    link_count: Expression = Field((), description=FIELDS["link_count"].description + _EXPRESSION)
    days_until_expiry: Expression = Field((), description="Whole days until valid_until." + _EXPRESSION)
    is_stale: bool | None = Field(None, description=FIELDS["is_stale"].description)
    links_missing: Names = Field((), description="None of these kinds is linked, in either direction.")

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("This condition is empty. Add a key such as status or r_eff.")
        return self

    def compiled(self) -> Condition:
        clauses: list[Condition] = []
        for key in ("status", "kind", "depth"):
            if names := getattr(self, key):
                clauses.append(FieldTest(key, "in", names) if names[1:] else FieldTest(key, "eq", names[0]))
        clauses += (*self.r_eff, *self.overall, *self.link_count, *self.days_until_expiry)
        if self.is_stale is not None:
            clauses.append(FieldTest("is_stale", "eq", self.is_stale))
        clauses += (
            Group("not", (FieldTest("linked_kinds", "contains", kind),)) for kind in self.links_missing
        )
        return Group("all", tuple(clauses))


class Conditional(_Section):
    name: str = Field(pattern=r"\S", description="A unique name. It is also the diagnostic code.")
    condition: ConditionTree | None = Field(None, description=ConditionTree.__doc__)
    when: When | None = Field(None, description=When.__doc__)
    message: str = Field(
        "", description="The text to show. {name} is replaced by the value of that field or threshold."
    )

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if not self.condition and not self.when:
            raise ValueError("The condition is missing or empty. Add `when` or `condition`.")
        return self

    def compiled(self) -> Condition:
        parts = tuple(part.compiled() for part in (self.when, self.condition) if part)
        return Group("all", parts) if parts[1:] else parts[0]


class RuleEntry(Conditional):
    """A rule: the bucket and message for artifacts that match a condition."""

    priority: int = Field(3, ge=0, description="Of the rules that match, the lowest number wins.")
    action: Annotated[Bucket, _choice("action", BUCKETS)] = Field(
        description="The artifact's bucket if this rule wins."
    )


class PolicyEntry(Conditional):
    """Something that the team forbids. The condition describes the violation."""

    severity: Annotated[Level, _choice("severity", LEVELS, LEVEL_SYNONYMS)] = Field(
        "warning", description="The severity of a violation. `lint --gate` treats a new one as an error."
    )


class Thresholds(_Section):
    """The R_eff values that separate the buckets."""

    explore_reff: Amount = Field(0.33, description=THRESHOLDS["explore_reff"])
    investigate_reff: Amount = Field(0.66, description=THRESHOLDS["investigate_reff"])
    exploit_reff: Amount = Field(0.66, description=THRESHOLDS["exploit_reff"])
    exploit_fgr: Any = Field(None, description="Read by the Forgeplan binary only.")
    explore_fgr: Any = Field(None, description="Read by the Forgeplan binary only.")


class DepthAdjustments(_Section):
    """The amount that each depth adds to exploit_reff."""

    note: Amount = Field(0.0, description="Added to exploit_reff at depth note.")
    tactical: Amount = Field(0.0, description="Added to exploit_reff at depth tactical.")
    standard: Amount = Field(0.0, description="Added to exploit_reff at depth standard.")
    deep: Amount = Field(0.1, description="Added to exploit_reff at depth deep.")
    critical: Amount = Field(0.2, description="Added to exploit_reff at depth critical.")


class LevelCosts(_Section):
    """The amount that each congruence level subtracts from an evidence pack's score."""

    cl0: Amount = Field(0.9, description="The penalty for evidence from an opposed context.")
    cl1: Amount = Field(0.4, description="The penalty for evidence from a different context.")
    cl2: Amount = Field(0.1, description="The penalty for evidence from a similar context.")
    cl3: Amount = Field(0.0, description="The penalty for evidence from the same context.")


class Decay(_Section):
    """How expired evidence is scored."""

    expired_score: Amount = Field(0.1, le=1, description="The score of any expired evidence pack.")


class Weights(_Section):
    """The weights that make up the reliability score."""

    reff: Amount = Field(0.5, description="The weight of R_eff.")
    links: Amount = Field(0.3, description="The bonus for four or more links.")
    freshness: Amount = Field(0.2, description="The bonus for not being stale.")


class Fpf(_Section):
    """Rules and scoring."""

    preset: Annotated[str, _choice("preset", PRESETS)] = Field("standard", description="The built-in rules.")
    extend: bool = Field(
        False, description="Keep the built-in rules too. Your rule replaces one with the same name."
    )
    rules: list[RuleEntry] = Field([], description="Your own rules.")
    policies: list[PolicyEntry] = Field([], description="What the team forbids. Buckets are not affected.")
    thresholds: Thresholds = Field(default_factory=Thresholds, description=Thresholds.__doc__)
    depth_adjustments: DepthAdjustments = Field(
        default_factory=DepthAdjustments, description=DepthAdjustments.__doc__
    )
    cl_penalties: LevelCosts = Field(default_factory=LevelCosts, description=LevelCosts.__doc__)
    decay: Decay = Field(default_factory=Decay, description=Decay.__doc__)
    weights: Weights = Field(default_factory=Weights, description=Weights.__doc__)
    diagnostics: dict[str, Annotated[Level, _choice("severity", LEVELS, LEVEL_SYNONYMS)]] = Field(
        {}, description="Sets the severity of a diagnostic code, or turns it off."
    )
    test_reports: ReportPaths = Field(
        (), description="JUnit XML paths or globs, from the repository root. The default for --junit."
    )
    evidence_days: int = Field(
        90, ge=1, le=3650, description="For how many days a recorded pass renews a pack that has valid_until."
    )
    adi: Any = Field(None, description="Read by the Forgeplan binary only.")


class PhaseSection(_Section):
    """Phase tracking."""

    enabled: bool = Field(True, description="Whether phases may be advanced.")


class ConfigRoot(_Section):
    """The parts of .forgeplan/config.yaml that forgeplan-lsp reads. Other keys belong to Forgeplan."""

    model_config = ConfigDict(extra="ignore", title="Forgeplan rules and phases")

    fpf: Fpf = Field(default_factory=Fpf, description=Fpf.__doc__)
    phase: PhaseSection = Field(default_factory=PhaseSection, description=PhaseSection.__doc__)


_SECTIONS: dict[str, type[BaseModel]] = {
    "fpf": Fpf,
    "phase": PhaseSection,
    "rules": RuleEntry,
    "policies": PolicyEntry,
    "has_evidence": HasEvidence,
    "when": When,
    "thresholds": Thresholds,
    "depth_adjustments": DepthAdjustments,
    "cl_penalties": LevelCosts,
    "decay": Decay,
    "weights": Weights,
    **dict.fromkeys(("condition", "all", "any", "not"), ConditionTree),
}


def keys_under(parents: list[str]) -> dict[str, str]:
    """The keys that are allowed under a path of keys, with their descriptions."""
    model: type[BaseModel] | None = ConfigRoot
    keys: dict[str, str] = {}
    for parent in (None, *parents):
        if parent is not None:
            model = _SECTIONS.get(parent) if parent in keys else None
        fields = model.model_fields.items() if model else ()
        keys = {field.alias or name: field.description or "" for name, field in fields}
    return keys


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **ConfigRoot.model_json_schema()}
