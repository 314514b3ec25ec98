"""A `test` check passes only if the runner would say that its tests passed."""

import os
import random
import subprocess
import sys
import tracemalloc
from itertools import chain, repeat

import pytest

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.reports.junit import parse_report
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from tests.junit_xml import FAILURE, case, suite
from tests.support import CORPUS
from tests.verify.test_reports import PYTEST, outcome
from tests.workspaces import NOW


def run(*suites, counts=""):
    return f"<testsuites {counts}>{''.join(suites)}</testsuites>"


def counted(name, counts, *content):
    return f'<testsuite name="{name}" {counts}>{"".join(content)}</testsuite>'


def results_of(xml_by_path, partial=False):
    reports = [
        JunitReport(path, NOW, parse_report(path, [xml.encode()])) for path, xml in xml_by_path.items()
    ]
    return ReportedTests(reports, partial=partial)


@pytest.mark.parametrize(
    ("file", "pattern", "result"),
    [
        ("go-namesakes", "TestEvict", "fail"),
        ("ctest-not-built", "tiles.*", "fail"),
        ("jest-hook-error", "tiles *", "fail"),
        ("rspec-unexplained-error", "Tiles load", "fail"),
        ("mocha-nested", "tiles", "fail"),
        ("node-todo", "tiles", "pass"),
        ("coloured-output", "load", "pass"),
    ],
)
def test_the_shared_reports(file, pattern, result):
    path = CORPUS.parent / "cases" / "test-reports" / f"{file}.xml"
    if not path.exists():
        pytest.skip("the shared test reports are absent")
    assert outcome(pattern, path.read_text()).result == result


@pytest.mark.parametrize(
    ("counts", "error"),
    [
        ("", "<error/>"),
        ("", '<testcase time="0.1"/>'),
        ("", '<testcase name="TestPut" time="-0.000000"><failure/></testcase>'),
        ("", case("all > lru > puts") + case("lru", FAILURE)),
        ("", case("pytest::internal", "<error/>")),
        ("", case("Test execution failure: could be caused by test hooks like 'afterAll'.", FAILURE)),
        ("", case('"after all" hook for "get"', FAILURE)),
        (
            "",
            '<testcase name="put" status="notrun"><skipped message="Unable to find executable"/></testcase>',
        ),
        ('errors="1"', ""),
        ('errors="1" failures="1"', case("put", FAILURE)),
        ('failures="2"', '<testcase name="put" status="fail"><failure/></testcase>'),
    ],
)
def test_an_error_of_a_suite_fails_all_its_tests_and_no_others(counts, error):
    broken = counted("cache", counts, case("C::get"), error, suite("inner", case("deep")))
    report = run(broken, suite("queue", case("push")), counts=counts)
    assert [outcome(name, report).result for name in ("get", "deep", "push")] == ["fail", "fail", "pass"]


@pytest.mark.parametrize(
    "report",
    [
        run(suite("cache", case("get")), counts='errors="1"'),
        run(suite("cache", case("get")), case("test::/app/cache.test.mjs", FAILURE)),
        run(suite("cache", case("get")), suite("last", case('"after all" hook in "{root}"', FAILURE))),
    ],
)
def test_an_error_of_a_run_fails_the_tests_of_its_report(report):
    other = suite("queue", case("push"))
    assert [outcome(name, report, other).result for name in ("get", "queue::push")] == ["fail", "pass"]


@pytest.mark.parametrize(
    "other",
    [
        case("put", FAILURE),
        case("put", '<skipped type="todo"/>' + FAILURE),
        '<testcase name="put" status="fail"/>',
    ],
)
def test_a_counted_failure_that_a_test_explains_affects_no_other(other):
    report = run(counted("cache", 'failures="1"', case("get"), other), counts='failures="1"')
    assert outcome("get", report).result == "pass"


def test_an_expected_failure_is_a_skip():
    report = suite("cache", case("get"), case("put", FAILURE + '<skipped type="todo"/>'))
    assert outcome("cache", report).detail == "2 tests: 1 passed, 1 skipped."


def test_a_mocha_hook_fails_its_own_suite_wherever_it_is_listed():
    hook = '"after all" hook for "gets"'
    inner = suite("when full", case("puts::cache when full puts"), case(f"{hook}::cache {hook}", FAILURE))
    report = run(suite("Root Suite"), suite("cache", case("gets::cache gets")), inner)
    assert outcome("cache gets", report).result == "fail"


def test_a_mocha_suite_includes_the_suites_that_were_nested_in_it():
    flattened = run(
        suite("cache"),
        suite("when full", case("gets::cache when full gets")),
        suite("on disk", case("puts::cache when full on disk puts", FAILURE)),
        suite("cache keys"),
        suite("long", case("fit::cache keys long fit")),
    )
    expected = {"cache": 2, "when full": 2, "cache when full": 2, "on disk": 1, "cache keys": 1, "full": 0}
    assert {name: outcome(name, flattened).matched for name in expected} == expected
    xunit = suite("Mocha Tests", case("cache::gets"), case("cache when full::puts", FAILURE))
    assert [outcome(name, xunit).matched for name in ("cache", "cache when full", "full")] == [2, 1, 0]


@pytest.mark.parametrize(
    ("pattern", "result"),
    [
        ("tests.test_cache::test_evict", "pass"),
        ("tests/test_cache.py::test_x[1-2]", "pass"),
        ("test_evict", "unknown"),
        ("tests/test_cache.py::test_x", "unknown"),
        ("tests/test_cache.py::TestLru", "unknown"),
        ("tests/test_cache_extra.py", "unknown"),
        ("tests.test_cache_extra::*", "unknown"),
        ("test_slow", "unknown"),
        ("test_evict*", "fail"),
    ],
)
def test_a_shard_passes_only_a_whole_id(pattern, result):
    assert outcome(pattern, PYTEST, partial=True).result == result


