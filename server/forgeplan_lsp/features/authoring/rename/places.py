"""Finds the paths and URLs in a text: link destinations, and words that look like paths."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_links import find_html_attributes, find_links
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import UNSPACED_SCRIPTS

# Text without spaces joins a word only where it continues a path.
_WORD = regex(
    rf"""
      (?<=`) [\w.-]++ / [^`\n]{{0,200}} \.[a-z]\w*+ (?=`)  # in backticks, a path may have spaces
    | (?: :// [^\s<>"`|)\]，。；、）]*+
        | [^\W{UNSPACED_SCRIPTS}] | [./\\\#?=&%+@~*$-] | :(?=[0-9])
        | (?<=[-_/\\\#=]) [{UNSPACED_SCRIPTS}]++
        | (?<![{UNSPACED_SCRIPTS}]) [{UNSPACED_SCRIPTS}]++ (?= / | \.[a-z] )
      )++
    """,
    re.VERBOSE,
)
_ID = r"[*_~]*+[A-Za-z]++-[0-9]++[*_~]*+"
_LIST_OF_IDS = regex(rf"{_ID}(?:/{_ID})++[{UNSPACED_SCRIPTS}]*+")
# A separator, an extension or a host name, or the `repo#ADR-002` of another repository.
_PATH_MARKER = regex(rf"/|\\[A-Za-z0-9.]|(?<!\.)\.(?!{_ID})[A-Za-z]|\w#{_ID}")
_EMPHASIS = "*_~"


class PathInText(NamedTuple):
    span: Span
    is_destination: bool  # a link destination, which is relative to its file


class Spans:
    """Spans that do not overlap."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)

    def __contains__(self, offset: int) -> bool:
        index = bisect_right(self._spans, offset, key=lambda span: span.start)
        return index > 0 and offset < self._spans[index - 1].end


def find_places(body: Markdown, offsets: list[int]) -> Iterator[PathInText]:
    """Yields each path, URL or anchor that contains one of the sorted offsets, and may yield others."""
    if not offsets:
        return
    destinations = [link.destination for link in find_links(body)]
    destinations += [value for name, value in find_html_attributes(body) if name in ("id", "name")]
    position = 0
    for destination in sorted(destinations):
        for line in find_lines(body.text, Span(position, destination.start), offsets):
            yield from _path_words(body.text, *line)
        yield PathInText(destination, is_destination=True)
        position = destination.end
    for line in find_lines(body.text, Span(position, len(body.text)), offsets):
        yield from _path_words(body.text, *line)


def find_lines(text: str, within: Span, offsets: list[int]) -> Iterator[Span]:
    """Yields each line that contains one of the sorted offsets, clipped to `within`."""
    end = within.start
    for offset in offsets[bisect_left(offsets, within.start) : bisect_left(offsets, within.end)]:
        if offset >= end:
            start = max(within.start, text.rfind("\n", within.start, offset) + 1)
            newline = text.find("\n", offset, within.end)
            end = within.end if newline < 0 else newline
            yield Span(start, end)


def _path_words(text: str, start: int, end: int) -> Iterator[PathInText]:
    for found in _WORD.finditer(text, start, end):
        word = found[0].rstrip(f".?{_EMPHASIS}")
        names_an_anchor = text.startswith("{#", found.start() - 1)  # as in `## Title {#name}`
        if names_an_anchor or (_PATH_MARKER.search(word) and not _LIST_OF_IDS.fullmatch(word)):
            word_end = found.start() + len(word)
            yield PathInText(Span(word_end - len(word.lstrip(_EMPHASIS)), word_end), is_destination=False)
