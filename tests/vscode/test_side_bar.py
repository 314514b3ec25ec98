import json
import shutil

from playwright.sync_api import expect

from tests.support import copy_example
from tests.vscode.workspaces import phase_state, write_artifact, write_evidence


def test_rows_are_regrouped_while_typing_and_act_on_their_artifact(window, project):
    window.show_side_bar()
    labels = window.rows("Artifacts").locator(".label-name")
    expect(labels).to_contain_text(["EXPLORE", "PRD-001", "INVESTIGATE", "PRD-002", "EXPLOIT", "ADR-001"])
    expect(window.row("RFC-001")).to_contain_text("0.00 · test · Tile cache on the device")

    step = window.rows("Next Steps").filter(has_text="EVID-002")
    expect(step.locator(".label-name")).to_contain_text("Add follow-up evidence for EVID-002")
    expect(step).to_contain_text("raises 2 artifacts")
    step.click()
    expect(window.active_tab).to_contain_text("EVID-002")
    window.replace_line("verdict: refutes", "verdict: supports")
    expect(labels).to_contain_text(["EXPLOIT", "PRD-001", "RFC-001"])
    expect(step).to_have_count(0)

    row = window.row("ADR-001")
    row.hover()
    row.get_by_role("button", name="Advance Phase").click()
    window.advance_to("done")
    expect(row).to_contain_text("1.00 · done")
    assert "current_phase: done" in phase_state(project, "ADR-001")

    window.row("PRD-002").click()
    expect(window.active_tab).to_contain_text("PRD-002")
    window.run("Forgeplan: Group Artifacts By")
    window.choose("Kind")
    expect(labels).to_contain_text(["prd", "PRD-001", "PRD-002", "rfc", "RFC-001"])

    (project / ".forgeplan" / "config.yaml").write_text("fpf: {preset: standart}\n")
    expect(window.row("No verdicts")).to_contain_text("standart")
    expect(window.status).to_contain_text("No verdict")


def test_an_empty_window_fills_when_a_workspace_appears_and_long_groups_are_paged(editor, tmp_path):
    project = tmp_path / "empty"
    project.mkdir()
    (project / "README.md").write_text("# Nothing yet\n")
    with editor.window(project) as window:
        window.show_side_bar()
        expect(window.page.get_by_role("button", name="Open the Example")).to_be_visible()

        for number in range(1, 251):
            write_artifact(project, "prds", f"PRD-{number:03}")
        expect(window.row("EXPLORE")).to_contain_text("250")
        if window.row("EXPLORE").get_attribute("aria-expanded") == "false":
            window.row("EXPLORE").click()
        window.row("PRD-001").click()
        window.page.keyboard.press("End")
        expect(window.row("Show more")).to_contain_text("50 not shown")
        window.row("Show more").click()
        expect(window.row("PRD-201")).to_be_visible()

        shutil.rmtree(project / ".forgeplan")
        window.page.get_by_role("button", name="Open the Example").wait_for()


def test_two_workspaces_in_one_window_stay_apart(editor, tmp_path):
    north, south = copy_example(tmp_path / "north"), copy_example(tmp_path / "south é (2)")
    next(south.glob(".forgeplan/evidence/EVID-002*")).unlink()
    write_evidence(south, "EVID-002", informs="RFC-001")
    both = tmp_path / "both.code-workspace"
    both.write_text(json.dumps({"folders": [{"path": str(north)}, {"path": str(south)}]}))

    with editor.window(both, size=(1440, 1400)) as window:
        window.show_side_bar()
        expect(window.rows("Artifacts").locator(".label-name")).to_contain_text(["north", "south é (2)"])
        rows = window.row("RFC-001")
        expect(rows).to_contain_text(["0.00 · test", "1.00 · test"])

        rows.first.click()
        expect(window.status).to_contain_text("EXPLORE")
        rows.last.click()
        expect(window.status).to_contain_text("EXPLOIT")
        window.status.click()
        window.advance_to("done")
        expect(rows).to_contain_text(["0.00 · test", "1.00 · done"])

    assert "current_phase: test" in phase_state(north, "RFC-001")
    assert "current_phase: done" in phase_state(south, "RFC-001")
