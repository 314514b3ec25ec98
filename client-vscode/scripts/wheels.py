"""Collects the wheels that the server needs on one platform, which need not be this machine's."""

import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import Requirement
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import canonicalize_name, parse_wheel_filename

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PIP_VERSION = "26.3.1"


@dataclass(frozen=True)
class Platform:
    system: str  # as platform.system() gives it
    machine: str  # as platform.machine() gives it
    tags: tuple[str, ...]  # of the wheels that are acceptable


def _linux(machine: str) -> Platform:
    # glibc 2.28 is the oldest that VS Code itself runs on.
    names = ("manylinux_2_28", "manylinux_2_17", "manylinux2014")
    return Platform("Linux", machine, tuple(f"{name}_{machine}" for name in names))


# The keys are vsce's names.
TARGETS = {
    "linux-x64": _linux("x86_64"),
    "linux-arm64": _linux("aarch64"),
    "darwin-x64": Platform("Darwin", "x86_64", tuple(mac_platforms((11, 0), "x86_64"))),
    "darwin-arm64": Platform("Darwin", "arm64", tuple(mac_platforms((11, 0), "arm64"))),
    "win32-x64": Platform("Windows", "AMD64", ("win_amd64",)),
}


def dependency_wheels(server: Path, platform: Platform, constraints: Path, cache: Path) -> set[Path]:
    """Everything that `server` requires without extras, for each supported Python, at the pinned versions.

    `pip download --platform` reads markers such as `sys_platform == "win32"` for the machine that it runs
    on, so the requirements are walked here and pip only fetches.
    """
    pins = _read_pins(constraints)
    needed: set[Path] = set()
    for python in PYTHONS:
        environment = _marker_environment(platform, python)
        seen: set[tuple[str, frozenset[str]]] = set()
        wanted = requirements(server, environment, set())
        while wanted:
            wave = {(canonicalize_name(each.name), frozenset(each.extras)) for each in wanted} - seen
            seen |= wave
            if unpinned := sorted({name for name, _ in wave} - pins.keys()):
                raise SystemExit(f"{platform.system} needs {', '.join(unpinned)}: pin that in {constraints}.")
            found = _fetch({name: pins[name] for name, _ in wave}, platform, python, cache)
            needed.update(found.values())
            wanted = [
                each for name, extras in wave for each in requirements(found[name], environment, {*extras})
            ]
    return needed


def pip_wheel(platform: Platform, cache: Path) -> Path:
    return _fetch({"pip": PIP_VERSION}, platform, PYTHONS[0], cache)["pip"]


def requirements(wheel: Path, environment: dict[str, str], extras: set[str]) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        [name] = [name for name in archive.namelist() if name.partition("/")[2] == "METADATA"]
        metadata, _ = parse_email(archive.read(name))
    return [
        requirement
        for requirement in map(Requirement, metadata.get("requires_dist", []))
        if not requirement.marker
        or any(requirement.marker.evaluate({**environment, "extra": extra}) for extra in {"", *extras})
    ]


def run_pip(*arguments: str | Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True
    )


def _read_pins(constraints: Path) -> dict[str, str]:
    lines = (line.partition("#")[0].partition(";")[0] for line in constraints.read_text().splitlines())
    pairs = (line.split("==") for line in lines if "==" in line)
    return {canonicalize_name(name.strip()): version.strip() for name, version in pairs}


def _marker_environment(platform: Platform, python: str) -> dict[str, str]:
    windows = platform.system == "Windows"
    return {
        "os_name": "nt" if windows else "posix",
        "sys_platform": "win32" if windows else platform.system.lower(),
        "platform_system": platform.system,
        "platform_machine": platform.machine,
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "python_version": python,
        "python_full_version": f"{python}.0",
    }


def _fetch(pins: dict[str, str], platform: Platform, python: str, cache: Path) -> dict[str, Path]:
    version = tuple(map(int, python.split(".")))
    abi = f"cp{python.replace('.', '')}"
    tags = [*cpython_tags(version, [abi], platform.tags), *compatible_tags(version, abi, platform.tags)]

    def cached() -> dict[str, Path]:
        parsed = [(path, *parse_wheel_filename(path.name)) for path in sorted(cache.glob("*.whl"))]
        return {
            name: path
            for path, name, release, _, its_tags in parsed
            if pins.get(name) == str(release) and not its_tags.isdisjoint(tags)
        }

    if missing := sorted(pins.keys() - cached().keys()):
        run_pip(
            "download",
            *("--no-deps", "--only-binary=:all:", "--implementation=cp", f"--python-version={python}"),
            *(f"--platform={tag}" for tag in platform.tags),
            f"--dest={cache}",
            *(f"{name}=={pins[name]}" for name in missing),
        )
    return cached()
