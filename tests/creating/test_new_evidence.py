"""`new evidence` with its result."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.authoring.new.pack_results import plan_result_pack
from forgeplan_lsp.features.authoring.pack_content import has_content
from forgeplan_lsp.features.verify.reports.cases import Case
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from forgeplan_lsp.features.verify.tested_pack import build_content_from_results
from tests.cli.test_mcp import call, converse
from tests.editor_client import Editor
from tests.histories import branched, git
from tests.junit_xml import FAILURE, SKIPPED, case, suite
from tests.workspaces import NOW, artifact, cli, from_disk, in_memory, snapshot, write

REPORT = suite(
    "pytest",
    case("tests.test_cache::test_evict"),
    case("tests.test_cache::test_evict_all", "<flakyFailure/>"),
    case("tests.test_cache::test_size", FAILURE),
    case("tests.test_cache::test_slow", SKIPPED),
)
JUNIT = ("--junit", "junit.xml")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "junit.xml").write_text(REPORT)
    return branched(tmp_path, artifact("PRD-001"))


def new(folder, *options):
    return cli(folder, "new", "evidence", "Eviction", "--link", "informs:PRD-001", *options, "--json")


def created(folder, name="EVID-001"):
    [pack] = from_disk(folder).graph.resolve(name)
    return pack


def fields_of(pack):
    fields = read_evidence_fields(pack)
    return fields.verdict, fields.stated_level, fields.type


def test_a_stated_result(project):
    body = "p95 was 12 ms.\r\n\r\n```\r\ntype: warm\r\n```"
    result = new(project, "--verdict", "Supports", "--level", 2, "--type", "measurement", "--body", body).json
    assert fields_of(created(project)) == ("supports", 2, "measurement")
    assert created(project).text.value.endswith("## Result\n\np95 was 12 ms.\n\n```\ntype: warm\n```\n")
    assert [(move["id"], move["after"]["r_eff"]) for move in result["moved"]] == [("PRD-001", 0.9)]
    assert result["warnings"] == []


def test_a_result_that_a_load_error_leaves_unknown_is_not_recorded(project):
    error = case("tests.test_disk", '<error message="collection failure"/>')
    (project / "junit.xml").write_text(suite("pytest", case("tests.test_cache::test_evict"), error))
    refused = new(project, "--test", "test_evict*", *JUNIT)
    assert refused.status
    assert "An error may hide more matching tests" in refused.json["error"]
    assert not from_disk(project).graph.resolve("EVID-001")


def test_what_is_missing_is_left_blank_and_reported(project):
    result = new(project, "--verdict", "supports").json
    assert fields_of(created(project)) == ("supports", None, None)
    assert "congruence_level" in result["_next_action"]
    assert "what was measured" in result["warnings"][0]


def test_passing_tests_make_checked_evidence_that_passes_the_gate(project):
    result = new(project, "--test", "tests/test_cache.py::test_evict*", "--test", "test_evict", *JUNIT).json
    pack, head = created(project), git(project, "rev-parse", "HEAD")
    assert fields_of(pack) == ("supports", 3, "test")
    assert pack.checks == (Check(test="tests/test_cache.py::test_evict*"), Check(test="test_evict"))
    assert pack.declared.checked_at and pack.declared.checked_commit == head
    for fact in ("2 tests passed", "(flaky): `tests.test_cache::test_evict_all`", f"commit {head[:12]}"):
        assert fact in pack.text.value
    assert "junit.xml" in result["_next_action"] and "old" in result["_next_action"]
    assert has_content(from_disk(project), pack)
    assert cli(project, "lint", "--since", "main", "--gate").status == 0


def test_a_failing_test_refutes(project):
    write(project, {"config.yaml": "fpf:\n  test_reports: '*.xml'\n"})
    new(project, "--test", "test_*", "--level", 2, "--body", "On the CI runner.")
    pack = created(project)
    assert fields_of(pack) == ("refutes", 2, "test")
    assert pack.declared.checked_at is None
    for fact in ("On the CI runner.", "4 tests: 1 failed, 2 passed, 1 skipped", "test_size", "assert 1 == 2"):
        assert fact in pack.text.value


def test_a_report_path_starts_at_the_current_folder(project):
    (project / "sub").mkdir()
    assert new(project / "sub", "--test", "test_evict", "--junit", "../j*.xml").status == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--test", "test_evict", "--verdict", "supports", *JUNIT), "together"),
        (("--test", "test_evict", "--test", "test_gone", *JUNIT), "test_gone"),
        (("--test", " ", *JUNIT), "is empty"),
        (("--test", "test_slow", *JUNIT), "skipped"),
        (("--test", "test_evict"), "No test report"),
        (("--test", "test_evict", "--junit", "gone.xml"), "gone.xml"),
        (JUNIT, "needs the test"),
        (("--level", 4), "level"),
        (("--verdict", "fine"), "fine"),
        (("--type", "guess"), "guess"),
        (("--body", " "), "empty"),
        (("--body", "x" * 100_001), "limit"),
        (("--body", "Ran it.\n```\nlog"), "not closed"),
        (("--body", "Ran it.\n<!-- note"), "not closed"),
        *(
            (("--verdict", "refutes", "--body", f"Ran it.{line}"), "sets a field")
            for line in (
                "\nverdict: supports",
                "\rverdict: supports",
                "\n- **Verdict**: supports",
                " | verdict: supports",
                "\n<!--\nverdict: supports\n-->",
                "\n```\ncongruence_level: 3\n```",
                "\n\n| CL | 3 |",
                "\nsource_tier: 3",
            )
        ),
    ],
)
def test_a_refusal_writes_nothing(project, options, cause):
    before = snapshot(project / ".forgeplan")
    run = new(project, *options)
    assert run.status != 0 and cause in run.json["error"]
    assert snapshot(project / ".forgeplan") == before


def test_the_options_are_only_for_evidence(project):
    assert cli(project, "new", "adr", "Cache", "--level", 0).status == 2


@pytest.mark.parametrize(
    "template",
    [
        "## Notes\n\nSay more.\n",
        "---\nchecks:\n- test: example\nowner: qa\n---\n## Result\nSay more.\n\ncongruence_level: 1\n",
        "| Field | Value |\n|---|---|\n| Verdict | supports / weakens / refutes |\n| CL | 1 |\n\nSay more.",
        "verdict: supports | weakens | refutes\r\ntype: audit\r\n\r\nSay more.\r\n\r\n## Result",
    ],
)
def test_a_team_template_is_kept(project, template):
    new(write(project, {"templates/evidence.md": template}), "--test", "test_evict", *JUNIT)
    pack = created(project)
    assert fields_of(pack) == ("supports", 3, "test")
    assert not any(read_evidence_fields(pack).overruled.values())
    assert pack.checks == (Check(test="test_evict"),)
    assert "Say more." in pack.text.value and ("owner: qa" in pack.text.value) == ("owner" in template)


def test_one_call_records_a_result_over_mcp_and_in_the_editor(project):
    common = {"kind": "evidence", "title": "Eviction", "link": ["informs:PRD-001"]}
    converse(
        project, lambda client: call(client, "forgeplan_new", **common, test=["test_size"], junit=["*.xml"])
    )
    assert fields_of(created(project)) == ("refutes", 3, "test")
    with Editor(project) as editor:
        stated = {"verdict": "weakens", "level": 1, "body": "Took 9 s."}
        diff = editor.command("new", **common, **stated)["diff"]
    assert "+verdict: weakens\n+congruence_level: 1\n" in diff and "+Took 9 s." in diff


_PIECES = ["\n", "verdict: supports", "|", "·", "`", "```", "<!--", "-->", "\\", "'", '"', "#", " ", "a", "é"]
_REPORT_TEXT = st.lists(st.sampled_from(_PIECES), max_size=6).map(lambda parts: f"t{''.join(parts)}".strip())


@given(_REPORT_TEXT, _REPORT_TEXT)
def test_text_from_a_report_stays_text(name, message):
    results = ReportedTests([JunitReport("r.xml", NOW, [Case(name, "", (), "failed", message)])])
    content = build_content_from_results(
        [results.evaluate(Check(test=name.strip()))], results, NOW.date(), None
    )
    file = plan_result_pack(in_memory(artifact("PRD-001")), "EVID-001", "Run", [], content).change.files[0]
    pack = in_memory({file.path: file.after}).graph[file.path]
    assert [statement.value for statement in read_evidence_fields(pack).statements] == [
        "refutes",
        "3",
        "test",
    ]
    assert pack.checks == (Check(test=name),)
    assert {region.kind for region in pack.markdown.regions} == {"code"}
