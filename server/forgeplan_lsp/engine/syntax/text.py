"""Places in a file, and edits to it.

Offsets count code points in the tidy text: no byte order mark, and LF for every line end.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n|\r|\n")
# Controls, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Span(NamedTuple):
    start: int
    end: int

    def touches(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end

    def holds(self, offset: int) -> bool:
        return self.start <= offset <= self.end


class Edit(NamedTuple):
    span: Span
    text: str


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def blank_line_before(text: str, offset: int) -> str:
    """The line ends that it takes for an insertion at `offset` to follow a blank line."""
    if text.endswith("\n\n", 0, offset):
        return ""
    return "\n" if text.endswith("\n", 0, offset) else "\n\n"


class Text:
    def __init__(self, source: str) -> None:
        self.has_bom = source.startswith(BOM)
        self.value = source.removeprefix(BOM)
        self.line_end = "\n"
        if "\r" in source:
            self.line_end = next(LINE_END.finditer(source))[0]
            self.value = self.value.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.value))]

    def line_of(self, offset: int) -> int:
        """The line that holds an offset, from 0."""
        return bisect_right(self.line_starts, offset) - 1

    def line_span(self, offset: int) -> Span:
        following = self.line_of(offset) + 1
        starts = self.line_starts
        return Span(
            starts[following - 1], starts[following] - 1 if following < len(starts) else len(self.value)
        )

    def __getitem__(self, span: Span) -> str:
        return self.value[span.start : span.end]


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """Edit a file's text as stored, keeping its byte order mark and every line end that is not replaced."""
    text = Text(source)
    stored_starts = [int(text.has_bom), *(found.end() for found in LINE_END.finditer(source))]

    def stored(offset: int) -> int:
        line = text.line_of(offset)
        return stored_starts[line] + offset - text.line_starts[line]

    parts, done = [], 0
    for span, replacement in sorted(edits, key=lambda edit: edit.span):
        parts += [source[done : stored(span.start)], replacement.replace("\n", text.line_end)]
        done = stored(span.end)
    return "".join([*parts, source[done:]])


def printable(text: str) -> str:
    """One line that can neither move a terminal's cursor nor reorder what is around it."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def clip(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quote(text: str) -> str:
    return f"'{printable(clip(text))}'"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listing(names: Iterable[str], most: int = 5, separator: str = ", ") -> str:
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest


def decimal(value: float, beside: float | None = None) -> str:
    """Two decimals, or as many as it takes not to look equal to a number that it differs from."""
    places = 2
    while places < 9 and beside not in (None, value) and f"{value:.{places}f}" == f"{beside:.{places}f}":
        places += 1
    return f"{value:.{places}f}"


def exact(value: float) -> str:
    """A score or a threshold in full, with at least two decimals."""
    whole, _, fraction = f"{value:.9f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
