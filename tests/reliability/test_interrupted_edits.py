"""Operations that are killed, that fail half way, and that race."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from forgeplan_lsp.store.disk import journal
from tests.editor_client import COMMAND, Editor
from tests.histories import branched, git
from tests.support import WINDOWS
from tests.workspaces import artifact, cli, pack, snapshot, write

RENAME = ("rename", "ADR-001", "ADR-002")
CALLS = 100 if WINDOWS else 160  # Windows does not sync folders
# Kills itself at the given one of the system calls that complete a write.
DYING = """
import os, sys
from forgeplan_lsp.cli.main import main
left = int(sys.argv[1])
def fatal(call):
    def counted(*arguments):
        global left
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)  # SIGKILL, or on Windows a sudden end with that status
        return call(*arguments)
    return counted
os.fsync, os.replace, os.rename = map(fatal, (os.fsync, os.replace, os.rename))
main(sys.argv[2:])
"""


def cited_widely(folder):
    files = artifact("ADR-001") | {"state/ADR-001.yaml": "artifact_id: ADR-001\ncurrent_phase: code\n"}
    for number in range(1, 51):
        files |= pack(f"EVID-{number:03}", "ADR-001", body="About ADR-001.\n" * number)
    return write(folder, files)


@pytest.fixture
def outcomes(tmp_path):
    folder = cited_widely(tmp_path / "whole")
    old = snapshot(folder)
    cli(folder, *RENAME)
    return old, snapshot(folder)


def killed_at(call, folder):
    run = subprocess.run([sys.executable, "-c", DYING, str(call), *RENAME], cwd=cited_widely(folder))
    assert abs(run.returncode) == 9
    return folder


def without_litter(folder):
    return {path: raw for path, raw in snapshot(folder).items() if not path.endswith(".forgeplan-lsp.tmp")}


def artifacts_in(folder):
    return {path: raw for path, raw in without_litter(folder).items() if journal.FOLDER not in path}


@pytest.mark.parametrize("call", [0, 1, 2, 5, 6, 7, *random.Random(1).sample(range(8, CALLS), 6)])
def test_after_a_kill_the_next_write_finds_all_old_or_all_new(tmp_path, outcomes, call):
    folder = killed_at(call, tmp_path / "killed")
    assert cli(folder, "lint", "--fix").err == ""
    assert without_litter(folder) == outcomes[call > 4]


def test_the_next_edit_finishes_an_interrupted_edit_and_reports_that(tmp_path):
    result = cli(killed_at(60, tmp_path), "deprecate", "ADR-002", "--reason", "x", "--json").json
    assert "interrupted" in result["warnings"][-1]
    assert cli(tmp_path, "fpf", "check", "ADR-002", "--json").json["score"]["link_count"] == 50


def test_a_read_command_reports_an_interrupted_edit_and_writes_nothing(tmp_path):
    before = snapshot(killed_at(60, tmp_path))
    cli(tmp_path, "list")
    cli(tmp_path, "deprecate", "ADR-002", "--reason", "x", "--dry-run")
    linted = cli(tmp_path, "lint")
    assert linted.status == 1 and "was interrupted" in linted.out and "lint --fix" in linted.out
    with Editor(tmp_path) as editor:
        assert editor.command("fpfCheck", id="ADR-002")["unreadable_files"] == [journal.FOLDER]
    assert snapshot(tmp_path) == before


def test_after_a_later_edit_nothing_is_changed_and_the_file_is_reported(tmp_path):
    before = artifacts_in(write(killed_at(60, tmp_path), {"evidence/EVID-050.md": "mine"}))
    refused = cli(tmp_path, "new", "note", "Idea")
    assert refused.status == 1 and "Changed since: evidence/EVID-050.md" in refused.err
    assert without_litter(tmp_path) == before
    assert cli(tmp_path, "new", "note", "Idea").status == 0


@pytest.mark.parametrize("cleaned", [False, True])
def test_after_a_reset_no_part_is_applied_again(tmp_path, cleaned):
    killed_at(60, branched(cited_widely(tmp_path), {}))
    git(tmp_path, "reset", "--hard")
    if cleaned:
        (tmp_path / ".forgeplan/adrs/ADR-002.md").unlink()
    before = artifacts_in(write(tmp_path, pack("EVID-003", "ADR-001")) / ".forgeplan")
    assert "no file was changed" in cli(tmp_path, "lint", "--fix").err
    assert without_litter(tmp_path / ".forgeplan") == before


def test_neither_a_clone_nor_a_copy_finishes_an_interrupted_edit(tmp_path):
    original = killed_at(60, branched(cited_widely(tmp_path / "original"), {}))
    git(original, "add", "--all", "--force")
    git(original, "commit", "-m", "Half")
    git(tmp_path, "clone", "original", "clone")
    shutil.copytree(original, tmp_path / "copy")
    assert not (tmp_path / "clone/.forgeplan" / journal.FOLDER).exists()
    before = artifacts_in(tmp_path / "copy/.forgeplan")
    cli(tmp_path / "copy", "lint", "--fix")
    assert artifacts_in(tmp_path / "copy/.forgeplan") == before


def test_a_full_disk_is_reported_and_the_next_run_completes(tmp_path, outcomes, monkeypatch):
    folder, real = cited_widely(tmp_path / "full"), journal.write_atomically

    def failing(path, content):
        if path.name == "EVID-020.md":
            raise OSError(28, "No space left on device")
        real(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(journal, "write_atomically", failing)
        assert "No space left" in cli(folder, *RENAME).err
    cli(folder, "lint", "--fix")
    assert snapshot(folder) == outcomes[1]


@pytest.mark.parametrize("command", [["list"], ["lint"], ["lint", "--fix"]])
def test_a_committed_journal_is_an_ordinary_file(tmp_path, command):
    files = [["prds/gone.md", "prds/gone.md", "0", "x"], ["prds/new.md", "prds/new.md", None, "x"]]
    before = snapshot(write(tmp_path, {".forgeplan-lsp.journal": json.dumps({"version": 1, "files": files})}))
    assert cli(tmp_path, *command).status == 0
    assert snapshot(tmp_path) == before


def test_eight_concurrent_commands_get_different_numbers(tmp_path):
    command = [*COMMAND, "new", "prd", "Same title", "--json"]
    runs = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(8)]
    assert sorted(json.loads(run.communicate()[0])["id"] for run in runs) == [
        f"PRD-00{it}" for it in range(1, 9)
    ]
    assert len(list(tmp_path.glob(".forgeplan/prds/*"))) == 8


def test_a_file_that_changes_while_the_lock_is_awaited_is_refused(tmp_path):
    write(tmp_path, artifact("ADR-001"))
    with FileLock(tmp_path / ".forgeplan/.lock"):
        run = subprocess.Popen(
            [*COMMAND, "deprecate", "ADR-001", "--reason", "x"], cwd=tmp_path, stderr=subprocess.PIPE
        )
        assert run.stderr.readline().startswith(b"Waiting for another")
        edited = snapshot(write(tmp_path, artifact("ADR-001", body="Mine")))
    assert b"has changed since it was read" in run.communicate()[1]
    assert snapshot(tmp_path) == edited
