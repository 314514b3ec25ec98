"""Builds a .vsix for each platform: the extension, and a Python with the server in it."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import parse_wheel_filename
from runtime import bundle_runtime
from targets import CLIENT, REPO, TARGETS, Target, this_target
from wheels import run_pip

# vsce's search for secrets takes five minutes over a Python installation. Only published files are staged.
_UNSCANNED = ("--allow-package-all-secrets", "--allow-package-env-file")


def build(target: Target, destination: Path) -> Path:
    package = json.loads((CLIENT / "package.json").read_text(encoding="utf-8"))
    vsix = destination.resolve() / f"{package['name']}-{package['version']}-{target.name}.vsix"
    vsix.parent.mkdir(parents=True, exist_ok=True)
    # A fresh folder each time, so that nothing from another target or an older build is included.
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        for name in ("package.json", "README.md"):
            shutil.copy(CLIENT / name, stage)
        shutil.copy(REPO / "LICENSE", stage / "LICENSE.txt")
        shutil.copytree(CLIENT / "media", stage / "media")
        shutil.copytree(REPO / "docs" / "example", stage / "bundled" / "example")
        _bundle_server(stage / "bundled", target, package["version"])
        _node(CLIENT, CLIENT / "scripts" / "bundle.mjs", stage / "dist")
        options = ("--no-dependencies", "--allow-missing-repository", "--target", target.name, "--out", vsix)
        _node(stage, CLIENT / "node_modules" / "@vscode" / "vsce" / "vsce", "package", *options, *_UNSCANNED)
    return vsix


def _bundle_server(bundled: Path, target: Target, version: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_pip("wheel", "--no-deps", "--wheel-dir", folder, REPO)
        [server] = Path(folder).iterdir()
        if str(parse_wheel_filename(server.name)[1]) != version:
            raise SystemExit(f"package.json has version {version}, but the server is {server.name}.")
        bundle_runtime(target, server, bundled)


def _node(cwd: Path, *arguments: str | Path) -> None:
    subprocess.run(["node", *arguments], cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=[*TARGETS, "this"], help="default: all of them")
    parser.add_argument(
        "--out", type=Path, default=REPO / "dist", help="the folder to write to (default: dist)"
    )
    arguments = parser.parse_args()
    names = [arguments.target] if arguments.target else TARGETS
    try:
        for name in names:
            print(build(this_target() if name == "this" else TARGETS[name], arguments.out), flush=True)
    except subprocess.CalledProcessError as error:
        sys.exit(f"This step failed: {' '.join(map(str, error.cmd))}")


if __name__ == "__main__":
    main()
