"""The shared graph walk, compared with distances that are computed another way."""

import random
from itertools import pairwise, product
from math import inf

import pytest

from forgeplan_lsp.engine.score.graph import find_cycle, walk

NODES = "abcdefg"


def make_links(seed):
    chance = random.Random(seed)
    return {node: chance.choices(NODES, k=chance.randrange(4)) for node in NODES}


def measure_distances(links):
    """The length of the shortest route of at least one link, by Floyd and Warshall's algorithm."""
    distances = {(a, b): 1 if b in links[a] else inf for a, b in product(NODES, repeat=2)}
    for via, a, b in product(NODES, repeat=3):
        distances[a, b] = min(distances[a, b], distances[a, via] + distances[via, b])
    return distances


@pytest.mark.parametrize("seed", range(30))
def test_a_walk_reaches_each_node_once_by_a_shortest_route(seed):
    links = make_links(seed)
    distances = measure_distances(links) | {("a", "a"): 0}
    depths = {}
    for node, previous in walk(["a", "a"], links.get):
        assert node not in depths
        assert previous is None or node in links[previous]
        depths[node] = depths[previous] + 1 if previous else 0
    assert depths == {node: distances["a", node] for node in NODES if distances["a", node] < inf}
    assert list(depths.values()) == sorted(depths.values())


@pytest.mark.parametrize("seed", range(30))
def test_a_cycle_is_a_shortest_one(seed):
    links = make_links(seed)
    length, cycle = measure_distances(links)["a", "a"], find_cycle("a", links.get)
    if length == inf:
        assert cycle == []
    else:
        assert (cycle[0], cycle[-1], len(cycle)) == ("a", "a", length + 1)
        assert all(target in links[source] for source, target in pairwise(cycle))
