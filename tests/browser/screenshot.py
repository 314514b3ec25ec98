"""Takes the README's picture of the example's report. `make screenshot` runs it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.browser.chromium import offline_browser
from tests.editor_client import COMMAND
from tests.vscode.screenshot import DOCS, prefer_fonts


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("The screenshot needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        project, site = Path(folder, "trailhead"), Path(folder, "site")
        prefer_fonts(Path(folder))
        subprocess.run([*COMMAND, "copy-example", DOCS / "example", project], check=True)
        subprocess.run([*COMMAND, "report", "--out", site], cwd=project, check=True)
        with offline_browser(chromium) as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 1090}, device_scale_factor=1.5)
            page.goto((site / "index.html").as_uri())
            print(image := DOCS / "images" / "report.png")
            page.screenshot(path=image)


if __name__ == "__main__":
    main()
