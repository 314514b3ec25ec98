"""Results that do not describe the code in the checkout."""

import shutil
import time

import pytest

from tests.histories import commit, git
from tests.verify.test_recording import edit, edit_and_commit, old_project, record
from tests.verify.test_verify import bucket, day, loaded, report
from tests.workspaces import cli

FAILING = '<testsuite><testcase name="test_cache"><failure/></testcase></testsuite>'


def gate(folder, *arguments):
    return cli(folder, "lint", "--since", "main", "--gate", "--junit", str(folder / "a.xml"), *arguments)


def add_file(folder):
    (folder / "fix.py").write_text("x")


def pause():
    """File dates come from a clock that ticks every few milliseconds."""
    time.sleep(0.02)


@pytest.mark.parametrize(
    ("change", "is_committed", "command", "is_current"),
    [
        (edit, False, ["stash"], False),
        (edit, True, ["checkout", "main"], False),
        (edit, True, ["reset", "--hard", "main"], False),
        (add_file, True, ["checkout", "main"], False),
        (edit, True, ["checkout", "-b", "other"], True),
    ],
)
def test_no_pass_is_recorded_after_git_replaces_the_tested_code(
    tmp_path, change, is_committed, command, is_current
):
    change(old_project(tmp_path))
    if is_committed:
        commit(tmp_path)
    report(tmp_path / "a.xml")
    pause()
    git(tmp_path, *command)
    record(tmp_path)
    assert loaded(tmp_path).declared.checked_at == (day(0) if is_current else None)


def test_a_report_can_be_restored_into_a_reused_checkout(tmp_path):
    edit_and_commit(old_project(tmp_path))
    git(tmp_path, "checkout", "main")
    shutil.copy2(tmp_path / "a.xml", tmp_path / "restored.xml")
    record(tmp_path, "--junit", str(tmp_path / "restored.xml"))
    assert loaded(tmp_path).declared.checked_at == day(-10)


def test_the_gate_takes_no_pass_from_an_out_of_date_report(tmp_path):
    assert "no result" not in gate(old_project(tmp_path)).out
    edit_and_commit(tmp_path)
    assert "no result for 1 test check. a.xml is out of date: app.py" in gate(tmp_path).out


def test_a_failure_in_an_out_of_date_report_counts_with_a_warning(tmp_path):
    (old_project(tmp_path) / "a.xml").write_text(FAILING)
    pause()
    edit_and_commit(tmp_path)
    result = gate(tmp_path)
    assert (result.status, "a.xml is out of date" in result.out) == (1, True)
    [warning] = record(tmp_path).json["warnings"]
    assert (warning.endswith("Run the tests again."), bucket(tmp_path)) == (True, "INVESTIGATE")


def test_the_gate_names_partial_as_the_cause_of_a_missing_result(tmp_path):
    (old_project(tmp_path) / "a.xml").write_text('<testsuite><testcase name="other"/></testsuite>')
    out = gate(tmp_path, "--partial").out
    assert ("without --partial" in out, "--junit" in out) == (True, False)


def test_renew_does_not_hide_a_recorded_failure(tmp_path):
    (old_project(tmp_path) / "a.xml").write_text(FAILING)
    record(tmp_path)
    result = cli(tmp_path, "renew", "EVID-001", "--until", "2999-01-01", "--reason", "x")
    assert (result.status, bucket(tmp_path)) == (1, "INVESTIGATE")
    assert "verify EVID-001 --record" in result.err


def test_renewal_is_not_advised_for_a_failed_pack_with_an_invalid_check(tmp_path):
    (old_project(tmp_path) / "a.xml").write_text(FAILING)
    record(tmp_path)
    file = tmp_path / ".forgeplan" / loaded(tmp_path).path
    file.write_text(file.read_text().replace("test:", "tset:", 1))
    assert loaded(tmp_path).checks[0].error
    result = cli(tmp_path, "next")
    assert (result.status, "Renew" in result.out) == (0, False)
