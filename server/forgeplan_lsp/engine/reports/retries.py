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
    cases = [_merged(repeats, runner) for repeats in by_test.values()]
    return _with_failed_parents(cases) if runner == "go" else cases


def _merged(attempts: list[Case], runner: Runner) -> Case:
    if len(attempts) == 1:
        return attempts[0]
    case, statuses = worst(*attempts), {attempt.status for attempt in attempts}
    # pytest-rerunfailures writes each failed attempt but the last as an entry with no result.
    pytest_retried = runner == "pytest" and statuses == {"passed"}
    go_retried = runner == "go" and statuses >= {"passed", "failed"}
    if runner == "pytest" and attempts[-1].status == "skipped" and "failed" not in statuses:
        return attempts[-1]
    return case._replace(status="flaky") if pytest_retried or go_retried else case


def _with_failed_parents(cases: list[Case]) -> list[Case]:
    """gotestsum retries subtests one at a time, so a parent can pass once although a subtest never does."""
    parents: set[str] = set()
    for case in cases:
        if case.status == "failed":
            parents.update(case.name[:end] for end, character in enumerate(case.name) if character == "/")
    return [case._replace(status="failed") if case.name in parents else case for case in cases]
