"""Checks a package's contents without running it."""

import json
import os
import re
import stat
import zipfile
from pathlib import Path

import lief
import pinned_python
import pytest
from targets import TARGETS

pytestmark = pytest.mark.xdist_group("packages")

PROCESSORS = {
    "linux-x64": lief.ELF.ARCH.X86_64,
    "linux-arm64": lief.ELF.ARCH.AARCH64,
    "darwin-x64": lief.MachO.Header.CPU_TYPE.X86_64,
    "darwin-arm64": lief.MachO.Header.CPU_TYPE.ARM64,
    "win32-x64": lief.PE.Header.MACHINE_TYPES.AMD64,
}
# What VS Code itself needs, or every installation of the system has.
OF_LINUX = re.compile(r"(lib(c|m|dl|rt|util|pthread|gcc_s)|ld-linux-(x86-64|aarch64))\.so\.\d")
OF_MACOS = re.compile(r"/usr/lib/|/System/Library/")
OF_WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|bcrypt|bcryptprimitives|crypt32|iphlpapi|kernel32|ntdll|ole32|oleaut32|propsys"
    r"|powrprof|rpcrt4|secur32|shell32|shlwapi|user32|version|ws2_32)\.dll",
    re.IGNORECASE,
)
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), [11, 0, 0]


def binaries(extension):
    files = (str(file) for file in (extension / "bundled").rglob("*") if file.is_file())
    return [Path(file) for file in files if lief.is_elf(file) or lief.is_macho(file) or lief.is_pe(file)]


def is_found(name, file, search_path, origin):
    return any(Path(folder.replace(origin, str(file.parent)), name).is_file() for folder in search_path)


def problems_on_linux(file, processor, _extension):
    binary = lief.ELF.parse(file)
    if binary.header.machine_type != processor:
        yield "another processor"
    entries = [it for it in binary.dynamic_entries if hasattr(it, "paths")]
    folders = [folder for entry in entries for folder in entry.paths if folder.startswith("$ORIGIN")]
    for name in binary.libraries:
        if not (OF_LINUX.fullmatch(name) or is_found(name, file, folders, "$ORIGIN")):
            yield name
    for version in (
        it.name for need in binary.symbols_version_requirement for it in need.get_auxiliary_symbols()
    ):
        if version.startswith("GLIBC_") and tuple(map(int, re.findall(r"\d+", version))) > OLDEST_GLIBC:
            yield version


def problems_on_macos(file, processor, _extension):
    fat = lief.MachO.parse(file)
    binary = next((it for it in fat if it.header.cpu_type == processor), None)
    if binary is None:
        yield "another processor"
        return
    if processor == PROCESSORS["darwin-arm64"] and not binary.has_code_signature:
        yield "no signature"
    if binary.build_version and binary.build_version.minos > OLDEST_MACOS:
        yield f"macOS {binary.build_version.minos}"
    folders = [it.path for it in binary.rpaths if it.path.startswith("@loader_path")]
    needed = (it.name for it in binary.libraries if it.command != lief.MachO.LoadCommand.TYPE.ID_DYLIB)
    for name in needed:
        if not (
            OF_MACOS.match(name) or is_found(name.removeprefix("@rpath/"), file, folders, "@loader_path")
        ):
            yield name


def problems_on_windows(file, processor, extension):
    binary, home = lief.PE.parse(file), extension / "bundled/python"
    if binary.header.machine != processor:
        yield "another processor"
    folders = (file.parent, home, home / "Lib/site-packages/pywin32_system32")
    at_hand = {name.lower() for folder in folders for name in os.listdir(folder)}
    yield from (it for it in binary.libraries if not (OF_WINDOWS.fullmatch(it) or it.lower() in at_hand))


@pytest.mark.parametrize("name", TARGETS)
def test_every_binary_fits_the_platform_and_finds_its_libraries(package, name):
    _, extension = package(name)
    checks_by_system = {
        "Linux": problems_on_linux,
        "Darwin": problems_on_macos,
        "Windows": problems_on_windows,
    }
    found = binaries(extension)
    assert extension / "bundled/python" / TARGETS[name].interpreter in found
    assert any("pydantic_core" in file.name for file in found)
    assert any(file.name.startswith("_sqlite3") for file in found)
    assert any("sqlite3" in file.name and b"fts5vocab" in file.read_bytes() for file in found)
    check = checks_by_system[TARGETS[name].system]
    assert [(file.name, it) for file in found for it in check(file, PROCESSORS[name], extension)] == []


@pytest.mark.parametrize("name", TARGETS)
def test_a_package_is_small_and_has_its_licences(package, name):
    vsix, extension = package(name)
    assert vsix.stat().st_size <= 40_000_000
    with zipfile.ZipFile(vsix) as archive:
        assert not any(stat.S_ISLNK(entry.external_attr >> 16) for entry in archive.infolist())
    for pinned in json.loads(pinned_python.LOCK.read_text())[name]:
        assert any((extension / "bundled/licences" / Path(pinned).stem).iterdir())
    wheels = list(extension.rglob("*.dist-info"))
    assert wheels
    assert [it.name for it in wheels if not any(it.rglob("*[Ll][Ii][Cc][Ee][Nn]*"))] == []


@pytest.mark.parametrize("name", ["darwin-x64", "darwin-arm64"])
def test_no_byte_of_a_signed_python_has_changed(package, name, tmp_path):
    _, extension = package(name)
    original, home = pinned_python.installation(TARGETS[name], tmp_path), extension / "bundled/python"
    own = [file for file in binaries(extension) if "site-packages" not in file.parts]
    assert own
    assert all(file.read_bytes() == (original / file.relative_to(home)).read_bytes() for file in own)


def test_a_download_with_another_checksum_is_refused(tmp_path, monkeypatch):
    pins = json.loads(pinned_python.LOCK.read_text())["linux-x64"]
    lock = tmp_path / "lock.json"
    lock.write_text(json.dumps({"linux-x64": {next(it for it in pins if "libzlib" in it): "0" * 64}}))
    monkeypatch.setattr(pinned_python, "LOCK", lock)
    with pytest.raises(SystemExit, match="has the checksum"):
        pinned_python.installation(TARGETS["linux-x64"], tmp_path / "python")
