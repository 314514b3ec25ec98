"""Changing a workspace from the editor: the palette, F2, and a step wherever it is shown."""

import json
import re
import subprocess
import sys

from filelock import FileLock
from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.window import expect_verdict
from tests.vscode.workspaces import artifact_file, write_artifact, write_evidence


def listed_by_command_line(project):
    command = [sys.executable, "-m", "forgeplan_lsp", "list", "--json"]
    listing = json.loads(subprocess.run(command, cwd=project, check=True, capture_output=True).stdout)
    return {artifact["id"]: artifact for artifact in listing["artifacts"]}


def wait_until_saved(project, artifact_id, text):
    wait_for(lambda: any(text in file.read_text() for file in project.glob(f".forgeplan/*/{artifact_id}*")))


def describe_new_prd(window, title):
    window.pick("Pick its kind", "prd")
    window.answer("Title", title)
    window.pick("Pick its depth", "tactical")


def test_the_full_lifecycle_of_a_prd_from_an_empty_folder(editor, tmp_path):
    with editor.window(tmp_path) as window:
        window.show_side_bar()
        window.page.locator(".welcome-view").get_by_role("button", name="New Artifact").click()
        describe_new_prd(window, "Offline maps")
        expect(window.active_tab).to_contain_text("PRD-001")
        expect(window.status).to_contain_text("EXPLORE")

        window.hover("id: PRD-001").get_by_role("link", name=re.compile("evidence", re.I)).first.click()
        expect(window.active_tab).to_contain_text("EVID-001")
        window.replace_line("verdict:", "verdict: supports")
        window.replace_line("congruence_level:", "congruence_level: 3")
        window.replace_line("evidence_type:", "evidence_type: test")
        window.save()
        window.row("PRD-001").click()
        expect(window.status).to_contain_text("R_eff 1.00")

        window.run("Forgeplan: Activate")
        window.confirm("These sections are empty: Problem", "Activate")
        wait_until_saved(tmp_path, "PRD-001", "status: active")
        expect(window.status).to_contain_text("EXPLOIT")

        window.run("Forgeplan: New Artifact")
        describe_new_prd(window, "Maps by region")
        expect(window.active_tab).to_contain_text("PRD-002")
        wait_until_saved(tmp_path, "PRD-002", "title: Maps by region")
        window.rename_at("id: PRD-002", "PRD-010")
        window.confirm("This changes 1 file.", "Rename")
        expect(window.active_tab).to_contain_text("PRD-010")
        wait_until_saved(tmp_path, "PRD-010", "id: PRD-010")

        window.open("PRD-001")
        before = artifact_file(tmp_path, "PRD-001").read_text()
        supersede_by_the_renamed_prd(window, tmp_path)
        window.click_line("id: PRD-001")
        window.page.keyboard.press("ControlOrMeta+z")
        expect(window.line("status: active")).to_be_visible()
        window.save()
        assert artifact_file(tmp_path, "PRD-001").read_text() == before

        expect(window.status).to_contain_text("EXPLOIT")
        supersede_by_the_renamed_prd(window, tmp_path)
        expect(window.unsaved_tabs).to_have_count(0)

    statuses = {name: artifact["status"] for name, artifact in listed_by_command_line(tmp_path).items()}
    assert statuses == {"EVID-001": "draft", "PRD-001": "superseded", "PRD-010": "draft"}


def supersede_by_the_renamed_prd(window, project):
    window.run("Forgeplan: Supersede")
    window.pick("Pick its successor", "PRD-010")
    window.confirm("This is final", "Supersede")
    expect(window.status).to_contain_text("superseded, see PRD-010")
    wait_until_saved(project, "PRD-001", "status: superseded")


def test_a_rename_in_other_markdown_is_left_to_vs_code(editor, project):
    (project / "guide.md").write_text("# Start\n\nSee [the top](#start).\n")
    with editor.window(project) as window:
        expect_verdict(window)
        window.keep_tab()
        window.open("guide.md")
        window.wait_for_late_starters()
        window.rename_at("# Start", "Begin")
        expect(window.line("(#begin)")).to_be_visible()


