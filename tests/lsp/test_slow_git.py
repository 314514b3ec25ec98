"""No request waits for another request's git, and an idle server starts none."""

import os
import shutil
import sys

import pytest

from tests.editor_client import COMMAND, Editor
from tests.histories import branched, commit, git
from tests.support import posix_only, wait_for
from tests.workspaces import artifact, pack

pytestmark = posix_only

ADR, PRD = "adrs/ADR-001.md", "prds/PRD-001.md"
FILES = (
    artifact("ADR-001", body="## Affected Files\n\n- src/*.py\n")
    | artifact("PRD-001")
    | pack("EVID-001", "PRD-001")
)
ON_ID = {"line": 1, "character": 5}
# Ticks often, and tells the client of each tick.
TICKING = [
    sys.executable,
    "-c",
    """
from forgeplan_lsp.lsp import disk_sync, server
tick, disk_sync._TICK_SECONDS = disk_sync.DiskSync._tick, 0.02
async def reported(self):
    await tick(self)
    self._publisher._client.server.protocol.notify("test/tick", {})
disk_sync.DiskSync._tick = reported
server.serve()
""",
]


class HeldGit:
    """A git that records each start, then waits until the test releases it."""

    def __init__(self, folder):
        folder.mkdir()
        self._log, self._released = folder / "log", folder / "released"
        self._log.touch()
        (folder / "git").write_text(
            f"#!/bin/sh\necho >> '{self._log}'\n"
            f"until [ -e '{self._released}' ]; do sleep 0.02; done\n"
            f"exec '{shutil.which('git')}' \"$@\"\n"
        )
        (folder / "git").chmod(0o755)
        self.environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    @property
    def starts(self):
        return self._log.stat().st_size

    def release(self):
        self._released.touch()


@pytest.fixture
def held(tmp_path):
    held = HeldGit(tmp_path / "bin")
    yield held
    held.release()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project/src").mkdir(parents=True)
    (tmp_path / "project/src/a.py").touch()
    return branched(tmp_path / "project", FILES)


def command(name, **argument):
    return lambda editor: editor.send(
        "workspace/executeCommand", command=f"forgeplan.{name}", arguments=[argument]
    )


def feature(name, path, **params):
    return lambda editor: editor.send(
        f"textDocument/{name}", textDocument={"uri": editor.uri(path)}, **params
    )


def opening_a_file_that_lists_paths(editor):
    editor.open(ADR)
    return editor.send("forgeplan/ready")


USES_OF_GIT = {
    "changes": command("changes", since="main"),
    "history": command("history", id="PRD-001"),
    "drift": command("drift"),
    "governed": command("governed", id="ADR-001"),
    "new": command("new", kind="prd", title="Next", dry_run=True),
    "rename": command("rename", id="PRD-001", new_id="PRD-009", dry_run=True),
    "links": feature("documentLink", ADR),
    "path completion": feature("completion", ADR, position={"line": 6, "character": 6}),
    "references": feature("references", PRD, position=ON_ID, context={"includeDeclaration": True}),
    "diagnostics": opening_a_file_that_lists_paths,
}


@pytest.mark.parametrize("use", USES_OF_GIT)
def test_a_hover_is_answered_while_git_is_running(folder, held, use):
    with Editor(folder, COMMAND, env=held.environment) as editor:
        editor.open(PRD)
        editor.request("forgeplan/ready")
        assert held.starts == 0
        request = USES_OF_GIT[use](editor)
        wait_for(lambda: held.starts)
        assert "EXPLOIT" in editor.ask("hover", PRD, position=ON_ID)["contents"]["value"]
        held.release()
        assert "error" not in (editor.reply(request) or ())


def after_ticks(editor, count):
    wanted = len(editor.sent("test/tick")) + count
    editor.wait(lambda: len(editor.sent("test/tick")) >= wanted)


@pytest.mark.parametrize("in_worktree", [False, True])
def test_a_moved_ref_is_announced_and_waiting_for_one_starts_no_git(folder, held, in_worktree):
    if in_worktree:
        git(folder, "worktree", "add", "../linked")
        folder = folder.parent / "linked"
    with Editor(folder, TICKING, env=held.environment) as editor:
        editor.notify("forgeplan/subscribe")
        editor.wait(lambda: editor.sent("forgeplan/changed"))
        for move in (
            lambda: commit(folder),
            lambda: git(folder, "update-ref", "refs/remotes/origin/main", "HEAD"),
            lambda: git(folder, "switch", "main"),
        ):
            after_ticks(editor, 20)
            editor.received.clear()
            after_ticks(editor, 20)
            assert not editor.sent("forgeplan/changed")
            move()
            editor.wait(lambda: editor.sent("forgeplan/changed"))
    assert held.starts == 0


def test_a_link_that_leads_outside_is_refused_once_git_tracks_it(folder, tmp_path):
    prds = folder / ".forgeplan/prds"
    git(folder, "rm", "-r", "--cached", prds)
    prds.rename(tmp_path / "elsewhere")
    prds.symlink_to(tmp_path / "elsewhere")
    with Editor(folder, TICKING) as editor:
        editor.notify("forgeplan/subscribe")
        editor.wait(lambda: editor.uri(PRD) in editor.rows)
        git(folder, "add", prds)
        editor.wait(lambda: editor.uri(PRD) not in editor.rows)
