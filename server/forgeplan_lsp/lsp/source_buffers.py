"""The text of an open source file. Edits are queued, and applied only when the text is needed."""

from lsprotocol import types

from forgeplan_lsp.engine import limits
from forgeplan_lsp.lsp.positions import Positions

_CHANGES_KEPT = 500


class SourceBuffer:
    def __init__(self, text: str, positions: Positions) -> None:
        self._is_too_large = len(text) > limits.FILE_BYTES
        self._text, self._positions = "" if self._is_too_large else text, positions
        self._changes: list[types.TextDocumentContentChangeEvent] = []

    def note(self, change: types.TextDocumentContentChangeEvent) -> None:
        if self._is_too_large:
            return
        if not isinstance(change, types.TextDocumentContentChangePartial):
            self._changes.clear()
        self._changes.append(change)
        if len(self._changes) > _CHANGES_KEPT:
            self.text()

    def text(self) -> str:
        for change in self._changes:
            self._text = self._positions.edited(self._text, change)
        self._changes.clear()
        return self._text
