"""Reading JUnit reports. The XML has the forms that the named runners write."""

import os
import re
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.reports.junit import parse_report
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from forgeplan_lsp.features.verify.reports.wildcards import Wildcard
from forgeplan_lsp.store.disk.sources import Sources
from tests.junit_xml import FAILURE, SKIPPED, case, suite
from tests.support import needs_symlinks, posix_only
from tests.workspaces import NOW

GO = '<properties><property name="go.version" value="go1.24"/></properties>'
PYTEST = suite(
    "pytest",
    case("tests.test_cache::test_evict"),
    case("tests.test_cache::test_evict_all", FAILURE),
    case("tests.test_cache::test_x[1-2]"),
    case("tests.test_cache::test_x[a/b.py::c]"),
    case("tests.test_cache::test_slow", SKIPPED),
    case("tests.test_cache.TestLru::test_order"),
    case("tests.test_cache_extra::test_other"),
)


def results(*reports, partial=False):
    parsed = (JunitReport("r.xml", NOW, parse_report("r.xml", [xml.encode()])) for xml in reports)
    return ReportedTests(parsed, partial=partial)


def outcome(pattern, *reports, partial=False):
    return results(*reports, partial=partial).evaluate(Check(test=pattern))


def statuses(*reports):
    return [(test.name, test.status) for test in results(*reports).cases]


@pytest.mark.parametrize(
    ("pattern", "count", "result"),
    [
        ("test_evict", 1, "pass"),
        ("test_evict*", 2, "fail"),
        ("tests.test_cache::test_evict", 1, "pass"),
        ("pytest", 7, "fail"),
        ("test_x[1-2]", 1, "pass"),
        ("test_x[1-3]", 0, "fail"),
        ("test_evic?", 0, "fail"),
        ("evict", 0, "fail"),
        ("TEST_EVICT", 0, "fail"),
        ("test_slow", 1, "fail"),
        ("*o*", 3, "pass"),
        ("tests/test_cache.py::test_evict", 1, "pass"),
        ("./tests/test_cache.py::test_evict", 1, "pass"),
        ("tests\\test_cache.py::test_evict", 1, "pass"),
        ("tests/test_cache.py::test_x", 2, "pass"),
        ("tests/test_cache.py::test_x[a/b.py::c]", 1, "pass"),
        ("tests/test_cache.py::TestLru", 1, "pass"),
        ("tests/test_cache.py::TestLru::test_order", 1, "pass"),
        ("tests/test_cache.py::test_order", 0, "fail"),
        ("tests/test_cache.py", 6, "fail"),
        ("tests/*.py::test_other", 1, "pass"),
    ],
)
def test_what_a_pattern_matches(pattern, count, result):
    assert (len(results(PYTEST).matching(pattern)), outcome(pattern, PYTEST).result) == (count, result)


def test_a_result_is_unknown_without_reports_or_when_partial_reports_lack_the_test():
    assert outcome("test_evict").result == "unknown"
    patterns = (
        "test_gone",
        "tests/test_cache.py::test_slow",
        "test_evict_all",
        "tests/test_cache.py::test_evict",
    )
    partial = [outcome(pattern, PYTEST, partial=True).result for pattern in patterns]
    assert partial == ["unknown", "fail", "fail", "pass"]


def test_every_listed_name_matches_its_test():
    index = results(
        PYTEST, suite("cache", case("no class")), '<testsuite><testcase name="bare"/></testsuite>'
    )
    assert [[test.id for test in index.matching(name)] for name in index.names()] == [
        [name] for name in sorted(test.id for test in index.cases)
    ]


def test_nested_suites_and_windows_paths():
    report = suite("all", suite("src\\a.test.js", case("one"), suite("inner", case("two"))), case("three"))
    matched = {
        pattern: sorted(test.name for test in results(report).matching(pattern))
        for pattern in ("all", "src/a.test.js", "inner", "src/a.test.js::one")
    }
    assert list(matched.values()) == [["one", "three", "two"], ["one", "two"], ["two"], ["one"]]


@pytest.mark.parametrize(
    ("report", "status"),
    [
        (suite("Surefire", case("t", "<flakyFailure/><flakyError/>")), "flaky"),
        (suite("Surefire", case("t", FAILURE + "<rerunFailure/>")), "failed"),
        (suite("pytest", case("t"), case("t")), "flaky"),
        (suite("pytest", case("t"), case("t", FAILURE)), "failed"),
        (suite("pytest", case("t"), case("t", SKIPPED)), "skipped"),
        (suite("pytest", case("t", FAILURE), case("t", "<error/>")), "failed"),
        (suite("GoogleTest", '<testcase name="t" status="notrun"/>'), "skipped"),
        (suite("CTest", '<testcase name="t" status="fail"/>'), "failed"),
        (suite("any", case("t", SKIPPED + FAILURE)), "failed"),
        (suite("any", case("t", "<system-out><![CDATA[<failure/>]]></system-out>")), "passed"),
        ('<testsuite xmlns="urn:x"><testcase name="t"><failure/></testcase></testsuite>', "failed"),
    ],
)
def test_the_status_of_a_test(report, status):
    assert statuses(report) == [("t", status)]


