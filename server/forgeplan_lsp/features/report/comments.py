"""Keeps HTML comments out of the report. Text that looks like a comment inside code is not one."""

from bisect import bisect_right
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown_parser import parse_elements

EMPTY_COMMENT = "<!---->"
_OPENING, _CLOSING = "<!--", "-->"
_BLANK_LINE = regex(r"\n[ \t>]*+\r?\n")


class Emptied(NamedTuple):
    text: str
    has_unclosed: bool


def empty_comments(text: str) -> Emptied:
    """Replaces each comment with an empty one, so that the blocks around it keep their shape."""
    has_unclosed = False
    while _OPENING in text.replace(EMPTY_COMMENT, " "):
        # A backtick inside one comment can make the next look like code, so the result is read again.
        emptied = _empty_once(text)
        has_unclosed |= emptied.has_unclosed
        if emptied.text == text:
            break
        text = emptied.text
    return Emptied(text, has_unclosed)


def without_comments(line: str) -> str:
    """For a title, a label or a message."""
    return empty_comments(line.strip()).text.replace(EMPTY_COMMENT, "").strip() if _OPENING in line else line


def _empty_once(text: str) -> Emptied:
    code, html = _code_and_html(text)
    last_closing = text.rfind(_CLOSING)
    kept, done, position, has_unclosed = [], 0, 0, False
    while (start := text.find(_OPENING, position)) >= 0:
        position = start + len(_OPENING)
        is_html = _covers(html, start)
        if _covers(code, start) or (not is_html and _is_escaped(text, start)):
            continue
        closing = text.find(_CLOSING, start + 2) if start + 2 <= last_closing else -1
        if closing >= 0 and (is_html or text.find(_OPENING, position, closing) < 0):
            position = closing + len(_CLOSING)
        else:
            # In a block of HTML it hides all that follows. In a sentence it cannot outlast the paragraph.
            paragraph_end = None if is_html else _BLANK_LINE.search(text, start)
            position, has_unclosed = paragraph_end.start() if paragraph_end else len(text), True
        kept += [text[done:start], EMPTY_COMMENT]
        done = position
    return Emptied("".join([*kept, text[done:]]), has_unclosed)


def _code_and_html(text: str) -> tuple[list[int], list[int]]:
    """Returns the offsets at which code, and raw HTML, alternately start and end."""
    code: list[int] = []
    html: list[int] = []
    for element in parse_elements(text, 0, ("Code", "CodeBlock", "InlineHtml", "HtmlBlock")):
        edges = code if element.name in ("Code", "CodeBlock") else html
        edges += [element.start, element.end]
    return code, html


def _covers(edges: list[int], offset: int) -> bool:
    return bisect_right(edges, offset) % 2 == 1


def _is_escaped(text: str, offset: int) -> bool:
    first = offset
    while first and text[first - 1] == "\\":
        first -= 1
    return (offset - first) % 2 == 1
