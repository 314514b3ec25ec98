"""What a change would do to the verdicts, found by making it in a fork."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.advice.plans import RANKS
from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.rules.policies import Breach, breaches
from forgeplan_lsp.engine.rules.verdict import shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_COSTS, Bucket
from forgeplan_lsp.engine.workspace import Workspace, seen_by_others


class Standing(NamedTuple):
    bucket: Bucket | None  # None for a retired artifact too
    r_eff: float


class Move(NamedTuple):
    artifact: Artifact  # as it is afterwards
    before: Standing
    after: Standing

    @property
    def rise(self) -> int:
        """In buckets."""
        return RANKS[self.after.bucket] - RANKS[self.before.bucket]


class Effect(NamedTuple):
    moves: list[Move]  # the nearest to the change first
    is_partial: bool = False  # more lay in its reach than were judged
    breaches: tuple[Breach, ...] = ()  # the new ones

    @property
    def _telling(self) -> list[Move]:
        """To be retired is no fall, and a pack's own bucket is nothing that anyone builds on."""
        live = [move for move in self.moves if not move.artifact.retired]
        return [move for move in live if not move.artifact.is_evidence] or live

    @property
    def _counts(self) -> tuple[int, int, int]:
        """Lifted, dropped, and moved within their bucket."""
        rises = [move.rise for move in self._telling]
        return sum(rise > 0 for rise in rises), sum(rise < 0 for rise in rises), rises.count(0)

    def in_brief(self) -> str:
        """For a label. Empty if nothing moves."""
        if not self._telling:
            return "may move scores further away" if self.is_partial else ""
        lifted, dropped, others = self._counts
        nearest = next((move for move in self._telling if move.rise), self._telling[0])
        bound = "at least " if self.is_partial else ""
        parts = [f"{verb} {bound}{count}" for verb, count in (("lifts", lifted), ("drops", dropped)) if count]
        if not parts and others > 1:
            parts.append(f"moves {bound}{others}")
        shift = f"{nearest.artifact.id} {exact(nearest.before.r_eff)} → {exact(nearest.after.r_eff)}"
        return ", ".join(
            [*parts, shift + (f" {nearest.after.bucket or 'no bucket'}" if nearest.rise else "")]
        )

    def policy_warnings(self) -> Iterator[str]:
        for name in dict.fromkeys(it.policy.name for it in self.breaches):
            of_it = [it for it in self.breaches if it.policy.name == name]
            ids = listing(it.artifact.id for it in of_it)
            yield f"This breaks the policy {name} in {ids}: {of_it[0].message}"

    def sentence(self) -> str:
        lifted, dropped, others = self._counts
        if not (lifted or dropped or others):
            return "This moves no live artifact's score."
        lifts = plural(lifted, "artifact") if lifted else "no artifact"
        within = f" It moves {plural(others, 'score')} within a bucket." if others else ""
        return f"This lifts {lifts}, and drops {dropped or 'none'}.{within}"


class Preview:
    """Tries any number of changes, each by itself, on a workspace that holds still meanwhile."""

    def __init__(self, workspace: Workspace, most: int | None = None) -> None:
        self.workspace, self._most = workspace, most
        self._standings: dict[str, Standing] = {}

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

    def labelled(self, title: str, change: Change, condition: str = "") -> str:
        words = self.effect(change).in_brief()
        return f"{title}{condition}: {words}" if words else title

    def _compared(self, change: Change, touched: set[str]) -> Effect:
        before, after = self.workspace.graph.artifacts, self._trial.graph.artifacts
        origins = {file.destination: file.path for file in change.files}
        reach, moves = self._reach(change, touched), []
        broken: list[Breach] = []
        for path in islice(reach, self._most):
            earlier = before.get(origins.get(path, path))
            known = breaches(self.workspace, earlier) if earlier else {}
            broken += (it for name, it in breaches(self._trial, after[path]).items() if name not in known)
            if earlier is None or (earlier.retired and after[path].retired):
                continue
            if earlier.path not in self._standings:
                self._standings[earlier.path] = standing(self.workspace, earlier)
            move = Move(after[path], self._standings[earlier.path], standing(self._trial, after[path]))
            if move.before != move.after:
                moves.append(move)
        return Effect(moves, next(reach, None) is not None, tuple(broken))

    def _reach(self, change: Change, touched: set[str]) -> Iterator[str]:
        """Every artifact that may have moved. `touched` alone would hang on which scores were known."""
        earlier, graph = self.workspace.graph, self._trial.graph
        before, after = earlier.artifacts, graph.artifacts
        edited = [file.destination for file in change.files if file.destination in after]
        old = [before[file.path] for file in change.files if file.path in before]
        new = [after[path] for path in edited]
        if [(it.path, seen_by_others(it)) for it in old] == [(it.path, seen_by_others(it)) for it in new]:
            yield from dict.fromkeys([*edited, *sorted(touched & after.keys())])
            return
        near = set[str]().union(*map(earlier.around, old), *map(graph.around, new))
        reached = list(dict.fromkeys([*edited, *sorted(near & after.keys())]))
        seen = set(reached)
        for path in reached:
            yield path
            for source, relation in graph.incoming(path):
                if relation in DEPENDENCY_COSTS and source not in seen:
                    seen.add(source)
                    reached.append(source)
        has_new_names = any(path not in before or before[path].names != graph[path].names for path in edited)
        if has_new_names and "overall" in self.workspace.config.fields_in_use:
            yield from sorted(after.keys() - seen)  # any table of related artifacts may hold the name


def standing(workspace: Workspace, artifact: Artifact) -> Standing:
    verdict = shown_verdict(workspace, artifact)
    return Standing(verdict.bucket if verdict else None, workspace.scorer.trust(artifact.path).r_eff)
