"""The values of an evidence pack's fields, and the score that follows from them."""

from collections import defaultdict
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.field_statements import Statement, find_statements
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES, VERDICT_SCORES

FIELD_VALUES = {
    "verdict": {
        "supports": "The result supports the claim",
        "weakens": "The result casts doubt on the claim",
        "refutes": "The result contradicts the claim",
    },
    "congruence_level": {
        "3": "Obtained in the same context",
        "2": "Obtained in a similar context",
        "1": "Obtained in a different context",
        "0": "Obtained in an opposed context",
    },
    "evidence_type": {name: f"Score penalty: {cost}" for name, cost in TYPE_PENALTIES.items()},
    "source_tier": {"1": "Counts as level 3", "2": "Counts as level 2", "3": "Counts as level 1"},
}


class Fields(NamedTuple):
    """The statements in a pack. Each dictionary is keyed by field name."""

    statements: tuple[Statement, ...]
    counted: dict[str, Statement]
    attempts: dict[str, Statement]  # the first statement that has no valid value
    overruled: dict[str, list[Statement]]  # statements whose valid value differs from the counted one
    seen_by_forgeplan: dict[str, Statement]  # the first plain line with any text after its key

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

    @property
    def is_unfilled(self) -> bool:
        """Whether both required fields are still as a template leaves them: present, with no value."""
        return all(
            field not in self.counted and field in self.attempts and not self.attempts[field].written
            for field in ("verdict", "congruence_level")
        )

    @property
    def fences_are_samples(self) -> bool:
        return "verdict" in self.counted and self.counted["verdict"].form != "fenced"

    def verdict_through(self, relation: str | None) -> str | None:
        """The pack's result for an artifact that is linked to it by `relation`."""
        return "refutes" if relation == "contradicts" else self.verdict

    def score(self, verdict: str, level_costs: tuple[float, ...]) -> float:
        costs = level_costs[self.level] + TYPE_PENALTIES.get(self.type or "", 0.0)
        return max(0.0, round(VERDICT_SCORES[verdict] - costs, 9))


@once_per_file
def read_evidence_fields(artifact: Artifact) -> Fields:
    stated: defaultdict[str, list[Statement]] = defaultdict(list)
    fields = Fields(tuple(find_statements(artifact)), {}, {}, {}, {})
    for statement in fields.statements:
        field = statement.field
        if statement.is_plain and artifact.text[statement.rest].strip():
            fields.seen_by_forgeplan.setdefault(field, statement)
        if statement.form == "fenced" and (statement.remark != "none" or not statement.written):
            continue
        if statement.value or (statement.is_plain and statement.written):
            stated[field].append(statement)
        else:
            fields.attempts.setdefault(field, statement)
    # The result comes first, because it decides whether a code fence holds fields or samples.
    for field in sorted(stated, key=lambda field: field != "verdict"):
        found = stated[field]
        candidates = [candidate for candidate in found if candidate.form != "fenced"]
        if not candidates and fields.fences_are_samples:
            continue
        candidates = candidates or found
        fields.counted[field] = counted = _counted_statement(candidates)
        fields.overruled[field] = [
            candidate for candidate in candidates if candidate.value and candidate.value != counted.value
        ]
    if "evidence_type" in fields.counted and "type" in fields.counted:
        is_example = fields.counted["evidence_type"].form == "fenced" != fields.counted["type"].form
        del fields.counted["evidence_type" if is_example else "type"]
    return fields


def _counted_statement(candidates: list[Statement]) -> Statement:
    """Choose the statement that counts: the first plain line, or else the first statement.

    If the `verdict` statements disagree, the weakest result counts.
    """
    in_order = sorted(candidates, key=lambda candidate: not candidate.is_plain)
    first = in_order[0]
    if first.field != "verdict":
        return first
    weakest = min(in_order, key=lambda candidate: VERDICT_SCORES[candidate.value or "supports"])
    # An invalid result puts the pack at level 0, so only `refutes` is weaker.
    return weakest if first.value or weakest.value == "refutes" else first
