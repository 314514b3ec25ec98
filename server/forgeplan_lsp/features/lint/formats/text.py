"""Lint results for a terminal."""

from collections import Counter

from rich.cells import cell_len

from forgeplan_lsp.engine.formatting import plural, printable
from forgeplan_lsp.features.diagnostics.gate_codes import MOVED
from forgeplan_lsp.features.gate.entries import CauseGroup, Entry
from forgeplan_lsp.features.gate.findings import format_headline, list_members
from forgeplan_lsp.features.lint.result import LintResult, SourceLocation
from forgeplan_lsp.operations.terminal import (
    STYLES,
    Part,
    Styled,
    Terminal,
    escape_ci_commands,
    print_json,
    style_tag,
)

_SOURCE_WIDTH = 160


def write(result: LintResult) -> None:
    out = Terminal()
    for entry in result.problems():
        problem = entry.problem
        place = result.place(entry.file, problem.span)
        out.line(*_lead(place, str(problem.severity), problem.code), problem.message)
        _source(out, entry, place)
    if moved := [entry for entry in result.entries if entry.problem.code == MOVED]:
        out.heading(f"Scores changed for {plural(len(moved), 'artifact')}")
        for entry in moved:
            out.line("  ", entry.problem.message)
    if result.caveat:
        out.line(style_tag("warning"), ": ", result.caveat)
    # Print the most important group last, where it is seen first in a terminal or a CI log.
    for group in reversed(result.groups()):
        if group.findings[0].code != MOVED:
            _group(out, result, group)
    if result.entries:
        out.line()
    out.line(format_totals(result))


def format_totals(result: LintResult) -> str:
    problems = [entry.problem for entry in result.entries if entry.problem.code != MOVED]
    counts = Counter(problem.severity for problem in problems)
    parts = [plural(counts["error"], "error"), plural(counts["warning"], "warning")]
    parts += [f"{counts['information']} information", plural(counts["hint"], "hint")]
    if result.hidden:
        parts = [part for part in parts if not part.startswith("0 ")] or parts[:1]
    fixable = sum(any(fix.safe for fix in problem.fixes) for problem in problems)
    sentences = [f"{', '.join(parts)}."]
    if result.hidden:
        hidden = plural(result.hidden, "less severe diagnostic")
        sentences.append(f"Use `--min-severity hint` to show {hidden}.")
    if fixable:
        sentences.append(f"`lint --fix` can fix {plural(fixable, 'problem')}.")
    return " ".join(sentences)


def write_statistics(result: LintResult, *, as_json: bool) -> None:
    counts = Counter(
        (entry.problem.code, str(entry.problem.severity)) for entry in result.entries
    ).most_common()
    if as_json:
        print_json([{"code": code, "severity": level, "count": n} for (code, level), n in counts])
        return
    out = Terminal()
    out.table([[f"{count:>5}", style_tag(level), code] for (code, level), count in counts], "")
    out.line(format_totals(result))


def _lead(place: SourceLocation, severity: str, code: str) -> list[Part]:
    where = Styled(f"{place.file}:{place.line}:{place.column}", "bold")
    return [where, ": ", style_tag(severity), Styled(f" [{code}] ", "dim")]


def _source(out: Terminal, entry: Entry, place: SourceLocation) -> None:
    """Prints the source line. A long line is cut to the part around the column."""
    text, start = entry.file.text, place.column - 1
    shown_from = 0 if start < _SOURCE_WIDTH else start - _SOURCE_WIDTH // 2
    line = text.line_span(entry.problem.span.start)
    source = text.value[line.start + shown_from : min(line.end, line.start + shown_from + _SOURCE_WIDTH)]
    if not source.strip():
        return
    before, marked = (
        source[: start - shown_from],
        source[start - shown_from : place.end_column - 1 - shown_from],
    )
    gutter = f"{place.line:5} | "
    first, last = (_width(gutter + text) - len(gutter) for text in (before, before + marked))
    marks = Styled("^" * max(1, last - first), STYLES[str(entry.problem.severity)])
    out.line(Styled(gutter, "dim"), source)
    out.line(Styled("      | ", "dim"), " " * first, marks)


def _width(line: str) -> int:
    return cell_len(escape_ci_commands(printable(line)))


def _group(out: Terminal, result: LintResult, group: CauseGroup) -> None:
    first = group.findings[0]
    out.line()
    out.line(
        *_lead(result.place_of_cause(first), group.severity, first.code), format_headline(group.findings)
    )
    for member in list_members(group.findings):
        out.line("  ", member)
    if first.advice:
        out.line("  ", first.advice)
