"""What matters can be read without scrolling a hover or widening a pane."""

import re
from itertools import pairwise

from playwright.sync_api import expect

from tests.support import wait_for
from tests.vscode.window import expect_verdict
from tests.vscode.workspaces import write_artifact, write_evidence

NARROW_PANE = 286

IS_ABOVE_THE_FOLD = """element => {
  const fold = element.closest(".monaco-hover")?.getBoundingClientRect().bottom;
  return element.getBoundingClientRect().bottom <= fold;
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


def expect_above_the_fold(part):
    """VS Code draws a hover again for each provider, so the part may be replaced while it is measured."""
    wait_for(lambda: part.evaluate(IS_ABOVE_THE_FOLD))


def expect_the_card_in_view(hover, message):
    summary, rules = (hover.locator(".markdown-hover p").nth(place) for place in (0, 1))
    expect(summary).to_contain_text(re.compile("Limited by evidence EVID-002.*Next", re.S))
    expect_above_the_fold(rules.locator("a", has_text="near_exploit_investigate"))
    expect(hover).to_contain_text(message)
    expect(hover).not_to_contain_text(re.compile(f"{message}.*{message}", re.S))


def test_the_hover_shows_every_built_in_rule_without_scrolling(editor, project):
    # The server names each link on the way to the limit, and VS Code would put those above the hover.
    chain = ["PRD-003", "RFC-004", "RFC-003", "RFC-002", "RFC-001"]
    for number, (source, target) in enumerate(pairwise(chain), start=5):
        folder, status = ("prds", "draft") if source == "PRD-003" else ("rfcs", "active")
        write_artifact(
            project, folder, source, status=status, links=[{"target": target, "relation": "refines"}]
        )
        write_evidence(project, f"EVID-{number:03}", informs=source)
    with editor.window(project) as window:
        expect_verdict(window)
        expect_the_card_in_view(window.hover("id: PRD-001"), "narrow the scope")
        window.page.keyboard.press("Escape")
        # Problems of the whole file are on the title, so there the last rules may need scrolling.
        expect(window.hover("# PRD-001")).to_contain_text(
            re.compile("Missing section.*narrow the scope", re.S)
        )
        window.page.keyboard.press("Escape")

        window.open("PRD-003")
        window.page.mouse.move(0, 0)  # or it rests on a tab, whose tooltip covers the id
        expect(window.editor.locator(".squiggly-warning").first).to_be_attached()
        hover = window.hover("id: PRD-003")
        expect_the_card_in_view(hover, "narrow the scope")


def test_every_page_reads_in_a_narrow_pane(window):
    expect_verdict(window)
    main = window.webview.locator("main")
    pages = {
        "Check Artifact": "Steps to reach EXPLOIT",
        "Show Rules": "Current rules",
        "Show Phase History": "Phase history",
        "Show Trust Map": "Depends on",
    }
    for command, heading in pages.items():
        window.run(f"Forgeplan: {command}")
        expect(main).to_contain_text(heading)
        window.resize_second_group(NARROW_PANE)
        wait_for(lambda: main.evaluate("main => main.scrollWidth <= main.clientWidth"))
        assert main.evaluate(BROKEN_WORDS) == []
        assert main.evaluate(OVERFLOWING_PHASES) == []
        window.run("View: Close Editors in Other Groups")
