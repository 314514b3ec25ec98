"""When a result is recorded, with which date, and how a pack recovers."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest

from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.features.verify.evidence_basis import classify_basis
from tests.histories import branched, commit, git
from tests.verify.test_verify import FILE_CHECK, TEST_CHECK, bucket, day, loaded, project, report
from tests.workspaces import NOW, artifact, cli, from_disk, in_memory, pack, path_of, snapshot, write


def age(file, days):
    moment = (datetime.now(UTC) - timedelta(days=days)).timestamp()
    os.utime(file, (moment, moment))


def record(folder, *arguments):
    return cli(folder, "verify", "--record", "--json", *arguments)


def old_project(folder, **keys):
    """The code was written 400 days ago, and a passing report 10 days ago."""
    (folder / "app.py").write_text("strict")
    (folder / ".gitignore").write_text("*.xml")
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001", checks=TEST_CHECK, **keys)
    branched(folder, files | {"config.yaml": "fpf: {test_reports: [a.xml]}"}, date=day(-400))
    report(folder / "a.xml")
    for name, days in [("app.py", 400), (".gitignore", 400), ("a.xml", 10)]:
        age(folder / name, days)
    return folder


def edit(folder):
    (folder / "app.py").write_text("changed")


def edit_and_commit(folder):
    edit(folder)
    commit(folder)


def delete(folder):
    (folder / "app.py").unlink()


def edit_then_test_then_commit(folder):
    edit(folder)
    age(folder / "app.py", 11)
    commit(folder)


def check_out_afresh(folder):
    (folder / "app.py").touch()


def add_untracked_file(folder):
    (folder / "notes.txt").write_text("x")


def commit_an_artifact(folder):
    commit(folder, artifact("PRD-002"))


@pytest.mark.parametrize(
    ("change", "is_current"),
    [
        (edit, False),
        (edit_and_commit, False),
        (delete, False),
        (edit_then_test_then_commit, True),
        (check_out_afresh, True),
        (add_untracked_file, True),
        (commit_an_artifact, True),
    ],
)
def test_a_pass_needs_a_current_report_and_has_its_date(tmp_path, change, is_current):
    change(old_project(tmp_path))
    [used] = record(tmp_path).json["reports"]
    expected = day(-10) if is_current else None
    assert (used["out_of_date"] is None, loaded(tmp_path).declared.checked_at) == (is_current, expected)

    created = cli(tmp_path, "new", "evidence", "Cache", "--test", "test_cache")
    if is_current:
        assert loaded(tmp_path, "EVID-002").declared.checked_at == expected
    else:
        assert (created.status, "a.xml is out of date: app.py" in created.err) == (1, True)


def test_an_old_report_does_not_renew_a_pack_as_of_today(tmp_path):
    age(old_project(tmp_path, valid_until=day(-350)) / "a.xml", 300)
    record(tmp_path)
    assert (loaded(tmp_path).valid_until.date(), bucket(tmp_path)) == (day(-210), "INVESTIGATE")


@pytest.mark.parametrize(
    ("passed", "expires", "is_due"),
    [
        (-1, None, False),
        (-30, 200, False),
        (-31, None, True),
        (-1, 31, False),
        (-1, 30, True),
        (5, None, True),
    ],
)
def test_without_an_id_a_pass_is_written_only_when_it_is_due(tmp_path, passed, expires, is_due):
    project(tmp_path, checked_at=day(passed), **({"valid_until": day(expires)} if expires else {}))
    assert bool(record(tmp_path).json["files"]) == is_due
    record(tmp_path, "EVID-001")
    assert loaded(tmp_path).declared.checked_at == day()


def test_two_branches_that_each_record_merge_without_a_conflict(tmp_path):
    write(project(tmp_path), pack("EVID-002", checks="[{file: gone.py}]"))
    commit(tmp_path, pack("EVID-003", checks=FILE_CHECK, checked_at=day(-9), valid_until=day(81)))
    record(tmp_path)
    start = commit(tmp_path, pack("EVID-004", checks="[{file: also_gone.py}]"))
    for branch, name in [("one", "EVID-010"), ("two", "EVID-020")]:
        git(tmp_path, "switch", "-c", branch, start)
        (tmp_path / f"{branch}.py").write_text(branch)
        commit(tmp_path, pack(name, "PRD-001", checks=FILE_CHECK))
        written = {file["path"] for file in record(tmp_path).json["files"]}
        assert written == {path_of("EVID-004"), path_of(name)}
        commit(tmp_path)
    git(tmp_path, "merge", "--no-edit", "one")
    assert record(tmp_path).json["files"] == []


@pytest.mark.parametrize(("days", "is_checked"), [(90, True), (91, False)])
def test_a_pack_is_checked_for_evidence_days_and_keeps_its_score(days, is_checked):
    workspace = in_memory(pack("EVID-001", checks=FILE_CHECK, checked_at=NOW.date()))
    evidence = workspace.graph[path_of("EVID-001")]
    touched = workspace.set_time(NOW + timedelta(days=days))
    assert (workspace.is_checked(evidence), workspace.pack_score(evidence)) == (is_checked, 1)
    assert (evidence.path in touched) != is_checked


def test_checks_that_only_name_files_guard_a_pack_but_do_not_make_it_checked(tmp_path):
    record(project(tmp_path, checks="[{file: app.py}]", valid_until=day(5)))
    workspace, evidence = from_disk(tmp_path, datetime.now(UTC)), loaded(tmp_path)
    assert (classify_basis(workspace, evidence).label, evidence.valid_until.date()) == ("stated", day(5))
    (tmp_path / "app.py").unlink()
    assert cli(tmp_path, "verify").status == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_pack_that_recovers_has_the_expiry_of_one_that_never_failed(tmp_path, seed):
    rng = random.Random(seed)
    expiry = [None, day(5), day(300)][seed % 3]
    keys = {"valid_until": expiry} if expiry else {}
    project(tmp_path, checks="[{file: app.py, contains: strict}, {file: app.py, lacks: pg}]", **keys)
    write(tmp_path, pack("EVID-002", checks="[{file: app.py, lacks: never}]", **keys))
    for source in ["loose", *rng.choices(["strict", "loose", "strict pg", "pg"], k=4), "strict"]:
        (tmp_path / "app.py").write_text(source)
        record(tmp_path)
        evidence = loaded(tmp_path)
        assert (open_failure(evidence, datetime.now(UTC)) is None) == (source == "strict")
    assert evidence.valid_until == loaded(tmp_path, "EVID-002").valid_until
    assert evidence.body.endswith(f"## Checks Pass Again ({day()})\n\nThe checks that failed pass again.\n")


def test_a_missing_report_does_not_stop_a_failed_file_check_from_being_recorded(tmp_path):
    project(tmp_path, "loose", config="fpf: {test_reports: [a.xml]}")
    write(tmp_path, pack("EVID-002", checks=TEST_CHECK))
    run = record(tmp_path)
    assert (run.status, "a.xml" in run.json["report_error"], bucket(tmp_path)) == (1, True, "INVESTIGATE")
    before = snapshot(tmp_path)
    assert (record(tmp_path).status, snapshot(tmp_path)) == (1, before)


def test_a_failure_is_named_for_the_pack_and_its_decision(tmp_path):
    record(project(tmp_path, "loose"))
    rows = {line.split()[0]: line for line in cli(tmp_path, "list").out.splitlines() if line}
    assert "checks failed" in rows["PRD-001"]
    assert f"checks failed, {day()}" in rows["EVID-001"]
    cli(tmp_path, "report", "--out", str(tmp_path / "site"))
    pages = {page.stem.lower(): page.read_text(encoding="utf-8") for page in tmp_path.glob("site/*.html")}
    for name in ("prd-001", "evid-001"):
        assert f"checks failed, {day()}" in pages[name]
        assert "someone’s word" not in pages[name]
    assert "Checks&nbsp;failed" in pages["index"]
