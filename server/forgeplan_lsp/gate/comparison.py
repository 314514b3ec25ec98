"""Two workspaces side by side: whose standing moved, and which edits did it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from forgeplan_lsp.advice.moves import Standing, standing
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, DEPENDENCY_COSTS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.counterparts import counterparts
from forgeplan_lsp.gate.differences import Difference, Sides
from forgeplan_lsp.gate.undoing import undoing

_TRIALS_KEPT = 32
_GROUPS_TRIED = 200


class Shift(NamedTuple):
    earlier: Artifact
    artifact: Artifact
    before: Standing
    after: Standing
    causes: tuple[Difference, ...]


class Comparison:
    """Both workspaces must hold still, and have a valid config."""

    def __init__(self, before: Workspace, after: Workspace) -> None:
        self.before, self.after = before, after
        self.sides = Sides(before, after, counterparts(before.artifacts(), after.artifacts()))
        self._trial = lru_cache(_TRIALS_KEPT)(partial(undoing, self.sides))

    @cached_property
    def differences(self) -> list[Difference]:
        return list(self.sides.differences())

    @cached_property
    def earlier(self) -> Workspace:
        """`before`, under today's paths and names."""
        return undoing(self.sides, self.differences)

    def without(self, differences: Iterable[Difference]) -> Workspace:
        return self._trial(frozenset(differences))

    def reached(self) -> list[Artifact]:
        """The artifacts whose standing the differences can affect."""
        config = self.after.config
        # Quality also hangs on which ids exist, wherever they are.
        if "overall" in config.fields_in_use | config.policy_fields:
            return self.after.artifacts()
        return [
            self.after.graph[path] for path in sorted(self._distances.keys() & self.after.graph.artifacts)
        ]

    def bearing_on(self, artifact: Artifact) -> list[Difference]:
        """The nearest first."""
        distances = self._distances.get(artifact.path)
        return sorted(distances, key=distances.__getitem__) if distances else self.differences

    def shifts(self, artifacts: Iterable[Artifact]) -> Job[list[Shift]]:
        moved: list[Shift] = []
        for artifact in artifacts:
            yield
            if earlier := self.sides.earlier_of.get(artifact):
                old, new = standing(self.before, earlier), standing(self.after, artifact)
                if old != new or earlier.retired != artifact.retired:
                    moved.append(Shift(earlier, artifact, old, new, ()))
        sole = yield from self._sole_causes(moved)
        shifts = []
        for shift in moved:
            yield
            edits = self.bearing_on(shift.artifact)
            causes = [edit for edit in edits if edit in sole[shift.artifact.path]]
            shifts.append(
                shift._replace(causes=tuple(causes or self._group(edits, partial(_differs, shift))))
            )
        return shifts

    def causes(
        self, edits: Sequence[Difference], tells: Callable[[Workspace], bool]
    ) -> tuple[Difference, ...]:
        """Those whose undoing alone tells or, failing that, the smallest group that does."""
        return tuple([edit for edit in edits if tells(self.without([edit]))] or self._group(edits, tells))

    def resting_on(self, starts: Iterable[str]) -> dict[str, int]:
        """These and all that depend on them, before or after, each with its distance."""
        distances = dict.fromkeys(starts, 0)
        pending = list(distances)
        for path in pending:
            for source, relation in self._every_link.incoming(path):
                if relation in DEPENDENCY_COSTS and source not in distances:
                    distances[source] = distances[path] + 1
                    pending.append(source)
        return distances

    @cached_property
    def _every_link(self) -> Graph:
        """With the artifacts and links of both sides."""
        removals = (it for it in self.differences if it.aspect in ("deleted", "link-removed"))
        return undoing(self.sides, removals).graph

    @cached_property
    def _distances(self) -> dict[str, dict[Difference, float]]:
        """By path, the edits that can reach it."""
        found: dict[str, dict[Difference, float]] = defaultdict(dict)
        reach_of = lru_cache(1)(self._reach)  # a file's edits follow one another
        for difference in self.differences:
            reach = self._reach_of_a_packs_link(difference) or reach_of(difference.slot)
            for path, distance in reach.items():
                found[path][difference] = distance
        return found

    def _reach_of_a_packs_link(self, edit: Difference) -> dict[str, float]:
        """It leaves the pack's other targets alone, which may be thousands. Empty for any other edit."""
        is_of_a_pack = all(isinstance(it, Artifact) and it.is_evidence for it in (edit.before, edit.after))
        targets = self._every_link.resolve(edit.link.target) if edit.link and is_of_a_pack else ()
        if not targets or any(target.is_evidence for target in targets):
            return {}
        below = self.resting_on(target.path for target in targets)
        return {**{path: distance + 1 for path, distance in below.items()}, **self.resting_on([edit.slot])}

    def _reach(self, slot: str) -> dict[str, float]:
        if slot == CONFIG_PATH:
            return dict.fromkeys(self.after.graph.artifacts, math.inf)
        artifact, neighbours = self._every_link[slot], self._every_link.neighbours(slot)
        if artifact.is_evidence or self.earlier.graph.artifacts.get(slot, artifact).is_evidence:
            return {path: distance + 1 for path, distance in self.resting_on(neighbours).items()} | {slot: 0}
        return {**dict.fromkeys(neighbours, 1), **self.resting_on([slot])}

    def _sole_causes(self, moved: list[Shift]) -> Job[dict[str, set[Difference]]]:
        """Edit by edit, so that the artifacts along one chain share a trial."""
        reached = defaultdict(list)
        for shift in moved:
            for edit in self.bearing_on(shift.artifact):
                reached[edit].append(shift)
        sole = defaultdict(set)
        for edit, shifts in reached.items():
            trial = self.without([edit])
            for shift in shifts:
                yield
                if _differs(shift, trial):
                    sole[shift.artifact.path].add(edit)
        return sole

    def _group(self, edits: Sequence[Difference], tells: Callable[[Workspace], bool]) -> list[Difference]:
        """Where the groups are too many to try, one from which no edit can be dropped."""
        if not tells(self.without(edits)):
            return []
        needed = list(edits)
        for spare in reversed(edits):
            rest = [edit for edit in needed if edit is not spare]
            if rest and tells(self.without(rest)):
                needed = rest
        for size in range(2, len(needed)):
            if math.comb(len(edits), size) > _GROUPS_TRIED:
                break
            for group in combinations(edits, size):
                if tells(self.without(group)):
                    return list(group)
        return needed


def _differs(shift: Shift, trial: Workspace) -> bool:
    artifact = trial.graph[shift.artifact.path]
    return artifact.retired != shift.artifact.retired or standing(trial, artifact) != shift.after
