"""Which requirements have evidence, as the author of a PRD sees it."""

import re

from playwright.sync_api import expect

from tests.vscode.workspaces import artifact_file, write_artifact, write_evidence

REQUIREMENTS = """\
## Functional Requirements

- FR-001: A hiker can download a region.

## Notes
"""
JUNIT = '<testsuite name="maps"><testcase classname="maps" name="test_download"/></testsuite>'


def write_prd(project):
    write_artifact(project, "prds", "PRD-001", REQUIREMENTS, depth="tactical")
    write_evidence(project, "EVID-001", informs="PRD-001")


def expect_hint(window, requirement, hint):
    expect(window.line(requirement)).to_contain_text(re.compile(r"\s".join(map(re.escape, hint.split()))))


def test_an_author_writes_a_requirement_and_adds_evidence_for_it(editor, tmp_path):
    write_prd(tmp_path)
    with editor.window(tmp_path) as window:
        window.open("PRD-001")
        window.keep_tab()
        expect_hint(window, "FR-001", "no evidence")
        window.click_line("FR-001")
        window.page.keyboard.press("End")
        window.page.keyboard.insert_text("\n- FR-002: A download resumes.")
        expect_hint(window, "FR-002", "no evidence")
        window.save()

        window.open_light_bulb("FR-002", line_without_one="## Notes")
        window.pick_action("Add evidence for FR-002")
        window.confirm("PRD-001: EXPLOIT 1.00 → EXPLORE 0.10", "Add")
        expect(window.active_tab).to_contain_text("EVID-002")
        window.keep_tab()
        window.open("PRD-001")
        expect_hint(window, "FR-002", "open: EVID-002 (no result)")

        window.open("EVID-002")
        window.replace_line("verdict:", "verdict: supports")
        window.replace_line("congruence_level:", "congruence_level: 3")
        window.save()
        window.open("PRD-001")
        expect_hint(window, "FR-002", "cited: EVID-002 (supports)")
        expect_hint(window, "FR-001", "no evidence")
        expect(window.hover("FR-002")).to_contain_text("EVID-002 (supports, CL3)")


def test_evidence_from_tests_covers_the_requirements_that_are_picked(editor, tmp_path):
    write_prd(tmp_path)
    (tmp_path / "junit.xml").write_text(JUNIT)
    with editor.window(tmp_path) as window:
        window.open("PRD-001")
        window.run("Forgeplan: Add Evidence from Tests")
        window.choose("junit.xml")
        window.choose("maps::test_download")
        window.quick_input.press("Enter")
        window.pick("Pick the requirements that these tests cover, if any", "FR-001")
        window.quick_input.press("Enter")
        window.answer("Title: what these tests show", "Downloads work")
        expect(window.active_tab).to_contain_text("EVID-002")
        assert "FR-001" in artifact_file(tmp_path, "EVID-002").read_text()
        window.open("PRD-001")
        expect_hint(window, "FR-001", "checked: EVID-002")
