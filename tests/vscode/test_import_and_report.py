"""Import ADRs in the welcome view, and Open Report."""

import shutil

from playwright.sync_api import expect

from tests.importing.test_import import put, record
from tests.workspaces import artifact, snapshot, write


def test_the_welcome_view_offers_the_import_and_asks_first(editor, tmp_path):
    records = {
        "docs/adr/0001-use-mysql.md": record("1. Use MySQL", "Superseded by ADR-2"),
        "docs/adr/0002-use-postgres.md": record("2. Use Postgres"),
        "docs/adr/template.md": record("Title"),
    }
    with editor.window(put(tmp_path, records)) as window:
        window.show_side_bar()
        window.page.locator(".sidebar .monaco-button", has_text="Import ADRs").click()
        expect(window.dialog).to_contain_text("ADR-002 (active): Use Postgres")
        assert not (tmp_path / ".forgeplan").exists()
        window.confirm("Import 2 records from docs/adr?", "Import")
        expect(window.row("ADR-002")).to_be_visible()
        assert len(list(tmp_path.glob(".forgeplan/adrs/*.md"))) == 2

        put(tmp_path, {"docs/adr/0003-use-redis.md": record("3. Use Redis")})
        window.run("Forgeplan: Import ADRs…")
        window.pick("Pick the folder that contains the ADRs", "docs/adr")
        window.confirm("Import 1 record from docs/adr?", "Import")
        expect(window.row("ADR-003")).to_be_visible()


def test_open_report_shows_the_site_and_writes_nothing_in_the_project(window, project):
    before = snapshot(project)
    window.run("Forgeplan: Open Report")
    site = window.webview
    link = site.locator('a[href="PRD-001.html"]').first
    expect(link).to_be_visible()
    expect(site.locator("main")).not_to_have_css("max-width", "none")  # the style sheet has loaded
    link.click()
    expect(site.locator("h1").first).to_contain_text("Offline trail maps", ignore_case=True)
    assert snapshot(project) == before


def test_the_report_tab_navigates_like_a_browser_and_follows_the_editor(editor, tmp_path):
    files = artifact("ADR-099", title="Use queues " + "and more " * 20, body="A line.\n\n" * 200)
    for number in range(1, 30):
        files |= artifact(f"ADR-{number:03}")
    with editor.window(write(tmp_path, files)) as window:
        window.open("ADR-001")
        window.run("Forgeplan: Open Report")
        site = window.webview
        site.get_by_role("searchbox").fill("queues")
        site.locator(".decisions a:visible").click()
        expect(site.locator("h1")).to_contain_text("Use queues")
        expect(site.locator("h1")).to_be_in_viewport()
        is_dark = "vs-dark" in window.page.locator(".monaco-workbench").get_attribute("class")
        expect(site.locator("html")).to_have_css("color-scheme", "dark" if is_dark else "light")
        window.run("Preferences: Toggle between Light/Dark Themes")
        expect(site.locator("html")).to_have_css("color-scheme", "light" if is_dark else "dark")
        window.run("Preferences: Toggle between Light/Dark Themes")
        expect(site.locator("html")).to_have_css("color-scheme", "dark" if is_dark else "light")

        # A reload sometimes gives the extension new, empty workspace storage.
        for folder in editor.profile.glob(f"User/workspaceStorage/*/{editor.storage.name}"):
            shutil.rmtree(folder)
        window.reload()
        site.get_by_role("link", name="Decision report").click()
        expect(site.get_by_role("searchbox")).to_have_value("queues")
        expect(site.locator(".decisions a:visible")).to_have_count(1)
