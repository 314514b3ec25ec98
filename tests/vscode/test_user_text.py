"""Titles, reasons and rule messages stay text wherever they are shown."""

import json

from playwright.sync_api import expect

from tests.vscode.workspaces import write_artifact

MARKUP = "<b>b</b> [go](command:workbench.action.showCommands) $(bug) <img src=x> **m**"
RENDERED = "a[href^='command:'], a[data-href^='command:workbench.action.show'], b, img, .codicon-bug"


def expect_as_text(place):
    expect(place).to_contain_text(MARKUP)
    expect(place.locator(RENDERED)).to_have_count(0)


def test_markup_stays_text(editor, project):
    write_artifact(project, "prds", "PRD-003", title=MARKUP)
    write_artifact(project, "rfcs", "RFC-002", links=[{"target": "PRD-003", "relation": "refines"}])
    rule = {"name": "loud", "priority": 1, "action": "EXPLORE", "when": {"kind": "prd"}, "message": MARKUP}
    (project / ".forgeplan" / "config.yaml").write_text(
        json.dumps({"fpf": {"extend": True, "rules": [rule]}})
    )

    with editor.window(project) as window:
        window.show_side_bar()
        expect_as_text(window.row("PRD-003"))
        window.row("PRD-003").hover()
        expect_as_text(window.page.locator(".workbench-hover"))

        window.run("Forgeplan: Go to Artifact")
        expect_as_text(window.choices.filter(has_text="PRD-003"))
        window.choose("PRD-003")
        expect(window.status).to_contain_text("EXPLORE")
        window.status.hover()
        expect_as_text(window.page.locator(".workbench-hover", has_text="Click to advance"))

        expect_as_text(window.hover("# PRD-003").locator(".markdown-hover", has_text="loud"))
        window.page.keyboard.press("Escape")

        window.status.click()
        window.advance_to("done", MARKUP)
        window.run("Forgeplan: Show Trust Map")
        for part in ("h1", "header p >> nth=0", ".card.subject", "[aria-label='Phase history']"):
            expect_as_text(window.webview.locator(part))

        # A refusal quotes the state file's own text, in a notification.
        (project / ".forgeplan" / "state" / "PRD-003.yaml").write_text(json.dumps({"current_phase": MARKUP}))
        expect(window.status).not_to_contain_text("done")
        window.run("Notifications: Clear All Notifications")
        window.run("Forgeplan: Advance Phase")
        expect(window.notifications).to_contain_text("[go](command:")
        expect(window.notifications.locator(RENDERED)).to_have_count(0)