def test_a_flaky_test_passes_and_is_named():
    result = outcome("*", suite("s", case("C::steady"), case("C::shaky", "<flakyFailure/>")))
    assert result.result == "pass"
    assert "flaky" in result.detail and "C::shaky" in result.detail and "steady" not in result.detail


@pytest.mark.parametrize("header", ["", GO])
def test_a_test_with_the_same_name_does_not_hide_a_failure(header):
    repeated = suite("cache", header, case("t", FAILURE), case("t"))
    assert statuses(repeated) == [("t", "failed"), ("t", "passed")]
    assert outcome("t", repeated).result == "fail"


@pytest.mark.parametrize("header", ["", GO])
def test_a_ci_matrix_is_not_a_retry(header):
    failed, passed, skipped = (suite("pytest", header, case("t", body)) for body in (FAILURE, "", SKIPPED))
    assert statuses(failed, passed) == statuses(passed, failed) == [("t", "failed")]
    assert statuses(f"<testsuites>{failed}{passed}</testsuites>") == [("t", "failed")]
    assert statuses(passed, passed, skipped) == [("t", "passed")]


@pytest.mark.parametrize(
    ("broken", "pattern"),
    [
        (suite("pytest", case("tests.test_a", '<error message="collection failure"/>')), pattern)
        for pattern in ("tests/test_a.py::test_one", "tests/test_*.py::test_one", "tests.test_a.TestB::*")
    ]
    + [
        (suite("a.test.js", case("a.test.js::a.test.js", FAILURE)), "a.test.js::cache > *"),
        (suite("pkg", GO, case("TestMain", FAILURE)), "pkg::TestA"),
        (suite("pkg", case("pkg::[build failed]", "<error/>")), "pkg::TestA"),
        (suite("pkg", case("pkg::Failure", '<error message="Runtime error"/>')), "pkg::TestA"),
        (suite("com.A", case("com.A::", "<error/>")), "com.A$Inner::one"),
        (suite("com.A", "<error/>"), "com.A::one"),
        ('<testsuite name="com.A" errors="1"/>', "com.A"),
    ],
)
def test_an_error_outside_any_test_fails_only_the_tests_that_it_affects(broken, pattern):
    unrelated = suite("other", case("tests.test_ab::test_two"))
    assert outcome(pattern, broken, unrelated, partial=True).result == "fail"
    assert outcome("tests.test_ab::test_two", broken, unrelated).result == "pass"
    assert outcome("*::test_two", broken, unrelated).result == "unknown"
    assert results(broken).names() == []


def test_a_pass_elsewhere_does_not_hide_a_collection_error():
    broken = suite("pytest", case("tests.test_cache", '<error message="collection failure"/>'))
    result = outcome("test_order", PYTEST, broken)
    assert result.result == "fail" and "collection failure" in result.detail


@pytest.mark.parametrize(
    ("declared", "actual", "name"),
    [
        ("UTF-16", "utf-16", "тест"),
        ("UTF-8", "utf-16", "тест"),  # after PowerShell's `>`
        ("UTF-8", "utf-8-sig", "тест"),
        ("windows-1251", "cp1251", "тест"),
        ("ISO-8859-1", "latin-1", "café"),
    ],
)
def test_encodings(declared, actual, name):
    raw = f"<?xml version='1.0' encoding='{declared}'?>\r\n{suite('s', case(name))}".encode(actual)
    assert [test.name for test in parse_report("r.xml", [raw])] == [name]


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "repo [1]" / ".git").mkdir(parents=True)
    return Sources(tmp_path / "repo [1]" / ".forgeplan")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"<testsuites/>", "no tests"),
        (PYTEST.encode()[:-12], "is cut off"),
        (PYTEST.encode()[:50], "is cut off"),
        (b"\n\n<?xml version='1.0'?><testsuite>\n<a></b>", "line 4"),
        (b'{"tests": 3}', "not valid XML"),
        (b"<coverage/>", "'coverage'"),
        (b"<testsuite name='\xff'/>", "not valid XML"),
        (b"<?xml version='1.0' encoding='zlib'?><testsuite/>", "encoding"),
        (b"<?xml version='1.0' encoding='Shift_JIS'?><testsuite/>", "encoding"),
        (b"<TestRun xmlns='urn:x'/>", "it is TRX"),
        (b"<test-run/>", "it is NUnit"),
        (b"<!DOCTYPE testsuite [<!ENTITY a 'b'>]><testsuite><testcase name='&a;'/></testsuite>", "DOCTYPE"),
        (b"<!DOCTYPE testsuite SYSTEM 'local.dtd'><testsuite/>", "DOCTYPE"),
        (b"<testsuite>" * 100, "nested"),
    ],
)
def test_an_unusable_report_is_an_error_that_names_it(sources, content, cause):
    if content is not None:
        (sources.top / "bad.xml").write_bytes(content)
    with pytest.raises(Refusal, match=cause) as refusal:
        read_reports(sources, ["bad.xml"])
    assert "bad.xml" in str(refusal.value)


