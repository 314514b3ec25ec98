"""Converts between the engine's offsets and the client's lines and columns, in the client's encoding."""

from itertools import islice

from lsprotocol import types

from forgeplan_lsp.engine.syntax.text import BOM, LINE_END, Span, Text

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, encoding: str) -> None:
        self._codec, self._unit = _CODECS[encoding]

    def position(self, text: Text, offset: int) -> types.Position:
        line = text.line_of(offset)
        before = text.value[text.line_starts[line] : offset]
        return types.Position(
            line, self._width(BOM + before if text.has_bom and line == 0 < offset else before)
        )

    def range(self, text: Text, span: Span) -> types.Range:
        return types.Range(self.position(text, span.start), self.position(text, span.end))

    def offset(self, text: Text, position: types.Position) -> int:
        if position.line >= len(text.line_starts):
            return len(text.value)
        line = text.line_span(text.line_starts[position.line])
        return line.start + self._characters(text[line], position.character)

    def span(self, text: Text, where: types.Range) -> Span:
        return Span(self.offset(text, where.start), self.offset(text, where.end))

    def edited(self, source: str, change: types.TextDocumentContentChangeEvent) -> str:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        line_ends = islice(LINE_END.finditer(source), change.range.end.line + 1)
        ends = [*(found.span() for found in line_ends), (len(source), len(source))]

        def index(position: types.Position) -> int:
            if position.line >= len(ends):
                return len(source)
            start = ends[position.line - 1][1] if position.line else 0
            return start + self._characters(source[start : ends[position.line][0]], position.character)

        return source[: index(change.range.start)] + change.text + source[index(change.range.end) :]

    def _width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "replace")) // self._unit

    def _characters(self, line: str, width: int) -> int:
        return len(line.encode(self._codec, "replace")[: width * self._unit].decode(self._codec, "ignore"))
