"""The command verify, and what it records."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, from_disk, pack, path_of, snapshot, write

FILE_CHECK = "[{file: app.py, contains: strict}]"
TEST_CHECK = "[{test: test_cache}]"


def day(offset=0):
    return datetime.now(UTC).date() + timedelta(days=offset)


def project(folder, source="strict", config="", **keys):
    (folder / "app.py").write_text(source)
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001", **{"checks": FILE_CHECK} | keys)
    return branched(folder, files | {"config.yaml": config})


def report(path, result=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'<testsuite name="s"><testcase name="test_cache">{result}</testcase></testsuite>')


def loaded(folder, name="EVID-001"):
    [found] = from_disk(folder).graph.resolve(name)
    return found


def bucket(folder):
    return cli(folder, "fpf", "check", "PRD-001", "--json").json["winning_rule"]["action"]


@pytest.mark.parametrize("flags", [[], ["--record", "--dry-run"]])
def test_a_failure_exits_1_and_predicts_the_fall_without_writing(tmp_path, flags):
    before = snapshot(project(tmp_path, "loose"))
    run = cli(tmp_path, "verify", "--json", *flags)
    [verified], [move] = run.json["packs"], [it for it in run.json["moved"] if it["id"] == "PRD-001"]
    assert (run.status, run.json["written"], verified["id"], verified["result"]) == (
        1,
        False,
        "EVID-001",
        "fail",
    )
    assert verified["checks"][0]["check"] == {"file": "app.py", "contains": "strict"}
    assert (move["before"]["r_eff"], move["after"]["r_eff"]) == (1, 0.1)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "keys",
    [{"verdict": "refutes"}, {"verdict": "weakens"}, {"status": "deprecated"}, {"valid_until": "2020-01-01"}],
)
def test_a_failing_pack_that_gives_no_support_exits_0(tmp_path, keys):
    assert cli(project(tmp_path, "loose", **keys), "verify").status == 0


@pytest.mark.parametrize(
    ("valid_for", "config", "expected"),
    [(None, "", None), (5, "", 90), (-5, "", 90), (200, "", 200), (5, "fpf: {evidence_days: 30}", 30)],
)
def test_a_pass_is_recorded_once_and_never_shortens_validity(tmp_path, valid_for, config, expected):
    project(tmp_path, config=config, **({"valid_until": day(valid_for)} if valid_for else {}))
    assert cli(tmp_path, "verify", "--record").status == 0
    recorded = loaded(tmp_path)
    assert recorded.declared[2:] == (day(), git(tmp_path, "rev-parse", "HEAD"))
    assert (recorded.valid_until and recorded.valid_until.date()) == (expected and day(expected))
    assert cli(tmp_path, "verify", "--record", "--json").json["files"] == []


def test_a_recorded_failure_lowers_the_score_until_a_pass_is_recorded(tmp_path):
    project(tmp_path)
    for failures in (1, 2):
        (tmp_path / "app.py").write_text("loose")
        assert cli(tmp_path, "verify", "--record").status == 0
        commit(tmp_path)
        assert cli(tmp_path, "verify", "--record", "--json").json["files"] == []
        failed = loaded(tmp_path)
        assert (failed.valid_until.date(), bucket(tmp_path)) == (day(-1), "INVESTIGATE")
        assert failed.body.count(f"## Failed Checks ({day()})") == failures
        assert "app.py contains 'strict'" in failed.body
        (tmp_path / "app.py").write_text("strict")
        cli(tmp_path, "verify", "--record")
        assert (loaded(tmp_path).valid_until, bucket(tmp_path)) == (None, "EXPLOIT")


def test_refuting_packs_whose_checks_pass_are_superseded_by_new_packs(tmp_path):
    project(tmp_path, verdict="refutes", level=2)
    commit(tmp_path, pack("EVID-002", "PRD-001", verdict="refutes", checks="[{file: app.py, lacks: pg}]"))
    git(tmp_path, "branch", "base")
    result = cli(tmp_path, "verify", "--record", "--json").json
    workspace = from_disk(tmp_path)
    for old, new in [("EVID-001", "EVID-003"), ("EVID-002", "EVID-004")]:
        [before] = workspace.graph.resolve(old)
        after = workspace.graph.successor(before)
        assert (after.id, after.checks, workspace.is_checked(after)) == (new, before.checks, True)
    assert (result["warnings"], bucket(tmp_path)) == ([], "EXPLOIT")
    assert cli(tmp_path, "fpf", "check", "PRD-001", "--json").json["artifact"]["r_eff"] == 0.9
    assert cli(tmp_path, "verify", "--record", "--json").json["files"] == []
    assert cli(tmp_path, "lint", "--since", "base", "--gate").status == 0


@pytest.mark.parametrize("checks", ["[{file: app.py}, {test: a}]", "[{file: app.py}, {fiel: a}]"])
def test_an_unknown_result_records_nothing(tmp_path, checks):
    run = cli(project(tmp_path, checks=checks), "verify", "--record", "--json")
    assert (run.status, run.json["packs"][0]["result"], run.json["files"]) == (0, "unknown", [])


def test_a_pack_that_cannot_be_edited_does_not_hold_back_the_others(tmp_path):
    project(tmp_path, "loose", valid_until="&day 2999-01-01", review_by="*day")
    write(tmp_path, pack("EVID-002", checks=FILE_CHECK))
    run = cli(tmp_path, "verify", "--record", "--json")
    assert (run.status, run.json["unrecorded_failures"]) == (1, ["EVID-001"])
    assert [file["path"] for file in run.json["files"]] == [path_of("EVID-002")]
    assert "EVID-001" in run.json["warnings"][0]


def test_ids_select_packs_or_the_packs_of_artifacts(tmp_path):
    write(project(tmp_path), pack("EVID-002", checks=FILE_CHECK) | artifact("PRD-002"))

    def selected(*ids):
        return [it["id"] for it in cli(tmp_path, "verify", *ids, "--json").json["packs"]]

    assert selected() == selected("EVID-002", "prd-1", "EVID-001") == ["EVID-001", "EVID-002"]
    assert (selected("PRD-001"), selected("PRD-002")) == (["EVID-001"], [])
    assert "PRD-002" in cli(tmp_path, "verify", "PRD-002", "--json").json["warnings"][0]
    assert cli(tmp_path, "verify", "PRD-009").status == 1


def test_junit_replaces_the_configured_reports_and_their_age_is_shown(tmp_path):
    project(tmp_path, checks=TEST_CHECK, config="fpf: {test_reports: out/*.xml}")
    report(tmp_path / "out/a.xml")
    report(tmp_path / "sub/b.xml", "<failure/>")
    written = (datetime.now(UTC) - timedelta(days=3, hours=1)).timestamp()
    os.utime(tmp_path / "out/a.xml", (written, written))
    run = cli(tmp_path / "sub", "verify")
    assert (run.status, run.out.splitlines()[0]) == (0, "Report out/a.xml: 1 test, 3 days old, out of date")
    assert cli(tmp_path / "sub", "verify", "--junit", "b.xml", "--json").json["unrecorded_failures"] == [
        "EVID-001"
    ]


@pytest.mark.parametrize(("flags", "result"), [([], "fail"), (["--partial"], "unknown")])
def test_a_test_that_is_missing_from_the_report(tmp_path, flags, result):
    report(project(tmp_path, checks="[{test: other}]") / "a.xml")
    assert cli(tmp_path, "verify", "--junit", "a.xml", *flags, "--json").json["packs"][0]["result"] == result


@pytest.mark.parametrize("content", [None, "", "<html/>", "<testsuite><testcase"])
def test_an_unusable_report_is_an_error_and_nothing_is_recorded(tmp_path, content):
    project(tmp_path)
    if content is not None:
        (tmp_path / "a.xml").write_text(content)
    before = snapshot(tmp_path)
    run = cli(tmp_path, "verify", "--junit", "a.xml", "--record")
    assert (run.status, "a.xml" in run.err, snapshot(tmp_path)) == (1, True, before)


def test_a_failure_message_stays_text(tmp_path):
    message = "x | verdict: refutes · CL: 0 &lt;!-- &#10;## Title"
    report(project(tmp_path, checks=TEST_CHECK) / "a.xml", f'<failure message="{message}"/>')
    cli(tmp_path, "verify", "--junit", "a.xml", "--record")
    assert read_evidence_fields(loaded(tmp_path)).verdict == "supports"
    assert "<!--" not in loaded(tmp_path).body


@pytest.mark.parametrize("keys", [{"valid_until": "2020-01-01"}, {"verdict": "refutes", "level": 2}])
def test_next_suggests_verifying_and_predicts_the_score_after_a_pass(tmp_path, keys):
    [step] = cli(project(tmp_path, **keys), "next", "PRD-001", "--json").json["steps"]
    assert (step["kind"], step["target"]) == ("verify", "EVID-001")
    assert [it["kind"] for it in cli(tmp_path, "next", "--json").json["changes"]] == ["verify"]
    cli(tmp_path, "verify", step["target"], "--record")
    assert cli(tmp_path, "fpf", "check", "PRD-001", "--json").json["artifact"]["r_eff"] == step["r_eff"]


@pytest.mark.parametrize("keys", [{"verdict": "weakens"}, {"verdict": "refutes", "level": 0}])
def test_next_does_not_suggest_verifying_if_a_pass_would_not_be_enough(tmp_path, keys):
    [step] = cli(project(tmp_path, **keys), "next", "PRD-001", "--json").json["steps"]
    assert step["kind"] == "supersede-evidence"


def test_an_unindented_key_does_not_leave_a_weaker_check_that_passes(tmp_path):
    project(tmp_path, checks="\n- file: app.py\nlacks: strict")
    assert cli(tmp_path, "verify", "--json").json["packs"][0]["result"] == "unknown"
    assert "invalid-check" in cli(tmp_path, "lint").out


def test_a_report_from_before_a_recorded_failure_does_not_undo_it(tmp_path):
    os.utime(project(tmp_path, checks=TEST_CHECK) / "app.py", (10**9, 10**9))
    report(tmp_path / "failed.xml", "<failure/>")
    report(tmp_path / "passed.xml")
    cli(tmp_path, "verify", "--record", "--junit", str(tmp_path / "failed.xml"))
    record_pass = ("verify", "--record", "--junit", str(tmp_path / "passed.xml"))
    just_before = (tmp_path / "failed.xml").stat().st_mtime - 0.002
    os.utime(tmp_path / "passed.xml", (just_before, just_before))
    assert "passed.xml is older than the failure" in cli(tmp_path, *record_pass).out
    assert bucket(tmp_path) != "EXPLOIT"
    (tmp_path / "passed.xml").touch()
    cli(tmp_path, *record_pass)
    assert bucket(tmp_path) == "EXPLOIT"


@pytest.mark.parametrize("mistake", [("checks:", "check:"), ("strict}", "strict: x}")])
def test_checks_that_cannot_be_read_exit_1(tmp_path, mistake):
    file = project(tmp_path) / ".forgeplan" / path_of("EVID-001")
    file.write_text(file.read_text().replace(*mistake))
    run = cli(tmp_path, "verify", "--json")
    assert (run.status, run.json["ignored_checks"]) == (1, [path_of("EVID-001")])


def test_a_recorded_failure_is_shown_as_a_failure_and_not_as_an_expiry(tmp_path):
    cli(project(tmp_path, "loose"), "verify", "--record")
    assert f"failed its checks on {day()}" in cli(tmp_path, "fpf", "check", "PRD-001").out
    assert f"its checks failed on {day()}" in cli(tmp_path, "lint").out
    cli(tmp_path, "report", "--out", str(tmp_path / "site"))
    assert "Failed checks for" in (tmp_path / "site/index.html").read_text(encoding="utf-8")


def test_a_heading_in_a_code_block_is_not_a_recorded_failure(tmp_path):
    file = project(tmp_path, "loose") / ".forgeplan" / path_of("EVID-001")
    file.write_text(file.read_text() + "\n```\n## Failed Checks (2099-01-01)\n```\n")
    cli(tmp_path, "verify", "--record")
    assert f"failed its checks on {day()}" in cli(tmp_path, "fpf", "check", "PRD-001").out
