"""Operations that are killed, that fail half way, and that race."""

import json
import random
import subprocess
import sys

import pytest
from filelock import FileLock

from forgeplan_lsp.store import journal
from tests.editor_client import COMMAND, Editor
from tests.support import WINDOWS
from tests.workspaces import artifact, cli, pack, snapshot, write

RENAME = ("rename", "ADR-001", "ADR-002")
CALLS = 100 if WINDOWS else 160  # Windows does not sync folders
# Dies at the given call of those by which a write becomes real.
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


@pytest.mark.parametrize("call", [0, 1, 2, 5, 6, 7, *random.Random(1).sample(range(8, CALLS), 6)])
def test_after_a_kill_the_next_run_finds_all_old_or_all_new(tmp_path, outcomes, call):
    folder = killed_at(call, tmp_path / "killed")
    assert cli(folder, "list").err == ""
    assert without_litter(folder) == outcomes[call > 4]


def test_the_server_completes_it_too(tmp_path, outcomes):
    with Editor(killed_at(60, tmp_path / "killed")) as editor:
        assert editor.command("fpfCheck", id="ADR-002")["score"]["link_count"] == 50
    assert snapshot(editor.folder) == outcomes[1]


def test_a_file_edited_after_the_kill_is_left_alone_and_named(tmp_path, outcomes):
    folder = write(killed_at(60, tmp_path / "killed"), {"evidence/EVID-050.md": "mine"})
    assert "evidence/EVID-050.md" in cli(folder, "list").err
    assert snapshot(folder) == outcomes[1] | {".forgeplan/evidence/EVID-050.md": b"mine"}


def test_a_full_disk_is_reported_and_the_next_run_completes(tmp_path, outcomes, monkeypatch):
    folder, real = cited_widely(tmp_path / "full"), journal.write_atomically

    def failing(path, content):
        if path.name == "EVID-020.md":
            raise OSError(28, "No space left on device")
        real(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(journal, "write_atomically", failing)
        assert "No space left" in cli(folder, *RENAME).err
    cli(folder, "list")
    assert snapshot(folder) == outcomes[1]


@pytest.mark.parametrize("path", ["../outside.md", "prds/../../outside.md", "lance/index"])
def test_a_journal_may_name_only_the_workspaces_files(tmp_path, path):
    files = [["prds/gone.md", "prds/gone.md", "0", "x"], [path, path, None, "x"]]
    before = snapshot(write(tmp_path, {".forgeplan-lsp.journal": json.dumps({"version": 1, "files": files})}))
    assert "cannot be understood" in cli(tmp_path, "list").err
    assert snapshot(tmp_path) == before


def test_eight_at_once_get_eight_numbers(tmp_path):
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
