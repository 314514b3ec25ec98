"""The views update after disk changes, edits and server restarts."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.support import copy_example, wait_for
from tests.vscode.recorded_server import RecordedServer
from tests.vscode.workspaces import artifact_file, write_artifact


def test_next_steps_follow_an_edit_that_changes_no_row(window, project):
    write_artifact(project, "prds", "PRD-003")
    window.show_side_bar()
    step = window.rows("Next Steps").filter(has_text="Add follow-up evidence for EVID-002")
    step.click()
    expect(window.active_tab).to_contain_text("EVID-002")

    # With no evidence PRD-003 scores 0.00, and so it does with a pack that refutes it.
    window.click_line("links:")
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text("\n- {target: PRD-003, relation: informs}")
    expect(step).to_contain_text("PRD-003")


def test_an_unedited_tab_follows_its_file_and_an_edited_one_does_not(editor, window, project):
    pack = artifact_file(project, "EVID-002")
    text = pack.read_text()
    window.open("EVID-002")
    window.keep_tab()
    window.show_side_bar()
    rfc = window.row("RFC-001")
    expect(rfc).to_contain_text("0.00")

    renamed = pack.rename(pack.with_name("EVID-002-renamed.md"))
    renamed.write_text(text.replace("verdict: refutes", "verdict: weakens"))
    expect(rfc).to_contain_text("0.50")
    expect(window.row("EVID-002")).to_have_count(1)
    expect(window.editor.locator(".squiggly-error")).to_have_count(0)

    renamed.unlink()
    expect(window.row("EVID-002")).to_have_count(0)
    editor.restart_server(window)
    expect(rfc).to_be_visible()
    expect(window.row("EVID-002")).to_have_count(0)

    # One change only: VS Code reports a first edit while the document still looks clean.
    window.replace_line("verdict: refutes", "verdict: weakens")
    expect(rfc).to_contain_text("0.50")
    # A wrong report would reach the server before this hover, and the side bar before the new row.
    expect(window.hover("id: EVID-002")).to_contain_text("weakens")
    window.page.keyboard.press("Escape")
    write_artifact(project, "prds", "PRD-003")
    expect(window.row("PRD-003")).to_be_visible()
    expect(rfc).to_contain_text("0.50")
    for _word in ("verdict:", "weakens"):  # typed text is undone word by word
        window.page.keyboard.press("ControlOrMeta+z")
    expect(window.line("verdict: refutes")).to_be_visible()
    expect(window.row("EVID-002")).to_have_count(0)


def test_a_tab_that_was_reloaded_or_saved_still_follows_its_file(window, project):
    window.show_side_bar()
    reloaded = artifact_file(project, "EVID-002")
    window.open("EVID-002")
    window.wait_for_late_starters()  # VS Code's file watcher is among them
    reloaded.write_text(reloaded.read_text().replace("verdict: refutes", "verdict: weakens"))
    expect(window.line("verdict: weakens")).to_be_visible()
    reloaded.unlink()
    expect(window.row("EVID-004")).to_be_visible()
    expect(window.row("EVID-002")).to_have_count(0)

    window.open("EVID-004")
    window.replace_line("verdict: weakens", "verdict: refutes")
    expect(window.active_tab).to_have_class(re.compile("dirty"))
    window.page.keyboard.press("ControlOrMeta+s")
    expect(window.active_tab).not_to_have_class(re.compile("dirty"))
    artifact_file(project, "EVID-004").unlink()
    expect(window.row("EVID-004")).to_have_count(0)


def test_a_new_pack_that_is_closed_and_deleted_stops_counting(window, project):
    window.show_side_bar()
    window.open("PRD-002")
    window.run("Forgeplan: Add Evidence")
    window.confirm("Add blank evidence for PRD-002?", "Add")
    expect(window.active_tab).to_contain_text("EVID-005")
    expect(window.row("EVID-005")).to_be_visible()
    window.run("View: Close All Editors")
    artifact_file(project, "EVID-005").unlink()
    expect(window.row("EVID-005")).to_have_count(0)


@pytest.mark.parametrize("end", ["restart", "crash"])
def test_views_that_wait_for_a_hung_server_recover_with_the_next_one(editor, project, tmp_path, end):
    server = RecordedServer(tmp_path)
    editor.configure(server.settings)
    with editor.window(project) as window:
        window.open("EVID-002")
        expect(window.status).to_contain_text("refutes")
        hung = server.process
        hung.suspend()
        try:
            window.show_side_bar()
            window.run("Forgeplan: Show Trust Map")
            wait_for(lambda: server.requests("forgeplan.next") and server.requests("forgeplan/trustMap"))
            expect(window.rows("Next Steps")).to_contain_text(["Loading"])
            if end == "restart":
                editor.restart_server(window)
        finally:
            with suppress(psutil.NoSuchProcess):
                hung.kill()

        expect(window.webview.locator("header")).to_contain_text("refutes")
        expect(
            window.rows("Next Steps").filter(has_text="Add follow-up evidence for EVID-002")
        ).to_be_visible()


def test_a_command_waits_for_a_slow_server_and_says_when_it_is_down(editor, project, tmp_path):
    gate = tmp_path / "gate"
    real = Path(sys.executable).with_name("forgeplan-lsp")
    slow = tmp_path / "slow-server"
    slow.write_text(
        f"#!{sys.executable}\n"
        "import os, time\n"
        f"while not os.path.exists({str(gate)!r}): time.sleep(0.1)\n"
        f"os.execv({str(real)!r}, ['forgeplan-lsp', 'serve'])\n"
    )
    slow.chmod(0o755)
    editor.configure({"forgeplan.server.path": str(slow)})
    with editor.window(project) as window:
        window.run("Forgeplan: Go to Artifact")
        expect(window.notifications).to_contain_text(["Waiting for the Forgeplan server"])
        gate.touch()
        expect(window.choices.filter(has_text="PRD-001")).to_be_visible()
        window.page.keyboard.press("Escape")

        editor.configure({"forgeplan.server.path": str(tmp_path / "missing")})
        expect(window.notifications).to_contain_text(["did not start"])
        window.run("Forgeplan: Show Rules")
        expect(window.notifications.filter(has_text="server is not running")).to_be_visible()


def test_a_deep_workspace_is_listed_with_none_of_its_files_open(editor, tmp_path):
    copy_example(tmp_path / "monorepo" / "packages" / "app")
    with editor.window(tmp_path / "monorepo") as window:
        window.show_side_bar()
        expect(window.row("PRD-001")).to_be_visible()


def test_a_file_behind_a_symlink_is_served_by_its_real_path(editor, project):
    plans = (project / ".forgeplan").rename(project / "plans")
    (project / ".forgeplan").symlink_to("plans")
    (plans / "rfcs").rename(project / "designs")
    (plans / "rfcs").symlink_to("../designs")
    (project / "ordinary.md").write_text(next(plans.glob("prds/PRD-001*")).read_text())
    lenses = ".codelens-decoration a"

    with editor.window(project) as window:
        for file in (next(plans.glob("prds/PRD-001*")), next(project.glob("designs/RFC-001*"))):
            window.open_path(file)
            expect(window.status).to_contain_text("EXPLORE")
            expect(window.editor.locator(".squiggly-warning").first).to_be_attached()
            expect(window.editor.locator(lenses).first).to_contain_text("EXPLORE")

        editor.restart_server(window)
        expect(window.editor.locator(".squiggly-warning").first).to_be_attached()
        window.run("Forgeplan: Advance Phase")
        window.advance_to("audit")
        expect(window.status).to_contain_text("audit")
        map_button = window.page.locator(".editor-actions").get_by_role("button", name="Show Trust Map")
        map_button.click()
        expect(window.webview.locator("h1")).to_contain_text("RFC-001")

        window.open("ordinary.md")
        expect(window.status).to_be_hidden()
        expect(map_button).to_have_count(0)
        expect(window.editor.locator(f"{lenses}, .squiggly-warning")).to_have_count(0)
