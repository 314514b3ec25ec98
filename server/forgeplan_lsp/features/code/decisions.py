"""Finds the decisions that apply to a source file."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.code.affected import AffectedEntry, read_affected_files
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.vocabulary import name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace

Via = Literal["affected-files", "check", "cited"]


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


class Decision(NamedTuple):
    artifact: Artifact
    line: int  # one-based: of the pattern in the artifact or the pack, or of the citation in the source file
    pattern: Pattern | None = None
    pack: Artifact | None = None  # its evidence, whose check has the pattern

    @property
    def via(self) -> Via:
        if self.pack:
            return "check"
        return "affected-files" if self.pattern else "cited"


class Decisions:
    """An index from source files to decisions. It is valid until the workspace changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._graph = workspace.graph
        self._by_base: dict[str, list[tuple[Artifact, AffectedEntry]]] = {}
        for artifact in workspace.artifacts():
            for entry in read_affected_files(artifact):
                for base in {pattern.base for pattern in entry.readings}:
                    self._by_base.setdefault(base, []).append((artifact, entry))

    def of(self, path: str, text: Text, checked: Iterable[Decision] = ()) -> list[Decision]:
        """The decisions for one file, each once: most specific pattern first, retired artifacts last."""
        found = sorted([*self._by_pattern(path), *checked], key=rank, reverse=True)
        for span, targets in find_citations(self._graph, text.value):
            found += [Decision(target, text.line_of(span.start) + 1) for target in targets]
        first = {decision.artifact: decision for decision in reversed(found)}
        return sorted((it for it in found if first[it.artifact] is it), key=rank, reverse=True)

    def _by_pattern(self, path: str) -> Iterator[Decision]:
        segments = path.split("/")
        for depth in range(len(segments) + 1):
            for artifact, entry in self._by_base.get("/".join(segments[:depth]), ()):
                if pattern := entry.matching(path):
                    yield Decision(artifact, artifact.text.line_of(entry.span.start) + 1, pattern)


def rank(decision: Decision) -> tuple[bool, tuple[int, ...]]:
    """A sort key, which is greatest for the most specific decision that is not retired."""
    return not decision.artifact.retired, decision.pattern.specificity if decision.pattern else ()
