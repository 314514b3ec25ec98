"""Colour, columns and progress for a terminal.

Control characters and CI commands in all text are escaped, whatever the repository contains.
"""

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.store.disk.project import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

STYLES = {
    "EXPLORE": "bold yellow",
    "INVESTIGATE": "bold blue",
    "EXPLOIT": "bold green",
    "error": "bold red",
    "warning": "bold yellow",
    "information": "blue",
    "hint": "dim",
    "pass": "green",
    "fail": "bold red",
    "unknown": "yellow",
    "MUST": "yellow",
    "SHOULD": "blue",
    "COULD": "dim",
}
# Anywhere in a line: GitHub's ##[error], Azure's ##vso[task.complete] and ##teamcity[message].
_BRACKET_COMMAND = regex(r"(##[A-Za-z]*+)\[")
# After any indentation: GitHub's ::error::.
_COLON_COMMAND = regex(r"^(\s*+)::")
_PROGRESS_AFTER_SECONDS = 0.5
_FORCING_VARIABLES = {"FORCE_COLOR", "TTY_COMPATIBLE"}  # with these, rich treats a pipe as a terminal


class Styled(NamedTuple):
    text: str
    style: str = ""


Part = str | Styled


def style_tag(word: str) -> Styled:
    """Returns a bucket or a severity in its colour."""
    return Styled(word, STYLES.get(word, "dim"))


def escape_ci_commands(line: str) -> str:
    """Disables each CI command with a backslash. An invisible character would be ignored by runners."""
    if "::" not in line and "##" not in line:
        return line
    return _COLON_COMMAND.sub(r"\1\\::", _BRACKET_COMMAND.sub(r"\1\\[", line))


def print_json(value: object) -> None:
    """Prints JSON with CI commands escaped. The parsed value is unchanged."""
    print(_BRACKET_COMMAND.sub(r"\1\\u005b", json.dumps(value, indent=2)))


def note(text: str) -> None:
    print(escape_ci_commands(printable(text)), file=sys.stderr)


class Terminal:
    # Lines are printed directly: rich's own tables take seconds at 10,000 rows.
    def __init__(self) -> None:
        self._colour = False
        self._width: int | None = None
        if sys.stdout.isatty() or not _FORCING_VARIABLES.isdisjoint(os.environ):
            self._adapt_to_terminal()

    def _adapt_to_terminal(self) -> None:
        from rich.console import Console  # slow to import, and a pipe does not need it

        console = Console()
        self._colour = console.is_terminal and not (
            console.no_color or console.legacy_windows or console.is_dumb_terminal
        )
        self._width = console.width if console.is_terminal else None

    def line(self, *parts: Part) -> None:
        print(escape_ci_commands("".join(map(self._rendered, parts)).rstrip()))

    def heading(self, title: str) -> None:
        self.line()
        self.line(Styled(title, "bold"))

    def table(self, rows: Sequence[Sequence[Part]], indent: str = "  ", clip_last: bool = False) -> None:
        from rich.cells import cell_len, set_cell_size  # a server prints no table

        cells = [[_styled(part) for part in row] for row in rows]
        widths = [max(cell_len(cell.text) for cell in column) for column in zip(*cells, strict=True)][:-1]
        room = None
        if self._width and clip_last:
            room = max(self._width - len(indent) - sum(widths) - 2 * len(widths), 12)
        for *lead, last in cells:
            if room and cell_len(last.text) > room:
                last = last._replace(text=set_cell_size(last.text, room - 1) + "…")
            padded = (
                cell._replace(text=set_cell_size(cell.text, width + 2))
                for cell, width in zip(lead, widths, strict=True)
            )
            self.line(indent, *padded, last)

    def _rendered(self, part: Part) -> str:
        text, style = _styled(part)
        if not (style and self._colour):
            return text
        from rich.style import Style

        return Style.parse(style).render(text)


@contextmanager
def show_progress(title: str) -> Iterator[Progress | None]:
    """A temporary bar that appears only if the work takes a while. A total of 0 means unknown."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        yield None
        return
    due, bar = time.monotonic() + _PROGRESS_AFTER_SECONDS, None
    with ExitStack() as shown:

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if time.monotonic() > due:
                bar = bar or shown.enter_context(_bar(title))
                bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield advance


def _bar(title: str) -> "Bar":
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True)
    bar.add_task(title, total=None)
    return bar


def _styled(part: Part) -> Styled:
    return Styled(printable(part)) if isinstance(part, str) else Styled(printable(part.text), part.style)