def test_the_palette_says_what_an_edit_does_before_it_is_made(window, project):
    write_artifact(project, "prds", "PRD-003", "To be written.", status="draft")
    write_artifact(project, "prds", "PRD-004", status="deprecated")
    window.open("ADR-001")
    expect(window.status).to_contain_text("EXPLOIT")
    before = artifact_file(project, "ADR-001").read_text()

    for button in ("Cancel", "Link"):
        assert artifact_file(project, "ADR-001").read_text() == before
        window.run("Forgeplan: Link")
        expect(window.choices.filter(has_text="PRD-003")).to_be_visible()
        expect(window.choices.filter(has_text="PRD-004")).to_have_count(0)
        window.pick("Pick the link's target", "RFC-001")
        window.pick("Pick the relation", "depends_on")
        window.confirm("ADR-001: EXPLOIT 1.00 → EXPLORE 0.00", button)
    wait_until_saved(project, "ADR-001", "target: RFC-001")
    window.run("Forgeplan: Unlink")
    window.pick("Pick the link to remove", "RFC-001")
    window.confirm("ADR-001: EXPLORE 0.00 → EXPLOIT 1.00", "Unlink")
    wait_for(lambda: "target: RFC-001" not in artifact_file(project, "ADR-001").read_text())

    window.run("Forgeplan: Add Evidence")
    window.confirm("Add blank evidence for ADR-001?", "Cancel")
    window.run("Forgeplan: Renew")
    window.answer("YYYY-MM-DD", "2099-01-01")
    window.answer("Why it is still valid", "Measured again")
    window.confirm("ADR-001 had no expiry date", "Renew")
    wait_until_saved(project, "ADR-001", "2099-01-01")
    assert "EVID-005" not in listed_by_command_line(project)

    window.open("PRD-003")
    window.click_line("# PRD-003")
    window.open_light_bulb("# PRD-003", line_without_one="To be written")
    assert 1 < window.page.locator(".action-widget .monaco-list-row.action").count() <= 7
    window.page.keyboard.press("Escape")
    window.run("Forgeplan: Review")
    window.confirm("Blockers:", "OK")
    window.run("Forgeplan: Activate")
    window.confirm("does not pass review", "Activate")
    wait_until_saved(project, "PRD-003", "active")
    window.run("Forgeplan: Rename")
    window.answer("New id", "PRD-030")
    window.confirm("This changes 1 file.", "Rename")
    expect(window.active_tab).to_contain_text("PRD-030")
    wait_until_saved(project, "PRD-030", "id: PRD-030")

    window.show_side_bar()
    window.row("PRD-030").click(button="right")
    item = window.page.get_by_role("menuitem", name="Deprecate")
    item.hover()
    window.page.keyboard.press("Enter")
    window.answer("Reason", "Never wanted")
    window.confirm("This is final", "Deprecate")
    wait_until_saved(project, "PRD-030", "Reason: Never wanted")
    expect(window.unsaved_tabs).to_have_count(0)


def test_a_step_is_taken_from_next_steps_and_from_the_map(window, project):
    follow_up = write_evidence(project, "EVID-005", informs="RFC-001", title="Answers EVID-002")
    follow_up.write_text(follow_up.read_text() + "\nAll 40 trials passed.\n")
    write_artifact(project, "prds", "PRD-003")
    window.show_side_bar()
    step = window.rows("Next Steps").filter(has_text="Supersede EVID-002 by EVID-005")
    step.hover()
    with FileLock(project / ".forgeplan" / ".lock"):
        step.get_by_role("button", name="Take This Step").click()
        window.confirm("This is final", "Supersede")
        expect(window.page.locator(".statusbar")).to_contain_text("Waiting for another Forgeplan command")
    wait_until_saved(project, "EVID-002", "status: superseded")
    expect(step).to_have_count(0)

    window.open("PRD-003")
    window.run("Forgeplan: Show Trust Map")
    button = window.webview.locator(".next-step button")
    expect(button).to_contain_text("PRD-003")
    button.dblclick()
    expect(window.row("EVID-006")).to_be_visible()
    expect(window.active_tab).to_contain_text("EVID-006")
    # The server answers in order, so by this answer it has dealt with the second click.
    window.run("Forgeplan: Review")
    window.confirm("does not pass review", "OK")
    assert "EVID-007" not in listed_by_command_line(project)


def test_the_hover_closes_when_its_step_is_taken(window, project):
    follow_up = write_evidence(project, "EVID-005", informs="RFC-001", title="Answers EVID-002")
    follow_up.write_text(follow_up.read_text() + "\nAll 40 trials passed.\n")
    window.open("EVID-005")
    expect(window.status).to_contain_text("1.00")
    hover = window.hover("id: EVID-005")
    hover.get_by_role("link", name="Supersede EVID-002 by EVID-005").click()
    window.confirm("check that all its findings are closed", "Supersede")
    wait_until_saved(project, "EVID-002", "status: superseded")
    expect(hover).to_have_count(0)
