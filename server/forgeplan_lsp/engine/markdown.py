"""Headings, sections and prose, by Forgeplan's reading of Markdown rather than CommonMark's."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.files import once_per_file
from forgeplan_lsp.engine.text import Span

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_INLINE_CODE = re.compile(r"`[^`]*`?")
_SECOND_BLOCK = re.compile(r"\s*+---[^\S\n]*+\n((?:(?!---).*+\n)*+)---")
_TITLE = re.compile(r"^(?:[^\S\n]*+(```)|# .*)", re.MULTILINE)


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class Body:
    """An artifact's body by lines. A section is a range of line numbers."""

    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset
        self.lines = text.split("\n")
        self.trimmed = [line.strip() for line in self.lines]
        self.headings = [
            Heading(number, len(line) - len(line.lstrip("#")), line.lstrip("#").strip().lower())
            for number, line in enumerate(self.trimmed)
            if line.startswith("#")
        ]

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=self.offset))

    def span(self, line: int, columns: tuple[int, int] | None = None) -> Span:
        """Part of a line, or all of it less its indentation."""
        text = self.lines[line].rstrip()
        start, end = columns or (len(text) - len(text.lstrip()), len(text))
        return Span(self._starts[line] + start, self._starts[line] + end)

    def heading(self, names: Iterable[str]) -> Heading | None:
        """The first heading for the first name that has one."""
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


def prose_lines(text: str) -> list[str]:
    """The same lines, less comments, fenced code and inline code."""
    lines, fenced = [], False
    for line in _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n"):
        is_fence = line.lstrip().startswith("```")
        fenced ^= is_fence
        if is_fence or fenced:
            line = ""
        lines.append(_INLINE_CODE.sub(lambda found: " " * len(found[0]), line) if "`" in line else line)
    return lines


def blank_comments(text: str) -> str:
    """Spaces in place of HTML comments, so that offsets stay true."""
    return _COMMENT.sub(lambda found: "\n".join(" " * len(line) for line in found[0].split("\n")), text)


def second_block(body: str) -> Span | None:
    """The frontmatter-like block that Forgeplan's templates leave at the top of a body."""
    found = _SECOND_BLOCK.match(body)
    return Span(*found.span(1)) if found else None


@once_per_file
def title_span(artifact: Artifact) -> Span:
    """The body's first top-level heading, or else the id."""
    body = blank_comments(artifact.body)
    block, fenced = second_block(body), False
    for found in _TITLE.finditer(body, block.end if block else 0):
        fenced ^= bool(found[1])
        if not fenced and not found[1]:
            start = artifact.body_start + found.start()
            return Span(start, start + len(found[0].rstrip()))
    return artifact.id_span
