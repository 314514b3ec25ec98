"""From an installed .vsix to a verdict, and what the user is told when that fails."""

import json
import re
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.histories import branched
from tests.support import wait_for
from tests.vscode.window import expect_verdict
from tests.workspaces import artifact


def test_a_fresh_profile_needs_no_other_step(editor, project):
    shutil.rmtree(editor.storage, ignore_errors=True)
    with editor.window(project) as window:
        expect_verdict(window)
        expect(window.notifications).to_have_count(0)

        window.page.locator('[id="status.languageStatus"]').click()
        status = window.page.locator(".hover-language-status", has_text="Forgeplan")
        expect(status).to_contain_text("is running")
        status.get_by_text("Show Log").click()
        expect(window.page.locator(".output-view")).to_contain_text(re.compile(r"server\sis\srunning"))


def test_if_the_bundled_server_cannot_start_one_message_names_the_setting(editor, project):
    python = editor.extension / "bundled/python"
    hidden = python.rename(python.with_name("hidden"))
    try:
        with editor.window(project) as window:
            expect(window.notifications).to_have_count(1)
            expect(window.notifications).to_contain_text(
                re.compile(r"did not start.*forgeplan\.server\.path")
            )
            window.show_side_bar()
            expect(window.page.locator(".sidebar")).to_contain_text("server is not running")

            editor.configure({"forgeplan.server.path": str(Path(sys.executable).with_name("forgeplan-lsp"))})
            expect(window.row("PRD-001")).to_be_visible()
    finally:
        hidden.rename(python)


def test_the_terminal_has_the_command(window, project):
    expect_verdict(window)
    window.run("Terminal: Create New Terminal")
    expect(window.page.locator(".terminal.xterm.focus")).to_be_visible()
    window.page.keyboard.type("forgeplan-lsp fpf check PRD-001 > answer\n")
    wait_for(
        lambda: (project / "answer").exists() and "low_trust_explore" in (project / "answer").read_text()
    )


def test_agents_are_offered_the_mcp_server(editor, project):
    editor.configure({"chat.disableAIFeatures": False})
    with editor.window(project) as window:
        expect_verdict(window)
        window.run("MCP: List Servers")
        window.choose("forgeplan-lsp")
        window.choose("Start Server")
        # VS Code now opens the panel, which would close a palette, and not always on the server's channel.
        output = window.page.locator(".output-view")
        expect(output).to_contain_text(re.compile(r"\[info\]"))
        window.run("MCP: List Servers")
        window.choose("forgeplan-lsp")
        window.choose("Show Output")
        expect(output).to_contain_text(re.compile(r"Discovered\s[1-9]\d*\stools"))


def test_a_server_of_the_users_own(editor, project, tmp_path):
    broken = tmp_path / "broken-server"
    broken.write_text("#!/bin/sh\necho 'out of cheese' >&2\nexit 3\n")
    broken.chmod(0o755)
    editor.configure({"forgeplan.server.path": str(broken)})
    with editor.window(project) as window:
        expect(window.notifications).to_contain_text(["status 3. out of cheese"])
        expect(window.notifications).to_have_count(1)

        editor.configure({"forgeplan.server.path": str(Path(sys.executable).with_name("forgeplan-lsp"))})
        expect_verdict(window)


@pytest.mark.parametrize("git_enabled", [True, False])
def test_the_server_uses_the_git_of_the_editor(editor, tmp_path, git_enabled):
    trace, own_git = tmp_path / "trace", tmp_path / "own-git"
    own_git.write_text(f"#!/bin/sh\necho \"$*\" >> '{trace}'\nexec '{shutil.which('git')}' \"$@\"\n")
    own_git.chmod(0o755)
    editor.configure({"git.enabled": git_enabled, "git.path": str(own_git)})
    with editor.window(branched(tmp_path / "project", artifact("PROB-001"))) as window:
        window.show_side_bar()
        expect(window.rows("This Branch").first).to_contain_text("Merge allowed")
    assert "core.hooksPath" in trace.read_text()


def test_the_server_comes_back_after_a_restart_and_after_a_crash(editor, window):
    expect_verdict(window)
    for stop in (lambda _: window.run("Forgeplan: Restart Server"), psutil.Process.kill):
        newest = editor.newest_server()
        stop(newest)
        wait_for(lambda newest=newest: not newest.is_running())
        window.run("Forgeplan: Show Phase History")
        expect(window.webview.locator("h1")).to_contain_text("PRD-001")
        expect_verdict(window)
        window.run("View: Close Editors in Other Groups")


@pytest.mark.parametrize("trusted", [True, False])
def test_nothing_in_the_workspace_is_run(editor, project, trusted):
    trace = project / "was-run"
    program = project / "program"
    program.write_text(f"#!/bin/sh\n: > '{trace}'\n")
    program.chmod(0o755)
    for module in ("yaml", "json", "venv", "forgeplan_lsp"):
        (project / f"{module}.py").write_text(f"open({str(trace)!r}, 'w')")
    (project / ".vscode").mkdir()
    settings = {"forgeplan.server.path": str(program), "git.path": str(program)}
    (project / ".vscode" / "settings.json").write_text(json.dumps(settings))

    trust = {"security.workspace.trust.enabled": True, "security.workspace.trust.startupPrompt": "never"}
    editor.configure({} if trusted else trust)
    with editor.window(project) as window:
        expect(window.page.locator('[id="status.workspaceTrust"]')).to_have_count(0 if trusted else 1)
        expect_verdict(window)
    assert not trace.exists()
