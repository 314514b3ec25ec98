"""Who links to whom. A node is a file's path, since two files may hold one id."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact, Link, noted_successor
from forgeplan_lsp.engine.vocabulary import name_key, nearest

Outcome = Literal["counts", "external", "broken", "ambiguous", "self", "repeated"]
_Index = dict[str, tuple[str, ...]]  # tuples, so that a copy of the graph can share them
_NEIGHBOURHOOD = 100
_HUB_LINKS = 16


class Edge(NamedTuple):
    other: str  # the path at the far end
    relation: str


class _Outgoing(NamedTuple):
    edges: list[Edge]
    relations: dict[str, list[str]]  # by target
    link_count: int


class _Incoming(NamedTuple):
    """Kept for a hub, about which each of the artifacts around it asks."""

    edges: list[Edge]
    bearing: dict[str, str]  # see Graph.bearing
    packs: list[str]  # linked in either direction
    superseding: list[str]  # the same


class Graph:
    def __init__(self) -> None:
        self.artifacts: dict[str, Artifact] = {}
        self._holders: _Index = {}  # id or slug -> who has it
        self._linkers: _Index = {}  # id or slug -> who writes a link to it
        self._sorted_names: list[str] = []
        self._outgoing: dict[str, _Outgoing] = {}
        self._incoming: dict[str, _Incoming] = {}
        self.asked: set[str] | None = None  # the keys that are looked up, while someone takes note

    def __getitem__(self, path: str) -> Artifact:
        return self.artifacts[path]

    def copy(self) -> "Graph":
        twin = Graph()
        twin.artifacts, twin._outgoing = self.artifacts.copy(), self._outgoing.copy()
        twin._holders, twin._linkers = self._holders.copy(), self._linkers.copy()
        twin._sorted_names, twin.asked = self._sorted_names.copy(), self.asked
        return twin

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
        """Whatever has this id or, failing that, this slug."""
        key = name_key(name)
        if self.asked is not None:
            self.asked.add(key)
        if key not in self._holders:
            return []
        holders = [self.artifacts[path] for path in sorted(self._holders[key])]
        if len(holders) == 1:
            return holders
        return [holder for holder in holders if name_key(holder.id) == key] or holders

    def twins(self, artifact: Artifact) -> list[Artifact]:
        """The other files that hold its slug, or its id where neither has a key to tell them apart."""
        twins = [] if artifact.key else [other for other in self.resolve(artifact.id) if not other.key]
        if artifact.slug:
            slug = name_key(artifact.slug)
            twins += [other for other in self.resolve(slug) if name_key(other.slug) == slug]
        return [other for other in dict.fromkeys(twins) if other.path != artifact.path]

    def is_ambiguous(self, name: str) -> bool:
        """An id that lawfully repeats, as it may among artifacts with keys. It stands for none of them."""
        holders = self.resolve(name)
        return len(holders) > 1 and any(it.key and name_key(it.id) == name_key(name) for it in holders)

    def successor(self, artifact: Artifact) -> Artifact | None:
        """The live artifact that replaces a retired one. `supersedes` is written in either direction."""
        if not artifact.retired:
            return None
        reached, seen = [artifact], {artifact.path}
        for old in reached:
            linked = [self[path] for path in self._surveyed(old.path).superseding]
            for other in linked + self.resolve(noted_successor(old)):
                if not other.retired:
                    return other
                if other.path not in seen and old.status == other.status == "superseded":
                    seen.add(other.path)
                    reached.append(other)
        return None

    def holders(self, name: str) -> tuple[str, ...]:
        if self.asked is not None:
            self.asked.add(name_key(name))
        return self._holders.get(name_key(name), ())

    def linked_names(self) -> Iterable[str]:
        """The key of every link's target, whether anything has it or not."""
        return self._linkers.keys()

    def names_from(self, prefix: str) -> Iterator[str]:
        """Keys of ids and slugs that start with `prefix`, in order."""
        prefix = prefix.casefold()
        for index in range(bisect_left(self._sorted_names, prefix), len(self._sorted_names)):
            if not self._sorted_names[index].startswith(prefix):
                return
            yield self._sorted_names[index]

    def nearest_ids(self, name: str, most: int = 3) -> list[str]:
        key = name_key(name)
        pool = self._sorted_names
        if len(pool) > 5 * _NEIGHBOURHOOD:
            # Comparing with every name would make a typo cost more as the workspace grows.
            middle = bisect_left(pool, key)
            pool = pool[max(middle - _NEIGHBOURHOOD, 0) : middle + _NEIGHBOURHOOD]
            pool += islice(self.names_from(key[:1]), _NEIGHBOURHOOD)
        return list(dict.fromkeys(self.resolve(match)[0].handle for match in nearest(key, pool, most, 0.5)))

    def judged_links(self, artifact: Artifact) -> Iterator[tuple[Link, Outcome, list[Artifact]]]:
        seen = set()
        for link in artifact.links:
            targets = self.resolve(link.key)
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
        """Counted links, in written order."""
        return self._resolved(path).edges

    def incoming(self, path: str) -> list[Edge]:
        return self._surveyed(path).edges

    def linked_packs(self, path: str) -> list[Artifact]:
        return [self.artifacts[pack] for pack in self._surveyed(path).packs]

    def neighbours(self, path: str) -> dict[str, str]:
        """Everything linked in either direction, with one of its relations."""
        return dict(self.incoming(path) + self.outgoing(path))

    def bearing(self, path: str) -> Mapping[str, str]:
        """The neighbours by whose link a pack is evidence: any but `references`. `contradicts` prevails."""
        return self._surveyed(path).bearing

    def link_count(self, path: str) -> int:
        return self._resolved(path).link_count + len(self.incoming(path))

    def around(self, artifact: Artifact) -> set[str]:
        """Every path whose standing may change when this artifact comes or goes."""
        keys = (*artifact.names, *(link.key for link in artifact.links))
        return self._sources(artifact).union(*(self._holders.get(key, ()) for key in keys))

    def forget_edges(self) -> None:
        self._outgoing, self._incoming = {}, {}

    def _surveyed(self, path: str) -> _Incoming:
        if path in self._incoming:
            return self._incoming[path]
        outgoing = self.outgoing(path)
        edges = [
            Edge(source, relation)
            for source in sorted(self._sources(self.artifacts[path]))
            for relation in self._resolved(source).relations.get(path, ())
        ]
        bearing: dict[str, str] = {}
        for other, relation in edges + outgoing:
            if relation != "references" and bearing.get(other) != "contradicts":
                bearing[other] = relation
        packs = [other for other in bearing if self.artifacts[other].is_evidence]
        superseding = [other for other, relation in outgoing + edges if relation == "supersedes"]
        surveyed = _Incoming(edges, bearing, packs, superseding)
        if len(edges) + len(outgoing) >= _HUB_LINKS:
            self._incoming[path] = surveyed
        return surveyed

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
    index[key] = index.get(key, ()) + (path,)  # noqa: RUF005  (unpacking is slower, which a hub would show)


def _discard(index: _Index, key: str, path: str) -> bool:
    """Returns whether that was the key's last path."""
    place = index[key].index(path)
    index[key] = index[key][:place] + index[key][place + 1 :]
    if index[key]:
        return False
    del index[key]
    return True
