"""The walkthrough, the example, and the way from a verdict to the rule behind it."""

import re

from playwright.sync_api import expect

from tests.vscode.window import Window


def step(window, name):
    return window.page.locator(f'.getting-started-step[data-step-id$="#{name}"]')


def tick(window, name):
    return step(window, name).locator(".codicon.complete")


def show_walkthrough(window):
    window.run("Welcome: Open Walkthrough")
    window.choose("Get Started with Forgeplan")
    expect(step(window, "open")).to_be_visible()


def press_button(window, name):
    if step(window, name).get_attribute("aria-expanded") != "true":
        step(window, name).locator(".step-title").click()
        expect(step(window, name)).to_be_focused()
    step(window, name).locator(".monaco-button").click()


def test_the_walkthrough_leads_to_the_example_and_ticks_only_what_was_done(editor, tmp_path):
    (tmp_path / "notes.txt").touch()
    with editor.window(tmp_path) as empty:
        show_walkthrough(empty)
        for name in ("verdict", "trust"):
            press_button(empty, name)
            expect(empty.notifications).to_contain_text("no Forgeplan artifacts")
            empty.run("Notifications: Clear All Notifications")
            expect(tick(empty, name)).to_have_count(0)

        with empty.page.context.expect_page() as opened:
            press_button(empty, "open")
        window = Window(opened.value)
        try:
            expect(window.active_tab).to_contain_text("PRD-001")
            expect(window.row("PRD-001")).to_be_visible()
            expect(window.status).to_contain_text("EXPLORE")

            show_walkthrough(window)
            for name in ("open", "advance"):
                expect(tick(window, name)).to_be_visible()
            for name in ("verdict", "trust"):
                press_button(window, name)
                expect(window.choices.first).to_contain_text("PRD-001")
                window.page.keyboard.press("Escape")
                expect(window.quick_input).to_be_hidden()
                expect(tick(window, name)).to_have_count(0)

            press_button(window, "trust")
            window.choose("PRD-001")
            expect(window.card("EVID-002")).to_be_visible()
            expect(window.hover("id: PRD-001")).to_contain_text("wins")
            show_walkthrough(window)
            for name in ("verdict", "trust"):
                expect(tick(window, name)).to_be_attached()

            expect_the_preset_read_only(window)
        finally:
            window.page.goto("about:blank")


def expect_the_preset_read_only(window):
    window.open("PRD-001")
    window.click_line("id: PRD-001")
    window.page.keyboard.press("F12")
    expect(window.editor).to_have_attribute("data-uri", re.compile("presets/standard.yaml"))
    window.page.keyboard.type("x")
    expect(window.page.locator(".monaco-editor-overlaymessage")).to_contain_text("read-only")
    expect(window.line("name: low_trust_explore")).to_be_visible()
