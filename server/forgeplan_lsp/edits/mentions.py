"""The places where a file names an id."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import name_key, possible_names, telltale
from forgeplan_lsp.engine.workspace import Workspace

_LINE_OF_A_SLUG = re.compile(r"[ \t]*+(?:slug|canonical_key):", re.IGNORECASE)
_IN_A_URL = re.compile(r"://\S*+\Z")
_STARTS_A_RANGE = re.compile(r"(?:/|–|\.\.\.?|…)[0-9]")  # PRD-001/002, PRD-001..004
_LOOK_BACK = 300


class Mention(NamedTuple):
    span: Span
    is_link: bool = False
    is_quoted: bool = False  # in a fence, a URL or a range, where a new id would falsify it


def naming(workspace: Workspace, name: str, kind: str | None = None) -> list[Artifact]:
    """The artifacts that may mention it."""
    pattern = re.compile(telltale(name_key(name)), re.IGNORECASE)
    found = (
        it for it in workspace.graph.artifacts.values() if kind in (None, it.kind) and pattern.search(it.raw)
    )
    return sorted(found, key=lambda artifact: artifact.path)


def mentions(workspace: Workspace, artifact: Artifact, name: str) -> Iterator[Mention]:
    """Its own id is none."""
    key = name_key(name)
    links = [link.span for link in artifact.links]
    yield from (Mention(link.span, is_link=True) for link in artifact.links if link.key == key)
    text = artifact.text
    starts = (
        text.line_span(it.start()).start
        for it in re.finditer(telltale(key).decode(), text.value, re.IGNORECASE)
    )
    for line in map(text.line_span, dict.fromkeys(starts)):
        if _LINE_OF_A_SLUG.match(text.value, *line):
            continue
        for span in _on_line(workspace, text[line], line.start, key):
            is_in_header = span.start < artifact.body_start and any(
                map(span.touches, (artifact.id_span, *links))
            )
            if not is_in_header and not text.value.startswith("@", span.end):
                yield Mention(span, is_quoted=_is_quoted(artifact, span))


def _on_line(workspace: Workspace, line: str, offset: int, key: str) -> Iterator[Span]:
    word, word_end = "", 0
    for name, span in possible_names(line, offset):
        is_whole_word = span.start >= word_end
        if is_whole_word:
            word, word_end = name, span.end
        # Inside a longer word, an id in lower case is part of a slug, or of a branch's name.
        is_slug = workspace.graph.holders(word) and not line.startswith(".md", word_end - offset)
        if name_key(name) == key and (is_whole_word or (name.isupper() and not is_slug)):
            yield span


def _is_quoted(artifact: Artifact, span: Span) -> bool:
    text = artifact.text.value
    return bool(
        artifact.markdown.kind_at(span.start) == "fence"
        or _IN_A_URL.search(text, max(0, span.start - _LOOK_BACK), span.start)
        or _STARTS_A_RANGE.match(text, span.end)
    )
