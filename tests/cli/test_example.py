"""The user's copy of the example: a git repository in which every view has something to show."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from forgeplan_lsp.cli import copy_example
from forgeplan_lsp.engine.requirements.coverage import compute_coverage
from tests.editor_client import COMMAND
from tests.histories import git
from tests.support import REPO, require_tool
from tests.workspaces import cli, from_disk

SOURCE = REPO / "docs/example"


def copy(destination, source=SOURCE, **variables):
    command = [*COMMAND, "copy-example", source, destination]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def trailhead(tmp_path_factory):
    require_tool("git")
    folder = tmp_path_factory.mktemp("example") / "new folder" / "trailhead"
    done = copy(folder)
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def test_every_view_has_something_to_show(trailhead):
    def answer(*words):
        return cli(trailhead, *words, "--json").json

    assert [point["r_eff"] for point in answer("history", "PRD-001")["points"]] == [0, 0.9, 0]
    assert {row["id"]: row["commits"] for row in answer("drift")["artifacts"]} == {"ADR-001": 1, "RFC-001": 1}
    [cache] = answer("decisions", "src/cache.py")["files"]
    assert {("RFC-001", "affected-files"), ("PRD-001", "cited")} <= {
        (decision["id"], decision["via"]) for decision in cache["decisions"]
    }
    assert "PRD-001: EXPLOIT 0.90 -> EXPLORE 0.00" in cli(trailhead, "lint", "--since", "main", "--gate").out
    assert not git(trailhead, "status", "--porcelain")


def test_its_prd_has_a_cited_an_open_and_a_checked_requirement_today(trailhead):
    workspace = from_disk(trailhead, datetime.now(UTC))
    coverage = compute_coverage(workspace, workspace.graph["prds/PRD-001-offline-trail-maps.md"])
    assert [it.state for it in coverage] == ["cited", "open", "checked"]


def test_its_tests_pass_and_failed_when_the_refuting_pack_was_written(trailhead, tmp_path):
    def run_tests(commit):
        git(tmp_path / "clone", "checkout", "--quiet", commit)
        command = [sys.executable, "-B", "-m", "unittest"]
        return subprocess.run(command, cwd=tmp_path / "clone", capture_output=True, text=True)

    git(tmp_path, "clone", str(trailhead), "clone")
    latest, before_the_fix, main = map(run_tests, ("tile-cache", "tile-cache~1", "origin/main"))
    assert (latest.returncode, before_the_fix.returncode, main.returncode) == (0, 1, 0)
    assert "Ran 5 tests" in latest.stderr
    assert "FAIL: test_eviction_keeps_the_active_region" in before_the_fix.stderr


def test_git_settings_and_line_endings_do_not_change_the_copy(trailhead, tmp_path):
    source = shutil.copytree(SOURCE, tmp_path / "source")
    for file in filter(os.path.isfile, source.rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    hooks = tmp_path / "template/hooks"
    hooks.mkdir(parents=True)
    for name in ("pre-commit", "reference-transaction", "post-index-change"):
        (hooks / name).write_text("#!/bin/sh\nexit 1\n")
        (hooks / name).chmod(0o755)
    (tmp_path / "ignore").write_text("*\n")
    (tmp_path / ".gitconfig").write_text(
        "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n"
        f"[init]\ndefaultBranch = trunk\ntemplateDir = {hooks.parent.as_posix()}\n"
        f"[core]\nautocrlf = true\nsafecrlf = true\nhooksPath = {hooks.as_posix()}\nexcludesFile = ~/ignore\n"
    )
    folder, other_repository = tmp_path / "copy", tmp_path / "other.git"
    done = copy(folder, source, HOME=str(tmp_path), GIT_DIR=str(other_repository))
    assert (done.returncode, done.stderr, other_repository.exists()) == (0, "", False)
    assert git(folder, "show-ref") == git(trailhead, "show-ref")
    assert not git(folder, "status", "--porcelain")


def test_without_git_the_files_are_copied_and_the_history_has_a_short_message(tmp_path):
    folder = tmp_path / "copy"
    done = copy(folder, PATH=str(tmp_path))
    assert (done.returncode, "without its git history" in done.stderr) == (0, True)
    assert [(folder / name).exists() for name in ("src/cache.py", ".git")] == [True, False]
    for command in ("history PRD-001", "drift"):
        assert (
            cli(folder, *command.split(), "--json").json["error"] == "This folder is not in a git repository."
        )


def test_an_existing_copy_is_kept(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert copy(tmp_path).returncode == 0
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_edit_leaves_nothing_untracked(tmp_path):
    copy(tmp_path / "copy")
    assert cli(tmp_path / "copy", "phase", "advance", "RFC-001", "--to", "done").status == 0
    assert git(tmp_path / "copy", "ls-files", "--others", "--exclude-standard") == ""


def test_of_two_copies_at_once_the_first_to_finish_is_kept(tmp_path, monkeypatch):
    require_tool("git")
    monkeypatch.setattr(copy_example, "create_repository", lambda *_: copy(tmp_path / "copy"))
    copy_example.copy_example(SOURCE, tmp_path / "copy")
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]
    assert (tmp_path / "copy/.git").exists()
