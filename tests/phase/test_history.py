"""Phase history with concurrent writers, killed processes and a full disk."""

import os
import random
import subprocess
import sys
import time
from itertools import pairwise

import pytest
import yaml
from filelock import FileLock

from forgeplan_lsp.store.disk import lock
from tests.editor_client import COMMAND, Editor
from tests.support import WINDOWS, posix_only
from tests.workspaces import artifact, cli, snapshot, write

# Advances repeatedly, and prints the reason of each entry after the entry has been added.
ADVANCER = """
import asyncio, sys
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.store.disk.project import Project

project, name, times = Project(Path(".forgeplan"), datetime.now(UTC)), sys.argv[1], int(sys.argv[2])
project.refresh("prds/PRD-001.md")
[advance] = [it for it in list_operations("cli") if it.name == "phase_advance"]
print("ready", flush=True)
sys.stdin.read()
for number, phase in enumerate(islice(cycle(PHASES[1:]), times)):
    wanted = advance.parameters(id="PRD-001", to=phase, reason=f"{name}-{number}")
    if asyncio.run(advance.run(Writer(project, foresee_consequences), wanted))["changed"]:
        print(f"{name}-{number}", flush=True)
"""


@pytest.fixture
def folder(tmp_path):
    cli(
        write(tmp_path, artifact("PRD-001")),
        "phase",
        "advance",
        "PRD-001",
        "--to",
        "shape",
        "--reason",
        "start",
    )
    return tmp_path


def advancers(folder, names, times):
    """Starts the processes together, after all are ready."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    started = [
        subprocess.Popen([sys.executable, "-c", ADVANCER, it, str(times)], cwd=folder, **pipes)
        for it in names
    ]
    assert [process.stdout.readline() for process in started] == ["ready\n"] * len(started)
    for process in started:
        process.stdin.close()
    return started


def confirmed(process):
    with process:
        return process.stdout.read().split()


def recorded(folder):
    state = yaml.load((folder / ".forgeplan/state/PRD-001.yaml").read_text(), yaml.CSafeLoader)
    history = state["history"]
    assert all(one["to"] == other["from"] and one["at"] <= other["at"] for one, other in pairwise(history))
    assert state["current_phase"] == history[-1]["to"]
    return [entry["reason"] for entry in history[1:]]


def test_eight_processes_lose_no_entry(folder):
    told = [reason for process in advancers(folder, "abcdefgh", 25) for reason in confirmed(process)]
    assert len(told) > 100
    assert sorted(recorded(folder)) == sorted(told)


def test_a_killed_writer_leaves_the_old_state_or_the_new(folder):
    moments, kept = random.Random(7), []
    for name in range(5 if WINDOWS else 25):  # a process is slow to start under Wine
        [process] = advancers(folder, [f"run{name}"], 10**6)
        told = [process.stdout.readline().strip()]
        time.sleep(moments.uniform(0, 0.02))  # picks a random point in a write; any point must pass
        process.kill()
        expected, kept = kept + told + confirmed(process), recorded(folder)
        assert expected in (kept, kept[:-1])
    assert cli(folder, "phase", "advance", "PRD-001", "--to", "shape").status == 0
    assert os.listdir(folder / ".forgeplan/state") == ["PRD-001.yaml"]


@posix_only
def test_a_write_to_a_full_disk(folder):
    import resource

    before = snapshot(folder)
    run = subprocess.run(
        [*COMMAND, "phase", "advance", "PRD-001", "--to", "done"],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (run.returncode, snapshot(folder)) == (1, before)
    assert "File too large" in run.stderr


@posix_only
def test_waiting_for_the_lock_times_out(folder, monkeypatch):
    import fcntl  # the same kind of lock that Forgeplan uses

    monkeypatch.setattr(lock, "LOCK_SECONDS", 0.05)
    with (folder / ".forgeplan/.lock").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "has held the lock" in cli(folder, "phase", "advance", "PRD-001", "--to", "done").err
    assert recorded(folder) == []


def test_waiting_for_the_lock_does_not_freeze_the_editor(folder):
    move = {"id": "PRD-001", "to": "done", "reason": "waited"}
    with Editor(folder) as editor:
        with FileLock(folder / ".forgeplan/.lock", preserve_lock_file=True):
            waiting = [
                editor.send("workspace/executeCommand", command="forgeplan.phaseAdvance", arguments=[move])
                for _ in range(12)
            ]
            editor.open("prds/PRD-001.md")
            editor.wait_for("prds/PRD-001.md", "unproven_explore")
            assert editor.command("phase", id="PRD-001")["current_phase"] == "shape"
            assert not any(map(editor.is_answered, waiting))
        assert sum(editor.reply(number)["changed"] for number in waiting) == 1
    assert recorded(folder) == ["waited"]
