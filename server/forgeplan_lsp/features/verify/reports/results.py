"""The tests of all given reports, and the outcome of a `test` pattern."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import clip, listing, plural, printable, quote
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.packs import without_reports
from forgeplan_lsp.features.verify.reports.cases import Case, Status, pick_worst
from forgeplan_lsp.features.verify.reports.search import Search, is_whole_id, use_slashes
from forgeplan_lsp.features.verify.results import CheckResult

_NAMED_TESTS = 3
_NAME_CHARS = 200
_MAY_MATCH_MORE = "The pattern can match tests in other reports. Verify them all without --partial."


class JunitReport(NamedTuple):
    path: str  # relative to the repository root, or absolute if it is outside
    modified: datetime
    cases: Sequence[Case]

    def age(self, now: datetime) -> str:
        """Such as "3 hours old"."""
        seconds = int((now - self.modified).total_seconds())
        for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
            if seconds >= length:
                return f"{plural(seconds // length, unit)} old"
        return "less than a minute old"


class ReportedTests:
    """A test that is in several reports of one folder has its worst result: a CI matrix is not a retry."""

    def __init__(self, reports: Iterable[JunitReport] = (), *, partial: bool = False) -> None:
        self._partial = partial  # the reports cover only some of the tests
        self.reports = tuple(reports)
        self.cases = _merge_reports(self.reports)
        self._search = Search(self.cases)

    def names(self) -> list[str]:
        """A pattern for each test, for completion."""
        return sorted({case.id for case in self.cases if not case.scope})

    def evaluate(self, check: Check) -> CheckResult:
        if not self.reports:
            return without_reports(check)
        cases = self.matching(check.test)
        if not cases:
            return CheckResult(
                check, "unknown" if self._partial else "fail", "No test in the reports matches."
            )
        skipped = sum(case.status == "skipped" for case in cases)
        result = CheckResult(check, "unknown", _detail(cases), matched=len(cases), skipped=skipped)
        if ambiguity := self.describe_ambiguity(check.test):
            return result._replace(detail=ambiguity)
        statuses = {case.status for case in cases}
        if "failed" in statuses:
            return result._replace(result="fail")
        if errors := self._search.find(check.test).hiding_errors:
            named = listing(map(_described, errors), _NAMED_TESTS)
            places = listing((printable(clip(error.id, _NAME_CHARS)) for error in errors), _NAMED_TESTS)
            return result._replace(
                detail=f"{result.detail} An error may hide more matching tests: {named}.",
                advice=f"Fix the error in {places}, and run the tests again.",
            )
        if self._partial and not (len(cases) == 1 and is_whole_id(check.test, cases[0])):
            return result._replace(detail=f"{result.detail} {_MAY_MATCH_MORE}")
        return result._replace(result="fail" if statuses == {"skipped"} else "pass")

    def matching(self, pattern: str) -> list[Case]:
        """The matching tests, and the errors outside any test that affect them."""
        return self._search.find(pattern).cases

    def describe_ambiguity(self, pattern: str) -> str | None:
        """Says how to choose a folder, if the pattern matches the same name in several."""
        found = self._search.find(pattern)
        if not found.rival_folders:
            return None
        folders = printable(listing(f"{folder}/" for folder in found.rival_folders))
        one, every = (quote(f"{folder}/{found.rival_pattern}") for folder in (found.rival_folders[0], "*"))
        return (
            f"The reports in {folders} have tests with the same name. "
            f"Start the pattern with one folder, as in {one}, or use {every} for all of them."
        )


def _merge_reports(reports: Sequence[JunitReport]) -> list[Case]:
    merged: dict[tuple[object, ...], Case] = {}
    for report in reports:
        for case in report.cases:
            key = (
                case.folder,
                case.name,
                case.repeat,
                use_slashes(case.classname),
                *map(use_slashes, case.suites),
            )
            merged[key] = pick_worst(merged[key], case) if key in merged else case
    return _mark_shared_ids(list(merged.values()))


def _mark_shared_ids(cases: list[Case]) -> list[Case]:
    if len({case.folder for case in cases}) < 2:
        return cases
    first_folders: dict[str, str] = {}
    shared = set()
    for case in cases:
        if first_folders.setdefault(case.id, case.folder) != case.folder:
            shared.add(case.id)
    return [case._replace(needs_folder=True) if case.id in shared else case for case in cases]


def describe_counts(cases: Sequence[Case]) -> str:
    """Such as "5 tests: 1 failed, 3 passed, 1 skipped"."""
    totals = Counter("passed" if case.status == "flaky" else case.status for case in cases)
    parts = (f"{totals[status]} {status}" for status in ("failed", "passed", "skipped") if totals[status])
    if len(totals) == 1:
        return f"{plural(len(cases), 'test')} {next(iter(totals))}"
    return f"{plural(len(cases), 'test')}: {', '.join(parts)}"


def _detail(cases: Sequence[Case]) -> str:
    parts = [describe_counts(cases)]
    labels: dict[Status, str] = {"failed": "Failed", "flaky": "Passed on a retry (flaky)"}
    for status, label in labels.items():
        if named := [case for case in cases if case.status == status]:
            parts.append(f"{label}: {listing(map(_described, named), _NAMED_TESTS)}")
    return ". ".join(parts) + "."


def _described(case: Case) -> str:
    name = printable(clip(case.id, _NAME_CHARS))
    return f"{name} ({case.message})" if case.status == "failed" and case.message else name