MONOREPO = {
    "junit.xml": suite("src/index.test.ts", case("loads")),
    "packages/api/out/junit.xml": suite("src/index.test.ts", case("loads"), case("serves")),
    "packages/web/out/junit.xml": suite("src/index.test.ts", case("loads", FAILURE)),
}


@pytest.mark.parametrize(
    ("pattern", "result"),
    [
        ("src/index.test.ts", "unknown"),
        ("loads", "unknown"),
        ("packages/loads", "unknown"),
        ("serves", "pass"),
        ("/loads", "pass"),
        ("packages/api/src/index.test.ts", "pass"),
        ("packages/api/out/src/index.test.ts::loads", "pass"),
        ("packages/web/src/index.test.ts", "fail"),
        ("packages/web/serves", "fail"),
        ("*/src/index.test.ts", "fail"),
    ],
)
def test_a_pattern_can_start_with_a_folder(pattern, result):
    assert results_of(MONOREPO).evaluate(Check(test=pattern)).result == result


@pytest.mark.parametrize(
    ("error", "in_every_folder"),
    [
        (run(case("test::/app/packages/api/a.test.js", FAILURE)), "fail"),
        (suite("pytest", case("tests.test_a", '<error message="collection failure"/>')), "unknown"),
        (suite("a.test.js", case("a.test.js::a.test.js", FAILURE)), "unknown"),
        (suite("pytest", '<testcase time="0.1"/>'), "unknown"),
    ],
)
def test_an_error_that_hides_tests_stops_a_pass_in_another_folder(error, in_every_folder):
    results = results_of({"api/junit.xml": error, "web/junit.xml": run(case("test::evicts"))})
    patterns = ("*/evicts", "evicts", "evict*", "test::evicts", "web/evicts")
    found = [results.evaluate(Check(test=pattern)).result for pattern in patterns]
    assert found == [in_every_folder, "unknown", "unknown", "unknown", "pass"]


def test_an_interrupted_job_of_a_matrix_fails_the_tests_that_it_did_not_reach():
    interrupted = suite("pytest", '<testcase time="0.1"/>')
    results = results_of({"mac/a.xml": interrupted, "linux/a.xml": suite("pytest", case("test_a::test_b"))})
    assert results.evaluate(Check(test="*/test_a.py::test_b")).result == "fail"


def test_the_names_offered_in_a_monorepo_are_not_ambiguous():
    results = results_of(MONOREPO)
    assert [results.describe_ambiguity(name) for name in results.names()] == [None] * 4
    assert "'*/loads'" in results.describe_ambiguity("loads")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("control", ["\x1b", "\0", "&#27;", "&#x1B;", "&#0;", "&#xFFFF;", "\uffff"])
def test_control_characters_are_read_wherever_a_chunk_ends(control, encoding):
    body = f'<failure message="é{control}x">{control}<![CDATA[{control}]]></failure>'
    raw = suite("s", case("t", body)).encode(encoding)
    for end in range(2, len(raw)):
        assert [test.message for test in parse_report("r.xml", [raw[:end], raw[end:]])] == ["é x"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"<failure>", b"</failure>"),
        (b"<failure><![CDATA[", b"]]></failure>"),
        (b'<failure message="', b'"/>'),
    ],
)
def test_memory_does_not_grow_with_test_output(before, after):
    output = repeat("é > 'x' &amp; ".encode() * 5000, 200)
    start, end = b'<testsuite><testcase name="a">', b'</testcase><testcase name="b"/></testsuite>'
    tracemalloc.start()
    try:
        cases = parse_report("r.xml", chain([start + before], output, [after + end]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [test.status for test in cases] == ["failed", "passed"]
    assert peak < 3_000_000  # the output has 15 MB


def test_too_many_tests_are_refused():
    with pytest.raises(Refusal, match="too many tests"):
        parse_report("r.xml", [PYTEST.encode()], max_tests=6)


HARMLESS = [
    "def test_{n}(): print('\\x1b[31m\\0')",
    "@pytest.mark.skip\ndef test_{n}(): pass",
    "@pytest.mark.xfail\ndef test_{n}(): assert 0",
    "class Test{n}:\n @pytest.mark.parametrize('x', 'ab')\n def test_in(self, x): pass",
]
ENDINGS = [
    "",
    "",
    "def test_{n}(): assert 0",
    "def test_{n}(): raise KeyboardInterrupt",
    "def test_{n}(): pytest.exit('stop')",
    "import absent_{n}",
    "@pytest.fixture\ndef hook():\n yield\n 1 / 0\ndef test_{n}(hook): pass",
]


@pytest.mark.parametrize("seed", range(len(ENDINGS)))
def test_a_check_on_all_tests_agrees_with_the_exit_status_of_pytest(seed, tmp_path):
    chance = random.Random(seed)
    parts = [*chance.choices(HARMLESS, k=4), ENDINGS[seed]]
    chance.shuffle(parts)
    code = ["import pytest", "def test_first(): pass", *(part.format(n=n) for n, part in enumerate(parts))]
    (tmp_path / "test_run.py").write_text("\n".join(code))
    (tmp_path / "pytest.ini").write_text("[pytest]\njunit_logging = all")
    command = [sys.executable, "-m", "pytest", "--junitxml=r.xml"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    status = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, check=False
    ).returncode
    report = (tmp_path / "r.xml").read_text(encoding="utf-8")
    for pattern in ("*", "pytest", "test_run.py", "test_run.py::*"):
        assert outcome(pattern, report).result == ("fail" if status else "pass")
