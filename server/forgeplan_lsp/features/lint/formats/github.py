"""Lint results for GitHub Actions, which shows only the first ten annotations of each level."""

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.features.gate.findings import Finding, describe_new_packs, format_headline, list_members
from forgeplan_lsp.features.lint.result import LintResult, SourceLocation
from forgeplan_lsp.operations.terminal import escape_ci_commands


def write(result: LintResult) -> None:
    for severity, findings in result.groups():
        first = findings[0]
        packs = dict.fromkeys(pack for finding in findings for pack in finding.rests_on)
        message = " ".join(
            filter(
                None,
                (format_headline(findings), _members(findings), *describe_new_packs(packs), first.advice),
            )
        )
        _annotate(severity, result.place_of_cause(first), first.code, message)
    for file, problem, _ in result.most_severe_first(result.problems()):
        _annotate(str(problem.severity), result.place(file, problem.span), problem.code, problem.message)


def _members(findings: list[Finding]) -> str:
    listed = listing(list_members(findings), 10, "; ")
    return listed if not listed or listed.endswith(".") else f"{listed}."


def _annotate(severity: str, place: SourceLocation, code: str, message: str) -> None:
    level = severity if severity in ("error", "warning") else "notice"
    where = f"file={_value(place.file)},line={place.line},col={place.column},endColumn={place.end_column}"
    # The runner copies the message to its log, where a line break would let the text start a command.
    print(f"::{level} {where},title={_value(code)}::{_data(printable(message))}")


def _data(text: str) -> str:
    return escape_ci_commands(printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")))


def _value(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
