"""Reads a section as a flat list of blocks, each with text that can be quoted on its own."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.ids import ID
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_parser import Element, parse_elements
from forgeplan_lsp.engine.syntax.text import Span

Kind = Literal["heading", "paragraph", "item", "row", "code"]

LONGEST_LABEL = 100  # a label is repeated for each item
_KINDS: dict[str, Kind] = {"Paragraph": "paragraph", "HtmlBlock": "paragraph", "CodeBlock": "code"}
_NAMES = frozenset((*_KINDS, "Heading", "Item", "TableHead", "TableRow"))
_BULLET = regex(r"\s*+(?:[-*+]|[0-9]++[.)])(?:\s++|$)(?:\[[ xX]\]\s)?")
_QUOTE_MARKS = regex(r"^(?: {0,3}>(?!=) ?)++")
_CELL_BORDER = regex(r"(?<!\\)\|")
_COLUMN_WITHOUT_MEANING = regex(r"(?i)|#|№|id|invariant|constraint|rule|description|инвариант|ограничение")
_UNFILLED = regex(
    r"(?i)(?:[^:\n]{1,30}+:\s*+)?(?:\{[^{}:, ]++ [^{}:]*+\}|\.{3}|…|TBD|TODO)\.?"
    r"|(?:\{[^{}]*+\}|TBD|N/A|none|[\s|.…—-])*+"
    # Forgeplan's templates do not mark these prompts.
    r"|Что именно решили\. Кратко и чётко\.|Какой вариант выглядит предпочтительным и почему\..*"
)


class Block(NamedTuple):
    kind: Kind
    span: Span
    text: str
    level: int = 0  # of a heading


def read_blocks(body: Markdown, section: Span) -> Iterator[Block]:
    """An item includes what is nested in it. Comments and a template's blanks are left out."""
    columns: list[str] = []
    done = section.start
    for element in parse_elements(body.visible[: section.end], section.start, _NAMES):
        if element.start < done:
            continue
        done = element.end
        if element.name == "TableHead":
            columns = _split_cells(quote_span(body, Span(element.start, element.end)))
        elif not _UNFILLED.fullmatch((block := _read_block(body, element, columns)).text):
            yield block


def _read_block(body: Markdown, element: Element, columns: list[str]) -> Block:
    span = Span(element.start, element.end)
    if element.name == "Heading":
        heading = body.read_heading(element)
        return Block("heading", span, _remove_bold(heading.title), heading.level)
    text = quote_span(body, span)
    if element.name == "TableRow":
        return Block("row", span, _label_cells(columns, _split_cells(text)))
    return Block(_KINDS.get(element.name, "item"), span, text)


def quote_span(body: Markdown, span: Span) -> str:
    """The text without its first bullet and bold marks. Wrapped lines are joined, except in code."""
    parts: list[str] = []
    offset, was_code = span.start, False
    for written in body.visible[span.start : span.end].split("\n"):
        is_code = body.is_in_code_block(offset + len(written) - 1)
        offset += len(written) + 1
        line = written if is_code else _QUOTE_MARKS.sub("", written)
        if line.strip():
            starts_line = is_code or was_code or _BULLET.match(line) or line.lstrip().startswith("|")
            parts.append(f"\n{line.rstrip()}" if starts_line else f" {' '.join(line.split())}")
            was_code = is_code
    text = _remove_bold("".join(parts).strip()).replace("\N{NO-BREAK SPACE}", " ")
    bullet = _BULLET.match(text)
    return text[bullet.end() :].lstrip() if bullet else text


def _remove_bold(text: str) -> str:
    """Keeps `__init__` and `src/**/*.py`, which Markdown can read as bold."""
    if "**" not in text:
        return text
    marks = set()
    for _, start, end, _ in parse_elements(text, 0, ("Strong",)):
        if text.startswith("**", start) and not text.startswith("/", start + 2) and text[end - 3] != "/":
            marks |= {start, start + 1, end - 2, end - 1}
    return "".join(char for offset, char in enumerate(text) if offset not in marks)


def _split_cells(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _label_cells(columns: list[str], cells: list[str]) -> str:
    """A cell under `Forbidden` means nothing without that word."""
    if all(map(_UNFILLED.fullmatch, cells)):
        return ""
    names = [*columns, *[""] * len(cells)]
    return " | ".join(
        cell
        if _COLUMN_WITHOUT_MEANING.fullmatch(name) or ID.fullmatch(cell)
        else f"{clip(name, LONGEST_LABEL)}: {cell}"
        for name, cell in zip(names, cells, strict=False)
        if cell
    )
