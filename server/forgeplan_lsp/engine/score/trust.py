"""Computes R_eff: the score of an artifact's weakest evidence or dependency.

Forgeplan walks the dependencies depth first with one shared `seen` set. A dependency therefore does not
always contribute its own R_eff, and a simple cache would give different numbers. Cached scores can still be
used when the walk leaves a strongly connected group for a dependency `d` that it has not seen:

- `d` contributes at least its own R_eff, because skipping seen artifacts can only raise a score;
- it contributes exactly its own R_eff, unless the artifact that limits `d` has already been seen.

The walk enters `d` only in that last case. Sets of artifacts are stored as bit masks.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.pausable import Job, finish
from forgeplan_lsp.engine.score.graph import Edge, Graph, find_cycle, walk
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES


class Dependency(NamedTuple):
    path: str
    relation: str
    cost: float


class Limit(NamedTuple):
    """The cause of a score, found at the end of the weakest path."""

    cause: Literal["result", "evidence", "no-evidence", "revisit"]  # result: a pack's own score
    holder: str  # the path of the artifact that has this score
    score: float
    evidence: str | None = None  # the pack that sets that score


class Own(NamedTuple):
    limit: Limit
    evidence: tuple[str, ...]  # counted packs, weakest first
    dependencies: tuple[Dependency, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Trust:
    r_eff: float
    limit: Limit
    route: tuple[Dependency, ...] = ()
    onward: "Trust | None" = None  # the rest of the path; shared, so a chain of n artifacts uses O(n) memory
    length: int = 0

    def steps(self) -> Iterator[Dependency]:
        part: Trust | None = self
        while part:
            yield from part.route
            part = part.onward


@dataclass(frozen=True, slots=True, eq=False)
class _Group:
    """A strongly connected group of artifacts. Most groups have one member."""

    reach: int
    floor: float  # no member can score less
    first: str  # the member whose path sorts first


PackScore = Callable[[Artifact, str | None], float]  # a pack, and the relation that makes it evidence
_Trail = tuple[Dependency, "_Trail"] | None


def rests_on(source: Artifact, relation: str, target: Artifact) -> bool:
    """Whether the link is a dependency, assuming that the target is not a draft or retired."""
    is_subject_of_pack = source.is_evidence and relation in ("informs", "based_on")
    return relation in DEPENDENCY_PENALTIES and target.needs_evidence and not is_subject_of_pack


def left_out(source: Artifact, edge: Edge, target: Artifact) -> str | None:
    """Why a link with a dependency relation is not counted as a dependency, or None if it is counted."""
    if target.status == "draft" or target.retired:
        return target.status
    if not target.needs_evidence:
        return f"a {target.kind}"
    if not rests_on(source, edge.relation, target):
        return "evidence does not depend on what it informs"
    return None


class Scorer:
    """Computes scores on demand, and caches them until `forget` is called."""

    def __init__(self, graph: Graph, pack_score: PackScore) -> None:
        self._graph, self.pack_score = graph, pack_score
        self._own: dict[str, Own] = {}
        self._trust: dict[str, Trust] = {}
        self._groups: dict[str, _Group] = {}
        self._dependents: dict[str, set[str]] = {}
        self._positions: dict[str, int] = {}

    def trust(self, path: str) -> Trust:
        if path not in self._trust:
            own = self.own(path)
            if own.limit.score == 0 or not own.dependencies:
                self._trust[path] = Trust(own.limit.score, own.limit)
            else:
                finish(self._find_groups(path))
                self._trust[path] = self._walk(path, own.limit)
        return self._trust[path]

    def scoring(self, path: str) -> Job[None]:
        """Do the slow part of `trust` as a pausable job. The graph must not change during the pauses."""
        if self.own(path).limit.score > 0:
            yield from self._find_groups(path)

    def own(self, path: str) -> Own:
        if path not in self._own:
            self._own[path] = self._read_own(self._graph[path])
        return self._own[path]

    def dependencies(self, path: str) -> list[str]:
        """The paths of the direct dependencies that count for the score."""
        return [step.path for step in self.own(path).dependencies]

    def find_weakest_dependency(self, path: str) -> Dependency | None:
        """The direct dependency that would limit the score if the artifact's own evidence were perfect."""
        finish(self._find_groups(path))
        return next(self._walk(path, Limit("evidence", path, 1.0)).steps(), None)

    def reached_from(self, start: str) -> set[str]:
        """This path, and the paths of all its direct and indirect dependencies."""
        return {path for path, _ in walk([start], self.dependencies)}

    def cycle_led_by(self, path: str) -> list[Dependency]:
        """The shortest dependency cycle through an artifact. Empty unless it is the group's first member."""
        if not self.own(path).dependencies:
            return []
        finish(self._find_groups(path))
        group = self._groups[path]
        if group.first != path:
            return []

        def within_group(member: str) -> list[str]:
            return [other for other in self.dependencies(member) if self._groups[other] is group]

        return [
            next(step for step in self.own(source).dependencies if step.path == target)
            for source, target in pairwise(find_cycle(path, within_group))
        ]

    def copy(self, graph: Graph) -> "Scorer":
        """Copy the scorer for a copy of its graph.

        The sets of dependents are shared: extra members are safe.
        """
        clone = Scorer(graph, self.pack_score)
        clone._own, clone._trust, clone._groups = self._own.copy(), self._trust.copy(), self._groups.copy()
        clone._dependents, clone._positions = self._dependents.copy(), self._positions.copy()
        return clone

    def forget(self, paths: Iterable[str]) -> set[str]:
        """Discard the cached scores of these artifacts and their dependents. Return all their paths."""
        changed = list(paths)
        for path in changed:
            self._own.pop(path, None)
        dropped = {path for path, _ in walk(changed, lambda path: self._dependents.pop(path, ()))}
        for path in dropped:
            self._trust.pop(path, None)
            self._groups.pop(path, None)
        return dropped

    def _read_own(self, artifact: Artifact) -> Own:
        graph, path = self._graph, artifact.path
        packs = graph.linked_packs(path)
        if artifact.is_evidence and not packs:
            return Own(Limit("result", path, self.pack_score(artifact, None), path), (), ())
        relations = graph.evidence_relations(path) if packs else {}
        counted = (pack for pack in packs if not pack.retired)
        scored = sorted((self.pack_score(pack, relations[pack.path]), pack.path) for pack in counted)
        dependencies = tuple(
            Dependency(edge.other, edge.relation, DEPENDENCY_PENALTIES[edge.relation])
            for edge in graph.outgoing(path)
            if edge.relation in DEPENDENCY_PENALTIES and not left_out(artifact, edge, graph[edge.other])
        )
        limit = Limit("evidence", path, *scored[0]) if scored else Limit("no-evidence", path, 0.0)
        return Own(limit, tuple(pack for _, pack in scored), dependencies)

    def _bit(self, path: str) -> int:
        return 1 << self._positions.setdefault(path, len(self._positions))

    def _find_groups(self, root: str) -> Job[None]:
        """Find strongly connected groups with an iterative Tarjan's algorithm, dependencies first."""
        if root in self._groups:
            return
        order, low, unplaced = {root: 0}, {root: 0}, [root]
        stack = [(root, iter(self.own(root).dependencies))]
        while stack:
            yield
            path, pending = stack[-1]
            for target, _, _ in pending:
                self._dependents.setdefault(target, set()).add(path)
                if target in self._groups:
                    continue
                if target not in order:
                    order[target] = low[target] = len(order)
                    unplaced.append(target)
                    stack.append((target, iter(self.own(target).dependencies)))
                    break
                low[path] = min(low[path], order[target])
            else:
                stack.pop()
                if stack:
                    low[stack[-1][0]] = min(low[stack[-1][0]], low[path])
                if low[path] == order[path]:
                    members = {unplaced.pop()}
                    while path not in members:
                        members.add(unplaced.pop())
                    self._close_group(members)

    def _close_group(self, members: set[str]) -> None:
        reach, floor, inner_costs = 0, 1.0, 0.0
        for member in members:
            own = self.own(member)
            reach |= self._bit(member)
            floor = min(floor, own.limit.score)
            for step in own.dependencies:
                if step.path in members:
                    inner_costs += step.cost
                else:
                    reach |= self._groups[step.path].reach
                    floor = min(floor, self.trust(step.path).r_eff - step.cost)
        group = _Group(reach, max(0.0, round(floor - inner_costs, 9)), min(members))
        self._groups.update(dict.fromkeys(members, group))

    def _walk(self, root: str, limit: Limit) -> Trust:
        lowest, floor, seen = limit.score, self._groups[root].floor, self._bit(root)
        weakest: tuple[_Trail, Trust | None] = (None, None)
        stack: list[tuple[str, float, _Trail, Iterator[Dependency]]] = [
            (root, 0.0, None, iter(self.own(root).dependencies))
        ]
        while stack and lowest > floor:
            path, penalty, trail, pending = stack[-1]
            step = next(pending, None)
            if step is None:
                stack.pop()
                continue
            penalty, trail, group = penalty + step.cost, (step, trail), self._groups[step.path]
            known = None if group is self._groups[path] else self._trust[step.path]
            if seen & self._bit(step.path):
                value, found, known = 1.0, Limit("revisit", path, 1.0), None
            elif known and (
                round(known.r_eff - penalty, 9) >= lowest or not seen & self._bit(known.limit.holder)
            ):
                value, found = known.r_eff, known.limit
                seen |= group.reach
            else:
                own = self.own(step.path)
                value, found, known = own.limit.score, own.limit, None
                seen |= self._bit(step.path)
                stack.append((step.path, penalty, trail, iter(own.dependencies)))
            if round(value - penalty, 9) < lowest:
                lowest, limit, weakest = round(value - penalty, 9), found, (trail, known)

        trail, onward = weakest
        route = []
        while trail:
            route.append(trail[0])
            trail = trail[1]
        length = len(route) + (onward.length if onward else 0)
        return Trust(max(0.0, lowest), limit, tuple(reversed(route)), onward, length)
