"""Decisions, seen from a source file."""

from playwright.sync_api import expect

from tests.histories import branched, commit
from tests.workspaces import artifact, pack

BODY = """## Decision

**Keep tiles on disk**, so that a map opens without a network.

## Invariants

- The cache never holds more than 500 MB, unless the hiker has pinned a region
  and confirmed the larger size in the settings.
- No `$(bug)` is logged.

## Affected Files

- `src/`
"""


def test_a_source_file_leads_to_its_decisions(editor, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/cache.py").write_text("# See ADR-002 for why.\n")
    (tmp_path / "src/look.css").write_text("a {\ncolor: red; /* ADR-001 */\n}\n")
    files = artifact("ADR-001", title="Cache on disk", body=BODY)
    files |= artifact("ADR-002", "supersedes ADR-001", title="No cache", status="superseded")
    branched(tmp_path, files | pack("EVID-001", "ADR-001"))
    (tmp_path / "src/new.py").touch()
    commit(tmp_path)
    with editor.window(tmp_path) as window:
        item = window.page.locator('[id="forgeplan-lsp.forgeplan-lsp.decisions"]')
        window.open("look.css")
        expect(item).to_have_text("1 decision")
        window.click_line("color:")
        window.page.keyboard.press("End")
        for _ in range(6):
            window.page.keyboard.press("ArrowLeft")
        expect(window.hover_here()).to_contain_text("Cache on disk")
        window.page.keyboard.press("Escape")
        window.page.keyboard.press("Home")
        expect(window.editor.locator(".colorpicker-color-decoration")).to_be_visible()
        expect(window.hover_here()).to_contain_text("Sets the color")

        window.open("cache.py")
        expect(item).to_have_text("2 decisions")
        expect(window.hover("# See ADR-002")).to_contain_text("Its successor is ADR-001")
        item.click()
        expect(window.choices).to_contain_text(["lists src/", "superseded · see ADR-001"])
        expect(window.choices).to_contain_text(["Lists this file", "Cited in this file"])
        expect(window.choices).to_contain_text(
            ["Keep tiles on disk, so", "never holds more", "larger size in the settings.", "(bug)` is logged"]
        )
        window.choose("ADR-001")
        expect(window.active_tab).to_contain_text("ADR-001")
        expect(item).to_be_hidden()
        window.run("Forgeplan: Show Trust Map")
        expect(window.webview.locator(".governed")).to_contain_text("1 commit to these files since EVID-001")

        window.open("cache.py")
        expect(item).to_be_visible()
        window.replace_line("# See ADR-002", "# No citation")
        expect(item).to_have_text("1 decision")

        (tmp_path / ".forgeplan/config.yaml").write_text("fpf: [\n")
        expect(item).to_be_hidden()
        window.run("Forgeplan: Show Decisions")
        expect(window.notifications).to_contain_text(["Could not search for decisions"])
        (tmp_path / ".forgeplan/config.yaml").unlink()
        expect(item).to_be_visible()
        editor.configure({"forgeplan.code.enabled": False})
        expect(item).to_be_hidden()
