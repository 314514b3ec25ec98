"""A rename is written whole, opens no tabs, and is reversed only by its Undo button or command."""

import pytest
from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.workspaces import artifact_file, phase_state
from tests.workspaces import artifact, snapshot, write


@pytest.fixture
def project(project):
    for number in range(100, 166):
        write(project, artifact(f"NOTE-{number}", body="See RFC-001.\n\n```\nRFC-001\n```\n"))
    return project


def rename_and_wait(window, project):
    window.open("RFC-001-tile")
    expect(window.status).to_contain_text("EXPLORE")
    window.rename_at("id: RFC-001", "RFC-007")
    window.confirm("This changes 70 files.", "Rename")
    expect(window.active_tab).to_contain_text("RFC-007")
    assert "target: RFC-007" in artifact_file(project, "PRD-001").read_text()
    assert "artifact_id: RFC-007" in phase_state(project, "RFC-007")


def test_the_undo_button_restores_every_file_and_opens_no_tabs(window, project):
    before = snapshot(project)
    rename_and_wait(window, project)
    renamed = snapshot(project)
    window.click_line("id: RFC-007")
    window.page.keyboard.press("ControlOrMeta+z")
    window.page.keyboard.type("#")
    expect(window.line("#id: RFC-007")).to_be_visible()
    window.page.keyboard.press("ControlOrMeta+z")
    expect(window.unsaved_tabs).to_have_count(0)
    assert snapshot(project) == renamed

    window.run("Notifications: Show Notifications")  # the toast may have gone
    messages = window.page.locator(".notifications-center")
    messages.get_by_role("button", name="Undo").click()
    expect(messages).to_contain_text("Undone: Rename RFC-001 to RFC-007")
    assert snapshot(project) == before
    expect(window.active_tab).to_contain_text("RFC-001")
    expect(window.page.locator(".tab")).to_have_count(1)


def test_the_undo_command_refuses_while_a_file_differs(window, project):
    before = snapshot(project)
    window.open("PRD-001")
    window.keep_tab()
    rename_and_wait(window, project)
    window.open("PRD-001")
    expect(window.line("target: RFC-007")).to_be_visible()
    window.replace_line("depth: deep", "depth: standard")
    window.run("Forgeplan: Undo Last Edit")
    expect(window.notifications.filter(has_text="cannot be undone")).to_contain_text("PRD-001")

    window.run("File: Revert File")
    expect(window.line("depth: deep")).to_be_visible()
    window.run("Forgeplan: Undo Last Edit")
    window.confirm("Undo 'Rename RFC-001 to RFC-007'?", "Undo")
    expect(window.line("target: RFC-001")).to_be_visible()
    wait_for(lambda: snapshot(project) == before)


def test_the_preview_key_changes_nothing_until_the_question_is_answered(window, project):
    before = snapshot(project)
    window.open("RFC-001-tile")
    expect(window.status).to_contain_text("EXPLORE")
    window.rename_at("id: RFC-001", "RFC-007", key="ControlOrMeta+Enter")
    window.dialog.get_by_role("button", name="Preview").click()
    expect(window.line("+id: RFC-007").or_(window.line("+See RFC-007.")).first).to_be_visible()
    assert snapshot(project) == before
    window.active_tab.click(button="middle")
    window.confirm("This changes 70 files.", "Rename")
    expect(window.notifications.filter(has_text="Renamed RFC-001 to RFC-007")).to_be_visible()
    assert "artifact_id: RFC-007" in phase_state(project, "RFC-007")
