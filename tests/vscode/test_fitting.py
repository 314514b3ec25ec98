"""What matters can be read without scrolling a hover or widening a pane."""

import re

from playwright.sync_api import expect

from tests.vscode.window import expect_verdict
from tests.vscode.workspaces import write_artifact, write_evidence

NARROW_PANE = 286

PIXELS_BELOW_THE_FOLD = """element => {
  const fold = element.closest(".monaco-hover").getBoundingClientRect().bottom;
  return element.getBoundingClientRect().bottom - fold;
}"""
# Whatever lies between spaces, underscores and hyphens is a word.
BROKEN_WORDS = r"""main => {
  const broken = [], texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[^\s_-]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
OVERFLOWING_PHASES = """main => [...main.querySelectorAll(".track li")].filter((phase) => {
  const label = new Range();
  label.selectNodeContents(phase);
  return label.getBoundingClientRect().width > phase.getBoundingClientRect().width;
}).map((phase) => phase.textContent)"""


def expect_the_summary_in_view(hover, message):
    summary = hover.locator(".markdown-hover p").first
    expect(summary).to_contain_text(
        re.compile(
            "EXPLORE · R_eff 0.00.*low_trust_explore wins.*Next.*Answer EVID-002"
            ".*Misses INVESTIGATE: partial_trust_investigate.*Misses EXPLOIT: high_trust_exploit",
            re.S,
        )
    )
    assert summary.evaluate(PIXELS_BELOW_THE_FOLD) <= 0
    assert hover.inner_text().count(message) == 1


def test_the_hover_shows_the_winner_and_the_nearest_misses_without_scrolling(editor, project):
    # Each link on the way to the limit adds a line to the diagnostic above the hover.
    write_artifact(
        project, "prds", "PRD-003", status="draft", links=[{"target": "RFC-002", "relation": "based_on"}]
    )
    write_artifact(project, "rfcs", "RFC-002", links=[{"target": "RFC-001", "relation": "refines"}])
    write_evidence(project, "EVID-005", informs="PRD-003")
    write_evidence(project, "EVID-006", informs="RFC-002")
    with editor.window(project) as window:
        expect_verdict(window)
        for line in ("id: PRD-001", "# PRD-001"):
            expect_the_summary_in_view(window.hover(line), "still a hypothesis")
            window.page.keyboard.press("Escape")

        window.open("PRD-003")
        window.page.mouse.move(0, 0)  # or it rests on a tab, whose tooltip covers the id
        expect(window.editor.locator(".squiggly-warning").first).to_be_attached()
        hover = window.hover("id: PRD-003")
        expect(hover).to_contain_text("Through RFC-002")
        expect_the_summary_in_view(hover, "still a hypothesis")


def test_every_page_reads_in_a_narrow_pane(window):
    expect_verdict(window)
    main = window.webview.locator("main")
    pages = {
        "Check Artifact": "The way to EXPLOIT",
        "Show Rules": "Rules in force",
        "Show Phase History": "Phase history",
        "Show Trust Map": "Rests on",
    }
    for command, heading in pages.items():
        window.run(f"Forgeplan: {command}")
        expect(main).to_contain_text(heading)
        window.resize_second_group(NARROW_PANE)
        assert main.evaluate(BROKEN_WORDS) == []
        assert main.evaluate(OVERFLOWING_PHASES) == []
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
        window.run("View: Close Editors in Other Groups")
