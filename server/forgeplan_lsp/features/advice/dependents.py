"""Finds the artifacts that depend on another one."""

from forgeplan_lsp.engine.score.graph import Graph, walk
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact


def find_direct_dependents(graph: Graph, artifact: Artifact) -> list[str]:
    """Return the paths that depend on the artifact. For a pack, these include the artifacts it is about."""
    subjects = graph.evidence_relations(artifact.path) if artifact.is_evidence else ()
    return list(dict.fromkeys([*_linked_dependents(graph, artifact), *subjects]))


def find_all_dependents(graph: Graph, start: Artifact) -> list[Artifact]:
    """Return the direct and indirect dependents, nearest first."""
    direct = find_direct_dependents(graph, start)
    reached = walk([start.path], lambda path: direct if path == start.path else _onward(graph, path))
    return [graph[path] for path, previous in reached if previous]


def count_dependents(graph: Graph) -> dict[str, int]:
    """Count `find_all_dependents` of every artifact. Sets are bit masks, so that a long chain stays fast."""
    onward = {path: _onward(graph, path) for path in graph.artifacts}
    bits = {path: 1 << place for place, path in enumerate(onward)}
    reach, order = dict(bits), _dependents_first(onward)

    def union(paths: list[str], mask: int = 0) -> int:
        for path in paths:
            mask |= reach[path]
        return mask

    previous = None
    while reach != previous:  # only a cycle needs more than one pass
        previous = dict(reach)
        for path in order:
            reach[path] = union(onward[path], reach[path])
    return {
        path: (union(find_direct_dependents(graph, graph[path])) & ~bits[path]).bit_count() for path in bits
    }


def _linked_dependents(graph: Graph, artifact: Artifact) -> list[str]:
    links = graph.incoming(artifact.path)
    return list(dict.fromkeys(path for path, relation in links if rests_on(graph[path], relation, artifact)))


def _onward(graph: Graph, path: str) -> list[str]:
    """Drafts and retired artifacts can be dependents, but are not followed further."""
    artifact = graph[path]
    return [] if artifact.retired or artifact.status == "draft" else _linked_dependents(graph, artifact)


def _dependents_first(onward: dict[str, list[str]]) -> list[str]:
    order, seen = [], set()
    stack = [(path, False) for path in onward]
    while stack:
        path, is_finished = stack.pop()
        if is_finished:
            order.append(path)
        elif path not in seen:
            seen.add(path)
            stack += [(path, True), *((other, False) for other in onward[path])]
    return order
