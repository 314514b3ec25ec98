"""The walkthrough, the example, and the way from a verdict to the rule behind it."""

import re

from playwright.sync_api import expect

from tests.histories import git
from tests.vscode.window import Window

STEPS = ("open", "verdict", "trust", "advance", "check")


def step(window, name):
    return window.page.locator(f'.getting-started-step[data-step-id$="#{name}"]')


def tick(window, name):
    return step(window, name).locator(".codicon.complete")


def expect_ticks(window, *names):
    for name in names:
        expect(tick(window, name)).to_be_visible()
    assert {name for name in STEPS if tick(window, name).count()} == set(names)


def expand(window, name):
    if step(window, name).get_attribute("aria-expanded") != "true":
        step(window, name).locator(".step-title").click()
        expect(step(window, name)).to_be_focused()


def press_button(window, name):
    expand(window, name)
    step(window, name).locator(".monaco-button").click()


def test_the_walkthrough_leads_to_the_example_and_ticks_only_what_was_done(editor, tmp_path):
    (tmp_path / "notes.txt").touch()
    with editor.window(tmp_path) as empty:
        empty.show_side_bar()
        empty.page.locator(".sidebar .monaco-link", has_text="walkthrough").click()
        expect(step(empty, "open")).to_be_visible()
        for name in ("verdict", "trust"):
            press_button(empty, name)
            expect(empty.notifications).to_contain_text("no Forgeplan artifacts")
            empty.run("Notifications: Clear All Notifications")
            expect(tick(empty, name)).to_have_count(0)

        for name, message in (("advance", "no Forgeplan artifacts"), ("check", "part of the example")):
            press_button(empty, name)
            expect(empty.notifications).to_contain_text(message)
            expect(empty.notifications.get_by_role("button", name="Open the Example")).to_be_visible()
            empty.run("Notifications: Clear All Notifications")

        with empty.page.context.expect_page() as opened:
            expand(empty, "open")
            step(empty, "open").locator(".monaco-button").dblclick()
        window = Window(opened.value)
        try:
            expect(window.active_tab).to_contain_text("PRD-001")
            expect(window.row("PRD-001")).to_be_visible()
            expect(window.status).to_contain_text("EXPLORE")

            expect(window.rows("Next Steps").first).to_contain_text("EVID-002")
            expect(window.rows("This Branch").filter(has_text="RFC-001").first).to_be_visible()
            expect(step(window, "verdict")).to_have_attribute("aria-expanded", "true")
            expect_ticks(window, "open")
            expect(empty.notifications).to_have_count(0)
            assert len(empty.page.context.pages) == 2

            # None of these completes a step.
            expect(window.hover("status: draft")).to_be_visible()
            press_button(window, "verdict")
            expect(window.choices.first).to_contain_text("PRD-001")
            window.page.keyboard.press("Escape")
            window.run("Forgeplan: Advance Phase")
            expect(window.choices.first).to_contain_text("shape")
            window.page.keyboard.press("Escape")
            expect_ticks(window, "open")

            expect(window.hover("id: PRD-001")).to_contain_text("wins")
            expect_ticks(window, "open", "verdict")
            press_button(window, "advance")
            first_step = window.rows("Next Steps").first
            first_step.hover()
            first_step.get_by_role("button", name="Take This Step").click()
            expect(window.active_tab).to_contain_text("EVID-005")
            expect_ticks(window, "open", "verdict", "advance")

            window.open("PRD-001")
            press_button(window, "trust")
            expect(window.card("EVID-002")).to_be_visible()
            window.page.get_by_role("tab", name=re.compile("Welcome|Walkthrough")).click()
            expect_ticks(window, "open", "verdict", "trust", "advance")

            press_button(window, "check")
            expect(window.active_tab).to_contain_text("tiles.py")
            window.replace_line("MAX_ZOOM = 14", "MAX_ZOOM = 15")
            window.save()
            expect_ticks(window, *STEPS)

            assert ".lock" not in git(editor.storage / "trailhead-example", "status", "--porcelain")

            window.open("PRD-001")
            expect_the_preset_read_only(window)
        finally:
            window.page.goto("about:blank")


def test_a_folder_without_git_gets_one_line_in_each_view(window):
    line = "This folder is not in a git repository."
    window.show_side_bar()
    expect(window.rows("This Branch")).to_have_text([line])
    window.open("RFC-001-tile")
    window.run("Forgeplan: Show Trust Map")
    expect(window.webview.get_by_text(re.compile(r"\bgit\b"))).to_have_text([line])
    expect(window.notifications).to_have_count(0)


def expect_the_preset_read_only(window):
    window.click_line("id: PRD-001")
    window.page.keyboard.press("F12")
    expect(window.editor).to_have_attribute("data-uri", re.compile("presets/standard.yaml"))
    window.page.keyboard.type("x")
    expect(window.page.locator(".monaco-editor-overlaymessage")).to_contain_text("read-only")
    expect(window.line("name: low_trust_explore")).to_be_visible()
