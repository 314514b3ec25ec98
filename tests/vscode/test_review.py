"""The This Branch view, and an artifact's score history."""

from datetime import date, timedelta

from playwright.sync_api import expect

from tests.gate.test_branch_view import FAILING, PASSING, SETUP
from tests.gate.test_checks import PROVEN, TEST, checked
from tests.histories import branched, commit
from tests.workspaces import artifact, pack, write


def test_the_branch_view_follows_unsaved_edits_and_commits(editor, tmp_path):
    files = artifact("PROB-001") | pack("EVID-001", "PROB-001", verdict="weakens")
    with editor.window(branched(tmp_path, files)) as window:
        window.show_side_bar()
        rows = window.rows("This Branch")
        expect(rows).to_contain_text(["Merge allowed", "No score changes"])
        window.open("EVID-001")
        window.keep_tab()
        window.replace_line("verdict: weakens", "verdict: supports")
        expect(rows).to_contain_text(
            ["Merge blocked", "This raises 2 artifacts without", "EVID-001 edited: verdict weakens"]
        )
        window.save()
        window.open("PROB-001")
        rows.nth(2).click()
        expect(window.active_tab).to_contain_text("EVID-001")
        expect(window.row("PROB-001", "This Branch")).to_contain_text("INVESTIGATE 0.50 → EXPLOIT 1.00")
        commit(tmp_path, message="Correct it\n\nForgeplan-Accept: EVID-001 The result was mistyped")
        expect(rows.first).to_contain_text("Merge allowed")


def test_the_branch_view_follows_test_reports_and_source_files(editor, tmp_path):
    branched(tmp_path, SETUP | PROVEN | checked(TEST))
    with editor.window(tmp_path) as window:
        window.show_side_bar()
        rows = window.rows("This Branch")
        expect(rows).to_contain_text(["Depends on tests", "junit.xml does not exist"])
        (tmp_path / "junit.xml").write_text(PASSING)
        expect(rows.first).to_contain_text("Merge allowed")
        window.open_path(tmp_path / "src/a.ts")
        window.replace_line("let a", "let b")
        window.save()
        expect(rows).to_contain_text(["Depends on tests", "out of date: src/a.ts changed"])
        (tmp_path / "junit.xml").write_text(FAILING)
        expect(rows).to_contain_text(["Merge blocked1 error", "EVID-001"])
        (tmp_path / "src/a.ts").write_text("let c\n")  # by another program
        expect(rows.first).to_contain_text("Depends on tests")


def test_the_branch_view_blocks_on_an_invalid_config(editor, tmp_path):
    commit(branched(tmp_path, artifact("PROB-001")), {"config.yaml": "fpf: [\n"})
    with editor.window(tmp_path) as window:
        window.show_side_bar()
        expect(window.rows("This Branch").first).to_contain_text("Merge blockedconfig.yaml is invalid")
        expect(window.rows("Next Steps").first).to_contain_text("config.yaml")


def test_the_branch_view_shows_a_removed_artifact_and_the_links_that_it_breaks(editor, tmp_path):
    files = artifact("ADR-001", title="Cache") | artifact("PROB-001", "references ADR-001")
    commit(branched(tmp_path, files), {"adrs/ADR-001.md": None})
    with editor.window(tmp_path) as window:
        window.show_side_bar()
        expect(window.rows("This Branch")).to_contain_text(
            ["Merge allowed", "1 artifact removed", "Cache", "1 new warning", "PROB-001"]
        )
        window.row("PROB-001", "This Branch").click()
        expect(window.active_tab).to_contain_text("PROB-001")


def test_the_past_and_the_coming_expiry_are_shown(editor, tmp_path):
    soon = date.today() + timedelta(days=10)
    branched(tmp_path, artifact("PROB-001"), date="2026-01-01")
    earned = commit(tmp_path, pack("EVID-001", "PROB-001", valid_until=soon), date="2026-02-01")
    with editor.window(tmp_path) as window:
        window.show_side_bar()
        expiry = window.rows("Next Steps").first
        expect(expiry).to_contain_text(f"EVID-001 expires on {soon}")
        expect(expiry).to_contain_text("lowers 1 artifact")
        window.open("PROB-001")
        window.run("Forgeplan: Show Trust Map")
        points = window.webview.locator(".timeline li")
        expect(points).to_contain_text(["EVID-001 expires", f"{earned[:7]}EVID-001 added", "PROB-001 added"])
        expect(window.webview.locator(".timeline circle")).to_have_count(3)

        dated = pack("EVID-001", "PROB-001", verdict="weakens", valid_until=soon)
        write(tmp_path, dated)
        expect(points).to_contain_text(["not committed"])
        expect(points).to_contain_text([f"{commit(tmp_path)[:7]}EVID-001 edited"])

        commit(tmp_path, {"problems/PROB-001.md": None})
        expect(window.webview.locator("main")).to_contain_text("no longer on disk")
