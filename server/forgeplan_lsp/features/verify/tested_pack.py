"""The content of an evidence pack whose result comes from its checks."""

import re
from collections.abc import Sequence
from datetime import date

from forgeplan_lsp.engine.formatting import clip, plural, printable, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.user_text import escape_as_prose
from forgeplan_lsp.features.authoring.new.pack_results import PackContent
from forgeplan_lsp.features.verify.reports.cases import Case, Status
from forgeplan_lsp.features.verify.reports.results import ReportedTests, describe_counts
from forgeplan_lsp.features.verify.results import CheckResult, Outcome

_LABELS: dict[Status, str] = {
    "failed": "Failed",
    "flaky": "Passed on a retry (flaky)",
    "skipped": "Skipped",
    "passed": "Passed",
}
_RESULT_LABELS: dict[Outcome, str] = {"fail": "Failed", "unknown": "Unknown", "pass": "Passed"}
_LISTED_TESTS = 50
_NAME_CHARS = 300


def build_content_from_results(
    results: Sequence[CheckResult], tests: ReportedTests, today: date, commit: str | None
) -> PackContent:
    """Supports if every check passes, refutes if one fails, and otherwise refuses."""
    patterns = [result.check.test for result in results if result.check.test]
    cases = list(dict.fromkeys(case for pattern in patterns for case in _tests_that_ran(tests, pattern)))
    file_lines = [_file_line(result) for result in results if result.check.file]
    has_passed = _has_passed(results)
    sources = [_describe_reports(tests)] if cases else []
    paragraphs = [f"{describe_counts(cases)}.", _test_list(cases)] if cases else []
    if file_lines:
        sources.append("the files in the working tree")
        paragraphs.append("\n".join(file_lines))
    place = f" at commit {commit[:12]}" if commit else ""
    return PackContent(
        verdict="supports" if has_passed else "refutes",
        level=3,
        type="test",
        measurement=f"Recorded on {today}{place}, from {' and '.join(sources)}.",
        result="\n\n".join(paragraphs),
        checks=[result.check for result in results],
        checked_at=today if has_passed else None,
        checked_commit=commit if has_passed else None,
    )


def _describe_reports(tests: ReportedTests) -> str:
    days = sorted({report.modified.date() for report in tests.reports})
    written = f"on {days[0]}" if len(days) == 1 else f"between {days[0]} and {days[-1]}"
    return f"{plural(len(tests.reports), 'test report')} written {written}"


def _has_passed(results: Sequence[CheckResult]) -> bool:
    """Refuses if the results show neither a pass nor a failure."""
    if any(result.result == "fail" for result in results):
        return False
    for result in results:
        if result.result == "unknown":
            name = quote(result.check.test) if result.check.test else f"The check {result.check.label}"
            advice = result.advice or "Remove the cause, or change the check."
            raise Refusal(f"{name} has no result. {result.detail}", advice)
    return True


def _file_line(result: CheckResult) -> str:
    """Refuses a path that matches nothing, so that a typing mistake does not refute a decision."""
    if result.result == "fail" and not result.matched:
        raise Refusal(
            f"No file matches {quote(result.check.file)}.",
            "Start the path at the repository root. Files that git ignores are not checked.",
        )
    label, detail = _as_code(result.check.label), escape_as_prose(printable(result.detail))
    return f"- {_RESULT_LABELS[result.result]}: {label}. {detail}"


def _tests_that_ran(results: ReportedTests, pattern: str) -> list[Case]:
    cases = results.matching(pattern)
    if not cases:
        examples = f", such as {quote(results.cases[0].id)}" if results.cases else ""
        raise Refusal(
            f"No test in the reports matches {quote(pattern)}.",
            f"Use a test's name, its suite's name or classname::name{examples}. `*` matches any text.",
        )
    if ambiguity := results.describe_ambiguity(pattern):
        raise Refusal(f"The pattern {quote(pattern)} is ambiguous.", ambiguity)
    if all(case.status == "skipped" for case in cases):
        raise Refusal(
            f"Every test that matches {quote(pattern)} was skipped, so there is no result.",
            "Run these tests, then try again.",
        )
    return cases


def _test_list(cases: Sequence[Case]) -> str:
    in_order = [case for status in _LABELS for case in cases if case.status == status]
    lines = list(map(_test_line, in_order[:_LISTED_TESTS]))
    if unlisted := len(in_order[_LISTED_TESTS:]):
        lines.append(f"- And {plural(unlisted, 'other test')}")
    return "\n".join(lines)


def _test_line(case: Case) -> str:
    reason = f" with {_as_code(case.message)}" if case.status == "failed" and case.message else ""
    return f"- {_LABELS[case.status]}: {_as_code(case.id)}{reason}"


def _as_code(text: str) -> str:
    """Formats text from a report as inline code, where it cannot be markup or a field."""
    line = printable(clip(text, _NAME_CHARS))
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    ticks, padding = "`" * (longest_run + 1), " " if longest_run else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"
