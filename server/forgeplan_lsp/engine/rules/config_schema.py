"""The `fpf` and `phase` sections of config.yaml, for validation, completion, hover and the JSON Schema.

pydantic validates them, and receives scalars as strings. They are plain dataclasses, so that a workspace
with neither section does not wait for pydantic to load.
"""

from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, dataclass_transform

from forgeplan_lsp.engine.rules.conditions import (
    FIELDS,
    OP_SYNONYMS,
    OPS,
    THRESHOLDS,
    Condition,
    FieldTest,
    Group,
)
from forgeplan_lsp.engine.rules.config_readers import (
    ReadBy,
    ThenReadBy,
    choice,
    choices,
    expression,
    read_names,
    read_op,
    read_report_paths,
    read_value,
)
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE, EvidenceFilter
from forgeplan_lsp.engine.severities import LEVEL_SYNONYMS, LEVELS, Level
from forgeplan_lsp.engine.vocabulary import BUCKETS, PRESETS, TYPE_PENALTIES, VERDICT_SCORES, Bucket

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Names = Annotated[tuple[str, ...], ReadBy(read_names, str | list[str])]
ReportPaths = Annotated[tuple[str, ...], ReadBy(read_report_paths, str | list[str])]
Op = Annotated[str, choice("op", OPS, OP_SYNONYMS)]
Tests = tuple[FieldTest, ...]
BINARY_ONLY_KEYS = ("exploit_fgr", "explore_fgr", "adi")  # accepted, but not read
_Scalar = str | float | bool
_ANY_VALUE = ReadBy(lambda written: written, _Scalar | list[_Scalar])
_EXPRESSION = ' A number, a comparison such as ">= 0.5", or a range a..b that excludes b.'


def _key(description: str | None, *, default: Any = MISSING, **constraints: Any) -> Any:
    """The constraints are arguments of pydantic's `Field`."""
    metadata = {"description": description, **constraints}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def _nested(section: type) -> Any:
    return field(default_factory=section, metadata={"description": section.__doc__})


def _amount(description: str, *, default: float, **constraints: Any) -> Any:
    return _key(description, default=default, ge=0, allow_inf_nan=False, **constraints)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(_key, _amount))
class _Section:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True, eq=False, repr=False)(cls)  # each generated method slows start-up

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)


class HasEvidence(_Section):
    """True if at least one counted, unexpired evidence pack matches all of these keys."""

    verdict: Annotated[tuple[str, ...], choices("verdict", VERDICT_SCORES)] = _key(
        "The pack's result, or a list of accepted results.", default=()
    )
    evidence_type: Annotated[tuple[str, ...], choices("evidence_type", TYPE_PENALTIES)] = _key(
        "One type, or a list of them.", default=()
    )
    min_level: int = _key("The lowest congruence level, from 0 to 3.", default=0, ge=0, le=3)
    checked: bool | None = _key("Whether a pass of the pack's checks is recorded.", default=None)


class ConditionTree(_Section):
    """A comparison (field, op and value), has_evidence, or a combination with all, any or not."""

    all: tuple["ConditionTree", ...] | None = _key("All must be true.", default=None, min_length=1)
    any: tuple["ConditionTree", ...] | None = _key("At least one must be true.", default=None, min_length=1)
    negated: "ConditionTree | None" = _key("The condition must be false.", default=None, alias="not")
    has_evidence: HasEvidence | None = _key(HasEvidence.__doc__, default=None)
    field: Annotated[str, choice("field", FIELDS)] | None = _key("What to compare.", default=None)
    op: Annotated[Op | None, ThenReadBy(read_op)] = _key("How to compare.", default=None)
    value: Annotated[Any, _ANY_VALUE, ThenReadBy(read_value)] = _key(
        "The value to compare with. For a number field, it can be a threshold's name.", default=None
    )

    def __post_init__(self) -> None:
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

    def compiled(self) -> Condition:
        if self.field and self.op:
            return FieldTest(self.field, self.op, self.value)
        if self.has_evidence:
            return FieldTest(HAS_EVIDENCE, "contains", EvidenceFilter(**vars(self.has_evidence)))
        if self.negated:
            return Group("not", (self.negated.compiled(),))
        return Group(
            "all" if self.all else "any", tuple(part.compiled() for part in self.all or self.any or ())
        )


class When(_Section):
    """The condition format that the Forgeplan binary reads. Every key must match."""

    status: Names = _key("One status, or a list of them.", default=())
    kind: Names = _key("One kind, or a list of them.", default=())
    depth: Names = _key("One depth, or a list of them.", default=())
    r_eff: Annotated[Tests, expression("r_eff")] = _key(FIELDS["r_eff"].description + _EXPRESSION, default=())
    overall: Annotated[Tests, expression("overall")] = _key(
        FIELDS["overall"].description + _EXPRESSION, default=()
    )
    link_count: Annotated[Tests, expression("link_count")] = _key(
        FIELDS["link_count"].description + _EXPRESSION, default=()
    )
    days_until_expiry: Annotated[Tests, expression("days_until_expiry")] = _key(
        "Whole days until valid_until." + _EXPRESSION, default=()
    )
    is_stale: bool | None = _key(FIELDS["is_stale"].description, default=None)
    links_missing: Names = _key("None of these kinds is linked, in either direction.", default=())

    def __post_init__(self) -> None:
        if self.is_stale is None and not any(vars(self).values()):
            raise ValueError("This condition is empty. Add a key such as status or r_eff.")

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
    name: str = _key("A unique name. It is also the diagnostic code.", pattern=r"\S")
    condition: ConditionTree | None = _key(ConditionTree.__doc__, default=None)
    when: When | None = _key(When.__doc__, default=None)
    message: str = _key(
        "The text to show. {name} is replaced by the value of that field or threshold.", default=""
    )

    def __post_init__(self) -> None:
        if not self.condition and not self.when:
            raise ValueError("The condition is missing or empty. Add `when` or `condition`.")

    def compiled(self) -> Condition:
        parts = tuple(part.compiled() for part in (self.when, self.condition) if part)
        return Group("all", parts) if parts[1:] else parts[0]


