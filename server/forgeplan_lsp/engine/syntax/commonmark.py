"""A body's code, sections and heading anchors, as GitHub renders them.

This parser is exact but slow, so only multi-file edits use it. Workspace scans use markdown.py.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span, Text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_PREFORMATTED = regex(r"<pre\b.*?(?:</pre>|\Z)", re.IGNORECASE | re.DOTALL)
_CODE_SPAN = regex(r"(?<![`\\])(`++).+?(?<!`)\1(?!`)", re.DOTALL)
_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Section(NamedTuple):
    heading: str  # empty for the text before the first heading
    level: int
    is_title: bool
    lines: list[str]  # of its paragraphs and list items, without code blocks and comments


class Document:
    """The Markdown body that begins at `start`. All offsets are relative to the whole file."""

    def __init__(self, text: Text, start: int) -> None:
        self._text, self._start = text, start

    def is_code(self, offset: int) -> bool:
        """Whether the offset is in a fenced, indented or <pre> block."""
        return self._text.line_of(offset) in self._code_lines

    def is_inline_code(self, offset: int) -> bool:
        paragraph = self._paragraphs.get(self._text.line_of(offset))
        spans = _CODE_SPAN.finditer(self._text.value, *paragraph) if paragraph else ()
        return any(span.start() <= offset < span.end() for span in spans)

    def sections(self) -> list[Section]:
        """Splits the body at each heading that is not in a quotation or a list."""
        sections = [Section("", 0, False, [])]
        for opening, content in pairwise(self._blocks):
            text = _COMMENT.sub("", content.content).strip()
            if opening.type == "heading_open" and opening.level == 0:
                level = int(opening.tag[1])
                sections.append(Section(text, level, level == 1 and len(sections) == 1, []))
            elif opening.type == "paragraph_open":
                sections[-1].lines.extend(filter(None, map(str.strip, text.split("\n"))))
        return sections

    def anchors(self) -> list[str]:
        """The anchor of each heading, in order."""
        anchors, seen = [], Counter[str]()
        for opening, content in pairwise(self._blocks):
            if opening.type == "heading_open":
                anchor = heading_anchor(content.content)
                anchors.append(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
                seen[anchor] += 1
        return anchors

    @cached_property
    def _blocks(self) -> list["Token"]:
        return _parser(inline=False).parse(self._text.value[self._start :])

    @cached_property
    def _paragraphs(self) -> dict[int, Span]:
        """The span of the paragraph or heading that each line belongs to."""
        first, starts = self._text.line_of(self._start), [*self._text.line_starts, len(self._text.value)]
        return {
            first + line: Span(starts[first + block.map[0]], starts[first + block.map[1]])
            for block in self._blocks
            if block.type == "inline" and block.map
            for line in range(*block.map)
        }

    @cached_property
    def _code_lines(self) -> set[int]:
        first = self._text.line_of(self._start)
        return {first + line for block in self._blocks for line in _code_lines_of(block)}


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    parser = MarkdownIt("commonmark")
    return parser if inline else parser.disable("inline")


def _code_lines_of(block: "Token") -> Iterator[int]:
    if block.map and block.type in ("fence", "code_block"):
        yield from range(*block.map)
    elif block.map and block.type == "html_block":
        html = Text(block.content)
        for found in _PREFORMATTED.finditer(html.value):
            first, last = html.line_of(found.start()), html.line_of(found.end() - 1)
            yield from range(block.map[0] + first, block.map[0] + last + 1)


def shown_text(heading: str) -> str:
    """Returns the text without its Markdown syntax."""
    parts = _parser(inline=True).parseInline(heading)[0].children or ()
    return "".join(part.content for part in parts if part.type in ("text", "code_inline"))


def heading_anchor(heading: str) -> str:
    shown = shown_text(heading)
    kept = (char for char in shown.lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")
