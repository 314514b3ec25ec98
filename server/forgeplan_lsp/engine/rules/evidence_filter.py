"""The filter that a `has_evidence` condition applies to each evidence pack."""

from dataclasses import dataclass
from typing import NamedTuple, NotRequired

from typing_extensions import TypedDict

HAS_EVIDENCE = "has_evidence"


class PackResult(NamedTuple):
    verdict: str | None
    evidence_type: str | None
    level: int
    is_checked: bool


class EvidenceFilterJson(TypedDict):
    verdict: NotRequired[list[str]]
    evidence_type: NotRequired[list[str]]
    min_level: NotRequired[int]
    checked: NotRequired[bool]


@dataclass(frozen=True)
class EvidenceFilter:
    verdict: tuple[str, ...] = ()  # the accepted results; empty accepts all
    evidence_type: tuple[str, ...] = ()
    min_level: int = 0
    checked: bool | None = None  # None accepts both

    def is_met_by(self, pack: PackResult) -> bool:
        has_verdict = not self.verdict or pack.verdict in self.verdict
        has_type = not self.evidence_type or pack.evidence_type in self.evidence_type
        has_level = pack.level >= self.min_level
        return has_verdict and has_type and has_level and self.checked in (None, pack.is_checked)

    def as_json(self) -> EvidenceFilterJson:
        keys: EvidenceFilterJson = {}
        if self.verdict:
            keys["verdict"] = list(self.verdict)
        if self.evidence_type:
            keys["evidence_type"] = list(self.evidence_type)
        if self.min_level:
            keys["min_level"] = self.min_level
        if self.checked is not None:
            keys["checked"] = self.checked
        return keys

    def describe(self) -> str:
        parts = [" or ".join(self.verdict), " or ".join(self.evidence_type)]
        if self.min_level:
            parts.append(f"CL{self.min_level} or better")
        if self.checked is not None:
            parts.append("checked" if self.checked else "not checked")
        details = ", ".join(filter(None, parts))
        return f"unexpired pack ({details})" if details else "unexpired pack"
