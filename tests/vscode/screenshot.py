"""Regenerates docs/images from the example workspace: python -m tests.vscode.screenshot"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Locator, expect

from tests.editor_client import COMMAND
from tests.vscode.code_server import running_editor
from tests.vscode.window import Window

DOCS = Path(__file__).resolve().parents[2] / "docs"
LOOK = {
    "breadcrumbs.enabled": False,
    "editor.fontFamily": "'JetBrains Mono', monospace",
    "editor.fontSize": 13,
    "editor.hover.above": False,
    "editor.occurrencesHighlight": "off",
    "editor.stickyScroll.enabled": False,
    "window.commandCenter": False,
    "window.title": "${rootName}",
    "workbench.layoutControl.enabled": False,
}
# On a bare Linux machine the interface would be set in DejaVu Sans, which few users ever see.
FONTS = """<fontconfig>
  <alias binding="strong"><family>sans</family><prefer><family>Inter</family></prefer></alias>
  <alias binding="strong"><family>sans-serif</family><prefer><family>Inter</family></prefer></alias>
  <match><test name="family" qual="all" compare="eq"><string>none</string></test>
    <edit name="family" binding="strong"><string>Inter</string></edit></match>
  <include>/etc/fonts/fonts.conf</include>
</fontconfig>"""


def show_verdict_and_map(window: Window) -> None:
    window.run("Forgeplan: Show Trust Map")
    expect(window.card("EVID-002")).to_be_visible()
    window.resize_second_group(620)
    hover = window.hover("id: PRD-001")
    expect(hover).to_contain_text("Requirements:")
    pull_down_to_last_rule(window, hover)


def pull_down_to_last_rule(window: Window, hover: Locator) -> None:
    """VS Code opens a hover 250 pixels high, which cuts through the list of rules."""
    box, rules = hover.bounding_box(), hover.locator("p", has_text="Not matched").bounding_box()
    assert box
    assert rules
    middle = box["x"] + box["width"] / 2
    window.page.mouse.move(middle, box["y"] + box["height"])
    window.page.mouse.down()
    window.page.mouse.move(middle, rules["y"] + rules["height"] + 6, steps=3)
    window.page.mouse.up()
    window.page.mouse.move(middle, box["y"] + 4)


def show_check(window: Window) -> None:
    window.run("Forgeplan: Check Artifact")
    expect(window.webview.locator(".unmatched").first).to_be_visible()
    window.page.mouse.move(740, 10)


def prefer_fonts(folder: Path) -> None:
    (folder / "fonts.conf").write_text(FONTS)
    os.environ["FONTCONFIG_FILE"] = str(folder / "fonts.conf")


def main() -> None:
    code_server, chromium = shutil.which("code-server"), shutil.which("chromium")
    if not code_server or not chromium:
        sys.exit("Screenshots need code-server and chromium on PATH.")
    shots = [("editor", "Dark Modern", show_verdict_and_map), ("check", "Light Modern", show_check)]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        prefer_fonts(home)
        project = home / "trailhead"
        subprocess.run([*COMMAND, "copy-example", DOCS / "example", project], check=True)
        for phase, reason in (("shape", ""), ("validate", "Reviewed with support")):
            advance = ["phase", "advance", "PRD-001", "--to", phase, "--reason", reason]
            subprocess.run([*COMMAND, *advance], cwd=project, check=True, stdout=subprocess.DEVNULL)
        with running_editor(code_server, chromium, home) as editor:
            for name, theme, arrange in shots:
                editor.configure(LOOK | {"workbench.colorTheme": theme})
                with editor.window(project, size=(1840, 920), scale=2) as window:
                    window.show_side_bar()
                    window.open("PRD-001-offline")
                    expect(window.rows("Next Steps").first).to_contain_text("raises")
                    expect(window.editor.locator(".codelens-decoration a").first).to_be_visible()
                    arrange(window)
                    expect(window.notifications).to_have_count(0)
                    image = DOCS / "images" / f"{name}.png"
                    window.page.screenshot(path=image, animations="disabled")
                    print(image)


if __name__ == "__main__":
    main()
