"""The structure of a Markdown body: its headings, comments and code.

The content checks that imitate Forgeplan read the text as Forgeplan does instead.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown_parser import Element, parse_elements
from forgeplan_lsp.engine.syntax.text import Span

# `code` is inline code. `fence` and `indented` are the two kinds of code block.
Kind = Literal["prose", "comment", "code", "fence", "indented"]

_STRUCTURE = frozenset(
    ("Heading", "CodeBlock", "Code", "HtmlBlock", "InlineHtml", "InlineMath", "DisplayMath")
)
_COMMENT = regex(r"(?s)<!(?=--).*?(?:(?P<closer>-->)|\Z)")
_PREFORMATTED = regex(r"(?is)<pre\b.*?(?:</pre>|\Z)")
_FENCE_MARK = regex(r"```++|~~~++")
_TAG_ABOVE_A_BLOCK = regex(
    r"\n(<(?!.*(?:!--|-->|\b(?:pre|script|style|textarea)\b))/?[a-z].*+)(?=\n(?:#++ |```|~~~))"
)
_SECOND_BLOCK = regex(r"\s*+---[^\S\n]*+\n((?:(?!---).*+\n)*+)---.*+\n?")
_MARGINS = ("", " ", "  ", "   ")
_START = attrgetter("start")


class Region(NamedTuple):
    start: int
    end: int
    kind: Kind
    closed: bool = True  # false if it would swallow text that is added at the end of the file


class Heading(NamedTuple):
    span: Span  # with its `#` marks or its underline
    level: int
    title: str  # as written, without those marks and without comments


class SecondBlock(NamedTuple):
    content: Span
    end: int


class Markdown:
    """The Markdown body that begins at `start`. All offsets are relative to the whole file."""

    def __init__(self, text: str, start: int) -> None:
        self.text, self.start = text, start

    @cached_property
    def elements(self) -> list[Element]:
        """Every element, in order. Workspace scans need only a few kinds, and do not use this."""
        return parse_elements(self.text, self.start)

    @cached_property
    def _structure(self) -> list[Element]:
        # Authors forget the blank line that Markdown needs between a tag and a heading or a fence.
        text = _TAG_ABOVE_A_BLOCK.sub(lambda line: "\n" + " " * len(line[1]), self.text)
        return parse_elements(text, self.start, _STRUCTURE | {"TableRow"} if "| <!--" in text else _STRUCTURE)

    @cached_property
    def regions(self) -> list[Region]:
        """The regions that are not prose, in order."""
        found: list[Region] = []
        for element in self._structure:
            if not found or element.start >= found[-1].end:
                found.extend(_find_regions(self.text, element))
            elif element.end <= found[-1].start:  # in a table row, before the comment that ends it
                found[-1:-1] = _find_regions(self.text, element)
        return found

    def kind_at(self, offset: int) -> Kind:
        index = bisect_right(self.regions, offset, key=_START) - 1
        if index >= 0 and offset < self.regions[index].end:
            return self.regions[index].kind
        return "prose"

    def is_fenced(self, offset: int) -> bool:
        """Whether the offset is in a fenced block. Most packs are scored without being parsed."""
        return self._first_fence_mark <= offset and self.kind_at(offset) == "fence"

    @cached_property
    def _first_fence_mark(self) -> int:
        found = (self.text.find(mark, self.start) for mark in ("```", "~~~"))
        return min((offset for offset in found if offset >= 0), default=len(self.text))

    def is_in_code_block(self, offset: int) -> bool:
        """Whether the offset is in a fenced, indented or <pre> block."""
        index = bisect_right(self._code_blocks, offset, key=_START) - 1
        return index >= 0 and offset < self._code_blocks[index].end

    @cached_property
    def _code_blocks(self) -> list[Span]:
        blocks = []
        for name, start, end, _ in self._structure:
            if name == "CodeBlock":
                blocks.append(Span(start, end))
            elif name == "HtmlBlock":
                blocks += [Span(*found.span()) for found in _PREFORMATTED.finditer(self.visible, start, end)]
        return blocks

    @cached_property
    def visible(self) -> str:
        """The text with comments replaced by spaces, including a comment that is indented like code."""
        if "<!--" not in self.text:
            return self.text
        comments = []
        for region in self.regions:
            if region.kind == "comment":
                comments.append(region)
            elif region.kind == "indented":
                inside = _COMMENT.finditer(self.text, region.start, region.end)
                comments += [Region(*found.span(), "comment") for found in inside if found["closer"]]
        return _blank(self.text, comments)

    @cached_property
    def prose(self) -> str:
        """The text with everything except prose replaced by spaces."""
        return _blank(self.text, self.regions)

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
        """Yields the headings that divide the body into sections. One in a quotation or a bullet does not."""
        for element in self._structure:
            if element.name != "Heading" or element.start < self.content_start:
                continue
            margin = self.text[self.text.rfind("\n", 0, element.start) + 1 : element.start]
            heading = self.read_heading(element)
            is_shown = bool(self.visible[element.start].strip())
            if is_shown and margin in _MARGINS and not self._is_paragraph_above_rule(heading):
                yield heading

    def read_heading(self, element: Element) -> Heading:
        written = self.visible[element.start : element.end].rstrip()
        level = int(element.detail["level"][1])
        title, is_underlined, _ = written.rpartition("\n")
        if not is_underlined:
            title = written[level:]
            before_closing_marks = title.rstrip("#")
            if before_closing_marks.endswith((" ", "\t")):
                title = before_closing_marks
        return Heading(Span(element.start, element.start + len(written)), level, title.strip())

    def _is_paragraph_above_rule(self, heading: Heading) -> bool:
        """Markdown makes a heading of a paragraph that has `---` directly below it. It is still content."""
        last_line = self.text[slice(*heading.span)].rpartition("\n")[2]
        is_paragraph = "\n" in heading.title or heading.title.endswith((".", "。"))
        return is_paragraph and last_line.lstrip().startswith("-")


@lru_cache(maxsize=16)
def parse_markdown(text: str, start: int) -> Markdown:
    return Markdown(text, start)


def _find_regions(text: str, element: Element) -> Iterator[Region]:
    name, start, end, detail = element
    if name == "Code":
        yield Region(start, end, "code")
    elif name == "CodeBlock" and detail != "Indented":
        yield _read_fence(text, start, end)
    elif name == "CodeBlock":
        yield Region(start, end, "fence" if _FENCE_MARK.match(text, start) else "indented")
    elif name == "HtmlBlock" or (name == "InlineHtml" and text.startswith("<!--", start)):
        yield from _find_comments(text, start, end)
    elif name == "TableRow":
        # The parser drops what follows a row's last cell.
        after_cells = text.rfind("| <!--", start, end)
        if after_cells >= 0 and text[after_cells:end].rstrip().endswith("-->"):
            yield from _find_comments(text, after_cells, end)


def _read_fence(text: str, start: int, end: int) -> Region:
    if end < len(text):
        return Region(start, end, "fence")
    opening = _FENCE_MARK.search(text, start)
    assert opening
    _, has_more_lines, last_line = text[start:end].rpartition("\n")
    closing = last_line.strip(" \t>")
    is_closed = bool(has_more_lines) and closing.startswith(opening[0]) and len(set(closing)) == 1
    return Region(start, end, "fence", is_closed)


def _find_comments(text: str, start: int, end: int) -> Iterator[Region]:
    """A comment that opens in raw HTML hides everything up to `-->`, even past the end of its block."""
    while (opening := text.find("<!--", start, end)) >= 0:
        found = _COMMENT.match(text, opening)
        assert found
        yield Region(*found.span(), "comment", closed=bool(found["closer"]))
        start = found.end()


def _blank(text: str, regions: Iterable[Region]) -> str:
    parts, done = [], 0
    for start, end, _, _ in regions:
        parts += [text[done:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
        done = end
    return "".join([*parts, text[done:]])
