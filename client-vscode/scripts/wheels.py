"""Collects the wheels that the server needs on one platform, which need not be this machine's."""

import subprocess
import sys
import zipfile
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import Requirement
from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import canonicalize_name, parse_wheel_filename
from targets import DOWNLOADING, DOWNLOADS, PYTHON, REPO, Target

_CONSTRAINTS = REPO / "server" / "constraints.txt"
# Of pywin32's 20 MB, the MCP library imports only this.
_USED_OF_PYWIN32 = (
    *("*.dist-info/*", "pywin32.pth", "pywin32_system32/pywintypes*", "win32/[lL]icense.txt"),
    *("win32/_win32sysloader.pyd", "win32/win32api.pyd", "win32/win32job.pyd"),
    *("win32/lib/pywin32_bootstrap.py", "win32/lib/pywintypes.py", "win32/lib/win32con.py"),
)


def dependency_wheels(wheel: Path, target: Target, extras: set[str]) -> set[Path]:
    return wheels_for(requirements(wheel, _marker_environment(target), extras), target)


def wheels_for(wanted: Iterable[Requirement], target: Target) -> set[Path]:
    """Returns these packages and their dependencies, at the pinned versions.

    `pip download --platform` reads markers such as `sys_platform == "win32"` for the machine that it runs
    on, so the requirements are walked here and pip only fetches.
    """
    environment = _marker_environment(target)
    pins = _read_pins(environment)
    needed: set[Path] = set()
    seen: set[tuple[str, frozenset[str]]] = set()
    while wave := {(canonicalize_name(each.name), frozenset(each.extras)) for each in wanted} - seen:
        seen |= wave
        if unpinned := sorted({name for name, _ in wave} - pins.keys()):
            raise SystemExit(f"{target.name} needs {', '.join(unpinned)}: pin that in {_CONSTRAINTS}.")
        with DOWNLOADING:
            found = _fetch({name: pins[name] for name, _ in wave}, target)
        needed.update(found.values())
        wanted = [each for name, extras in wave for each in requirements(found[name], environment, {*extras})]
    return needed


def unpack(wheel: Path, site_packages: Path) -> None:
    used = _USED_OF_PYWIN32 if wheel.name.startswith("pywin32-") else ("*",)
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if any(fnmatch(name, pattern) for pattern in used)]
        archive.extractall(site_packages, names)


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


def _read_pins(environment: dict[str, str]) -> dict[str, str]:
    lines = (line.partition("#")[0].strip() for line in _CONSTRAINTS.read_text(encoding="utf-8").splitlines())
    pins = (
        pin
        for pin in map(Requirement, filter(None, lines))
        if not pin.marker or pin.marker.evaluate(environment)
    )
    return {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in pins}


def _marker_environment(target: Target) -> dict[str, str]:
    return {
        "os_name": "nt" if target.is_windows else "posix",
        "sys_platform": "win32" if target.is_windows else target.system.lower(),
        "platform_system": target.system,
        "platform_machine": target.machine,
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "python_version": PYTHON,
        "python_full_version": f"{PYTHON}.0",
    }


def _fetch(pins: dict[str, str], target: Target) -> dict[str, Path]:
    version = tuple(map(int, PYTHON.split(".")))
    abi = f"cp{PYTHON.replace('.', '')}"
    tags = [*cpython_tags(version, [abi], target.tags), *compatible_tags(version, abi, target.tags)]

    def cached() -> dict[str, Path]:
        parsed = [(path, *parse_wheel_filename(path.name)) for path in sorted(DOWNLOADS.glob("*.whl"))]
        return {
            name: path
            for path, name, release, _, its_tags in parsed
            if pins.get(name) == str(release) and not its_tags.isdisjoint(tags)
        }

    if missing := sorted(pins.keys() - cached().keys()):
        run_pip(
            "download",
            *("--no-deps", "--only-binary=:all:", "--implementation=cp", f"--python-version={PYTHON}"),
            *(f"--platform={tag}" for tag in target.tags),
            f"--dest={DOWNLOADS}",
            *(f"{name}=={pins[name]}" for name in missing),
        )
    return cached()
