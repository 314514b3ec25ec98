import re

from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.workspaces import write_artifact, write_evidence
from tests.workspaces import cli


def test_the_map_marks_the_limiting_path_and_follows_clicks_and_typing(window):
    window.open("PRD-001")
    window.editor.locator(".codelens-decoration a", has_text="EXPLORE").click()
    page = window.webview
    expect(page.locator(".card.limiting strong")).to_have_text(["PRD-001", "RFC-001", "EVID-002"])
    expect(page.locator(".edge.limiting")).to_have_count(2)
    expect(window.card("ADR-001")).to_contain_text("EXPLOIT")

    window.card("RFC-001").click()
    expect(window.active_tab).to_contain_text("RFC-001")
    expect(page.locator("h1")).to_contain_text("Tile cache on the device")
    expect(page.locator(".track [aria-current]")).to_have_text("test")
    expect(page.get_by_label("Phase history")).to_contain_text("Design agreed")

    window.replace_line("target: ADR-001", "- target: PRD-002")
    expect(window.card("PRD-002")).to_be_visible()
    expect(window.card("ADR-001")).to_have_count(0)

    page.get_by_role("button", name="Advance").click()
    window.advance_to("audit")
    expect(page.locator(".track [aria-current]")).to_have_text("audit")


def test_fifty_neighbours_fit_the_panel_at_full_size(editor, project):
    for number in range(100, 149):
        write_evidence(project, f"EVID-{number}", informs="PRD-002")
    with editor.window(project) as window:
        window.open("PRD-002")
        window.run("Forgeplan: Show Trust Map")
        cards = window.webview.locator(".card")
        expect(cards).to_have_count(51)
        expect(window.card("EVID-004")).to_have_class(re.compile("limiting"))
        expect(window.card("EVID-004")).to_be_in_viewport()
        expect(window.webview.locator(".graph")).to_have_css("zoom", "1")
        frame = window.webview.locator(".graph-frame")
        wait_for(
            lambda: frame.evaluate("frame => frame.isConnected && frame.scrollWidth <= frame.clientWidth")
        )
        window.card("EVID-148").click()
        expect(window.active_tab).to_contain_text("EVID-148")


def test_panels_show_a_broken_link_but_no_false_alarm_and_survive_a_reload(editor, project):
    links = [{"target": "RFC-404", "relation": "based_on"}]
    body = "The workflow reads ${{ github.sha }} for the build.\n"
    write_artifact(project, "prds", "PRD-003", body, links=links)
    findings = cli(project, "fpf", "check", "PRD-003", "--json").json["findings"]
    real_findings = [finding["rule"] for finding in findings if not finding["false_alarm"]]
    [false_alarm] = [finding["rule"] for finding in findings if finding["false_alarm"]]

    with editor.window(project) as window:
        page = window.webview.locator("main")
        window.open("PRD-003")
        window.keep_tab()
        window.run("Forgeplan: Show Trust Map")
        expect(window.card("RFC-404")).to_contain_text("broken link")
        window.card("RFC-404").click()
        expect(window.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 5,")

        window.run("Forgeplan: Check Artifact")
        expect(page).to_contain_text(real_findings[0])
        expect(page).not_to_contain_text(false_alarm)

        # Neither panel can take its subject from this file.
        window.open_path(project / ".forgeplan" / "config.yaml")
        window.reload()
        expect(page.locator("h1")).to_contain_text("PRD-003")
        expect(page).to_contain_text("Quality")
        window.page.locator(".tab", has_text="Trust Map").click()
        expect(window.card("RFC-404")).to_be_visible()
