"""Spans in a file, and text edits.

Offsets count code points in the normalized text, which has no byte order mark and only LF line ends.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex

BOM = "\ufeff"
LINE_END = regex(r"\r\n|\r|\n")
_CRLF = regex(r"\r\n")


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


def insert_text(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def blank_line_before(text: str, offset: int) -> str:
    """The newlines to add so that text inserted at `offset` follows a blank line."""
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
        return [0, *accumulate([len(line) + 1 for line in self.value.split("\n")[:-1]])]

    @property
    def digest(self) -> str:
        """Identifies the text, whatever its line ends. Imported artifacts store it, so it must not change."""
        from hashlib import sha256  # slow to import

        return f"sha256-{sha256(self.value.rstrip().encode()).hexdigest()[:16]}"

    def line_of(self, offset: int) -> int:
        """The zero-based line number of an offset."""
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
    """Apply edits to a file's original text, keeping its byte order mark and its line ends."""
    text = Text(source)
    # The offset of each newline that is stored as two characters.
    pairs = _CRLF.finditer(source.removeprefix(BOM))
    longer = [pair.start() - earlier for earlier, pair in enumerate(pairs)]

    def stored(offset: int) -> int:
        return text.has_bom + offset + bisect_left(longer, offset)

    parts, done = [], 0
    for span, replacement in sorted(edits, key=lambda edit: edit.span):
        parts += [source[done : stored(span.start)], replacement.replace("\n", text.line_end)]
        done = stored(span.end)
    return "".join([*parts, source[done:]])
