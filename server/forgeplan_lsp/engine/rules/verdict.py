"""One artifact under the rules in force: the one value behind every front end's answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from forgeplan_lsp.engine.rules.conditions import FIELDS, THRESHOLDS, Trace, evaluate, reason, shown
from forgeplan_lsp.engine.rules.config import Rule
from forgeplan_lsp.engine.rules.config_schema import Fpf
from forgeplan_lsp.engine.score.quality import quality
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import exact
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_READERS: dict[str, Callable[[Workspace, Artifact], Any]] = {
    "phase": lambda ws, it: ws.state(it).phase,
    "r_eff": lambda ws, it: ws.scorer.trust(it.path).r_eff,
    "overall": lambda ws, it: quality(ws, it).overall,
    "link_count": lambda ws, it: ws.graph.link_count(it.path),
    "evidence_count": lambda ws, it: len(ws.scorer.own(it.path).evidence),
    "expired_evidence_count": lambda ws, it: len(expired_evidence(ws, it)),
    "is_stale": lambda ws, it: it.stale(ws.now),
    "days_until_expiry": lambda ws, it: it.days_until_expiry(ws.now),
    "linked_kinds": lambda ws, it: tuple(
        sorted({ws.graph[path].kind for path in ws.graph.neighbours(it.path)})
    ),
}


@dataclass(frozen=True)
class ArtifactFacts:
    """The fields that the rules ask for, and no others: `overall` alone means running every content check."""

    values: dict[str, Any]
    fpf: Fpf

    def __getitem__(self, field: str) -> Any:
        return self.values[field]

    def threshold(self, name: str) -> tuple[float, float]:
        added = getattr(self.fpf.depth_adjustments, self["depth"]) if name == "exploit_reff" else 0.0
        return getattr(self.fpf.thresholds, name), added


class Outcome(NamedTuple):
    rule: Rule
    trace: Trace


@dataclass(frozen=True)
class Verdict:
    """Complete when it is made: no later change to the workspace shows in it."""

    artifact: Artifact
    trust: Trust
    facts: ArtifactFacts
    matched: list[Outcome]  # the winner first
    unmatched: list[Outcome]

    @property
    def winner(self) -> Rule | None:
        return self.matched[0].rule if self.matched else None

    @property
    def bucket(self) -> Bucket | None:
        return self.matched[0].rule.action if self.matched else None

    @property
    def message(self) -> str:
        return _PLACEHOLDER.sub(self._filled, self.winner.message) if self.winner else "No rule matches."

    def reason(self, outcome: Outcome) -> str:
        return reason(outcome.trace, self.facts)

    def _filled(self, placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name in THRESHOLDS:
            return exact(sum(self.facts.threshold(name)))
        return shown(name, self.facts[name]) if name in FIELDS else placeholder[0]


def judge(workspace: Workspace, artifact: Artifact, **assumed: float) -> Verdict:
    """Meaningful only while the workspace has no `config_error`."""
    config = workspace.config
    values = {field: _read(workspace, artifact, field) for field in config.fields_in_use}
    values.update(assumed, depth=artifact.depth)
    facts = ArtifactFacts(values, config.fpf)
    outcomes = [Outcome(rule, evaluate(rule.condition, facts)) for rule in config.rules]
    matched = [outcome for outcome in outcomes if outcome.trace.holds]
    unmatched = [outcome for outcome in outcomes if not outcome.trace.holds]
    if matched:
        for field in _fields_shown(matched[0].rule.message) - values.keys():
            values[field] = _read(workspace, artifact, field)
    return Verdict(artifact, workspace.scorer.trust(artifact.path), facts, matched, unmatched)


def shown_verdict(workspace: Workspace, artifact: Artifact) -> Verdict | None:
    """The verdict that an editor shows: none for a retired artifact, or while the config is invalid."""
    return None if artifact.retired or workspace.config_error else judge(workspace, artifact)


def expired_evidence(workspace: Workspace, artifact: Artifact) -> list[Artifact]:
    packs = (workspace.graph[path] for path in workspace.scorer.own(artifact.path).evidence)
    return [pack for pack in packs if pack.expired(workspace.now)]


def _read(workspace: Workspace, artifact: Artifact, field: str) -> Any:
    return _READERS[field](workspace, artifact) if field in _READERS else getattr(artifact, field)


@lru_cache(maxsize=512)
def _fields_shown(message: str) -> set[str]:
    return FIELDS.keys() & _PLACEHOLDER.findall(message)
