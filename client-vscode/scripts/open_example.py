"""Opens a copy of the example workspace in VS Code, with the extension, in a throwaway profile under .run."""

import argparse
import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from build_vsix import build
from targets import REPO, this_target

RUN = REPO / ".run"
EXAMPLE = RUN / "example"
# Tells the extension to show the first PRD and the walkthrough. See src/commands/openExample.ts.
LANDING_REQUEST = RUN / "profile/User/globalStorage/forgeplan-lsp.forgeplan-lsp/example.landing"
SETTINGS = {"workbench.startupEditor": "none", "security.workspace.trust.enabled": False}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", action="store_true", help="run code-server until Ctrl+C")
    parser.add_argument("--port", type=int, default=8765, help="for --serve (default: 8765)")
    arguments = parser.parse_args()

    desktop = next(filter(None, map(_find_desktop, ("code", "code-insiders", "codium"))), None)
    code_server = shutil.which("code-server")
    if arguments.serve:
        _serve(code_server or sys.exit("code-server is not on PATH."), arguments.port)
    elif desktop:
        _open(desktop)
    elif code_server:
        command = f"{os.path.relpath(sys.executable)} {os.path.relpath(__file__)} --serve"
        print(f"\nTo see the example in code-server, which runs until Ctrl+C:\n  {command}")
    else:
        print("\nNo VS Code (code, code-insiders, codium or code-server) is on PATH, so none was opened.")


def _find_desktop(name: str) -> str | None:
    found = shutil.which(name)
    # In a remote window's terminal, `code` ignores the profile flags and would install into the user's own.
    return None if found and Path(found).parent.name == "remote-cli" else found


def _in_profile(editor: str | Path, folder: Path) -> list[str]:
    return [
        str(editor),
        "--user-data-dir",
        str(folder / "profile"),
        "--extensions-dir",
        str(folder / "extensions"),
    ]


def _prepare(editor: list[str], environment: dict[str, str]) -> None:
    copy = [sys.executable, "-m", "forgeplan_lsp", "copy-example", str(REPO / "docs/example"), str(EXAMPLE)]
    if status := subprocess.run(copy).returncode:
        sys.exit(status)
    LANDING_REQUEST.parent.mkdir(parents=True, exist_ok=True)
    LANDING_REQUEST.write_text(str(EXAMPLE), encoding="utf-8")
    settings = RUN / "profile" / "User" / "settings.json"
    if not settings.exists():
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps(SETTINGS))
    print("\nBuilding the extension...", flush=True)
    vsix = build(this_target(), RUN)
    install = [*editor, "--install-extension", vsix.name, "--force"]
    result = subprocess.run(install, cwd=RUN, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{editor[0]} could not install the extension:\n{result.stdout}{result.stderr}")


def _open(editor: str) -> None:
    # In an editor's terminal, these would point `code` at that editor.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VSCODE_")}
    _prepare(_in_profile(editor, RUN), environment)
    subprocess.Popen(
        [*_in_profile(editor, RUN), "--new-window", EXAMPLE],
        cwd=RUN,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    print(f"Opening {os.path.relpath(EXAMPLE)} in {Path(editor).name}. Delete .run to reset it.")


def _serve(code_server: str, port: int) -> None:
    launcher = Path(code_server).resolve()
    password = secrets.token_hex(8)
    environment = {
        **os.environ,
        "PATH": f"{launcher.parent}{os.pathsep}{os.environ['PATH']}",  # the launcher wants its own node
        "XDG_CONFIG_HOME": str(RUN / "config"),
        "XDG_DATA_HOME": str(RUN / "data"),
        "PASSWORD": password,
    }
    environment.pop("VSCODE_IPC_HOOK_CLI", None)  # with it, code-server hands over to a running editor
    editor = _in_profile(launcher, Path())  # relative, because some launchers split arguments at spaces
    _prepare(editor, environment)
    print(f"Open http://127.0.0.1:{port}/ and log in with the password {password}", flush=True)
    options = ["--bind-addr", f"127.0.0.1:{port}", "--auth", "password", "--disable-telemetry"]
    command = [*editor, *options, "--disable-update-check", EXAMPLE.name]
    with contextlib.suppress(KeyboardInterrupt):
        sys.exit(subprocess.run(command, cwd=RUN, env=environment, stdout=subprocess.DEVNULL).returncode)


if __name__ == "__main__":
    main()
