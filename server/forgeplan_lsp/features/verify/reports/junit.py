"""Parses one JUnit XML report into its tests."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import clip, printable, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.verify.reports import runners
from forgeplan_lsp.features.verify.reports.cases import Case, Status, make_suite_error, pick_worst
from forgeplan_lsp.features.verify.reports.search import use_slashes
from forgeplan_lsp.features.verify.reports.xml_stream import UnusableReportError, stream_elements

_STATUS_BY_ELEMENT: dict[str, Status] = {
    "failure": "failed",
    "error": "failed",
    "rerunFailure": "failed",
    "rerunError": "failed",
    "flakyFailure": "flaky",
    "flakyError": "flaky",
    "skipped": "skipped",
}
# GoogleTest, CTest and others use the `status` or `result` attribute instead of an element.
_STATUS_BY_ATTRIBUTE: dict[str, Status] = {
    **dict.fromkeys(("fail", "failed", "failure", "error"), "failed"),
    **dict.fromkeys(("notrun", "disabled", "skipped", "suppressed", "ignored", "pending"), "skipped"),
}
_SUITE_ELEMENTS = ("testsuites", "testsuite")
_FORMATS_BY_ROOT = {
    "TestRun": ("TRX", "Convert it with trx2junit, or use JunitXml.TestLogger."),
    "test-run": ("NUnit XML", "Convert it with nunit3-junit.xslt from nunit-transforms."),
    "test-results": ("NUnit 2 XML", "Convert it with nunit-to-junit.xsl from the Jenkins NUnit plugin."),
    "assemblies": ("xUnit.net XML", "Write the report with JunitXml.TestLogger."),
}
_MESSAGE_CHARS = 160


def parse_report(path: str, chunks: Iterable[bytes], max_tests: int = limits.REPORT_TESTS) -> list[Case]:
    """Returns the tests, and the errors outside any test. Raises a Refusal that names `path`."""
    reader = _Reader(max_tests)
    try:
        stream_elements(chunks, reader.start, reader.end)
    except UnusableReportError as error:
        raise unusable_report(path, error.problem, error.advice) from None
    cases = _spread_run_errors(reader.cases)
    folder = use_slashes(path).rpartition("/")[0]
    for position, case in enumerate(cases):  # in place, because a copy of a million tests is large
        cases[position] = case._replace(folder=folder)
    return cases


def unusable_report(path: str, problem: str, advice: str = "") -> Refusal:
    return Refusal(
        f"The test report {printable(path)} {problem}.",
        advice or "Run the tests with JUnit XML output, and pass the file that they write.",
    )


@dataclass
class _Suite:
    names: tuple[str, ...]  # with those of the suites around it
    declared_failures: int = 0
    listed_failures: int = 0  # with those of the suites inside it
    has_group_error: bool = False  # likewise
    entries: list[Case] = field(default_factory=list)


class _Reader:
    """Receives the parser's events. It builds no tree, because captured output can be very large."""

    def __init__(self, max_tests: int) -> None:
        self.cases: list[Case] = []
        self._tests_left = max_tests
        self._open_elements: list[str] = []
        self._suites = [_Suite(())]
        self._mocha = runners.MochaNesting()
        self._failure_elements = 0  # of the open test
        self._is_expected_to_fail = False  # likewise
        self._is_unfinished = False  # likewise

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = tag.rpartition(":")[2]
        parent = self._open_elements[-1] if self._open_elements else None
        if parent is None and element not in _SUITE_ELEMENTS:
            raise _wrong_format(element)
        if len(self._open_elements) >= limits.REPORT_DEPTH:
            raise UnusableReportError(f"has elements nested more than {limits.REPORT_DEPTH} levels deep")
        self._open_elements.append(element)
        suite = self._suites[-1]
        if element in _SUITE_ELEMENTS:
            self._suites.append(_inner_suite(suite, element, attributes))
        elif element == "testcase":
            self._add(_case(suite, attributes))
            self._is_unfinished = attributes.get("time", "").startswith("-")  # gotestsum
        elif parent == "testcase" and element in _STATUS_BY_ELEMENT and suite.entries:
            self._add_result(_STATUS_BY_ELEMENT[element], attributes)
        elif parent in _SUITE_ELEMENTS and element in ("error", "failure"):
            self._add(make_suite_error(suite.names, _message(attributes)))
            suite.listed_failures += 1

    def end(self, tag: str) -> None:
        element = self._open_elements.pop()
        if element in _SUITE_ELEMENTS:
            self._close_suite()
        elif element == "testcase":
            self._close_test()

    def _add(self, case: Case) -> None:
        self._tests_left -= 1
        if self._tests_left < 0:
            raise UnusableReportError(
                f"has too many tests. The limit is {limits.REPORT_TESTS:,} for all reports together",
                "Pass only the reports that your checks need.",
            )
        self._suites[-1].entries.append(case)

    def _add_result(self, status: Status, attributes: dict[str, str]) -> None:
        suite = self._suites[-1]
        case, message = suite.entries[-1], _message(attributes)
        if status != "skipped":
            self._failure_elements += 1
        elif attributes.get("type") == "todo":  # node:test adds the failure too
            self._is_expected_to_fail = True
        result = case._replace(status=status, message=message)
        if case.status != "passed":
            result = (
                pick_worst(case, result) if case.message else pick_worst(result, case)
            )  # keeps the first message
        suite.entries[-1] = result

    def _close_test(self) -> None:
        suite = self._suites[-1]
        suite.listed_failures += self._failure_elements or int(suite.entries[-1].status == "failed")
        if self._is_expected_to_fail:
            suite.entries[-1] = suite.entries[-1]._replace(status="skipped")
        elif self._is_unfinished and suite.entries[-1].status == "failed":
            suite.entries[-1] = suite.entries[-1]._replace(fails_suite=True)  # later tests never started
        self._failure_elements, self._is_expected_to_fail = 0, False

    def _close_suite(self) -> None:
        suite = self._suites.pop()
        entries = self._mocha.restore(suite.names, suite.entries)
        cases = runners.merge_retries(suite.names, runners.recognize_group_errors(entries))
        has_group_error = suite.has_group_error or any(case.scope for case in cases)
        # gotestsum's total counts each line of a failed build's output.
        is_total_explained = has_group_error and not suite.names
        if suite.declared_failures > suite.listed_failures and not is_total_explained:
            cases.append(make_suite_error(suite.names, "the report counts an error that belongs to no test"))
        self.cases += cases
        outer = self._suites[-1]
        outer.listed_failures += max(suite.listed_failures, suite.declared_failures)
        outer.has_group_error |= has_group_error


