"""Opens the report from disk in Chromium."""

from base64 import b64decode

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import offline_browser
from tests.histories import branched, commit
from tests.support import require_tool
from tests.workspaces import artifact, cli, pack

SCRIPT = "<script>console.error(1)</script>"
PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
BODY = f"""{SCRIPT}

It follows ADR-002. ![local](pixel.gif) ![remote](https://example.invalid/a.png)
<img src="https://example.invalid/b.png"> [run](javascript:console.error(2))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    files = artifact("ADR-001", "depends_on ADR-002", title=f"Cache {SCRIPT}", body=BODY)
    files |= artifact("ADR-002", title="Use queues") | artifact("PRD-001", title="Export", status="draft")
    branched(folder, files | pack("EVID-002", "ADR-002") | {"adrs/pixel.gif": PIXEL}, date="2026-01-01")
    commit(folder, pack("EVID-001", "ADR-001", verdict="weakens"), f"Test {SCRIPT}", date="2026-02-01")
    cli(folder, "report", "--out", str(folder / "site"), "--since", "main")
    return folder / "site"


@pytest.fixture(scope="module")
def browser():
    with offline_browser(require_tool("chromium")) as browser:
        yield browser


def test_search_filter_sort_and_follow_links(browser, site):
    page, errors, requests = browser.new_page(), [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((site / "index.html").as_uri())
    shown = page.locator(".decisions tbody tr:visible .id")
    expect(shown).to_have_text(["ADR-002", "ADR-001", "PRD-001"])
    page.get_by_role("button", name="Score").click()
    expect(shown).to_have_text(["PRD-001", "ADR-001", "ADR-002"])
    page.locator(".tile.EXPLOIT").click()
    expect(shown).to_have_text(["ADR-002"])
    page.get_by_label("Verdict", exact=True).select_option("")
    page.get_by_label("Status", exact=True).select_option("active")
    expect(shown).to_have_text(["ADR-001", "ADR-002"])
    page.get_by_role("searchbox").fill("CACHE follows")
    expect(shown).to_have_text(["ADR-001"])

    shown.click()
    for place in ("h1", "article", "aside section:has(.chart)"):
        expect(page.locator(place)).to_contain_text(SCRIPT)
    expect(page.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("script, a[href^=javascript]")).to_have_count(0)
    page.locator("article").get_by_role("link", name="ADR-002").click()
    expect(page.locator("h1")).to_have_text("ADR-002 Use queues")
    assert errors == []
    assert [url for url in requests if not url.startswith(site.as_uri())] == []


def test_search_finds_packs_and_titles_are_not_cut(browser, site):
    page = browser.new_page()
    page.goto((site / "index.html").as_uri())
    page.get_by_role("searchbox").fill("weakens")
    expect(page.locator(".others li:visible .id")).to_have_text(["EVID-001"])
    expect(page.locator(".subject").first).to_have_css("white-space", "normal")
    expect(page.locator(".columns .artifact").first).to_have_css("overflow", "visible")


def test_it_is_readable_on_a_phone_without_scripts(browser, site):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})
    page.goto((site / "index.html").as_uri())
    expect(page.locator(".decisions tbody tr:visible")).to_have_count(3)
    expect(page.get_by_role("searchbox")).to_be_hidden()
    for name in ("index.html", "ADR-001.html"):
        page.goto((site / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
