"""The artifacts that a source file names."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import name_key, possible_names


class Citation(NamedTuple):
    span: Span
    targets: list[Artifact]


def citations(graph: Graph, text: str, offset: int = 0) -> Iterator[Citation]:
    for name, span in possible_names(text, offset):
        # In code, `note-1` and `ref-2` are names of other things. `ADR-3` and `adr-003` are ids.
        is_meant = name.isupper() or name.lower() == name_key(name)
        is_elsewhere = text.startswith("@", span.end - offset)
        if is_meant and not is_elsewhere and (targets := graph.resolve(name)):
            yield Citation(span, targets)
