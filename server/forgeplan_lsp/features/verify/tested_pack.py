"""The content of an evidence pack whose result comes from test reports."""

import re
from collections.abc import Sequence
from datetime import date

from forgeplan_lsp.engine.formatting import clip, plural, printable, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.authoring.new.pack_results import PackContent
from forgeplan_lsp.features.verify.reports.cases import Case, Status
from forgeplan_lsp.features.verify.reports.results import ReportedTests, describe_counts
from forgeplan_lsp.features.verify.results import CheckResult

_LABELS: dict[Status, str] = {
    "failed": "Failed",
    "flaky": "Passed on a retry (flaky)",
    "skipped": "Skipped",
    "passed": "Passed",
}
_LISTED_TESTS = 50
_NAME_CHARS = 300


def build_content_from_tests(
    results: ReportedTests, patterns: Sequence[str], today: date, commit: str | None
) -> PackContent:
    """Supports if the matching tests pass, refutes if one fails, and otherwise refuses."""
    checks = [Check(test=pattern) for pattern in dict.fromkeys(map(str.strip, patterns))]
    cases = list(dict.fromkeys(case for check in checks for case in _tests_that_ran(results, check.test)))
    has_passed = _has_passed([results.evaluate(check) for check in checks])
    days = sorted({report.modified.date() for report in results.reports})
    written = f"on {days[0]}" if len(days) == 1 else f"between {days[0]} and {days[-1]}"
    place = f" at commit {commit[:12]}" if commit else ""
    return PackContent(
        verdict="supports" if has_passed else "refutes",
        level=3,
        type="test",
        measurement=f"Recorded on {today}{place}, from {plural(len(results.reports), 'test report')} "
        f"written {written}.",
        result=f"{describe_counts(cases)}.\n\n{_test_list(cases)}",
        checks=checks,
        checked_at=today if has_passed else None,
        checked_commit=commit if has_passed else None,
    )


def _has_passed(outcomes: list[CheckResult]) -> bool:
    """Refuses if the reports show neither a pass nor a failure."""
    if any(outcome.result == "fail" for outcome in outcomes):
        return False
    for outcome in outcomes:
        if outcome.result == "unknown":
            raise Refusal(f"{quote(outcome.check.test)} has no result. {outcome.detail}", outcome.advice)
    return True


def _tests_that_ran(results: ReportedTests, pattern: str) -> list[Case]:
    cases = results.matching(pattern) if pattern else []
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
