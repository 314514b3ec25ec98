"""Finds the decisions whose requirement states an edit can change."""

from forgeplan_lsp.engine.requirements.citations import list_spellings
from forgeplan_lsp.engine.requirements.mentions import find_mentions
from forgeplan_lsp.engine.requirements.statements import sort_keys
from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.vocabulary import name_key


def summarize_requirements(artifact: Artifact) -> object:
    """What decides whether requirements are open. Most keystrokes leave it equal."""
    mentions = [(it.first, it.last, it.qualifiers, it.surroundings) for it in find_mentions(artifact)]
    return sort_keys(artifact), mentions


class RequirementDependents:
    """An index of the artifacts that each pack's mentions are resolved against."""

    def __init__(self) -> None:
        self._packs: dict[str, frozenset[str]] = {}  # by a name that they write

    def copy(self) -> "RequirementDependents":
        clone = RequirementDependents()
        clone._packs = self._packs.copy()
        return clone

    def add(self, pack: Artifact) -> None:
        for name in _list_names(pack):
            self._packs[name] = self._packs.get(name, frozenset()) | {pack.path}

    def remove(self, pack: Artifact) -> None:
        for name in _list_names(pack):
            self._packs[name] -= {pack.path}

    def find_around(self, graph: Graph, artifact: Artifact) -> set[str]:
        """The neighbours of every pack that is linked to the artifact or names it, or that it is."""
        naming = (path for name in artifact.names for path in self._packs.get(name, ()))
        nearby = {*graph.around(artifact), *naming}
        packs = (graph[path] for path in nearby if find_mentions(graph[path]))
        return nearby.union(*map(graph.around, packs))


@once_per_file
def _list_names(pack: Artifact) -> set[str]:
    names: set[str] = set()
    for mention in find_mentions(pack):
        names.update(
            mention.qualifiers, mention.as_names, *(context.names for context in mention.surroundings)
        )
    return {name_key(spelling) for name in names for spelling in list_spellings(name)}
