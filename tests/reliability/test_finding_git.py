"""Which git is started, and that one which cannot work is left alone."""

import os
import shutil
from types import SimpleNamespace

import pytest

from forgeplan_lsp.store.git import command
from tests.histories import branched
from tests.reliability.test_git_safety import ADR, script
from tests.support import posix_only
from tests.workspaces import cli

pytestmark = posix_only


@pytest.fixture
def project(tmp_path):
    return branched(tmp_path / "project", ADR)


def test_the_editors_git_need_not_be_on_path(project, tmp_path, monkeypatch):
    monkeypatch.setenv("FORGEPLAN_LSP_GIT", shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cli(project, "drift").status == 0


@pytest.mark.parametrize("chosen", ["./program", "program", "/no/such/git"])
def test_a_relative_or_missing_choice_is_ignored(project, monkeypatch, chosen):
    script(project / "program", "exit 1")
    monkeypatch.chdir(project)
    monkeypatch.setenv("FORGEPLAN_LSP_GIT", chosen)
    assert cli(project, "drift").status == 0


def test_a_git_that_fails_is_started_once_until_it_is_replaced(project, tmp_path, monkeypatch):
    real, starts = shutil.which("git"), tmp_path / "starts"
    broken = script(tmp_path / "git", f"echo started >> '{starts}'; exit 1")
    os.utime(broken, (0, 0))
    monkeypatch.setenv("PATH", str(tmp_path))
    errors = [cli(project, "drift").err for _ in range(3)]
    assert starts.read_text() == "started\n"
    assert all("git cannot be run" in error for error in errors)

    script(broken, f"exec '{real}' \"$@\"")
    assert cli(project, "drift").status == 0


def test_apples_git_is_not_started_until_its_tools_are_installed(project, tmp_path, monkeypatch):
    starts = tmp_path / "starts"
    launcher = script(tmp_path / "git", f": > '{starts}'; exec '{shutil.which('git')}' \"$@\"")
    xcode_select = script(tmp_path / "xcode-select", "exit 2")
    monkeypatch.setattr(command, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(command, "_APPLE_LAUNCHER", str(launcher))
    monkeypatch.setattr(command, "_XCODE_SELECT", str(xcode_select))
    monkeypatch.setenv("PATH", str(tmp_path))
    command._require_apple_tools.cache_clear()
    assert "Command Line Tools are not installed" in cli(project, "drift").err
    assert not starts.exists()

    script(xcode_select, "exit 0")
    assert cli(project, "drift").status == 0
