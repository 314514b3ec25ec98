"""Merges the entries that one suite has for the same test.

Only pytest and gotestsum write a retry as a repeated entry. In other reports, two different tests may
have the same name, and one that passes must not hide one that fails.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from forgeplan_lsp.engine.reports.cases import Case, worst

Runner = Literal["pytest", "go", "other"]


def merge_attempts(attempts: Iterable[Case], runner: Runner) -> list[Case]:
    by_test: defaultdict[tuple[str, str], list[Case]] = defaultdict(list)
    for attempt in attempts:
        by_test[attempt.classname, attempt.name].append(attempt)
    if runner == "other":
        return [
            case._replace(repeat=repeat) if repeat else case
            for namesakes in by_test.values()
            for repeat, case in enumerate(namesakes)
        ]
    if runner == "pytest":
        return list(map(_pytest_result, by_test.values()))
    return _with_failed_parents(list(map(_go_result, by_test.values())))


def _pytest_result(attempts: list[Case]) -> Case:
    """pytest-rerunfailures writes each attempt that it retried as an entry with no result."""
    if any(attempt.status == "failed" for attempt in attempts):
        return worst(*attempts)
    last = attempts[-1]
    return last._replace(status="flaky") if len(attempts) > 1 and last.status == "passed" else last


def _go_result(attempts: list[Case]) -> Case:
    case, has_passed = worst(*attempts), any(attempt.status == "passed" for attempt in attempts)
    return case._replace(status="flaky") if case.status == "failed" and has_passed else case


def _with_failed_parents(cases: list[Case]) -> list[Case]:
    """gotestsum retries subtests one at a time, so a parent can pass once although a subtest never does."""
    parents: set[str] = set()
    for case in cases:
        if case.status == "failed":
            parents.update(case.name[:end] for end, character in enumerate(case.name) if character == "/")
    return [case._replace(status="failed") if case.name in parents else case for case in cases]
