"""Finds the artifact ids that a source file mentions."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import name_key, possible_names


class Citation(NamedTuple):
    span: Span
    targets: list[Artifact]


def find_citations(graph: Graph, text: str, offset: int = 0) -> Iterator[Citation]:
    for name, span in possible_names(text, offset):
        # In code, `note-1` and `ref-2` usually mean something else. `ADR-3` and `adr-003` are ids.
        looks_like_id = name.isupper() or name.lower() == name_key(name)
        is_external = text.startswith("@", span.end - offset)
        if looks_like_id and not is_external and (targets := graph.resolve(name)):
            yield Citation(span, targets)
