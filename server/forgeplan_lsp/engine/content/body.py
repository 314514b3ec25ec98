"""Splits a body into headings, sections and prose exactly as Forgeplan's validator does.

This includes the validator's parsing mistakes, because the results affect the formality score.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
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
        self.lines = text.split("\n")
        self.trimmed = [line.strip() for line in self.lines]
        self.headings = find_headings(self.trimmed)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=self.offset))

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


def find_headings(trimmed: Iterable[str]) -> list[LooseHeading]:
    return [
        LooseHeading(number, len(line) - len(line.lstrip("#")), line.lstrip("#").strip().lower())
        for number, line in enumerate(trimmed)
        if line.startswith("#")
    ]


def strip_fences(lines: Iterable[str]) -> Iterator[str]:
    """Blank out code blocks. In Forgeplan, any line that starts with ``` opens or closes one."""
    fenced = False
    for line in lines:
        is_fence = "```" in line and line.lstrip().startswith("```")
        fenced ^= is_fence
        yield "" if is_fence or fenced else line


def list_prose_lines(text: str) -> list[str]:
    """Return the lines without comments, code blocks and inline code. Line numbers do not change."""
    return list(map(strip_inline_code, list_lines_outside_blocks(text)))


def list_lines_outside_blocks(text: str) -> Iterator[str]:
    uncommented = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    return strip_fences(uncommented.split("\n"))


def strip_inline_code(line: str) -> str:
    return _INLINE_CODE.sub(lambda found: " " * len(found[0]), line) if "`" in line else line
