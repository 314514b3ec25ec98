"""The verdict while typing, its hover, and phase changes."""

import re

import yaml
from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.recorded_server import RecordedServer
from tests.vscode.window import expect_verdict
from tests.vscode.workspaces import phase_state


def test_the_verdict_is_explained_and_follows_unsaved_evidence(window, project):
    window.open("RFC-001-tile")
    window.run("Problems: Focus on Problems View")
    problems = window.page.locator(".markers-panel")
    verdict = problems.locator(".monaco-list-row", has_text="unproven_explore")
    expect(verdict).to_contain_text("EXPLORE")

    hover = window.hover("id: RFC-001")
    expect(hover).to_contain_text(re.compile("✓ unproven_explore.*Not matched.*· high_trust_exploit", re.S))
    expect(hover).to_contain_text("trust is 0.00, and the rule starts at 0.66")
    window.page.keyboard.press("Escape")

    window.keep_tab()
    window.open("EVID-002")
    window.replace_line("verdict: refutes", "verdict: weakens")
    expect(problems).to_contain_text("partial_trust_investigate")
    expect(verdict).to_have_count(0)
    window.open("RFC-001-tile")
    expect(window.status).to_contain_text("INVESTIGATE · R_eff 0.50 · test")
    assert "verdict: refutes" in next(project.glob(".forgeplan/evidence/EVID-002*")).read_text()


def test_the_phase_moves_from_the_light_bulb_the_palette_and_the_status_bar(window, project):
    window.open("RFC-001-tile")
    expect(window.status).to_contain_text("EXPLORE · R_eff 0.00 · test")

    window.open_light_bulb("id: RFC-001", line_without_one="Keep downloaded tiles")
    window.pick_action("audit")
    expect(window.status).to_contain_text("audit")
    expect(window.notifications).to_contain_text(["audit"])
    expect(window.notifications).to_have_count(1)

    window.run("Forgeplan: Advance Phase")
    expect(window.choices.first).to_contain_text(re.compile("evidence.*suggested"))
    window.advance_to("code", "Вернуть: eviction 🧭")
    expect(window.status).to_contain_text("code")

    window.status.click()
    window.advance_to("done")
    expect(window.status).to_contain_text("done")

    history = yaml.safe_load(phase_state(project, "RFC-001"))["history"]
    moves = [(entry["to"], entry.get("reason")) for entry in history[3:]]
    assert moves == [("audit", None), ("code", "Вернуть: eviction 🧭"), ("done", None)]


def test_an_open_light_bulb_menu_survives_a_change_of_verdict(editor, project, tmp_path):
    server = RecordedServer(tmp_path)
    editor.configure(server.settings)
    with editor.window(project) as window:
        window.open("RFC-001-tile")
        expect(window.status).to_contain_text("EXPLORE")
        window.open_light_bulb("id: RFC-001", line_without_one="Keep downloaded tiles")
        before = server.requests("textDocument/codeAction")

        evidence = next(project.glob(".forgeplan/evidence/EVID-002*"))
        evidence.write_text(evidence.read_text().replace("verdict: refutes", "verdict: weakens"))
        expect(window.status).to_contain_text("INVESTIGATE")
        wait_for(lambda: server.requests("textDocument/codeAction") > before)
        # The new actions reach the window before the result of this later change.
        evidence.write_text(evidence.read_text().replace("verdict: weakens", "verdict: supports"))
        expect(window.status).to_contain_text("EXPLOIT")

        window.pick_action("audit")
        expect(window.status).to_contain_text("audit")


def test_reports(window):
    window.open("PRD-001")
    page = window.webview.locator("main")
    window.run("Forgeplan: Check Artifact")
    expect(page.locator("h1")).to_have_text("PRD-001 Offline trail maps")
    expect(page.locator(".matched", has_text="wins")).to_contain_text("low_trust_explore")
    expect(page.locator(".unmatched", has_text="high_trust_exploit")).to_contain_text("this depth needs 0.76")
    page.get_by_role("button", name=re.compile("EVID-002")).click()
    expect(window.active_tab).to_contain_text("EVID-002")

    window.run("Forgeplan: Show Rules")
    expect(page.locator("li", has_text="prd_without_rfc")).to_contain_text(
        re.compile("config.yaml.*kind.*prd")
    )

    window.open("RFC-001-tile")
    window.run("Forgeplan: Show Phase History")
    expect(page.locator(".history li")).to_contain_text(["code → test", "Design agreed", "shape"])


def test_settings_apply_without_a_restart(editor, window):
    window.open("PRD-001")
    lenses = window.editor.locator(".codelens-decoration a")
    hints = window.editor.locator(".view-line", has_text="EXPLOIT")
    expect(lenses.first).to_contain_text("EXPLORE")
    expect(hints).to_have_count(1)
    expect(window.editor.locator(".squiggly-error")).to_have_count(0)

    editor.configure(
        {
            "forgeplan.codeLens.enabled": False,
            "forgeplan.inlayHints.enabled": False,
            "forgeplan.verdicts.severity.explore": "error",
            "forgeplan.verdicts.scope": "workspace",
        }
    )
    expect(window.editor.locator(".squiggly-error")).to_have_count(1)
    expect(lenses).to_have_count(0)
    expect(hints).to_have_count(0)
    window.run("Problems: Focus on Problems View")
    expect(window.page.locator(".markers-panel")).to_contain_text("RFC-001-tile-cache")


def test_frontmatter_keys_and_link_targets_are_suggested_while_typing(window):
    expect_verdict(window)
    window.click_line("depth: deep")
    window.page.keyboard.press("End")
    window.page.keyboard.type("\nv")
    expect(window.suggestions).to_contain_text("valid_until")
    window.page.keyboard.press("Escape")
    window.page.keyboard.press("Backspace")

    window.click_line("target: ADR-001")
    window.page.keyboard.press("End")
    for _ in "ADR-001":
        window.page.keyboard.press("Backspace")
    window.page.keyboard.type("P")
    expect(window.suggestions).to_contain_text("Share a route by link")
    window.page.keyboard.press("Control+Space")
    expect(window.page.locator(".suggest-details")).to_contain_text("This link")


def test_accepting_a_key_offers_its_values(window):
    expect_verdict(window)
    window.click_line("depth: deep")
    window.page.keyboard.press("Shift+End")
    window.page.keyboard.press("Backspace")
    window.page.keyboard.type("d")
    expect(window.suggestions).to_contain_text("depth")
    window.page.keyboard.press("Enter")
    expect(window.suggestions).to_contain_text("critical")
