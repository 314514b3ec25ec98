"""Lint results as text, JSON, GitHub annotations or SARIF."""

import json
from collections import Counter
from collections.abc import Callable
from os import fsencode
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from rich.cells import cell_len

from forgeplan_lsp import __version__
from forgeplan_lsp.cli.terminal import STYLES, Styled, Terminal, tagged
from forgeplan_lsp.diagnostics.registry import CODES
from forgeplan_lsp.diagnostics.verdicts import MOVED
from forgeplan_lsp.engine.syntax.text import plural, printable
from forgeplan_lsp.operations.lint import Entry
from forgeplan_lsp.operations.parameters import Json

_SOURCE_WIDTH = 160


class _Row(NamedTuple):
    file: str
    line: int
    column: int
    end_column: int
    code: str
    severity: str
    message: str
    source: str  # the line, or the part of a long one around the column
    source_column: int
    fixable: bool
    extra: Json


def write(style: str, entries: list[Entry], root: Path) -> None:
    # Annotations need paths from the repository's top, which is where CI runs commands.
    base = Path.cwd() if root.is_relative_to(Path.cwd()) else root.parent
    folder = root.relative_to(base)
    _WRITERS[style]([_row(entry, (folder / entry.file.path).as_posix()) for entry in entries])


def _row(entry: Entry, file: str) -> _Row:
    text, problem = entry.file.text, entry.problem
    line = text.line_span(problem.span.start)
    start, end = problem.span.start, min(problem.span.end, line.end)
    shown_from = line.start if start - line.start < _SOURCE_WIDTH else start - _SOURCE_WIDTH // 2
    return _Row(
        file=file,
        line=text.line_of(start) + 1,
        column=start - line.start + 1,
        end_column=end - line.start + 1,
        code=problem.code,
        severity=str(problem.severity),
        message=problem.message,
        source=text.value[shown_from : min(line.end, shown_from + _SOURCE_WIDTH)],
        source_column=start - shown_from,
        fixable=any(fix.safe for fix in problem.fixes),
        extra=entry.extra or {},
    )


def _text(rows: list[_Row]) -> None:
    out = Terminal()
    problems = [row for row in rows if row.code != MOVED]
    for row in problems:
        place = Styled(f"{row.file}:{row.line}:{row.column}", "bold")
        out.line(place, ": ", tagged(row.severity), Styled(f" [{row.code}] ", "dim"), row.message)
        if row.source.strip():
            before, marked = row.source[: row.source_column], row.source[row.source_column :]
            marks = "^" * max(1, cell_len(printable(marked[: row.end_column - row.column])))
            out.line(Styled(f"{row.line:5} | ", "dim"), row.source)
            out.line(
                Styled("      | ", "dim"),
                " " * cell_len(printable(before)),
                Styled(marks, STYLES[row.severity]),
            )
    if moved := [row for row in rows if row.code == MOVED]:
        out.heading(f"{plural(len(moved), 'artifact')} moved")
        for row in moved:
            out.line("  ", row.message)
    if rows:
        out.line()
    counts, fixable = Counter(row.severity for row in problems), sum(row.fixable for row in problems)
    totals = [plural(counts["error"], "error"), plural(counts["warning"], "warning")]
    totals += [f"{counts['information']} information", plural(counts["hint"], "hint")]
    out.line(", ".join(totals), f". `lint --fix` mends {fixable}." if fixable else ".")


def _json(rows: list[_Row]) -> None:
    keys = ("file", "line", "code", "severity", "message")
    print(json.dumps([{key: getattr(row, key) for key in keys} | row.extra for row in rows], indent=2))


def _github(rows: list[_Row]) -> None:
    def data(text: str) -> str:
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    for row in rows:
        place = f"file={value(row.file)},line={row.line},col={row.column},endColumn={row.end_column}"
        level = row.severity if row.severity in ("error", "warning") else "notice"
        print(f"::{level} {place},title={value(row.code)}::{data(row.message)}")


def _sarif(rows: list[_Row]) -> None:
    def result(row: _Row) -> Json:
        region = {"startLine": row.line, "startColumn": row.column, "endColumn": row.end_column}
        location = {"artifactLocation": {"uri": quote(fsencode(row.file))}, "region": region}
        # In a SARIF message, [text](target) is a link.
        text = row.message.replace("[", "\\[").replace("]", "\\]") if "](" in row.message else row.message
        return {
            "ruleId": row.code,
            "level": row.severity if row.severity in ("error", "warning") else "note",
            "message": {"text": text},
            "locations": [{"physicalLocation": location}],
        }

    rules = [_sarif_rule(code) for code in sorted({row.code for row in rows})]
    run = {
        "tool": {"driver": {"name": "forgeplan-lsp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [result(row) for row in rows],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))


def _sarif_rule(code: str) -> Json:
    reason = CODES[code].reason if code in CODES else "The verdict that this rule gives"
    return {"id": code, "shortDescription": {"text": f"{reason}."}}


_WRITERS: dict[str, Callable[[list[_Row]], None]] = {
    "text": _text,
    "json": _json,
    "github": _github,
    "sarif": _sarif,
}
