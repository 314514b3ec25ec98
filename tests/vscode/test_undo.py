"""Undo after a rename leaves the workspace consistent, or says what to do."""

from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.workspaces import artifact_file, phase_state, run_cli
from tests.workspaces import snapshot


def rename_and_wait(window, project):
    window.open("RFC-001-tile")
    expect(window.status).to_contain_text("EXPLORE")
    window.rename_at("id: RFC-001", "RFC-007")
    expect(window.notifications.filter(has_text="RFC-007")).to_be_visible()
    assert "target: RFC-007" in artifact_file(project, "PRD-001").read_text()
    assert "artifact_id: RFC-007" in phase_state(project, "RFC-007")


def undo(window):
    window.click_line("id: RFC-007")
    window.page.keyboard.press("ControlOrMeta+z")


def test_undo_after_a_rename_and_a_phase_move_restores_every_file_and_keeps_the_history(window, project):
    def artifacts():
        return {path: raw for path, raw in snapshot(project).items() if "/state/" not in path}

    before = artifacts()
    rename_and_wait(window, project)
    assert run_cli(project, "phase", "advance", "RFC-007", "--to", "done").status == 0
    expect(window.status).to_contain_text("done")

    undo(window)
    expect(window.notifications.filter(has_text="Undone: Rename RFC-001 to RFC-007")).to_be_visible()
    assert artifacts() == before
    assert run_cli(project, "phase", "show", "RFC-001", "--json").json["current_phase"] == "done"
    expect(window.unsaved_tabs).to_have_count(0)
    expect(window.page.locator(".tab", has_text=".yaml")).to_have_count(0)


def test_undo_after_a_later_edit_says_what_to_do(window, project):
    window.open("EVID-002")
    window.keep_tab()
    rename_and_wait(window, project)
    window.keep_tab()
    window.open("PRD-001")
    window.replace_line("depth: deep", "depth: standard")
    window.save()
    before = snapshot(project)

    window.open("RFC-007")
    undo(window)  # VS Code undoes only one of the files, and not the current one
    warning = window.notifications.filter(has_text="only partly undone")
    expect(warning).to_contain_text("Use Redo in evidence/EVID-002")

    window.open("EVID-002")
    window.click_line("target: RFC-001")
    window.page.keyboard.press("ControlOrMeta+Shift+z")
    expect(window.line("target: RFC-007")).to_be_visible()
    window.save()
    expect(window.unsaved_tabs).to_have_count(0)
    wait_for(lambda: snapshot(project) == before)
