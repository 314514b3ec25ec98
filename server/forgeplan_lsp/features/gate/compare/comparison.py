"""Compares two workspaces: which scores changed, and which differences caused that."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Rating, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.score.graph import Graph, walk
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.compare.counterparts import match_counterparts
from forgeplan_lsp.features.gate.compare.differences import Difference, Sides
from forgeplan_lsp.features.gate.compare.undoing import undo_differences

_TRIALS_KEPT = 32
_GROUPS_TRIED = 200


class ScoreChange(NamedTuple):
    earlier: Artifact
    artifact: Artifact
    before: Rating
    after: Rating
    causes: tuple[Difference, ...]


class Comparison:
    """Both workspaces need a valid config, and must not change during the comparison."""

    def __init__(self, before: Workspace, after: Workspace) -> None:
        self.before, self.after = before, after
        self.sides = Sides(before, after, match_counterparts(before.artifacts(), after.artifacts()))
        self._trial = lru_cache(_TRIALS_KEPT)(partial(undo_differences, self.sides))

    @cached_property
    def differences(self) -> list[Difference]:
        return list(self.sides.differences())

    @cached_property
    def earlier(self) -> Workspace:
        """The earlier workspace, with the paths and names of the later one."""
        return undo_differences(self.sides, self.differences)

    def without(self, differences: Iterable[Difference]) -> Workspace:
        return self._trial(frozenset(differences))

    def affected(self) -> list[Artifact]:
        """Returns the artifacts whose score or bucket the differences can affect."""
        config = self.after.config
        # The quality score also depends on which ids exist anywhere in the workspace.
        if "overall" in config.fields_in_use | config.policy_fields:
            return self.after.artifacts()
        return [
            self.after.graph[path] for path in sorted(self._distances.keys() & self.after.graph.artifacts)
        ]

    def differences_affecting(self, artifact: Artifact) -> list[Difference]:
        """Returns the differences that can affect the artifact, nearest first."""
        distances = self._distances.get(artifact.path)
        return sorted(distances, key=distances.__getitem__) if distances else self.differences

    def score_changes(self, artifacts: Iterable[Artifact]) -> Job[list[ScoreChange]]:
        moved: list[ScoreChange] = []
        for artifact in artifacts:
            yield
            if earlier := self.sides.earlier_of.get(artifact):
                old, new = rate(self.before, earlier), rate(self.after, artifact)
                if old != new or earlier.retired != artifact.retired:
                    moved.append(ScoreChange(earlier, artifact, old, new, ()))
        sole = yield from self._sole_causes(moved)
        score_changes = []
        for score_change in moved:
            yield
            differences = self.differences_affecting(score_change.artifact)
            causes = [
                difference for difference in differences if difference in sole[score_change.artifact.path]
            ]
            score_changes.append(
                score_change._replace(
                    causes=tuple(causes or self._group(differences, partial(_differs, score_change)))
                )
            )
        return score_changes

    def causes(
        self, differences: Sequence[Difference], is_undone: Callable[[Workspace], bool]
    ) -> tuple[Difference, ...]:
        """Returns each difference whose undoing satisfies `is_undone`, or else the smallest such group."""
        return tuple(
            [difference for difference in differences if is_undone(self.without([difference]))]
            or self._group(differences, is_undone)
        )

    def dependents_of(self, starts: Iterable[str]) -> dict[str, int]:
        """Returns these paths and all that depend on them on either side, each with its distance."""
        distances: dict[str, int] = {}
        # The lambda leaves the combined graph unbuilt if there are no starts.
        for path, previous in walk(starts, lambda path: self._combined_graph.possible_dependents(path)):
            distances[path] = distances[previous] + 1 if previous else 0
        return distances

    @cached_property
    def _combined_graph(self) -> Graph:
        """A graph with the artifacts and links of both workspaces."""
        removals = (
            difference for difference in self.differences if difference.aspect in ("deleted", "link-removed")
        )
        return undo_differences(self.sides, removals).graph

    @cached_property
    def _distances(self) -> dict[str, dict[Difference, float]]:
        """For each path, the differences that can affect it, with their distances."""
        found: dict[str, dict[Difference, float]] = defaultdict(dict)
        reach_of = lru_cache(1)(self._reach)  # the differences of one file are consecutive
        for difference in self.differences:
            reach = self._reach_of_pack_link(difference) or reach_of(difference.slot)
            for path, distance in reach.items():
                found[path][difference] = distance
        return found

    def _reach_of_pack_link(self, difference: Difference) -> dict[str, float]:
        """Returns what a change to one link of a pack can affect. Empty for any other difference.

        The pack's other targets are not affected, and there may be thousands of them.
        """
        is_pack = all(
            isinstance(file, Artifact) and file.is_evidence for file in (difference.before, difference.after)
        )
        targets = self._combined_graph.resolve(difference.link.target) if difference.link and is_pack else ()
        if not targets or any(target.is_evidence for target in targets):
            return {}
        below = self.dependents_of(target.path for target in targets)
        return {
            **{path: distance + 1 for path, distance in below.items()},
            **self.dependents_of([difference.slot]),
        }

    def _reach(self, slot: str) -> dict[str, float]:
        if slot == CONFIG_PATH:
            return dict.fromkeys(self.after.graph.artifacts, math.inf)
        artifact, neighbours = self._combined_graph[slot], self._combined_graph.neighbours(slot)
        if artifact.is_evidence or self.earlier.graph.artifacts.get(slot, artifact).is_evidence:
            return {path: distance + 1 for path, distance in self.dependents_of(neighbours).items()} | {
                slot: 0
            }
        return {**dict.fromkeys(neighbours, 1), **self.dependents_of([slot])}

    def _sole_causes(self, moved: list[ScoreChange]) -> Job[dict[str, set[Difference]]]:
        """Finds the differences that change a score alone. Artifacts along one chain share each trial."""
        affected = defaultdict(list)
        for score_change in moved:
            for difference in self.differences_affecting(score_change.artifact):
                affected[difference].append(score_change)
        sole = defaultdict(set)
        for difference, score_changes in affected.items():
            trial = self.without([difference])
            for score_change in score_changes:
                yield
                if _differs(score_change, trial):
                    sole[score_change.artifact.path].add(difference)
        return sole

    def _group(
        self, differences: Sequence[Difference], is_undone: Callable[[Workspace], bool]
    ) -> list[Difference]:
        """Finds the smallest group of causes or, if there are too many to try, one with no spare member."""
        if not is_undone(self.without(differences)):
            return []
        needed = list(differences)
        for spare in reversed(differences):
            rest = [difference for difference in needed if difference is not spare]
            if rest and is_undone(self.without(rest)):
                needed = rest
        for size in range(2, len(needed)):
            if math.comb(len(differences), size) > _GROUPS_TRIED:
                break
            for group in combinations(differences, size):
                if is_undone(self.without(group)):
                    return list(group)
        return needed


def _differs(score_change: ScoreChange, trial: Workspace) -> bool:
    artifact = trial.graph[score_change.artifact.path]
    return artifact.retired != score_change.artifact.retired or rate(trial, artifact) != score_change.after
