"""The ids of requirements, and the lists and ranges that are written with them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span

_SERIES = r"(?P<series>(?:N?FR|AC|SC|I|INV|HYP)-[A-Z]?)"
_NUMBER = r"(?P<number>[0-9]{1,18}+)(?P<part>(?:\.[0-9]++)*+[a-z]?+)(?![A-Za-z0-9])"
ID_PATTERN = rf"(?<![A-Za-z0-9-]){_SERIES}{_NUMBER}"
ID = regex(ID_PATTERN)
# `FR-001..003`, `FR-1 to FR-3`, `FR-001-003`. A bare number after a word or a spaced dash is something else.
RANGE_END = regex(
    r"(?:[*`]*+ ?(?:\.{2,3}+|…) ?|[*`]*+[–—-]|[*`]*+ (?:through|to|–) (?=[*`]*+[A-Z]++-))"
    rf"[*`]*+{_SERIES}?{_NUMBER}"
)
_SHORTHAND = regex(rf"/{_NUMBER}")  # `AC-3/4/5`
_IDENTIFIER_TAIL = regex(r"-[0-9]")
_PADDED_NUMBER = regex(r", (?P<number>0[0-9]{2})(?P<part>)(?![\w%]|[.,:-][0-9])")  # `FR-001, 002`
_FROM = regex(r"(?i)\bfrom [*`]*+\Z")
_PASTED = {"\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " ", "\N{NON-BREAKING HYPHEN}": "-"}


class Key(NamedTuple):
    """Identifies a requirement in its decision. `FR-1` and `FR-001` have the same key."""

    series: str  # such as `FR-` or `FR-A`
    number: int
    part: str  # such as `.2` or `b`


class IdRange(NamedTuple):
    span: Span
    first: Key
    last: Key  # the same as `first` for a single id


def with_plain_punctuation(text: str) -> str:
    """Pasted text can have no-break spaces and hyphens. Offsets stay the same."""
    for pasted, plain in _PASTED.items():
        text = text.replace(pasted, plain)
    return text


def has_requirement_id(text: str, start: int) -> bool:
    """A fast test that saves parsing the Markdown."""
    return bool(ID.search(with_plain_punctuation(text), start))


def read_key(found: re.Match[str], series: str = "") -> Key:
    return Key(found.groupdict().get("series") or series, int(found["number"]), found["part"])


def find_id_ranges(text: str, start: int = 0) -> Iterator[IdRange]:
    while found := ID.search(text, start):
        first = last = read_key(found)
        start = found.end()
        if (end := RANGE_END.match(text, start)) and _closes_range(found, end):
            last, start = read_key(end, first.series), end.end()
        elif _IDENTIFIER_TAIL.match(text, start):
            continue
        yield IdRange(Span(found.start(), start), first, last)
        while more := _SHORTHAND.match(text, start) or _PADDED_NUMBER.match(text, start):
            key, start = read_key(more, first.series), more.end()
            yield IdRange(Span(more.start("number"), start), key, key)


def _closes_range(opening: re.Match[str], end: re.Match[str]) -> bool:
    first = read_key(opening)
    last = read_key(end, first.series)
    is_plain_number = not end["series"] and not end["number"].startswith("0")
    may_be_other_text = is_plain_number and ("-" in end[0] or "—" in end[0])
    may_be_a_move = " to " in end[0] and _FROM.search(opening.string, opening.start() - 8, opening.start())
    return last.series == first.series and last > first and not may_be_other_text and not may_be_a_move
