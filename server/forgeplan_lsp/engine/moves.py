"""Computes how a change would affect the verdicts, by applying it to a fork of the workspace."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.rules.policies import Violation, find_violations
from forgeplan_lsp.engine.rules.verdict import bucket_at, shows_verdict
from forgeplan_lsp.engine.score.graph import walk
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.vocabulary import RANKS, Bucket
from forgeplan_lsp.engine.workspace import Workspace


class Rating(NamedTuple):
    bucket: Bucket | None  # None if no rule matches or the artifact is retired
    r_eff: float


class Move(NamedTuple):
    artifact: Artifact  # the version after the change
    before: Rating
    after: Rating

    @property
    def rise(self) -> int:
        """The number of buckets that the artifact moved up. Negative if it moved down."""
        return RANKS[self.after.bucket] - RANKS[self.before.bucket]


class Effect(NamedTuple):
    moves: list[Move]  # sorted by distance from the changed files
    is_partial: bool = False  # the change may affect more artifacts than were evaluated
    violations: tuple[Violation, ...] = ()  # new policy violations

    @property
    def _reported_moves(self) -> list[Move]:
        """The moves to report. Skips retired artifacts, and counts only decisions if any moved."""
        current = [move for move in self.moves if not move.artifact.retired]
        return [move for move in current if move.artifact.is_decision] or current

    @property
    def _counts(self) -> tuple[int, int, int]:
        """The numbers of artifacts that moved up, moved down, and changed score within their bucket."""
        rises = [move.rise for move in self._reported_moves]
        return sum(rise > 0 for rise in rises), sum(rise < 0 for rise in rises), rises.count(0)

    def in_brief(self) -> str:
        """Describe the effect briefly, for a label. Return an empty string if no score changes."""
        if not self._reported_moves:
            return "may change the scores of distant artifacts" if self.is_partial else ""
        raised, lowered, same_bucket = self._counts
        bound = "at least " if self.is_partial else ""
        counts = (("raises", raised), ("lowers", lowered))
        parts = [f"{verb} {bound}{plural(count, 'artifact')}" for verb, count in counts if count]
        summary = ", ".join(parts) or f"changes {bound}{plural(same_bucket, 'score')}"
        nearest = next((move for move in self._reported_moves if move.rise), self._reported_moves[0])
        scores = f"R_eff {exact(nearest.before.r_eff)} → {exact(nearest.after.r_eff)}"
        bucket = f", {nearest.after.bucket or 'no bucket'}" if nearest.rise else ""
        return f"{summary} ({nearest.artifact.id}: {scores}{bucket})"

    def label(self, title: str) -> str:
        words = self.in_brief()
        return f"{title}: {words}" if words else title

    def policy_warnings(self) -> Iterator[str]:
        for name in dict.fromkeys(violation.policy.name for violation in self.violations):
            violations = [violation for violation in self.violations if violation.policy.name == name]
            ids = listing(violation.artifact.id for violation in violations)
            yield f"This violates the policy {name} in {ids}: {violations[0].message}"

    def sentence(self) -> str:
        """Describe the effect in full. The text is shown both before and after the change is applied."""
        raised, lowered, same_bucket = self._counts
        parts = []
        if raised:
            parts.append(f"raises {plural(raised, 'artifact')} to a higher bucket")
        if lowered:
            parts.append(f"moves {plural(lowered, 'artifact')} to a lower bucket")
        if same_bucket:
            parts.append(f"changes {plural(same_bucket, 'score')} within the same bucket")
        if parts:
            return f"This {' and '.join(parts)}."
        return "No other artifact's score changes." if self.moves else "No score changes."


class Preview:
    """Computes the effect of each change separately. The workspace must not change while it is in use."""

    def __init__(self, workspace: Workspace, most: int | None = None) -> None:
        self.workspace, self._most = workspace, most
        self._standings: dict[str, Rating] = {}

    @cached_property
    def _trial(self) -> Workspace:
        return self.workspace.fork()

    def effect(self, change: Change) -> Effect:
        before = self.workspace
        if before.config_error or not change or all(file.path == before.config.path for file in change.files):
            return Effect([])
        touched = self._trial.make(change)
        try:
            return self._compared(change, touched)
        finally:
            for path in {path for file in change.files for path in (file.path, file.destination)}:
                self._trial.put(path, before.files.get(path))

    def labelled(self, title: str, change: Change) -> str:
        return self.effect(change).label(title)

    def _compared(self, change: Change, touched: set[str]) -> Effect:
        before, after = self.workspace.graph.artifacts, self._trial.graph.artifacts
        origins = {file.destination: file.path for file in change.files}
        affected, moves = self._affected(change, touched), []
        new_violations: list[Violation] = []
        for path, is_distant in islice(affected, self._most):
            if is_distant and self._keeps_score(path):
                continue
            earlier = before.get(origins.get(path, path))
            known = find_violations(self.workspace, earlier) if earlier else {}
            new_violations += (
                violation
                for name, violation in find_violations(self._trial, after[path]).items()
                if name not in known
            )
            if earlier is None or (earlier.retired and after[path].retired):
                continue
            if earlier.path not in self._standings:
                self._standings[earlier.path] = rate(self.workspace, earlier)
            move = Move(after[path], self._standings[earlier.path], rate(self._trial, after[path]))
            if move.before != move.after:
                moves.append(move)
        return Effect(moves, next(affected, None) is not None, tuple(new_violations))

    def _keeps_score(self, path: str) -> bool:
        return self.workspace.scorer.trust(path).r_eff == self._trial.scorer.trust(path).r_eff

    def _affected(self, change: Change, touched: set[str]) -> Iterator[tuple[str, bool]]:
        """Yield every artifact whose score may have changed, and whether only R_eff can differ.

        `touched` is not enough, because it depends on which scores were already cached.
        """
        earlier, graph = self.workspace.graph, self._trial.graph
        before, after = earlier.artifacts, graph.artifacts
        edited = [file.destination for file in change.files if file.destination in after]
        old = [before[file.path] for file in change.files if file.path in before]
        new = [after[path] for path in edited]
        view = self.workspace.seen_by_others
        if [(artifact.path, view(artifact)) for artifact in old] == [
            (artifact.path, view(artifact)) for artifact in new
        ]:
            yield from dict.fromkeys([*edited, *sorted(touched & after.keys())], False).items()
            return
        near = set[str]().union(*map(earlier.around, old), *map(graph.around, new))
        if self.workspace.config.reads_requirements:
            near |= touched
        config, seen = self.workspace.config, set()
        reads_quality = "overall" in config.fields_in_use | config.policy_fields
        for path, previous in walk([*edited, *sorted(near & after.keys())], graph.possible_dependents):
            seen.add(path)
            yield path, previous is not None and not reads_quality
        has_new_names = any(path not in before or before[path].names != graph[path].names for path in edited)
        if has_new_names and "overall" in config.fields_in_use:
            # Any Related table may mention the new name.
            yield from ((path, False) for path in sorted(after.keys() - seen))


def rate(workspace: Workspace, artifact: Artifact) -> Rating:
    """Return the bucket that users see, and the R_eff."""
    r_eff = workspace.scorer.trust(artifact.path).r_eff
    return Rating(
        bucket_at(workspace, artifact, r_eff) if shows_verdict(workspace, artifact) else None, r_eff
    )