class RuleEntry(Conditional):
    """A rule: the bucket and message for artifacts that match a condition."""

    priority: int = _key("Of the rules that match, the lowest number wins.", default=3, ge=0)
    action: Annotated[Bucket, choice("action", BUCKETS)] = _key("The artifact's bucket if this rule wins.")


class PolicyEntry(Conditional):
    """Something that the team forbids. The condition describes the violation."""

    severity: Annotated[Level, choice("severity", LEVELS, LEVEL_SYNONYMS)] = _key(
        "The severity of a violation. `lint --gate` treats a new one as an error.", default="warning"
    )


class Thresholds(_Section):
    """The R_eff values that separate the buckets."""

    explore_reff: float = _amount(THRESHOLDS["explore_reff"], default=0.33)
    investigate_reff: float = _amount(THRESHOLDS["investigate_reff"], default=0.66)
    exploit_reff: float = _amount(THRESHOLDS["exploit_reff"], default=0.66)
    exploit_fgr: Any = _key("Read by the Forgeplan binary only.", default=None)
    explore_fgr: Any = _key("Read by the Forgeplan binary only.", default=None)


class DepthAdjustments(_Section):
    """The amount that each depth adds to exploit_reff."""

    note: float = _amount("Added to exploit_reff at depth note.", default=0.0)
    tactical: float = _amount("Added to exploit_reff at depth tactical.", default=0.0)
    standard: float = _amount("Added to exploit_reff at depth standard.", default=0.0)
    deep: float = _amount("Added to exploit_reff at depth deep.", default=0.1)
    critical: float = _amount("Added to exploit_reff at depth critical.", default=0.2)


class LevelCosts(_Section):
    """The amount that each congruence level subtracts from an evidence pack's score."""

    cl0: float = _amount("The penalty for evidence from an opposed context.", default=0.9)
    cl1: float = _amount("The penalty for evidence from a different context.", default=0.4)
    cl2: float = _amount("The penalty for evidence from a similar context.", default=0.1)
    cl3: float = _amount("The penalty for evidence from the same context.", default=0.0)


class Decay(_Section):
    """How expired evidence is scored."""

    expired_score: float = _amount("The score of any expired evidence pack.", default=0.1, le=1)


class Weights(_Section):
    """The weights that make up the reliability score."""

    reff: float = _amount("The weight of R_eff.", default=0.5)
    links: float = _amount("The bonus for four or more links.", default=0.3)
    freshness: float = _amount("The bonus for not being stale.", default=0.2)


class Fpf(_Section):
    """Rules and scoring."""

    preset: Annotated[str, choice("preset", PRESETS)] = _key("The built-in rules.", default="standard")
    extend: bool = _key(
        "Keep the built-in rules too. Your rule replaces one with the same name.", default=False
    )
    rules: tuple[RuleEntry, ...] = _key("Your own rules.", default=())
    policies: tuple[PolicyEntry, ...] = _key("What the team forbids. Buckets are not affected.", default=())
    thresholds: Thresholds = _nested(Thresholds)
    depth_adjustments: DepthAdjustments = _nested(DepthAdjustments)
    cl_penalties: LevelCosts = _nested(LevelCosts)
    decay: Decay = _nested(Decay)
    weights: Weights = _nested(Weights)
    diagnostics: dict[str, Annotated[Level, choice("severity", LEVELS, LEVEL_SYNONYMS)]] = _key(
        "Sets the severity of a diagnostic code, or turns it off.", default={}
    )
    test_reports: ReportPaths = _key(
        "JUnit XML paths or globs, from the repository root. The default for --junit.", default=()
    )
    evidence_days: int = _key(
        "For how many days a recorded pass keeps a pack checked, and renews its valid_until.",
        default=90,
        ge=1,
        le=3650,
    )
    adi: Any = _key("Read by the Forgeplan binary only.", default=None)


class PhaseSection(_Section):
    """Phase tracking."""

    enabled: bool = _key("Whether phases may be advanced.", default=True)


class ConfigRoot(_Section):
    """The parts of .forgeplan/config.yaml that forgeplan-lsp reads. Other keys belong to Forgeplan."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "ignore", "title": "Forgeplan rules and phases"}

    fpf: Fpf = _nested(Fpf)
    phase: PhaseSection = _nested(PhaseSection)


_SECTIONS: dict[str, type[_Section]] = {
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


def list_keys_under(parents: list[str]) -> dict[str, str]:
    """The keys that are allowed under a path of keys, with their descriptions."""
    model: type[_Section] | None = ConfigRoot
    keys: dict[str, str] = {}
    for parent in (None, *parents):
        if parent is not None:
            model = _SECTIONS.get(parent) if parent in keys else None
        declared = fields(model) if model else ()
        keys = {key.metadata.get("alias", key.name): key.metadata["description"] for key in declared}
    return keys


@cache
def config_adapter() -> "TypeAdapter[ConfigRoot]":
    from pydantic import TypeAdapter

    return TypeAdapter(ConfigRoot)


def build_json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **config_adapter().json_schema()}
