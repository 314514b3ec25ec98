"""Nothing looks more trusted than it is, and nothing is offered that cannot be done."""

import re

from playwright.sync_api import expect

from tests.vscode.workspaces import phase_state, write_artifact, write_evidence

GREEN = '[data-bucket="EXPLOIT"]'


def test_a_superseded_artifact_leads_with_its_successor(editor, project):
    write_artifact(project, "prds", "PRD-003", status="superseded")
    write_artifact(project, "prds", "PRD-004", links=[{"target": "PRD-003", "relation": "supersedes"}])
    pack = write_evidence(project, "EVID-005", informs="PRD-003")
    with editor.window(project) as window:
        window.open("PRD-003")
        window.run("Forgeplan: Check Artifact")
        page = window.webview.locator("main")
        expect(page.locator("header .badge")).to_have_text("superseded, see PRD-004")
        expect(page.locator("header p").first).to_contain_text("PRD-004")
        expect(page.locator(GREEN)).to_have_count(0)
        expect(page).not_to_contain_text("You can build on")

        pack.unlink()
        expect(page.locator("header")).to_contain_text("R_eff 0.00")
        expect(page).not_to_contain_text("reach EXPLOIT")


def test_a_weakening_pack_leads_with_its_own_result_everywhere(editor, project):
    write_evidence(project, "EVID-005", informs="EVID-004")
    result_text = re.compile(r"weakens.*0\.50.*R_eff 1\.00")
    with editor.window(project) as window:
        window.show_side_bar()
        expect(window.row("EVID-004")).to_contain_text(result_text)
        expect(window.rows("Artifacts").locator(".label-name")).to_contain_text(["Evidence", "EVID-004"])
        window.run("Forgeplan: Go to Artifact")
        expect(window.choices.filter(has_text="EVID-004")).to_contain_text(result_text)
        window.choose("EVID-004")
        expect(window.status).to_contain_text(result_text)

        window.run("Forgeplan: Show Trust Map")
        header = window.webview.locator("header")
        expect(header).to_contain_text(result_text)
        expect(header).not_to_contain_text("You can build on")
        expect(header).to_contain_text("to CL3 (the same)")
        expect(window.webview.locator(".dependents")).to_contain_text("PRD-002")
        expect(window.card("EVID-004")).to_contain_text(re.compile(r"0\.50.*weakens.*R_eff 1\.00"))
        expect(window.webview.locator(GREEN)).to_have_count(0)

        window.run("View: Close Editors in Other Groups")
        window.run("Forgeplan: Check Artifact")
        expect(window.webview.locator(".matched").first).to_be_visible()
        expect(header).to_contain_text(result_text)
        expect(window.webview.locator(GREEN)).to_have_count(0)


def test_the_rules_give_their_thresholds_and_offer_a_missing_config(editor, project):
    config = project / ".forgeplan" / "config.yaml"
    config.unlink()
    with editor.window(project) as window:
        window.run("Forgeplan: Show Rules")
        page = window.webview.locator("main")
        expect(page.locator(".thresholds")).to_contain_text("explore_reff 0.33")
        expect(page).to_contain_text("0.10 for deep, 0.20 for critical")
        expect(page).not_to_contain_text("{")
        page.get_by_role("button", name="Create config.yaml").click()
        expect(window.line("preset: standard")).to_be_visible()
        expect(page.get_by_role("button", name="config.yaml", exact=True)).to_be_visible()

        config.write_text("fpf: {thresholds: {explore_reff: 0.25}}\n")
        expect(page.locator("li", has_text="low_trust_explore")).to_contain_text("< explore_reff (0.25)")


def test_no_advance_is_offered_with_phases_off_or_a_damaged_state(window, project):
    window.show_side_bar()
    window.open("RFC-001-tile")
    window.run("Forgeplan: Show Trust Map")
    on_page = window.webview.get_by_role("button", name="Advance")
    row = window.row("RFC-001")

    for name, text, why in (
        ("config.yaml", "phase: {enabled: false}\n", "phase.enabled"),
        ("state/RFC-001.yaml", "current_phase: [\n", "RFC-001.yaml"),
    ):
        expect(on_page).to_be_visible()
        file = project / ".forgeplan" / name
        healthy = file.read_text()
        file.write_text(text)
        expect(on_page).to_have_count(0)
        expect(window.status.locator("a")).to_have_class(re.compile("disabled"))
        row.hover()
        expect(row.get_by_role("button", name="Show Trust Map")).to_be_visible()
        expect(row.get_by_role("button", name="Advance Phase")).to_have_count(0)
        window.run("Forgeplan: Advance Phase")
        expect(window.notifications.filter(has_text=why)).to_be_visible()
        expect(window.quick_input).to_be_hidden()
        file.write_text(healthy)


def test_a_prompt_left_open_does_not_undo_another_move(window, project):
    window.open("RFC-001-tile")
    window.run("Forgeplan: Advance Phase")
    expect(window.quick_input).to_have_attribute("placeholder", "Pick the phase to move to")
    moved = phase_state(project, "RFC-001").replace(": test", ": done")
    (project / ".forgeplan" / "state" / "RFC-001.yaml").write_text(moved)
    expect(window.status).to_contain_text("done")

    window.advance_to("audit")
    expect(window.notifications).to_contain_text(["done"])
    assert phase_state(project, "RFC-001") == moved
