"""Builds the .vsix for one platform: the extension, the server, and every wheel that the server needs."""

import argparse
import hashlib
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import parse_wheel_filename
from wheels import PYTHONS, TARGETS, Platform, dependency_wheels, pip_wheel, run_pip

CLIENT = Path(__file__).resolve().parent.parent
REPO = CLIENT.parent


def build(target: str, destination: Path) -> Path:
    package = json.loads((CLIENT / "package.json").read_text(encoding="utf-8"))
    vsix = destination.resolve() / f"{package['name']}-{package['version']}-{target}.vsix"
    vsix.parent.mkdir(parents=True, exist_ok=True)
    # A fresh folder each time, so that nothing from another target or an older build can slip in.
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        for name in ("package.json", "README.md"):
            shutil.copy(CLIENT / name, stage)
        shutil.copy(REPO / "LICENSE", stage / "LICENSE.txt")
        shutil.copytree(CLIENT / "media", stage / "media")
        shutil.copytree(REPO / "docs" / "example", stage / "bundled" / "example")
        _bundle_server(stage / "bundled", TARGETS[target], package["version"])
        _node(CLIENT, CLIENT / "scripts" / "bundle.mjs", stage / "dist")
        options = ("--no-dependencies", "--allow-missing-repository", "--target", target, "--out", vsix)
        _node(stage, CLIENT / "node_modules" / "@vscode" / "vsce" / "vsce", "package", *options)
    return vsix


def this_target() -> str:
    for name, target in TARGETS.items():
        if (target.system, target.machine) == (platform.system(), platform.machine()):
            return name
    raise SystemExit(f"No .vsix is built for this machine. The targets are: {', '.join(TARGETS)}.")


def _bundle_server(bundled: Path, target: Platform, version: str) -> None:
    folder = bundled / "wheels"
    run_pip("wheel", "--no-deps", "--wheel-dir", folder, REPO)
    [server] = folder.iterdir()
    if str(parse_wheel_filename(server.name)[1]) != version:
        raise SystemExit(f"package.json has version {version}, but the server is {server.name}.")

    cache = CLIENT / "build" / "wheels"
    pip = pip_wheel(target, cache)
    for wheel in {pip, *dependency_wheels(server, target, REPO / "server" / "constraints.txt", cache)}:
        shutil.copy(wheel, folder)

    # The extension keys its private environment on this, so a rebuild of the same version is never stale.
    digest = hashlib.sha256()
    for wheel in sorted(folder.iterdir()):
        digest.update(wheel.read_bytes())
    manifest = {
        "digest": digest.hexdigest(),
        "pip": pip.name,
        "server": server.name,
        "pythons": PYTHONS,
        "machine": target.machine.lower(),
    }
    (bundled / "manifest.json").write_text(json.dumps(manifest, indent=2))


def _node(cwd: Path, *arguments: str | Path) -> None:
    subprocess.run(["node", *arguments], cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=TARGETS, help="default: this machine's platform")
    parser.add_argument(
        "--out", type=Path, default=REPO / "dist", help="the folder to write to (default: dist)"
    )
    arguments = parser.parse_args()
    try:
        print(build(arguments.target or this_target(), arguments.out))
    except subprocess.CalledProcessError as error:
        sys.exit(f"This step failed: {' '.join(map(str, error.cmd))}")


if __name__ == "__main__":
    main()
