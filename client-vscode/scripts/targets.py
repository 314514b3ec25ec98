"""The platforms that a package is built for."""

import platform
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from packaging.tags import mac_platforms

CLIENT = Path(__file__).resolve().parent.parent
REPO = CLIENT.parent
DOWNLOADS = REPO / ".cache" / "downloads"
DOWNLOADING = FileLock(DOWNLOADS.with_suffix(".lock"))  # two builds may run at once
PYTHON = "3.13"


@dataclass(frozen=True)
class Target:
    name: str  # the target name in vsce
    system: str  # as returned by platform.system()
    machine: str  # as returned by platform.machine()
    subdir: str  # conda-forge's name for it
    tags: tuple[str, ...]  # the accepted wheel platform tags

    @property
    def is_windows(self) -> bool:
        return self.system == "Windows"

    # These four are paths in a Python installation.
    @property
    def interpreter(self) -> str:
        return "python.exe" if self.is_windows else f"bin/python{PYTHON}"

    @property
    def standard_library(self) -> str:
        return "Lib" if self.is_windows else f"lib/python{PYTHON}"

    @property
    def extension_modules(self) -> str:
        return "DLLs" if self.is_windows else f"{self.standard_library}/lib-dynload"

    @property
    def site_packages(self) -> str:
        return f"{self.standard_library}/site-packages"


def _manylinux(machine: str) -> tuple[str, ...]:
    # glibc 2.28 is the oldest that VS Code itself runs on.
    return tuple(f"{name}_{machine}" for name in ("manylinux_2_28", "manylinux_2_17", "manylinux2014"))


TARGETS = {
    target.name: target
    for target in (
        Target("linux-x64", "Linux", "x86_64", "linux-64", _manylinux("x86_64")),
        Target("linux-arm64", "Linux", "aarch64", "linux-aarch64", _manylinux("aarch64")),
        Target("darwin-x64", "Darwin", "x86_64", "osx-64", tuple(mac_platforms((11, 0), "x86_64"))),
        Target("darwin-arm64", "Darwin", "arm64", "osx-arm64", tuple(mac_platforms((11, 0), "arm64"))),
        Target("win32-x64", "Windows", "AMD64", "win-64", ("win_amd64",)),
    )
}


def this_target() -> Target:
    for target in TARGETS.values():
        if (target.system, target.machine) == (platform.system(), platform.machine()):
            return target
    raise SystemExit(f"Packages cannot be built on this machine. Use one of: {', '.join(TARGETS)}.")
