"""Finds a missing dash or a wrong indent, by trying small repairs on the lines near a YAML error."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span, Text

_LINES_TRIED = 8
_MAX_LENGTH = 50_000  # each repair is parsed, so a longer text gets the parser's own message
_LINE = regex(r"(?P<indent> *+)(?P<dash>- *+)?(?P<rest>(?P<key>\w[\w-]*+(?=:(?:\s|$)))?.*)")


class _Repair(NamedTuple):
    line: Span
    text: str
    advice: str


def layout_mistake(text: Text, stop: int) -> tuple[str, int] | None:
    """Return the advice and offset for the one-line repair that makes the text valid, if there is one."""
    if len(text.value) > _MAX_LENGTH:
        return None
    upwards = map(text.line_span, reversed(text.line_starts[: text.line_of(stop) + 1]))
    lines = list(islice((line for line in upwards if text[line].strip()[:1] not in ("", "#")), _LINES_TRIED))
    # A repair can hide a missing dash by moving the line, so dashes are tried first.
    for repair in (*_dash_repairs(text, lines), *_indent_repairs(text, lines)):
        if _is_valid(text.value[: repair.line.start] + repair.text + text.value[repair.line.end :]):
            return repair.advice, repair.line.start
    return None


def _dash_repairs(text: Text, lines: list[Span]) -> Iterator[_Repair]:
    for line in lines:
        parts = _LINE.match(text[line])
        if parts is None or not parts["key"]:
            continue
        indent, rest = parts["indent"], parts["rest"]
        if parts["dash"] == "-":
            yield _Repair(line, f"{indent}- {rest}", "Put a space after the dash.")
        elif not parts["dash"] and _starts_items(text, parts["key"]):
            advice = "This line starts a list item, so it needs `- ` in front."
            for shift in (0, 2):
                yield _Repair(line, f"{indent[shift:]}- {rest}", advice)


def _starts_items(text: Text, key: str) -> bool:
    """Whether list items start with this key, as rules, comparisons and links usually do."""
    return key in ("name", "field", "target") or f"- {key}:" in text.value


def _indent_repairs(text: Text, lines: list[Span]) -> Iterator[_Repair]:
    columns = {0}
    for line in lines:
        if parts := _LINE.match(text[line]):
            columns |= {parts.end("indent"), parts.start("rest"), parts.start("rest") + 2}
    for line in lines[:3]:
        content = text[line].lstrip(" ")
        indent = len(text[line]) - len(content)
        for column in sorted(columns - {indent}, key=lambda column: (abs(column - indent), column)):
            advice = f"This line is indented by {plural(indent, 'space')}. Indent it by {column} instead."
            yield _Repair(line, " " * column + content, advice)


def _is_valid(source: str) -> bool:
    try:
        return not any(map(_swallows_item, yaml.parse(source, yaml.CBaseLoader)))
    except yaml.YAMLError:
        return False


def _swallows_item(event: Any) -> bool:
    """Whether this is an unquoted value that continues into a list item on a later line."""
    is_plain = isinstance(event, yaml.ScalarEvent) and not event.style
    return is_plain and " - " in event.value and event.start_mark.line != event.end_mark.line
