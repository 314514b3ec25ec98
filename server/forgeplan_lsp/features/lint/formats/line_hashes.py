"""SARIF's primaryLocationLineHash, which GitHub uses to track an alert across commits.

The values must equal those of GitHub's upload-sarif action, which warns about each one that differs.
"""

from collections import Counter
from struct import unpack

from forgeplan_lsp.engine.syntax.text import BOM, Text

_WINDOW = 100  # UTF-16 code units from a line's start, not counting spaces and tabs
_UNIT_BYTES = 2
_MULTIPLIER = 37
_END_OF_FILE = "\uffff"


class LineHashes:
    def __init__(self, text: Text) -> None:
        source = (BOM if text.has_bom else "") + text.value.replace(" ", "").replace("\t", "")
        padded = source + _END_OF_FILE + "\0" * _WINDOW
        seen: Counter[bytes] = Counter()
        self._windows: list[tuple[bytes, int]] = []
        start = 0
        for line in source.split("\n"):
            window = padded[start : start + _WINDOW].encode("utf-16-le", "replace")[: _WINDOW * _UNIT_BYTES]
            seen[window] += 1
            self._windows.append((window, seen[window]))
            start += len(line) + 1

    def of(self, line: int) -> str:
        """Returns the hash of a line. Lines count from 0."""
        window, occurrence = self._windows[line]
        value = 0
        for unit in unpack(f"<{_WINDOW}H", window):
            value = value * _MULTIPLIER + unit
        return f"{value % 2**64:x}:{occurrence}"
