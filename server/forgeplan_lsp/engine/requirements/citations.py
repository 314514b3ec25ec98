"""Decides whose requirement each mention in a pack names. Where that is in doubt, it names none."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.ids import Key
from forgeplan_lsp.engine.requirements.mentions import Context, Mention, find_mentions
from forgeplan_lsp.engine.requirements.statements import (
    Requirement,
    find_requirements,
    list_keys_between,
    list_series,
)
from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES

_NUMBERED_NAME = regex(r"[A-Za-z]++-[0-9]++")  # also at the start of a file name
_WORD = regex(r"[A-Z]++-[a-z]++")


class Target(NamedTuple):
    decision: Artifact
    requirement: Requirement


class Citation(NamedTuple):
    """A range gives one citation for each requirement in it, or a single one if it has none."""

    mention: Mention
    outcome: Literal["resolved", "ambiguous", "unknown"]
    candidates: tuple[Target, ...]  # one if resolved, and none if unknown

    @property
    def target(self) -> Target | None:
        return self.candidates[0] if self.outcome == "resolved" else None


def resolve_mentions(graph: Graph, pack: Artifact) -> list[Citation]:
    mentions = find_mentions(pack)
    if not mentions:
        return []
    resolver = Resolver(graph, pack)
    citations = (citation for mention in mentions for citation in resolver.resolve(mention))
    return list(islice(citations, limits.MENTIONED_REQUIREMENTS))


def list_linked_decisions(graph: Graph, pack: Artifact) -> list[Artifact]:
    """The artifacts that a bare id in this pack can refer to."""
    return [graph[path] for path in graph.neighbours(pack.path) if find_requirements(graph[path])]


class Resolver:
    def __init__(self, graph: Graph, pack: Artifact) -> None:
        self._graph = graph
        self._linked = list_linked_decisions(graph, pack)
        self._look_up = cache(lambda name: _look_up(graph, name))

    def resolve(self, mention: Mention) -> Iterator[Citation]:
        named = [holders for holders in map(self._look_up, mention.qualifiers) if holders is not None]
        decisions = list(dict.fromkeys(holder for holders in named for holder in holders))
        is_one_decision = len(decisions) == 1 and all(named)
        targets: dict[Key, list[Target]] = {}
        for decision in decisions if named else self._linked:
            for key in list_keys_between(decision, mention.first, mention.last):
                targets.setdefault(key, []).append(Target(decision, find_requirements(decision)[key]))
        if not targets:
            yield Citation(mention, "unknown", ())
        for candidates in targets.values():
            is_certain = is_one_decision if named else self._is_undisputed(mention, candidates)
            yield Citation(mention, "resolved" if is_certain else "ambiguous", tuple(candidates))

    def _is_undisputed(self, mention: Mention, candidates: list[Target]) -> bool:
        """Whether there is one candidate, and the nearest text that names a possible owner names no other."""
        if len(candidates) > 1 or (not mention.check and any(map(self._look_up, mention.as_names))):
            return False
        for context in mention.surroundings:
            if len(context.names) > limits.NAMES_NEAR_MENTION:
                return False
            if owners := set(self._find_possible_owners(context, candidates[0])):
                return owners == {candidates[0].decision}
        return True

    def _find_possible_owners(self, context: Context, target: Target) -> Iterator[Artifact | None]:
        """None stands for an artifact of the same kind that is not in the workspace."""
        prefix = f"{ID_PREFIXES.get(target.decision.kind)}-"
        for name in context.names:
            holders = self._look_up(name)
            if holders == [] and name.upper().startswith(prefix):
                yield None
            yield from (holder for holder in holders or () if _may_own(holder, target, context))


def _may_own(holder: Artifact, target: Target, context: Context) -> bool:
    key = target.requirement.key
    if key.series in list_series(holder):
        return context.is_heading or key in find_requirements(holder)
    # It may number its requirements in a way that is not recognized.
    return holder.kind == target.decision.kind and (context.is_heading or not find_requirements(holder))


def list_spellings(name: str) -> list[str]:
    """The name, and the id that it starts with if it is a file name."""
    numbered = _NUMBERED_NAME.match(name)
    return [name, numbered[0]] if numbered and "@" not in name else [name]


def _look_up(graph: Graph, name: str) -> list[Artifact] | None:
    """None if it is an ordinary word, such as `PRD-level`."""
    holders = next(filter(None, map(graph.resolve, list_spellings(name))), [])
    return None if not holders and _WORD.fullmatch(name) else holders
