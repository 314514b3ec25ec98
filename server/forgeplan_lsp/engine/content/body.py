"""Splits a body into headings, sections and prose exactly as Forgeplan's validator does.

This includes the validator's parsing mistakes, because the results affect the formality score.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span

_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_INLINE_CODE = regex(r"`[^`]*`?")


class LooseHeading(NamedTuple):
    line: int
    level: int
    text: str


class BodyLines:
    """An artifact's body, split into lines. A section is a range of line numbers."""

    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset

    # Most kinds have no check that needs lines, so these are computed on demand.
    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def trimmed(self) -> list[str]:
        return list(map(str.strip, self.lines))

    @cached_property
    def headings(self) -> list[LooseHeading]:
        return find_headings(self.lines)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines], initial=self.offset))

    def span(self, line: int, columns: tuple[int, int] | None = None) -> Span:
        """Return the span of the given columns, or of the whole line without surrounding whitespace."""
        text = self.lines[line]
        start, end = columns or (len(text.rstrip()) - len(text.strip()), len(text.rstrip()))
        return Span(self._starts[line] + start, self._starts[line] + end)

    def heading(self, names: Iterable[str]) -> LooseHeading | None:
        """Return the first heading that starts with one of the names. The names are tried in order."""
        for name in map(str.lower, names):
            for heading in self.headings:
                if heading.text.startswith(name):
                    return heading
        return None

    def section(self, *names: str) -> range | None:
        opening = self.heading(names)
        if opening is None:
            return None
        ends = (h.line for h in self.headings if h.line > opening.line and h.level <= opening.level)
        return range(opening.line + 1, next(ends, len(self.lines) - (self.lines[-1] == "")))

    def joined(self, section: range) -> str:
        return "\n".join(self.lines[section.start : section.stop])


def find_headings(lines: Iterable[str]) -> list[LooseHeading]:
    trimmed = [(number, line.strip()) for number, line in enumerate(lines) if "#" in line]
    return [
        LooseHeading(number, len(line) - len(line.lstrip("#")), line.lstrip("#").strip().lower())
        for number, line in trimmed
        if line.startswith("#")
    ]


def strip_fences(lines: list[str]) -> list[str]:
    """Blank out code blocks. In Forgeplan, any line that starts with ``` opens or closes one."""
    marks = [number for number, line in enumerate(lines) if "```" in line and line.lstrip().startswith("```")]
    kept = lines.copy()
    for opening, closing in zip_longest(marks[::2], marks[1::2], fillvalue=len(lines) - 1):
        kept[opening : closing + 1] = [""] * (closing + 1 - opening)
    return kept


def list_prose_lines(text: str) -> list[str]:
    """Return the lines without comments, code blocks and inline code. Line numbers do not change."""
    return list(map(strip_inline_code, list_lines_outside_blocks(text)))


def list_lines_outside_blocks(text: str) -> list[str]:
    uncommented = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    return strip_fences(uncommented.split("\n"))


def strip_inline_code(line: str) -> str:
    return _INLINE_CODE.sub(lambda found: " " * len(found[0]), line) if "`" in line else line
