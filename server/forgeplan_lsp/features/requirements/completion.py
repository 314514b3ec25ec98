"""Completes the ids of requirements in a pack, even in text that does not parse."""

from collections import Counter
from itertools import islice

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.citations import list_linked_decisions
from forgeplan_lsp.engine.requirements.mentions import read_cover
from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.cursor import find_block_parents
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.verification.declared import COVERS, Cover
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.links import target_name
from forgeplan_lsp.features.verify.completion import is_in_checks

_IDS_SHOWN = 200
_OPEN_COVERS = regex(rf"(?:^[ -]*+|[{{,] *+){COVERS}: *+(?:\[[^\]]*+|[^\[,}}]*+)$")


def is_in_covers(text: Text, offset: int, before: str) -> bool:
    """`before` is the line up to the offset."""
    if _OPEN_COVERS.search(before):
        return is_in_checks(text, offset)
    return find_block_parents(text, offset) == ["checks", COVERS]


def complete_requirements(workspace: Workspace, path: str, before: str, typed: str) -> dict[str, str]:
    """Returns the text of each requirement, by an id that is qualified if a bare one would be ambiguous."""
    decisions = _list_decisions(workspace, path, before)
    owners = Counter(key for decision in decisions for key in find_requirements(decision))
    matching = {}
    for decision in decisions:
        owner = target_name(workspace, decision, must_be_unique=False)
        for key, requirement in find_requirements(decision).items():
            if requirement.id.casefold().startswith(typed.casefold()):
                name = requirement.id if owners[key] == 1 else f"{owner} {requirement.id}"
                matching[name] = requirement.text
    return dict(islice(matching.items(), _IDS_SHOWN))


def _list_decisions(workspace: Workspace, path: str, before: str) -> list[Artifact]:
    """The decisions that an id would refer to after this text."""
    graph, probe = workspace.graph, f"{before}FR-1"
    mentions = list(read_cover(Cover(probe, Span(0, len(probe)))))
    if mentions and mentions[-1].qualifiers:
        return [decision for name in mentions[-1].qualifiers for decision in graph.resolve(name)]
    return list_linked_decisions(graph, graph[path]) if path in graph.artifacts else []
