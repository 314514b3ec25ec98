"""The tests of all given reports, and the outcome of a `test` pattern."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import clip, listing, plural, printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.reports.cases import Case, Status, worst
from forgeplan_lsp.engine.reports.wildcards import Wildcard, WordIndex
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.verification.packs import without_reports
from forgeplan_lsp.engine.verification.results import CheckResult

_NODE_ID = regex(r"(?:\./)?(?P<file>[^:]+)\.py(?P<names>::[^[]*)?(?P<parameters>\[.*)?", re.DOTALL)
_NAMED_TESTS = 3
_NAME_CHARS = 200


class Report(NamedTuple):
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


class Results:
    """A test that is in several reports has its worst result: a CI matrix is not a retry."""

    def __init__(self, reports: Iterable[Report] = (), *, partial: bool = False) -> None:
        self._partial = partial  # the reports cover only some of the tests
        self.reports = tuple(reports)
        merged: dict[tuple[object, ...], Case] = {}
        for report in self.reports:
            for case in report.cases:
                key = (case.name, case.repeat, _slashed(case.classname), *map(_slashed, case.suites))
                merged[key] = worst(merged[key], case) if key in merged else case
        self.cases = list(merged.values())
        self._matches: dict[str, list[Case]] = {}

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
        statuses = {case.status for case in cases}
        has_failed = "failed" in statuses or statuses == {"skipped"}
        return CheckResult(check, "fail" if has_failed else "pass", _detail(cases), matched=len(cases))

    def matching(self, pattern: str) -> list[Case]:
        """The matching tests, and the errors outside any test that affect them."""
        if pattern not in self._matches:
            self._matches[pattern] = self._search(_slashed(pattern.strip()))
        return self._matches[pattern]

    def _search(self, pattern: str) -> list[Case]:
        found = set(self._positions(pattern, _names))
        groups = [pattern.partition("::")[0]] if "::" in pattern else []
        if node_id := _NODE_ID.fullmatch(pattern):
            module = node_id["file"].replace("/", ".")
            dotted = module + (node_id["names"] or "").replace("::", ".") + (node_id["parameters"] or "")
            # As in pytest, a node id also selects the tests inside it and all its parameters.
            for selection in (dotted, f"{dotted}.*", f"{dotted}[*]"):
                found.update(self._positions(selection, _dotted_names))
            groups.append(module)
        if self._errors_by_scope:
            found.update(self._errors_affecting(groups, found))
        return [self.cases[position] for position in sorted(found)]

    def _positions(self, pattern: str, names_of: Callable[[Case], Iterable[str]]) -> Iterator[int]:
        wildcard = Wildcard(pattern)
        for position in self._index.candidates(wildcard):
            if any(map(wildcard.matches, names_of(self.cases[position]))):
                yield position

    def _errors_affecting(self, group_patterns: list[str], found: set[int]) -> list[int]:
        """Finds the errors that may have kept matching tests from running, such as a failed import."""
        groups = {_slashed(self.cases[position].group) for position in found}.union(group_patterns)
        scopes = {scope for group in groups for scope in _enclosing_scopes(group)}
        # `*::name` says nothing about where the test is.
        for wildcard in (Wildcard(group) for group in group_patterns if "*" in group and group.strip("*")):
            scopes.update(filter(wildcard.matches, self._errors_by_scope))
        return [position for scope in scopes for position in self._errors_by_scope.get(scope, ())]

    @cached_property
    def _errors_by_scope(self) -> dict[str, list[int]]:
        errors = defaultdict(list)
        for position, case in enumerate(self.cases):
            if case.scope:
                errors[_slashed(case.scope)].append(position)
        return errors

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(" ".join((case.name, case.classname, *case.suites)) for case in self.cases)


def counts(cases: Sequence[Case]) -> str:
    """Such as "5 tests: 1 failed, 3 passed, 1 skipped"."""
    totals = Counter("passed" if case.status == "flaky" else case.status for case in cases)
    parts = (f"{totals[status]} {status}" for status in ("failed", "passed", "skipped") if totals[status])
    if len(totals) == 1:
        return f"{plural(len(cases), 'test')} {next(iter(totals))}"
    return f"{plural(len(cases), 'test')}: {', '.join(parts)}"


def _detail(cases: Sequence[Case]) -> str:
    parts = [counts(cases)]
    labels: dict[Status, str] = {"failed": "Failed", "flaky": "Passed on a retry (flaky)"}
    for status, label in labels.items():
        if named := [case for case in cases if case.status == status]:
            parts.append(f"{label}: {listing(map(_described, named), _NAMED_TESTS)}")
    return ". ".join(parts) + "."


def _described(case: Case) -> str:
    name = printable(clip(case.id, _NAME_CHARS))
    return f"{name} ({case.message})" if case.status == "failed" and case.message else name


def _slashed(text: str) -> str:
    """Makes a path that was written on Windows equal to the same path elsewhere."""
    return text.replace("\\", "/")


def _names(case: Case) -> Iterable[str]:
    return map(_slashed, (case.name, f"{case.group}::{case.name}", *case.suites))


def _dotted_names(case: Case) -> Iterable[str]:
    """The test's pytest node id as a report has it, with dots in place of `/` and `::`."""
    return [_slashed(f"{case.classname}.{case.name}".removeprefix("."))]


def _enclosing_scopes(group: str) -> Iterator[str]:
    yield group
    yield from (group[: separator.start()] for separator in re.finditer(r"[.$]", group))
