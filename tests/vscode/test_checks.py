"""Checked evidence: a save that breaks a check, and evidence from a test report."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.editor_client import COMMAND
from tests.support import REPO
from tests.vscode.test_fitting import expect_above_the_fold
from tests.vscode.workspaces import artifact_file

JUNIT = """<testsuite name="pytest">
<testcase classname="tests.test_tiles" name="test_tiles_are_vector_tiles"/>
<testcase classname="tests.test_tiles" name="test_raster_tiles"><failure/></testcase>
</testsuite>"""


@pytest.fixture
def project(tmp_path):
    """The whole example, with its source files and its history."""
    subprocess.run([*COMMAND, "copy-example", REPO / "docs/example", tmp_path / "trailhead"], check=True)
    return tmp_path / "trailhead"


@pytest.fixture
def window(editor, project):
    with editor.window(project, size=(1440, 1100)) as window:  # Problems draws only the rows that fit
        yield window


def test_a_save_breaks_a_check_and_its_fix_records_the_failure(window, project):
    window.show_side_bar()
    expect(window.row("EVID-001")).to_contain_text("supports")
    branch = window.rows("This Branch")
    expect(branch.first).to_contain_text("Merge allowed")
    window.run("View: Toggle Problems")
    window.open("tiles.py")
    window.replace_line("MAX_ZOOM = 14", "MAX_ZOOM = 15")
    window.save()

    problems = window.page.locator(".markers-panel .monaco-list-row", has_text="check-failed")
    expect(problems).to_have_count(3)
    for start in (
        "The check on line 11 of EVID-001 fails",
        "This check fails",
        "Its evidence EVID-001 fails",
    ):
        expect(problems.filter(has_text=start)).to_have_count(1)
    expect(branch.first).to_contain_text("Merge blocked")
    expect(branch.filter(has_text="EVID-001").first).to_be_visible()

    window.click_line("MAX_ZOOM = 15")
    expect(window.bulb.first).to_be_visible()
    window.press_quick_fix("MAX_ZOOM = 15")
    window.pick_action("Record the failure of EVID-001")
    window.confirm("ADR-001: EXPLOIT 1.00 → INVESTIGATE 0.10", "Record")

    expect(problems).to_have_count(0)
    expect(window.row("ADR-001")).to_contain_text("0.10")
    expect(window.row("EVID-001")).to_contain_text("checks failed")
    expect(branch.first).to_contain_text("Merge blocked")  # the branch caused the failure
    expect(window.unsaved_tabs).to_have_count(0)
    assert "## Failed Checks" in artifact_file(project, "EVID-001").read_text()


def test_tests_become_evidence_and_a_pack_is_verified(editor, project):
    (project / "junit.xml").write_text(JUNIT)
    pack = artifact_file(project, "EVID-001")
    pack.write_text(re.sub("checked_at: .*", "checked_at: 2026-04-13", pack.read_text()))
    with (project / ".forgeplan/config.yaml").open("a") as config:
        config.write("  test_reports: [junit.xml]\n")
    with editor.window(project) as window:
        window.open("EVID-001")
        expect(window.editor.locator(".codelens-decoration", has_text="Verify")).to_contain_text(
            re.compile(r"1\scheck\spasses\s·\slast\spassed\s2026-04-13")
        )
        hover = window.hover("id: EVID-001")
        expect(hover).to_contain_text("Stated evidence: it last passed on 2026-04-13")
        expect_above_the_fold(hover.locator(".markdown-hover p").nth(1))
        window.page.keyboard.press("Escape")
        window.run("Forgeplan: Verify Evidence")
        window.confirm("EVID-001 passes: src/tiles.py:6", "Record")
        expect(window.line("checked_commit")).to_be_visible()

        window.open("ADR-001")
        window.run("Forgeplan: Add Evidence from Tests")
        expect(window.choices).to_contain_text(["test_raster_tilesfailed", "vector_tilespassed"])
        window.choose("tests.test_tiles::test_tiles_are_vector_tiles")
        window.quick_input.press("Enter")
        window.answer("Title: what these tests show", "Tiles are vector tiles")
        expect(window.active_tab).to_contain_text("EVID-005")
        text = artifact_file(project, "EVID-005").read_text()
        assert "verdict: supports" in text and "raster" not in text

        window.open("ADR-001")
        window.run("Forgeplan: Show Trust Map")
        expect(window.card("EVID-005")).to_contain_text(re.compile(r"checked \d{4}-"))


def test_a_report_that_is_not_configured_is_asked_for_and_remembered(editor, project):
    skipped = '<testcase classname="tests.test_tiles" name="test_zoom"><skipped/></testcase></testsuite>'
    (project / "junit.xml").write_text(JUNIT.replace("</testsuite>", skipped))
    with editor.window(project) as window:
        window.open("ADR-001")
        window.run("Forgeplan: Add Evidence from Tests")
        expect(window.choices.filter(has_text="junit.xml")).to_be_visible()
        window.choose("junit.xml")
        expect(window.choices.filter(has_text="test_zoom")).to_be_visible()
        window.choose("tests.test_tiles::test_tiles_are_vector_tiles")
        window.choose("tests.test_tiles::test_zoom")
        window.quick_input.press("Enter")
        expect(window.notifications.filter(has_text="was skipped")).to_be_visible()
        expect(window.choices.locator(":checked, [aria-checked=true]")).to_have_count(2)
        window.choose("tests.test_tiles::test_zoom")
        window.quick_input.press("Enter")
        window.answer("Title: what these tests show", "Tiles are vector tiles")
        expect(window.active_tab).to_contain_text("EVID-005")

        (project / "junit.xml").write_text(JUNIT.replace('tiles"/>', 'tiles"><failure/></testcase>'))
        lens = window.editor.locator(".codelens-decoration a", has_text="Verify")
        expect(lens).to_contain_text(re.compile(r"1\scheck\snot\sverified"))
        lens.click()
        expect(window.choices).to_contain_text(["junit.xmllast used", "Pick a report"])
        window.choose("junit.xml")
        window.confirm("EVID-005 fails", "Record")
        expect(window.line("valid_until")).to_be_visible()
