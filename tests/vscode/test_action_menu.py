"""Ctrl+. opens its menu, however late the server answers."""

from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.recorded_server import RecordedServer


def press_on_the_id(window):
    window.click_line("id: PRD-001")
    window.page.keyboard.press("ControlOrMeta+.")


def expect_menu(window):
    expect(window.page.locator(".action-widget")).to_contain_text("Add evidence for PRD-001")


def test_a_press_before_the_server_has_started(editor, project, tmp_path):
    server = RecordedServer(tmp_path, is_held=True)
    editor.configure(server.settings)
    with editor.window(project) as window:
        try:
            window.open("PRD-001")
            wait_for(lambda: server.has_started)
            press_on_the_id(window)
            expect(
                window.page.locator(".editor-group-container .monaco-progress-container.active")
            ).to_be_attached()
        finally:
            server.release()
        expect_menu(window)


def test_a_press_that_vs_code_cancels_because_the_answer_is_slow(editor, project, tmp_path):
    server = RecordedServer(tmp_path)
    editor.configure(server.settings)
    with editor.window(project) as window:
        window.open("PRD-001")
        expect(window.status).to_contain_text("EXPLORE")
        window.wait_for_late_starters()
        window.click_line("id: PRD-001")
        server.process.suspend()
        try:
            # The move makes VS Code ask again 250 ms later, which cancels the press.
            window.page.keyboard.press("ArrowRight")
            window.page.keyboard.press("ControlOrMeta+.")
            wait_for(server.was_menu_request_cancelled)
        finally:
            server.process.resume()
        expect_menu(window)
