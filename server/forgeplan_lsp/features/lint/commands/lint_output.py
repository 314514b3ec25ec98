"""The output and the exit status of `lint`. Each format has a file in cli/lint/."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.features.lint.commands.lint import LintResult
from forgeplan_lsp.features.lint.formats import annotations, markdown, sarif, text
from forgeplan_lsp.features.lint.formats.report import LintReport, as_json
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.output import note
from forgeplan_lsp.operations.terminal import Styled, Terminal

_FORMATS = {
    "text": text.write,
    "json": as_json,
    "github": annotations.write,
    "sarif": sarif.write,
    "markdown": markdown.write,
}


def print_lint(out: Terminal, result: LintResult) -> None:
    write(result)
    if result.fixed is not None and result.format == "text":
        out.line(f"Fixed {plural(len(result.fixed), 'file')}.")
    if result.is_gate and result.format == "text":
        verdict, style = ("passed", "bold green") if result.passes else ("failed", "bold red")
        out.line(Styled(f"The gate {verdict}.", style))


def write(result: LintResult) -> None:
    for refusal in result.not_fixed:
        note(f"Not fixed: {refusal}")
    report = LintReport(result)
    if result.statistics:
        text.statistics(report, as_json=result.format == "json")
    else:
        _FORMATS[result.format](report)
    if report.caveat and result.format not in ("text", "markdown"):  # those two include it
        note(f"warning: {report.caveat}")


def exit_status(result: LintResult) -> int:
    return 0 if result.passes else 1


FORMATTERS: Formatters = {LintResult: Formatter(print_lint, write, exit_status)}
