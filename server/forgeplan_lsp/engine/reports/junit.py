"""Parses one JUnit XML report into its tests."""

from dataclasses import dataclass, field
from xml.parsers.expat import ErrorString, errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import clip, printable, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.reports.cases import Case, Status, worst
from forgeplan_lsp.engine.reports.encoding import xml_encoding
from forgeplan_lsp.engine.reports.retries import Runner, merge_attempts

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
# What Surefire, JUnit 4, Gradle and go-junit-report call a failure of a whole class or package.
_GROUP_FAILURES = ("", "initializationError", "classMethod", "[build failed]", "[setup failed]")
_CUT_OFF = (
    errors.XML_ERROR_NO_ELEMENTS,
    errors.XML_ERROR_UNCLOSED_TOKEN,
    errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    errors.XML_ERROR_PARTIAL_CHAR,
)
# The text is already decoded. Without its declaration, it may start with blank lines, as npm scripts print.
_DECLARATION = regex(r"\A(\s*+)<\?xml\s[^>]*+>")
_MESSAGE_CHARS = 160


class _NotJunitError(Exception):
    pass


def parse_report(path: str, raw: bytes) -> list[Case]:
    """Returns each test once, with its retries merged. Raises a Refusal that names `path`."""
    encoding = xml_encoding(raw)
    reader = _Reader()
    try:
        text = raw.decode(encoding)
        if not text.strip():
            raise unusable_report(path, "is empty")
        parser = DefusedXMLParser(target=reader, forbid_dtd=True)
        parser.feed(_DECLARATION.sub(r"\1", text, count=1))
        parser.close()
    except LookupError:
        raise unusable_report(path, f"declares the unknown encoding {quote(encoding)}") from None
    except UnicodeError:
        raise unusable_report(path, f"is not valid {encoding} text") from None
    except DefusedXmlException:
        raise unusable_report(path, "is not JUnit XML: it has a DOCTYPE") from None
    except _NotJunitError as error:
        raise unusable_report(path, f"is not JUnit XML: {error}") from None
    except ParseError as error:
        cause, line = ErrorString(error.code), error.position[0]
        problem = "is cut off" if cause in _CUT_OFF else f"is not valid XML: {cause}"
        raise unusable_report(path, f"{problem} at line {line}") from None
    return reader.cases


def unusable_report(path: str, problem: str) -> Refusal:
    return Refusal(
        f"The test report {printable(path)} {problem}.",
        "Run the tests with JUnit XML output, and pass the file that they write.",
    )


@dataclass
class _Suite:
    names: tuple[str, ...]  # with those of the suites around it
    runner: Runner
    declares_failure: bool = False
    has_suites: bool = False
    attempts: list[Case] = field(default_factory=list)


class _Reader:
    """Receives the parser's events. It builds no tree, because captured output can be very large."""

    def __init__(self) -> None:
        self.cases: list[Case] = []
        self._open_elements: list[str] = []
        self._suites = [_Suite((), "other")]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = tag.rpartition("}")[2]
        parent = self._open_elements[-1] if self._open_elements else None
        if parent is None and element not in ("testsuites", "testsuite"):
            raise _NotJunitError(f"its root element is {quote(element)}")
        if len(self._open_elements) >= limits.REPORT_DEPTH:
            raise _NotJunitError(f"its elements are nested more than {limits.REPORT_DEPTH} levels deep")
        self._open_elements.append(element)
        suite = self._suites[-1]
        if element in ("testsuites", "testsuite"):
            self._suites.append(_inner_suite(suite, element, attributes))
            suite.has_suites = True
        elif element == "testcase":
            suite.attempts.append(_case(suite, attributes))
        elif element == "property" and attributes.get("name") == "go.version":
            suite.runner = "go"
        elif parent == "testcase" and element in _STATUS_BY_ELEMENT and suite.attempts:
            suite.attempts[-1] = _with_result(suite.attempts[-1], _STATUS_BY_ELEMENT[element], attributes)
        elif parent in ("testsuites", "testsuite") and element in ("error", "failure"):
            suite.attempts.append(_suite_error(suite, _message(attributes)))

    def end(self, tag: str) -> None:
        if self._open_elements.pop() not in ("testsuites", "testsuite"):
            return
        suite = self._suites.pop()
        if suite.declares_failure and not suite.attempts and not suite.has_suites:
            suite.attempts.append(_suite_error(suite, "the suite failed before any test ran"))
        self.cases += merge_attempts(map(_with_scope, suite.attempts), suite.runner)


def _inner_suite(outer: _Suite, element: str, attributes: dict[str, str]) -> _Suite:
    name = attributes.get("name", "").strip()
    names = (*outer.names, name) if name and element == "testsuite" else outer.names
    runner = "pytest" if name in ("pytest", "pytest tests") else outer.runner
    declares_failure = any(attributes.get(count, "").strip("0 ") for count in ("errors", "failures"))
    return _Suite(names, runner, declares_failure)


def _case(suite: _Suite, attributes: dict[str, str]) -> Case:
    stated = (attributes.get(key, "").lower() for key in ("status", "result"))
    known = [_STATUS_BY_ATTRIBUTE[word] for word in stated if word in _STATUS_BY_ATTRIBUTE]
    name, classname = attributes.get("name", ""), attributes.get("classname", "")
    return Case(name.strip(), classname.strip(), suite.names, known[0] if known else "passed")


def _with_result(case: Case, status: Status, attributes: dict[str, str]) -> Case:
    result = case._replace(status=status, message=_message(attributes))
    return result if case.status == "passed" else worst(case, result)


def _message(attributes: dict[str, str]) -> str:
    message = attributes.get("message") or attributes.get("type", "")
    return printable(clip(message.strip().partition("\n")[0], _MESSAGE_CHARS))


def _suite_error(suite: _Suite, message: str) -> Case:
    name = suite.names[-1] if suite.names else "(unnamed suite)"
    return Case(name, "", suite.names, "failed", message, scope=name)


def _with_scope(case: Case) -> Case:
    """Recognizes the entries that runners write for a file, class or package that failed as a whole."""
    if case.status != "failed" or case.scope:
        return case
    if case.message == "collection failure":  # pytest
        return case._replace(scope=".".join(filter(None, (case.classname, case.name))))
    is_group_failure = (
        case.name in _GROUP_FAILURES
        or (case.name == case.classname and case.suites[-1:] == (case.name,))  # Vitest
        or (case.name, case.classname) == ("TestMain", "")  # gotestsum
        or (case.name, case.message) == ("Failure", "Runtime error")  # go-junit-report
    )
    return case._replace(scope=case.group) if is_group_failure else case
