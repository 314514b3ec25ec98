"""Splits a Markdown body into prose, comments, inline code and fenced blocks.

Parsers and fixes use this module. The content checks that imitate Forgeplan read the text as Forgeplan does.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span

Kind = Literal["prose", "comment", "code", "fence"]

# Each alternative starts with a literal character, which makes the search several times faster.
# The group `code` completes the usual kind of inline code, between single backticks.
_MARK = regex(r"`(?:(?<!\\`)(?P<code>[^`\n]{1,1000}+`)(?!`)|`*+)|~~~++|<!--")
_BACKTICKS = regex(r"``*+")
_FENCE_LEAD = regex(r"(?:[ \t>]|(?:[-+*]|[0-9]{1,3}[.)])[ \t])*+")
_FENCE_INFO = {"`": regex(r"[^`\n]*+$", re.MULTILINE), "~": regex(r".*")}
_QUOTE_END = regex(r"\n(?![ \t]*+>)")
_HEADING = regex(r"^ {0,3}(#{1,6})(?:[ \t]++(.*)|$)", re.MULTILINE)
_SECOND_BLOCK = regex(r"\s*+---[^\S\n]*+\n((?:(?!---).*+\n)*+)---.*+\n?")
_START = attrgetter("start")
_LONGEST_LEAD = 80
_LONGEST_CODE_SPAN = 2000


class Region(NamedTuple):
    start: int
    end: int
    kind: Kind
    closed: bool = True


class Heading(NamedTuple):
    span: Span
    level: int


class SecondBlock(NamedTuple):
    content: Span
    end: int


class Markdown:
    """The Markdown body that begins at `start`. All offsets are relative to the whole file."""

    def __init__(self, text: str, start: int) -> None:
        self.text, self.start = text, start

    @cached_property
    def regions(self) -> list[Region]:
        """The regions that are not prose, in order."""
        return list(_regions(self.text, self.start))

    def kind_at(self, offset: int) -> Kind:
        index = bisect_right(self.regions, offset, key=_START) - 1
        if index >= 0 and offset < self.regions[index].end:
            return self.regions[index].kind
        return "prose"

    @cached_property
    def visible(self) -> str:
        """The text with comments replaced by spaces."""
        if "<!--" not in self.text:
            return self.text
        return _blanked(self.text, (region for region in self.regions if region.kind == "comment"))

    @cached_property
    def prose(self) -> str:
        """The text with everything except prose replaced by spaces."""
        return _blanked(self.text, self.regions)

    @cached_property
    def second_block(self) -> SecondBlock | None:
        """The frontmatter-like block that Forgeplan's templates leave at the top of a body."""
        found = _SECOND_BLOCK.match(self.text, self.start)
        return SecondBlock(Span(*found.span(1)), found.end()) if found else None

    @property
    def content_start(self) -> int:
        return self.second_block.end if self.second_block else self.start

    @property
    def content_end(self) -> int:
        """The offset at which to append text: before an unclosed fence or comment, or else at the end."""
        if self.regions and not self.regions[-1].closed:
            return self.text.rfind("\n", 0, self.regions[-1].start) + 1
        return len(self.text)

    def headings(self) -> Iterator[Heading]:
        for found in _HEADING.finditer(self.visible, self.content_start):
            if self.kind_at(found.start(1)) == "prose":
                span = Span(found.start(1), found.start() + len(found[0].rstrip()))
                yield Heading(span, len(found[1]))


@lru_cache(maxsize=16)
def markdown(text: str, start: int) -> Markdown:
    return Markdown(text, start)


def _regions(text: str, position: int) -> Iterator[Region]:
    last_comment_end = text.rfind("-->")
    while mark := _MARK.search(text, position):
        region: Region | None
        if mark["code"]:
            region = Region(*mark.span(), "code")
        elif mark[0] == "<!--":
            region = _comment(text, mark, is_closed=mark.start() < last_comment_end)
        else:
            region = _fence(text, mark) or _inline_code(text, mark)
        position = region.end if region else mark.end()
        if region:
            yield region


def _lead(text: str, offset: int) -> str | None:
    """The text before `offset` on its line, if it is only indentation, bullets and quote marks."""
    lead = text[max(0, offset - _LONGEST_LEAD) : offset].rpartition("\n")[2]
    return lead if len(lead) < _LONGEST_LEAD and _FENCE_LEAD.fullmatch(lead) else None


def _comment(text: str, mark: re.Match[str], is_closed: bool) -> Region | None:
    if is_closed:
        return Region(mark.start(), text.index("-->", mark.start()) + 3, "comment")
    if _lead(text, mark.start()) is None:
        return None  # an unclosed `<!--` inside a sentence is ordinary text
    return Region(mark.start(), len(text), "comment", closed=False)


def _fence(text: str, mark: re.Match[str]) -> Region | None:
    sign = mark[0][0]
    lead = _lead(text, mark.start()) if len(mark[0]) >= 3 else None
    if lead is None or not _FENCE_INFO[sign].match(text, mark.end()):
        return None
    start, is_quoted = mark.start() - len(lead), ">" in lead
    margin = "[ \t>]" if is_quoted else "[ \t]"
    closing = rf"\n{margin}{{0,{len(lead) + 3}}}+{sign}{{{len(mark[0])},}}+[ \t]*+$"
    if is_quoted:
        closing += f"|(?={_QUOTE_END.pattern})"
    found = re.compile(closing, re.MULTILINE).search(text, mark.end())
    return Region(start, found.end() if found else len(text), "fence", closed=bool(found))


def _inline_code(text: str, mark: re.Match[str]) -> Region | None:
    if mark[0][0] != "`" or text[mark.start() - 1] == "\\":
        return None
    for later in _BACKTICKS.finditer(text, mark.end(), mark.end() + _LONGEST_CODE_SPAN):
        if later[0] == mark[0]:
            on_one_line = text.find("\n", mark.end(), later.start()) < 0
            return Region(mark.start(), later.end(), "code") if on_one_line else None
    return None


def _blanked(text: str, regions: Iterable[Region]) -> str:
    parts, done = [], 0
    for start, end, _, _ in regions:
        parts += [text[done:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        done = end
    return "".join([*parts, text[done:]])
