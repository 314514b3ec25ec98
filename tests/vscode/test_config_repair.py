"""The quick fix for a slip in config.yaml."""

import subprocess

from playwright.sync_api import expect

from tests.editor_client import COMMAND
from tests.support import REPO

CONFIG = """fpf:
  extend: true
  rules:
    - name: mine
      action: EXPLORE
      when: {kind: prd}
  thresholds:
    exploit_reff: 0.7
"""


def test_a_quick_fix_indents_the_line(editor, tmp_path):
    project = tmp_path / "trailhead"
    subprocess.run([*COMMAND, "copy-example", REPO / "docs/example", project], check=True)
    config = project / ".forgeplan/config.yaml"
    config.write_text(CONFIG.replace("  rules:", "rules:"))
    with editor.window(project) as window:
        window.run("View: Toggle Problems")
        window.open("config.yaml")
        problem = window.page.locator(".markers-panel .monaco-list-row", has_text="Indent it by 2")
        expect(problem).to_contain_text("Ln 3")
        window.click_line("rules:")
        expect(window.bulb.first).to_be_visible()
        window.press_quick_fix("rules:")
        window.pick_action("Indent by 2 spaces")
        expect(problem).to_have_count(0)
        window.save()
        expect(window.unsaved_tabs).to_have_count(0)
    assert config.read_text() == CONFIG
