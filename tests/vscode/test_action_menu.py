"""Ctrl+. opens its menu, however late the server answers."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.recorded_server import RecordedServer


def expect_no_menu(window):
    """Nothing shows that the extension has dropped a press, so this outlasts its delay."""
    menu = window.page.locator(".action-widget").first
    expect(menu).to_be_hidden()
    window.page.wait_for_timeout(2000)
    assert not menu.is_visible()


def expect_menu_once(window):
    expect(window.page.locator(".action-widget").first).to_contain_text("Add evidence for PRD-001")
    window.page.keyboard.press("Escape")
    expect_no_menu(window)


@contextmanager
def press_before_the_start(window, server):
    """The server starts when the block ends."""
    try:
        window.open("PRD-001")
        wait_for(lambda: server.has_started)
        window.wait_for_late_starters()
        # At once, unlike `press_quick_fix`: the press must outlive the timers that the click starts.
        window.click_line("id: PRD-001")
        window.page.keyboard.press("ControlOrMeta+.")
        progress = window.page.locator(".editor-group-container .monaco-progress-container.active")
        expect(progress).to_be_attached()
        yield
    finally:
        server.release()


@pytest.mark.parametrize("more_presses", [0, 2])
def test_presses_before_the_server_has_started_open_one_menu(editor, project, tmp_path, more_presses):
    server = RecordedServer(tmp_path, is_held=True)
    editor.configure(server.settings)
    with editor.window(project) as window:
        with press_before_the_start(window, server):
            for _ in range(more_presses):
                window.page.keyboard.press("ControlOrMeta+.")
        expect_menu_once(window)


def test_a_press_is_forgotten_when_the_cursor_moves_on(editor, project, tmp_path):
    server = RecordedServer(tmp_path, is_held=True)
    editor.configure(server.settings)
    with editor.window(project) as window:
        with press_before_the_start(window, server):
            window.page.keyboard.press("ArrowRight")
        expect(window.status).to_contain_text("EXPLORE")
        expect_no_menu(window)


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
        expect_menu_once(window)
