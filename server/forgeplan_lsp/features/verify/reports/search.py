"""Finds the tests that a `test` pattern matches, and the errors outside any test that affect them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.features.verify.reports.cases import Case
from forgeplan_lsp.features.verify.reports.runners import NODE_TEST_CLASS, SCRIPT
from forgeplan_lsp.features.verify.reports.wildcards import Wildcard, WordIndex

_NODE_ID = regex(r"(?:\./)?(?P<file>[^:]+)\.py(?P<names>::[^[]*)?(?P<parameters>\[.*)?", re.DOTALL)


class Found(NamedTuple):
    cases: list[Case]
    rival_folders: list[str]  # those whose reports have the same matching name
    rival_pattern: str  # the part of the pattern that matches that name
    hiding_errors: list[Case]  # errors outside any test that may have kept more matches from running


class Search:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._folders = {case.folder for case in cases}
        self._found: dict[str, Found] = {}

    def find(self, pattern: str) -> Found:
        if pattern not in self._found:
            self._found[pattern] = self._search(use_slashes(pattern.strip()))
        return self._found[pattern]

    def _search(self, pattern: str) -> Found:
        positions: set[int] = set()
        hiding: set[int] = set()
        rival_folders, rival_pattern = [], ""
        for folders, rest, means_all_folders in self._readings(pattern):
            matched: set[int] = set()
            folders_by_name = defaultdict(set)
            for position, name in self._matches(rest):
                if (folder := self._cases[position].folder) in folders:
                    matched.add(position)
                    if len(folders) > 1 and not means_all_folders:
                        folders_by_name[name].add(folder)
            if rivals := [sorted(shared) for shared in folders_by_name.values() if len(shared) > 1]:
                rival_folders, rival_pattern = min(rivals), rest
            suite_errors = self._suite_errors(matched, folders if means_all_folders else set())
            positions.update(matched, self._group_errors(rest, matched, folders), suite_errors)
            hiding.update(self._hiding_errors(rest, matched, folders))
        return Found(self._cases_at(positions), rival_folders, rival_pattern, self._cases_at(hiding))

    def _cases_at(self, positions: set[int]) -> list[Case]:
        return [self._cases[position] for position in sorted(positions)]

    def _readings(self, pattern: str) -> Iterator[tuple[set[str], str, bool]]:
        """Yields the report folders to search, the name to find, and whether all those folders are meant."""
        yield self._folders, pattern, pattern == "*"
        for slash in re.finditer("/", pattern):
            start = Wildcard(pattern[: slash.start()])
            folders = {folder for folder in self._folders if any(map(start.matches, _with_parents(folder)))}
            if start.pattern in folders:
                folders = {start.pattern}
            if folders:
                yield folders, pattern[slash.end() :], "*" in start.pattern

    def _matches(self, pattern: str) -> Iterator[tuple[int, str]]:
        yield from self._matching_names(pattern, _names)
        if dotted := _dotted(pattern):
            # As in pytest, a node id also selects the tests inside it and all its parameters.
            for selection in (dotted, f"{dotted}.*", f"{dotted}[*]"):
                yield from self._matching_names(selection, _dotted_names)

    def _matching_names(
        self, pattern: str, names_of: Callable[[Case], Iterable[str]]
    ) -> Iterator[tuple[int, str]]:
        wildcard = Wildcard(pattern)
        for position in self._index.candidates(wildcard):
            name = next(filter(wildcard.matches, names_of(self._cases[position])), None)
            if name is not None:
                yield position, name

    def _group_errors(self, pattern: str, matched: set[int], folders: set[str]) -> Iterator[int]:
        """Finds the errors that may have kept matching tests from running, such as a failed import."""
        if not self._errors_by_scope:
            return
        group_patterns = [pattern.partition("::")[0]] if "::" in pattern else []
        if node_id := _NODE_ID.fullmatch(pattern):
            group_patterns.append(node_id["file"].replace("/", "."))
        groups = {use_slashes(self._cases[position].group) for position in matched}.union(group_patterns)
        scopes = {scope for group in groups for scope in _enclosing_scopes(group)}
        # `*::name` says nothing about where the test is.
        for wildcard in (Wildcard(group) for group in group_patterns if "*" in group and group.strip("*")):
            scopes.update(filter(wildcard.matches, self._errors_by_scope))
        for scope in scopes:
            errors = self._errors_by_scope.get(scope, ())
            yield from (position for position in errors if self._cases[position].folder in folders)

    def _suite_errors(self, matched: set[int], named_folders: set[str]) -> Iterator[int]:
        """A pattern that names several folders expects the matching suites in each of them."""
        places = {(self._cases[position].folder, self._cases[position].suites) for position in matched}
        places |= {(folder, suites) for _, suites in places for folder in named_folders}
        for folder, suites in places:
            for depth in range(1 if suites else 0, len(suites) + 1):
                yield from self._errors_by_suite.get((folder, suites[:depth]), ())

    def _hiding_errors(self, pattern: str, matched: set[int], folders: set[str]) -> Iterator[int]:
        """A pattern that names no file, class or package can match a test behind any error."""
        if not (matched and self._errors_by_scope) or _says_where(pattern):
            return
        cases, wildcard = self._cases_at(matched), Wildcard(pattern.removeprefix("*::"))
        names_test = any(wildcard.matches(use_slashes(case.name)) for case in cases)
        with_matches = {case.folder for case in cases}
        for position in chain.from_iterable(self._errors_by_scope.values()):
            error = self._cases[position]
            is_elsewhere = error.folder in folders and error.folder not in with_matches
            if is_elsewhere or (error.folder in with_matches and names_test and not self._lists_tests(error)):
                yield position

    def _lists_tests(self, error: Case) -> bool:
        """Whether it is the error of a suite whose tests are in the report, as after a failed hook."""
        return error.suites[-1:] == (error.scope,) and (error.folder, error.suites) in self._suites_with_tests

    @cached_property
    def _suites_with_tests(self) -> set[tuple[str, tuple[str, ...]]]:
        return {(case.folder, case.suites) for case in self._cases if not case.scope}

    @cached_property
    def _errors_by_scope(self) -> dict[str, list[int]]:
        errors = defaultdict(list)
        for position, case in enumerate(self._cases):
            if case.scope:
                errors[use_slashes(case.scope)].append(position)
        return errors

    @cached_property
    def _errors_by_suite(self) -> dict[tuple[str, tuple[str, ...]], list[int]]:
        errors = defaultdict(list)
        for position, case in enumerate(self._cases):
            if case.fails_suite:
                errors[case.folder, case.suites].append(position)
        return errors

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(" ".join((case.name, case.classname, *case.suites)) for case in self._cases)


def is_whole_id(pattern: str, case: Case) -> bool:
    """Whether the pattern names this test so fully that it can match no other."""
    if "*" in pattern or not case.group or case.classname == NODE_TEST_CLASS:
        return False
    written = use_slashes(pattern.strip())
    names = {written, *(written.removeprefix(f"{folder}/") for folder in _with_parents(case.folder))}
    ids = (use_slashes(case.id_in_report), use_slashes(f"{case.group}::{case.name}"))
    return any(name in ids or _dotted(name) in _dotted_names(case) for name in names)


def use_slashes(text: str) -> str:
    """Makes a path that was written on Windows equal to the same path elsewhere."""
    return text.replace("\\", "/")


def _says_where(pattern: str) -> bool:
    group, separator, _ = pattern.partition("::")
    names_group = separator and group.strip("*") not in ("", NODE_TEST_CLASS)
    return bool(names_group or _NODE_ID.fullmatch(pattern) or SCRIPT.search(pattern))


def _with_parents(folder: str) -> list[str]:
    """A package's report is often in a folder below it, such as `target/surefire-reports`."""
    return [folder, *(folder[: slash.start()] for slash in re.finditer("(?<=.)/", folder))]


def _names(case: Case) -> Iterator[str]:
    yield from map(use_slashes, (case.name, f"{case.group}::{case.name}", *case.suites))
    # Mocha's full titles. They leave out the root suite, if the report has one.
    for first in range(min(2, len(case.suites) - 1)):
        yield from map(use_slashes, accumulate(case.suites[first:], "{} {}".format))


def _dotted(pattern: str) -> str | None:
    """A pytest node id as a report has it, with dots in place of `/` and `::`."""
    node_id = _NODE_ID.fullmatch(pattern)
    if not node_id:
        return None
    names = (node_id["names"] or "").replace("::", ".")
    return node_id["file"].replace("/", ".") + names + (node_id["parameters"] or "")


def _dotted_names(case: Case) -> list[str]:
    return [use_slashes(f"{case.classname}.{case.name}".removeprefix("."))]


def _enclosing_scopes(group: str) -> Iterator[str]:
    yield group
    yield from (group[: separator.start()] for separator in re.finditer(r"[.$]", group))
