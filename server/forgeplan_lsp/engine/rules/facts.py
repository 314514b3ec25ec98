"""The values that conditions and messages can read for one artifact."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.coverage import count_requirements
from forgeplan_lsp.engine.rules.conditions import FIELDS, OPEN_REQUIREMENTS, THRESHOLDS
from forgeplan_lsp.engine.rules.config_schema import Fpf
from forgeplan_lsp.engine.rules.evidence_filter import HAS_EVIDENCE, PackResult
from forgeplan_lsp.engine.rules.wording import shown
from forgeplan_lsp.engine.score.quality import compute_quality
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace

_PLACEHOLDER = regex(r"\{(\w+)\}")
_READERS: dict[str, Callable[[Workspace, Artifact], Any]] = {
    "phase": lambda workspace, artifact: workspace.state(artifact).phase,
    "r_eff": lambda workspace, artifact: workspace.scorer.trust(artifact.path).r_eff,
    "overall": lambda workspace, artifact: compute_quality(workspace, artifact).overall,
    "link_count": lambda workspace, artifact: workspace.graph.link_count(artifact.path),
    "evidence_count": lambda workspace, artifact: len(workspace.scorer.own(artifact.path).evidence),
    "expired_evidence_count": lambda workspace, artifact: len(find_expired_evidence(workspace, artifact)),
    "checked_evidence_count": lambda workspace, artifact: sum(
        workspace.is_checked(pack) for pack in _evidence(workspace, artifact)
    ),
    OPEN_REQUIREMENTS: lambda workspace, artifact: count_requirements(workspace, artifact)["open"],
    HAS_EVIDENCE: lambda workspace, artifact: _unexpired_results(workspace, artifact),
    "is_stale": lambda workspace, artifact: artifact.stale(workspace.now),
    "days_until_expiry": lambda workspace, artifact: artifact.days_until_expiry(workspace.now),
    "linked_kinds": lambda workspace, artifact: tuple(
        sorted({workspace.graph[path].kind for path in workspace.graph.neighbours(artifact.path)})
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class ArtifactFacts:
    """Field values, computed only on request because some are slow: `overall` runs every content check."""

    values: dict[str, Any]
    fpf: Fpf

    def __getitem__(self, field: str) -> Any:
        return self.values[field]

    def threshold(self, name: str) -> tuple[float, float]:
        added = getattr(self.fpf.depth_adjustments, self["depth"]) if name == "exploit_reff" else 0.0
        return getattr(self.fpf.thresholds, name), added

    def read(self, workspace: Workspace, artifact: Artifact, fields: Iterable[str]) -> None:
        for field in fields:
            if field not in self.values:
                reader = _READERS.get(field)
                self.values[field] = reader(workspace, artifact) if reader else getattr(artifact, field)
            if field == "phase":  # an explanation must tell an unreadable phase from none
                self.values["shown_phase"] = workspace.state(artifact).shown_phase

    def filled(self, message: str) -> str:
        """Replace the placeholders in a message. Call `read` with its `fields_shown` first."""
        return _PLACEHOLDER.sub(self._value_shown, message)

    def _value_shown(self, placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name in THRESHOLDS:
            return exact(sum(self.threshold(name)))
        return shown(name, self[name]) if name in FIELDS else placeholder[0]


@lru_cache(maxsize=512)
def fields_shown(message: str) -> set[str]:
    return FIELDS.keys() & _PLACEHOLDER.findall(message)


def find_expired_evidence(workspace: Workspace, artifact: Artifact) -> list[Artifact]:
    return [pack for pack in _evidence(workspace, artifact) if pack.expired(workspace.now)]


def find_failed_evidence(workspace: Workspace, artifact: Artifact) -> list[Artifact]:
    """The counted packs with a recorded failure that no pass has followed."""
    return [pack for pack in _evidence(workspace, artifact) if open_failure(pack, workspace.now)]


def _unexpired_results(workspace: Workspace, artifact: Artifact) -> tuple[PackResult, ...]:
    relations, results = workspace.graph.evidence_relations(artifact.path), []
    for pack in _evidence(workspace, artifact):
        if not pack.expired(workspace.now):
            fields = read_evidence_fields(pack)
            verdict = fields.verdict_through(relations[pack.path])
            results.append(PackResult(verdict, fields.type, fields.level, workspace.is_checked(pack)))
    return tuple(results)


def _evidence(workspace: Workspace, artifact: Artifact) -> Iterable[Artifact]:
    return (workspace.graph[path] for path in workspace.scorer.own(artifact.path).evidence)