def test_globs_and_ages(sources):
    for folder in ("a", "b/.c"):
        (sources.top / folder).mkdir(parents=True)
        (sources.top / folder / "TEST-x.xml").write_text(suite(folder, case("t")))
    (sources.top / "a/TEST-none.xml").write_text("<testsuite/>")
    written = datetime(2026, 1, 1, tzinfo=UTC)
    os.utime(sources.top / "a/TEST-x.xml", (written.timestamp(),) * 2)
    reports = read_reports(sources, ["a\\TEST-x.xml", str(sources.top / "**/TEST-*.xml")], ["unused"]).reports
    assert [report.path for report in reports] == ["a/TEST-x.xml", "a/TEST-none.xml", "b/.c/TEST-x.xml"]
    assert reports[0].age(written + timedelta(hours=3, minutes=5)) == "3 hours old"
    for wrong, cause in (("c/*.xml", "matches c/"), ("a", "folder"), ("a\0", "does not exist")):
        with pytest.raises(Refusal, match=cause):
            read_reports(sources, ["a/*.xml", wrong])


def test_the_size_limit_covers_all_reports(sources, monkeypatch):
    for name in ("a.xml", "b.xml"):
        (sources.top / name).write_text(PYTEST)
    monkeypatch.setattr(limits, "REPORT_BYTES", len(PYTEST))
    assert read_reports(sources, ["a.xml"]).cases
    with pytest.raises(Refusal, match=r"b\.xml is too large"):
        read_reports(sources, ["*.xml"])


@posix_only
def test_a_fifo_is_refused(sources):
    os.mkfifo(sources.top / "r.xml")
    with pytest.raises(Refusal, match="Not a regular file"):
        read_reports(sources, ["r.xml"])


@needs_symlinks
def test_a_configured_report_must_be_in_the_repository(sources, tmp_path):
    outside = tmp_path / "r.xml"
    outside.write_text(PYTEST)
    (sources.top / "link.xml").symlink_to(outside)
    (sources.top / "folder").symlink_to(tmp_path)
    for path in (str(outside), "../r.xml", "..\\*.xml", "link.xml", "l*.xml", "folder/r.xml", "folder/*.xml"):
        assert read_reports(sources, [path]).cases
        with pytest.raises(Refusal, match="outside the repository"):
            read_reports(sources, configured=[path])
    with pytest.raises(Refusal, match="outside the repository"):
        read_reports(sources, configured=["folder/**/*.absent"])


_NAMES = st.text("abAB12_.é", min_size=1, max_size=6)


@given(st.lists(_NAMES, min_size=1, max_size=12), st.lists(st.text("abAB12_é**", max_size=5), max_size=12))
def test_the_index_finds_what_a_regular_expression_finds(names, patterns):
    cases = "".join(f"<testcase name={quoteattr(name)}/>" for name in names)
    index = results(f"<testsuite>{cases}</testsuite>")
    parts_of_names = [part for name in names for part in (f"*{name[1:]}", f"{name[:-1]}*", f"*{name[1:-1]}*")]
    for pattern in (*patterns, *names, *parts_of_names):
        expression = re.compile(".*".join(map(re.escape, pattern.split("*"))))
        expected = sorted(filter(expression.fullmatch, names))
        assert sorted(test.name for test in index.matching(pattern)) == expected


def test_the_work_grows_with_the_matches_and_not_with_tests_times_patterns(monkeypatch):
    index = results(suite("s", *(case(f"m{number // 10}::test_{number}_x") for number in range(2000))))
    tried, matches = [], Wildcard.matches
    monkeypatch.setattr(Wildcard, "matches", lambda self, text: tried.append(text) or matches(self, text))
    assert all(len(index.matching(f"*_{number}_*")) == 1 for number in range(200))
    assert len(tried) < 20_000  # every pattern on every test would be 400,000 or more
