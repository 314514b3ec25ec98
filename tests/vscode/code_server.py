"""A code-server with a fresh profile and the .vsix installed, and a browser to look at it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from playwright.sync_api import Browser, Page, ViewportSize, expect, sync_playwright

from tests.support import wait_for
from tests.vscode.window import Window

BUILD_SCRIPT = Path(__file__).resolve().parents[2] / "client-vscode" / "scripts" / "build_vsix.py"
# Only ever reached by a failing test, so it is generous enough for a busy machine.
PATIENCE_S = 60

SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "security.workspace.trust.enabled": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",  # or a walkthrough step takes the focus 250 ms late, closing any picker
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
OFFLINE_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class CodeServer:
    def __init__(self, home: Path, url: str, browser: Browser) -> None:
        self.url = url
        self.browser = browser
        self.profile = home / "profile"
        self.storage = self.profile / "User" / "globalStorage" / "forgeplan-lsp.forgeplan-lsp"
        [self.extension] = home.glob("extensions/forgeplan-lsp.*")

    def configure(self, settings: dict[str, object]) -> None:
        """Replaces the user's settings. Open windows pick up the extension's own."""
        # code-server watches only its remote settings, and reads settings of scope "machine" only there.
        own = {name: value for name, value in settings.items() if name.startswith(("forgeplan.", "git.path"))}
        others = {name: value for name, value in settings.items() if name not in own}
        for folder, values in (("User", SETTINGS | others), ("Machine", own)):
            file = self.profile / folder / "settings.json"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))

    def logs(self) -> dict[Path, str]:
        """The extension's log of each window so far."""
        return {
            path: path.read_text() for path in self.profile.glob("logs/*/*/forgeplan-lsp.*/Forgeplan.log")
        }

    def newest_server(self) -> psutil.Process:
        servers = [
            process
            for process in psutil.process_iter(["cmdline"])  # skips a process that ends meanwhile
            if str(self.extension / "bundled") in " ".join(process.info["cmdline"] or [])
        ]
        return max(servers, key=psutil.Process.create_time)

    def restart_server(self, window: Window) -> None:
        def starts() -> int:
            return "".join(self.logs().values()).count("The server is running")

        before = starts()
        window.run("Forgeplan: Restart Server")
        wait_for(lambda: starts() > before)

    @contextmanager
    def window(self, target: Path, size: tuple[int, int] = (1440, 900), scale: float = 1) -> Iterator[Window]:
        """Opens a folder or a .code-workspace file."""
        viewport = ViewportSize(width=size[0], height=size[1])
        with self.browser.new_context(
            viewport=viewport, device_scale_factor=scale, locale="en-US", permissions=["clipboard-write"]
        ) as context:
            context.set_default_timeout(PATIENCE_S * 1000)
            page = context.new_page()
            page.on("dialog", lambda dialog: dialog.accept())
            url = f"{self.url}?{'folder' if target.is_dir() else 'workspace'}={quote(str(target))}"
            try:
                if target.is_dir() and not any(target.iterdir()):
                    page.goto(url)
                    expect(page.locator(".explorer-folders-view")).to_be_visible()
                else:
                    wait_for(lambda: _opens_with_folders(page, url))
                yield Window(page)
            finally:
                # Leaving the page ends its extension host; after a closed browser, that would linger.
                page.goto("about:blank")


@contextmanager
def running_editor(code_server: str, chromium: str, home: Path) -> Iterator[CodeServer]:
    subprocess.run([sys.executable, BUILD_SCRIPT, "--target", "this", "--out", home], check=True)
    [vsix] = home.glob("*.vsix")
    launcher = Path(code_server).resolve()
    command = [str(launcher), "--user-data-dir", "profile", "--extensions-dir", "extensions"]
    environment = _environment(launcher, home)
    subprocess.run([*command, "--install-extension", vsix.name], cwd=home, env=environment, check=True)

    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-proxy"]
    command += ["--disable-update-check", "--disable-getting-started-override"]
    output = home / "code-server.log"
    with output.open("w") as log:
        process = subprocess.Popen(
            command, cwd=home, env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        url = wait_for(lambda: re.search(r"listening on (http://\S+)", output.read_text()))[1]
        expect.set_options(timeout=PATIENCE_S * 1000)
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=chromium, args=OFFLINE_CHROMIUM) as browser,
        ):
            editor = CodeServer(home, url, browser)
            editor.configure({})
            yield editor
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _opens_with_folders(page: Page, url: str) -> bool:
    """VS Code in a new browser profile can lose a .code-workspace file's folders until it is loaded again."""
    page.goto(url)
    files = page.locator(".explorer-folders-view .monaco-list-row").first
    expect(files.or_(page.get_by_role("heading", name="No Folder Opened")).first).to_be_visible()
    return files.is_visible()


def _environment(launcher: Path, home: Path) -> dict[str, str]:
    """A PATH with what the launcher needs, and so with no Python and no forgeplan-lsp."""
    folder = home / "bin"
    folder.mkdir()
    for name in ("node", "bash", "sh", "dirname", "readlink", "realpath", "uname", "git"):
        if found := shutil.which(name, path=f"{launcher.parent}{os.pathsep}{os.environ['PATH']}"):
            (folder / name).symlink_to(found)
    return {
        "PATH": str(folder),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "EXTENSIONS_GALLERY": "{}",
        "VSCODE_CLI": "1",  # or the editor would take its PATH from a login shell
    }
