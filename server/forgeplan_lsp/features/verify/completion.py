"""Finds the key or value at the cursor in a pack's `checks`, even in text that does not parse."""

from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.cursor import find_block_parents
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_tree import quote_double
from forgeplan_lsp.engine.verification.declared import CHECK_KEYS

_LONGEST_LINE = 2000
_KEYS = "|".join(CHECK_KEYS)
_VALUE = regex(rf"(?:^[ -]*+|(?P<flow>[{{,]) *+)(?P<key>{_KEYS}): ++(?P<quote>[\"']?)")
_SAFE_WITHOUT_QUOTES = regex(r"[^\W\d](?:[\w./()=-]|::(?=\w)| (?=\w))*")


class TypedValue(NamedTuple):
    key: str
    typed: str  # the part before the cursor
    span: Span  # of the whole value, without its quotes
    quote: str  # the one that opens it, if any

    def written(self, value: str) -> str:
        """The text to put at `span`, so that YAML reads exactly this value."""
        if self.quote == "'":
            return value.replace("'", "''")
        if self.quote:
            return quote_double(value)[1:-1]
        is_safe = _SAFE_WITHOUT_QUOTES.fullmatch(value) and value.lower() != "null"
        return value if is_safe else quote_double(value)


def is_in_checks(text: Text, offset: int) -> bool:
    is_on_the_key_line = text.value.startswith("checks:", text.line_span(offset).start, offset)
    return is_on_the_key_line or find_block_parents(text, offset) == ["checks"]


def find_typed_value(text: Text, offset: int) -> TypedValue | None:
    line = text.line_span(offset)
    if line.end - line.start > _LONGEST_LINE or not is_in_checks(text, offset):
        return None
    for found in _VALUE.finditer(text.value[line.start : offset]):
        start, closers = line.start + found.end(), found["quote"] or (",}" if found["flow"] else "")
        ends = (index for index in range(start, line.end) if text.value[index] in closers)
        end = next(ends, line.end)
        if offset <= end:
            return TypedValue(found["key"], text.value[start:offset], Span(start, end), found["quote"])
    return None
