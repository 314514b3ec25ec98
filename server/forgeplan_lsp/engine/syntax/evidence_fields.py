"""What an evidence pack's fields add up to."""

from typing import NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.field_statements import Statement, statements
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.vocabulary import TYPE_COSTS, VERDICT_SCORES

FIELD_VALUES = {
    "verdict": {
        "supports": "The result backs the claim",
        "weakens": "The result casts doubt on the claim",
        "refutes": "The result contradicts the claim",
    },
    "congruence_level": {
        "3": "Obtained in the same context",
        "2": "Obtained in a similar context",
        "1": "Obtained in a different context",
        "0": "Obtained in an opposed context",
    },
    "evidence_type": {name: f"Costs {cost}" for name, cost in TYPE_COSTS.items()},
    "source_tier": {"1": "Counts as level 3", "2": "Counts as level 2", "3": "Counts as level 1"},
}


class Fields(NamedTuple):
    """Each by field."""

    counted: dict[str, Statement]
    attempts: dict[str, Statement]  # the first place that is meant for a value, and has no valid one
    decorated: dict[str, Statement]  # the first valid one that is no plain line, whether it counts or not
    seen_by_forgeplan: dict[str, Statement]  # the first plain line with anything at all after its key

    def value(self, field: str) -> str | None:
        return self.counted[field].value if field in self.counted else None

    @property
    def verdict(self) -> str | None:
        return self.value("verdict")

    @property
    def stated_level(self) -> int | None:
        tier, level = self.value("source_tier"), self.value("congruence_level")
        if level is None and "congruence_level" in self.counted:
            return None
        levels = ([4 - int(tier)] if tier else []) + ([int(level)] if level else [])
        return min(levels, default=None)

    @property
    def level(self) -> int:
        return (self.stated_level or 0) if self.verdict else 0

    @property
    def type(self) -> str | None:
        return self.value("evidence_type" if "evidence_type" in self.counted else "type")

    @property
    def complete(self) -> bool:
        return self.verdict is not None and self.stated_level is not None

    @property
    def is_blank(self) -> bool:
        return "verdict" not in self.counted

    def score(self, level_costs: tuple[float, ...]) -> float:
        costs = level_costs[self.level] + TYPE_COSTS.get(self.type or "", 0.0)
        return max(0.0, round(VERDICT_SCORES[self.verdict or "supports"] - costs, 9))


@once_per_file
def evidence_fields(artifact: Artifact) -> Fields:
    plain: dict[str, Statement] = {}
    fields = Fields({}, {}, {}, {})
    for statement in statements(artifact):
        field = statement.field
        if statement.is_plain and artifact.text[statement.rest].strip():
            fields.seen_by_forgeplan.setdefault(field, statement)
        if statement.form == "fenced" and (statement.remark != "none" or not statement.written):
            continue
        if statement.is_plain and statement.written:
            plain.setdefault(field, statement)
        elif statement.value:
            fields.decorated.setdefault(field, statement)
        else:
            fields.attempts.setdefault(field, statement)
    fields.counted.update(fields.decorated | plain)
    if "evidence_type" in fields.counted:
        fields.counted.pop("type", None)
    return fields
