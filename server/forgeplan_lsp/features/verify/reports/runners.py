"""What particular test runners mean by their entries, where JUnit XML has no way to say it."""

from itertools import accumulate

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.features.verify.reports.cases import Case, make_suite_error

NODE_TEST_CLASS = "test"  # node:test gives every test this class name
# What Surefire, JUnit 4, Gradle and go-junit-report call a failure of a whole class or package.
_GROUP_FAILURES = ("", "initializationError", "classMethod", "[build failed]", "[setup failed]")
SCRIPT = regex(r"\.[cm]?[jt]sx?$")
_JEST_HOOK = "Test execution failure: could be caused by test hooks"
_MOCHA_HOOK = regex(r'"(?:before|after) (?:all|each)" hook')
_MOCHA_RUN_ERROR = regex(r'Uncaught error outside test suite|" hook.* in "\{root\}"$')
_MOCHA_ROOT = "Root Suite"
_MOCHA_XUNIT = ("Mocha Tests",)
_TITLE_WORDS = 50
# CTest writes these as skipped, and fails the run.
_NOT_BUILT = "Unable to find executable"
_NOT_STARTED = (
    _NOT_BUILT,
    "Required Files Missing",
    "Fixture dependency failed",
    "Failed to change working directory",
    "Failed to start",
    "Missing Configuration",
    "Insufficient resources",
)


def recognize_group_errors(entries: list[Case]) -> list[Case]:
    """Recognizes the entries that stand for a run, suite, file, class or package that failed as a whole."""
    # Vitest names a test `outer > inner > test`, and names a failed hook after its block.
    blocks: set[str] = set()
    for entry in entries:
        outer = entry.name.split(" > ", limits.REPORT_DEPTH)[:-1]
        blocks.update(outer, accumulate(outer, "{} > {}".format))
    return [_recognize(entry, is_block=entry.name in blocks) for entry in entries]


def _recognize(case: Case, is_block: bool) -> Case:
    if not case.name and not case.classname and case.status == "passed":  # pytest
        return make_suite_error(case.suites, "the run was interrupted")
    if case.status == "skipped" and case.message.startswith(_NOT_STARTED):
        return case._replace(status="failed", fails_suite=case.message == _NOT_BUILT)
    if case.status != "failed" or case.scope:
        return case
    if is_block:
        return case._replace(fails_suite=True)
    if case.message == "collection failure":  # pytest
        return case._replace(scope=".".join(filter(None, (case.classname, case.name))))
    if case.classname == NODE_TEST_CLASS and not case.suites and SCRIPT.search(case.name):
        # node:test does not say which suites the failed file has.
        return case._replace(scope=case.name, fails_suite=True)
    if _MOCHA_RUN_ERROR.search(case.name):
        return make_suite_error((), case.message or case.name)
    is_suite_failure = (
        _JEST_HOOK in case.name
        or _MOCHA_HOOK.search(case.name)
        or (case.classname, case.name) == ("pytest", "internal")
    )
    if is_suite_failure:
        return make_suite_error(case.suites, case.message or case.name)
    is_group_failure = (
        case.name in _GROUP_FAILURES
        or (case.name == case.classname and case.suites[-1:] == (case.name,))  # Vitest
        or (case.name, case.classname) == ("TestMain", "")  # gotestsum
        or (case.name, case.message) == ("Failure", "Runtime error")  # go-junit-report
    )
    return case._replace(scope=case.group) if is_group_failure else case


def merge_retries(suites: tuple[str, ...], entries: list[Case]) -> list[Case]:
    """Entries with the same name stay separate tests, so that a pass cannot hide a failure.

    The exception is pytest, whose ids are unique. pytest-rerunfailures writes each attempt that it
    retried as an entry with no result.
    """
    is_pytest = suites[-1:] == ("pytest",)
    positions: dict[tuple[str, str], int] = {}
    cases: list[Case] = []
    for entry in entries:
        key = (entry.classname, entry.name)
        if key not in positions:
            case = entry
        elif is_pytest:
            cases[positions[key]] = _after_retry(cases[positions[key]], entry)
            continue
        else:
            case = entry._replace(repeat=cases[positions[key]].repeat + 1)
        positions[key] = len(cases)
        cases.append(case)
    return cases


def _after_retry(earlier: Case, retry: Case) -> Case:
    if earlier.status == "failed":
        return earlier
    return retry._replace(status="flaky") if retry.status == "passed" else retry


class MochaNesting:
    """Mocha's reporters list nested suites side by side. Only a test's full title shows the nesting."""

    def __init__(self) -> None:
        self._last_seen: dict[str, int] = {}  # a suite comes before the suites inside it
        self._count = 0

    def restore(self, suites: tuple[str, ...], entries: list[Case]) -> list[Case]:
        """Call it for each suite of a report, in order."""
        if suites == _MOCHA_XUNIT:
            return list(map(_with_title_starts, entries))
        if len(suites) != 1:
            return entries
        restored = [self._with_outer_suites(case, suites[0]) for case in entries]
        if _MOCHA_ROOT in self._last_seen:
            restored = [case._replace(suites=(_MOCHA_ROOT, *case.suites)) for case in restored]
        self._count += 1
        self._last_seen[suites[0]] = self._count
        return restored

    def _with_outer_suites(self, case: Case, suite: str) -> Case:
        title, full_title = sorted((case.classname, case.name), key=len)  # an option swaps the two
        ending = f" {suite} {title}"
        if full_title.endswith(ending):
            return case._replace(suites=(*self._split_titles(full_title.removesuffix(ending)), suite))
        if _MOCHA_HOOK.match(title) and not full_title.endswith(ending.lstrip()):
            # An `after` hook is listed in the suite that ran last, which may be a nested one.
            owners = self._split_titles(full_title.removesuffix(f" {title}"))
            if owners[-1] in self._last_seen:
                return case._replace(suites=tuple(owners))
        return case

    def _split_titles(self, titles: str) -> list[str]:
        words = titles.split(" ")
        names: list[str] = []
        while words and len(names) < limits.REPORT_DEPTH:
            starts = [" ".join(words[:length]) for length in range(min(len(words), _TITLE_WORDS), 0, -1)]
            names.append(max(starts, key=lambda start: self._last_seen.get(start, 0)))
            del words[: names[-1].count(" ") + 1]
        return names


def _with_title_starts(case: Case) -> Case:
    """The xunit reporter gives only the suite's full title, so each start of it may be an outer suite."""
    starts = accumulate(case.classname.split(" ", _TITLE_WORDS), "{} {}".format)
    return case._replace(suites=(*case.suites, *filter(None, starts)))