def _wrong_format(root: str) -> UnusableReportError:
    if root not in _FORMATS_BY_ROOT:
        return UnusableReportError(f"is not JUnit XML: its root element is {quote(root)}")
    name, advice = _FORMATS_BY_ROOT[root]
    return UnusableReportError(f"is not JUnit XML: it is {name}", advice)


def _inner_suite(outer: _Suite, element: str, attributes: dict[str, str]) -> _Suite:
    name = attributes.get("name", "").strip()
    names = (*outer.names, name) if name and element == "testsuite" else outer.names
    counts = (attributes.get(key, "").strip() for key in ("errors", "failures"))
    return _Suite(names, declared_failures=sum(int(count[:18]) for count in counts if count.isdecimal()))


def _case(suite: _Suite, attributes: dict[str, str]) -> Case:
    stated = (attributes.get(key, "").lower() for key in ("status", "result"))
    known = [_STATUS_BY_ATTRIBUTE[word] for word in stated if word in _STATUS_BY_ATTRIBUTE]
    name, classname = attributes.get("name", ""), attributes.get("classname", "")
    return Case(name.strip(), sys.intern(classname.strip()), suite.names, known[0] if known else "passed")


def _message(attributes: dict[str, str]) -> str:
    message = attributes.get("message") or attributes.get("type", "")
    return printable(clip(message.strip().partition("\n")[0], _MESSAGE_CHARS))


def _spread_run_errors(cases: list[Case]) -> list[Case]:
    """Gives an error of the whole run to each outermost suite, which other reports do not share."""
    run_error = next((case for case in cases if case.fails_suite and not case.suites), None)
    if run_error is None:
        return cases
    outermost = dict.fromkeys(case.suites[:1] for case in cases if case.suites)
    return cases + [make_suite_error(suites, run_error.message) for suites in outermost]
