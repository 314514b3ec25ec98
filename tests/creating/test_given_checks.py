"""`new evidence --check`."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.authoring.new.pack_results import PackContent, plan_result_pack
from forgeplan_lsp.features.creating.given_checks import read_given_checks
from tests.cli.test_mcp import call, converse
from tests.creating.test_new_evidence import JUNIT, REPORT, created, fields_of, new
from tests.histories import branched
from tests.workspaces import artifact, cli, in_memory, snapshot

PASSING = "{file: a.ts, contains: b c}"
FAILING = "{file: a.ts, lacks: b c}"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a.ts").write_text("import x from 'pg'\nb c\n")
    (tmp_path / "tsconfig.json").write_text('{"strict": true, "mode": "true", "size": 10, "a.b": 1.5}')
    (tmp_path / "junit.xml").write_text(REPORT)
    return branched(tmp_path, artifact("PRD-001", body="- FR-001: One.\n- FR-002: Two.\n"))


def verified(folder, *options):
    [pack] = cli(folder, "verify", *options, "--json").json["packs"]
    return pack["result"]


@pytest.mark.parametrize(
    "typed",
    [
        PASSING,
        "file: a.ts, contains: b c",
        "- file: a.ts, contains: 'b c'",
        "file: a.ts\ncontains: b c",
        "\ufefffile: a.ts\r\ncontains: b c\r\n",
        "\n    - file: a.ts\n      contains: b c\n  ",
        "checks:\n  # why\n  - file: a.ts\n    contains: |\n      b c\n",
        f"- {PASSING}",
        f"---\n{PASSING}",
        f"[{PASSING}, {PASSING}]",
        '{"file": "a.ts", "contains": "b\\u0020c"}',
    ],
)
def test_the_ways_to_type_a_check(typed):
    assert read_given_checks([], [typed], []) == [Check(file="a.ts", contains="b c")]


@pytest.mark.parametrize(
    ("check", "verdict", "result"), [(PASSING, "supports", "pass"), (FAILING, "refutes", "fail")]
)
def test_the_verdict_is_the_result(project, check, verdict, result):
    before = snapshot(project / ".forgeplan")
    assert f"+verdict: {verdict}" in new(project, "--check", check, "--dry-run").json["diff"]
    assert snapshot(project / ".forgeplan") == before
    assert new(project, "--check", check).status == 0
    assert fields_of(created(project)) == (verdict, 3, "test")
    assert created(project).declared.has_recorded_pass == (result == "pass")
    assert verified(project) == result


@pytest.mark.parametrize(
    ("test", "check", "verdict"),
    [
        ("test_evict", PASSING, "supports"),
        ("test_evict", FAILING, "refutes"),
        ("test_size", PASSING, "refutes"),
    ],
)
def test_with_tests_and_requirements(project, test, check, verdict):
    covering = "{test: test_evict_all, covers: FR-002}"
    new(project, "--test", test, "--check", check, "--check", covering, "--covers", "FR-001", *JUNIT)
    pack = created(project)
    assert fields_of(pack)[0] == verdict
    covers = [[cover.text for cover in check.covers] for check in pack.checks]
    assert covers == [["FR-001"], ["FR-001"], ["FR-002", "FR-001"]]
    assert verified(project, *JUNIT) == ("pass" if verdict == "supports" else "fail")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([" "], "is empty"),
        (["a.ts"], "needs `test:` or `file:`"),
        (["{file: a.ts, contain: b}"], "contains"),
        (["{file: a.ts, contains: b, c}"], "'c'"),
        (["{file: a.ts"], "not valid YAML"),
        (["file: a.ts\\ncontains: b"], "not valid YAML"),
        (["{file: a.ts, contains:\xa0b}"], "no-break space"),
        (["file: a.ts\ncontains: &mut self"], "YAML reads this as 'self'"),
        (["file: a.ts, contains: &mut self"], "YAML reads this as 'self'"),
        (["file: a.ts, lacks: color #fff"], "not valid YAML"),
        (['{file: a.ts, lacks: "a\\b"}'], "single quotes"),
        (["{file: a.ts, lacks: “pg”}"], "typographic"),
        (["{file: a.ts, lacks: \udcff}"], "Unicode"),
        (['{"file": "a.ts", "lacks": "\\u0001"}'], "reads back"),
        (["{file: a.ts, lacks_pattern: '(a'}"], "is invalid"),
        (["{file: ../a.ts}"], "outside the repository"),
        (["{file: b.ts, lacks: pg}"], "No file matches 'b.ts'"),
        (["file: a.ts, contains:b"], "No file matches"),
        (["{file: a.ts, contains: b, covers: FR-009}"], "FR-009"),
        (["{test: test_evict}"], "No test report"),
        (["{test: test_slow}", *JUNIT], "skipped"),
        ([PASSING, *JUNIT], "needs the test option"),
        ([PASSING, "--verdict", "supports"], "cannot be used together"),
    ],
)
def test_a_mistake_is_refused(project, options, message):
    before = snapshot(project / ".forgeplan")
    assert message in str(new(project, "--check", *options).json)
    assert snapshot(project / ".forgeplan") == before


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("file: a.ts\nlacks_pattern: ^\\s*import .* from [\"']pg[\"']", "fail"),
        ("{file: a.ts, contains_pattern: '^b\\s+c$', every: true}", "pass"),
        ('{"file": "a.ts", "lacks_pattern": "\\\\bmysql\\\\b"}', "pass"),
        ("file: tsconfig.json, key: strict, equals: true", "pass"),
        ("{file: tsconfig.json, key: strict, equals: 'true'}", "fail"),
        ("{file: tsconfig.json, key: mode, equals: 'true'}", "pass"),
        ("{file: tsconfig.json, key: size, at_most: 0}", "fail"),
        ("{file: tsconfig.json, key: [a.b], equals: 1.5}", "pass"),
        ("{file: tsconfig.json, key: other, absent: true}", "pass"),
    ],
)
def test_verify_agrees_on_patterns_and_keys(project, typed, result):
    assert new(project, "--check", typed).status == 0
    assert list(created(project).checks) == read_given_checks([], [typed], [])
    assert fields_of(created(project))[0] == {"pass": "supports", "fail": "refutes"}[result]
    assert verified(project) == result


def test_an_unknown_result_is_refused(project):
    (project / "a.ts").write_bytes(b"x" * (9 * 1024 * 1024))
    assert "has no result" in new(project, "--check", FAILING).json["error"]


def test_an_agent_passes_text_or_objects(project):
    check = [PASSING, {"file": "a.ts", "lacks": 'a\\b "c" # d', "covers": ["FR-001"]}]
    arguments = {"kind": "evidence", "title": "No pg", "link": ["informs:PRD-001"], "check": check}
    assert converse(project, lambda client: call(client, "forgeplan_new", **arguments))["written"]
    assert [it.contains or it.lacks for it in created(project).checks] == ["b c", 'a\\b "c" # d']
    assert verified(project) == "pass"


TEXT = st.text("ab1 \\\"'#:,.{}[]&*!|>-é😀\n\t", min_size=1).filter(str.strip)
VALUE = TEXT | st.sampled_from([True, False, None, 0, -1, 1.5, 1e-07, 1e30, "true", "null", "1", "1.10", ""])


def read_back(item):
    [check] = read_given_checks([], [{"file": "a.json", **item}], [])
    workspace = in_memory({})
    change = plan_result_pack(workspace, "EVID-001", "Title", [], PackContent(checks=[check])).change
    [written] = workspace.after(change).graph.resolve("EVID-001")[0].checks
    return written


@given(TEXT)
def test_text_reads_back(text):
    assert read_back({"contains": text}).contains == text.strip("\n")


@given(TEXT.filter(str.isprintable))
def test_a_pattern_reads_back(text):
    pattern = re.sub(r"[][\\.{}*|]", r"\\\g<0>", text).replace(r"\|", "[|]")
    assert read_back({"lacks_pattern": pattern}).lacks_pattern == pattern


@given(VALUE)
def test_a_value_reads_back_with_its_type(value):
    read = read_back({"key": "a", "equals": value}).written["equals"]
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    "check",
    [
        "file: tsconfig.json, key: strict, equals: true",
        "file: a.ts, lacks_pattern: my.ql",
        "file: a.ts, contains: b c, every: true",
    ],
)
def test_each_form_covers_a_requirement(project, check):
    new(project, "--check", f"{{{check}, covers: FR-002}}")
    rows = cli(project, "requirements", "PRD-001", "--json").json["requirements"]
    assert [row["state"] for row in rows] == ["open", "checked"]
