"""The report's figures: one row for each artifact, and the totals."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from forgeplan_lsp.engine.moves import Rating, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.verdict import judge_pausably
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.dependents import count_dependents
from forgeplan_lsp.features.history.trend import Trend


@dataclass(frozen=True)
class ArtifactFigures:
    artifact: Artifact
    rating: Rating
    dependents: int
    has_evidence: bool
    evidence_age_days: int | None  # of its newest pack, or of the pack itself
    is_checked: bool  # a checked pack supports it, or it is a checked pack
    has_failed: bool  # its checks, or those of one of its packs, have a recorded failure


@dataclass(frozen=True)
class Figures:
    rows: dict[str, ArtifactFigures]  # by path, with the most dependents first
    buckets: Counter[Bucket | None]  # of the decisions that are not retired
    checked: int  # trusted decisions

    @property
    def stated(self) -> int:
        return self.buckets["EXPLOIT"] - self.checked


def compute_figures(workspace: Workspace, trend: Trend) -> Job[Figures]:
    counts, today, rows = count_dependents(workspace.graph), workspace.now.date(), {}
    days = {pack: _day_of(pack, trend) for pack in workspace.artifacts() if pack.is_evidence}
    for artifact in sorted(workspace.artifacts(), key=lambda artifact: -counts[artifact.path]):
        yield from judge_pausably(workspace, artifact)
        yield
        results = {artifact: "supports"} if artifact.is_evidence else counted_results(workspace, artifact)
        newest = max(filter(None, map(days.get, results)), default=None)
        rows[artifact.path] = ArtifactFigures(
            artifact,
            rate(workspace, artifact),
            counts[artifact.path],
            bool(results),
            max((today - newest).days, 0) if newest else None,
            any(result == "supports" and workspace.is_checked(pack) for pack, result in results.items()),
            any(open_failure(pack, workspace.now) for pack in results),
        )
    current = [row for row in rows.values() if row.artifact.is_decision and not row.artifact.retired]
    checked = sum(row.is_checked and row.rating.bucket == "EXPLOIT" for row in current)
    return Figures(rows, Counter(row.rating.bucket for row in current), checked)


def counted_results(workspace: Workspace, artifact: Artifact) -> dict[Artifact, str | None]:
    """Returns the packs that count for the artifact, weakest first, with what each found."""
    graph = workspace.graph
    relations = graph.evidence_relations(artifact.path)
    return {
        graph[path]: read_evidence_fields(graph[path]).verdict_through(relations[path])
        for path in workspace.scorer.own(artifact.path).evidence
    }


def _day_of(pack: Artifact, trend: Trend) -> date | None:
    """Returns when the pack was last checked, or else when it was written."""
    if pack.declared.checked_at:
        return pack.declared.checked_at
    with suppress(ValueError):
        return date.fromisoformat(pack.frontmatter().get("created").scalar[:10])
    events = trend.events.get(pack)
    return events[-1].day if events else None
