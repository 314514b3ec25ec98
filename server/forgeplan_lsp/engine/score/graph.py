"""The graph of links. Nodes are file paths, because two files can have the same id."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact, Link, find_noted_successor
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES, find_nearest, name_key

Outcome = Literal["counts", "external", "broken", "ambiguous", "self", "repeated"]
_Index = dict[str, tuple[str, ...]]  # tuples, so that a copy of the graph can share them
_NEIGHBOURHOOD = 100
_HUB_LINKS = 16


class Edge(NamedTuple):
    other: str  # the path at the other end of the link
    relation: str


class _Outgoing(NamedTuple):
    edges: list[Edge]
    relations: dict[str, list[str]]  # by target
    link_count: int


class _Incoming(NamedTuple):
    """The links around one artifact. Cached for artifacts with many links, which are queried often."""

    edges: list[Edge]
    evidence_relations: dict[str, str]  # see Graph.evidence_relations
    packs: list[str]  # linked in either direction
    superseding: list[str]  # linked by `supersedes`, in either direction


def walk(starts: Iterable[str], onward: Callable[[str], Iterable[str]]) -> Iterator[tuple[str, str | None]]:
    """Yield each path that can be reached, once and nearest first, with the path that led to it.

    The starts come first, with None. A path is yielded before `onward` is asked about it.
    """
    came_from: dict[str, str | None] = dict.fromkeys(starts)
    reached = list(came_from)
    for path in reached:
        yield path, came_from[path]
        for other in onward(path):
            if other not in came_from:
                came_from[other] = path
                reached.append(other)


def find_cycle(start: str, onward: Callable[[str], Iterable[str]]) -> list[str]:
    """Return the shortest route from `start` back to it, including both ends. Empty if there is none."""
    came_from: dict[str, str] = {}
    for path, previous in walk(onward(start), onward):
        came_from[path] = previous or start
        if path == start:
            backwards = [start, came_from[start]]
            while backwards[-1] != start:
                backwards.append(came_from[backwards[-1]])
            return backwards[::-1]
    return []


class Graph:
    def __init__(self) -> None:
        self.artifacts: dict[str, Artifact] = {}
        self._holders: _Index = {}  # id or slug -> paths of the artifacts that have it
        self._linkers: _Index = {}  # id or slug -> paths of the artifacts that link to it
        self._sorted_names: list[str] = []
        self._outgoing: dict[str, _Outgoing] = {}
        self._incoming: dict[str, _Incoming] = {}
        self.asked: set[str] | None = None  # if set, records every name that is looked up

    def __getitem__(self, path: str) -> Artifact:
        return self.artifacts[path]

    def copy(self) -> "Graph":
        clone = Graph()
        clone.artifacts, clone._outgoing = self.artifacts.copy(), self._outgoing.copy()
        clone._holders, clone._linkers = self._holders.copy(), self._linkers.copy()
        clone._sorted_names, clone.asked = self._sorted_names.copy(), self.asked
        return clone

    def add(self, artifact: Artifact) -> None:
        self.artifacts[artifact.path] = artifact
        for name in artifact.names:
            if name not in self._holders:
                insort(self._sorted_names, name)
            _enter(self._holders, name, artifact.path)
        for key in {link.key for link in artifact.links}:
            _enter(self._linkers, key, artifact.path)
        self._forget_edges_of(artifact)

    def remove(self, artifact: Artifact) -> None:
        self._forget_edges_of(artifact)
        del self.artifacts[artifact.path]
        for name in artifact.names:
            if _discard(self._holders, name, artifact.path):
                del self._sorted_names[bisect_left(self._sorted_names, name)]
        for key in {link.key for link in artifact.links}:
            _discard(self._linkers, key, artifact.path)

    def resolve(self, name: str) -> list[Artifact]:
        """The artifacts with this id or, if there are none, with this slug."""
        return self._resolve_key(name_key(name))

    def _resolve_key(self, key: str) -> list[Artifact]:
        if self.asked is not None:
            self.asked.add(key)
        paths = self._holders.get(key, ())
        if len(paths) == 1:
            return [self.artifacts[paths[0]]]
        holders = [self.artifacts[path] for path in sorted(paths)]
        return [holder for holder in holders if name_key(holder.id) == key] or holders

    def twins(self, artifact: Artifact) -> list[Artifact]:
        """The other artifacts with the same slug, or with the same id if neither has a key."""
        twins = [] if artifact.key else [other for other in self.resolve(artifact.id) if not other.key]
        if artifact.slug:
            slug = name_key(artifact.slug)
            twins += [other for other in self.resolve(slug) if name_key(other.slug) == slug]
        return [other for other in dict.fromkeys(twins) if other.path != artifact.path]

    def is_ambiguous(self, name: str) -> bool:
        """Whether artifacts share this id and at least one has a key. Links to such an id are ignored."""
        holders = self.resolve(name)
        return len(holders) > 1 and any(
            holder.key and name_key(holder.id) == name_key(name) for holder in holders
        )

    def successor(self, artifact: Artifact) -> Artifact | None:
        """The non-retired artifact that replaces a retired one. `supersedes` may point either way."""
        if not artifact.retired:
            return None
        reached = (self[path] for path, _ in walk([artifact.path], self._find_replacements))
        return next((other for other in reached if not other.retired), None)

    def _find_replacements(self, path: str) -> Iterator[str]:
        old = self[path]
        linked = [self[other] for other in self._links_around(path).superseding]
        for other in linked + self.resolve(find_noted_successor(old)):
            if not other.retired or old.status == other.status == "superseded":
                yield other.path

    def holders(self, name: str) -> tuple[str, ...]:
        if self.asked is not None:
            self.asked.add(name_key(name))
        return self._holders.get(name_key(name), ())

    def linked_names(self) -> Iterable[str]:
        """The normalized target of every link, including broken links."""
        return self._linkers.keys()

    def names_from(self, prefix: str) -> Iterator[str]:
        """The normalized ids and slugs that start with `prefix`, in order."""
        prefix = prefix.casefold()
        for index in range(bisect_left(self._sorted_names, prefix), len(self._sorted_names)):
            if not self._sorted_names[index].startswith(prefix):
                return
            yield self._sorted_names[index]

    def nearest_ids(self, name: str, most: int = 3) -> list[str]:
        key = name_key(name)
        pool = self._sorted_names
        if len(pool) > 5 * _NEIGHBOURHOOD:
            # Compare only with nearby names, so that the time does not grow with the workspace.
            middle = bisect_left(pool, key)
            pool = pool[max(middle - _NEIGHBOURHOOD, 0) : middle + _NEIGHBOURHOOD]
            pool += islice(self.names_from(key[:1]), _NEIGHBOURHOOD)
        return list(
            dict.fromkeys(self.resolve(match)[0].handle for match in find_nearest(key, pool, most, 0.5))
        )

    def judged_links(self, artifact: Artifact) -> Iterator[tuple[Link, Outcome, list[Artifact]]]:
        seen = set()
        for link in artifact.links:
            targets = self._resolve_key(link.key)
            paths = tuple(target.path for target in targets)
            outcome: Outcome = "counts"
            if "@" in link.target:
                outcome = "external"
            elif not targets:
                outcome = "broken"
            elif len(targets) > 1 and self.is_ambiguous(link.key):
                outcome = "ambiguous"
            elif artifact.path in paths:
                outcome = "self"
            elif (paths, link.relation) in seen:
                outcome = "repeated"
            seen.add((paths, link.relation))
            yield link, outcome, targets

    def outgoing(self, path: str) -> list[Edge]:
        """The valid links from an artifact, in the order in which they are written."""
        return self._resolved(path).edges

    def incoming(self, path: str) -> list[Edge]:
        return self._links_around(path).edges

    def possible_dependents(self, path: str) -> list[str]:
        """The paths with a dependency link to this one, whether or not it counts for their score."""
        return [source for source, relation in self.incoming(path) if relation in DEPENDENCY_PENALTIES]

    def linked_packs(self, path: str) -> list[Artifact]:
        return [self.artifacts[pack] for pack in self._links_around(path).packs]

    def neighbours(self, path: str) -> dict[str, str]:
        """Every artifact linked in either direction, with one of its relations."""
        return dict(self.incoming(path) + self.outgoing(path))

    def evidence_relations(self, path: str) -> Mapping[str, str]:
        """The linked paths and their relations, except `references`, which does not make a pack evidence.

        If two artifacts have several links, `contradicts` takes precedence.
        """
        return self._links_around(path).evidence_relations

    def link_count(self, path: str) -> int:
        return self._resolved(path).link_count + len(self.incoming(path))

    def around(self, artifact: Artifact) -> set[str]:
        """The paths whose score or verdict may change when this artifact is added or removed."""
        keys = (*artifact.names, *(link.key for link in artifact.links))
        return self._sources(artifact).union(*(self._holders.get(key, ()) for key in keys))

    def forget_edges(self) -> None:
        self._outgoing, self._incoming = {}, {}

    def _links_around(self, path: str) -> _Incoming:
        if path in self._incoming:
            return self._incoming[path]
        outgoing = self.outgoing(path)
        edges = [
            Edge(source, relation)
            for source in sorted(self._sources(self.artifacts[path]))
            for relation in self._resolved(source).relations.get(path, ())
        ]
        evidence_relations: dict[str, str] = {}
        for other, relation in edges + outgoing:
            if relation != "references" and evidence_relations.get(other) != "contradicts":
                evidence_relations[other] = relation
        packs = [other for other in evidence_relations if self.artifacts[other].is_evidence]
        superseding = [other for other, relation in outgoing + edges if relation == "supersedes"]
        links = _Incoming(edges, evidence_relations, packs, superseding)
        if len(edges) + len(outgoing) >= _HUB_LINKS:
            self._incoming[path] = links
        return links

    def _sources(self, artifact: Artifact) -> set[str]:
        if self.asked is not None:
            self.asked.update(artifact.names)
        return set[str]().union(*(self._linkers.get(name, ()) for name in artifact.names))

    def _forget_edges_of(self, artifact: Artifact) -> None:
        self._incoming.clear()
        if self._outgoing:
            for path in (artifact.path, *self._sources(artifact)):
                self._outgoing.pop(path, None)

    def _resolved(self, path: str) -> _Outgoing:
        if path not in self._outgoing:
            counted = [
                (link, targets)
                for link, outcome, targets in self.judged_links(self.artifacts[path])
                if outcome == "counts"
            ]
            edges = [Edge(target.path, link.relation) for link, targets in counted for target in targets]
            relations: dict[str, list[str]] = {}
            for target, relation in edges:
                relations.setdefault(target, []).append(relation)
            self._outgoing[path] = _Outgoing(edges, relations, len(counted))
        return self._outgoing[path]


def _enter(index: _Index, key: str, path: str) -> None:
    index[key] = index.get(key, ()) + (path,)  # noqa: RUF005  (unpacking is slower for long tuples)


def _discard(index: _Index, key: str, path: str) -> bool:
    """Remove a path from the index. Return whether it was the key's last path."""
    place = index[key].index(path)
    index[key] = index[key][:place] + index[key][place + 1 :]
    if index[key]:
        return False
    del index[key]
    return True
