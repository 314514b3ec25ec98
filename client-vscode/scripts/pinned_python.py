"""conda-forge's CPython for each target, pinned by checksum. Run this file to pin the newest builds."""

import asyncio
import json
import shutil
import tempfile
from pathlib import Path

import rattler
from rattler.package_streaming import download_and_extract
from targets import CLIENT, DOWNLOADING, DOWNLOADS, PYTHON, TARGETS, Target

LOCK = CLIENT / "python-lock.json"
_CHANNEL = rattler.Channel("conda-forge")
# The interpreter, and the libraries of the standard modules that are shipped.
_WANTED = {
    "python",
    "bzip2",
    "libexpat",
    "libffi",
    "liblzma",
    "libmpdec",
    "libsqlite",
    "libzlib",
    "openssl",
    "vc14_runtime",
}
_OLDEST_SYSTEMS = {
    "Linux": {"__unix": "0", "__linux": "4.18", "__glibc": "2.28"},
    "Darwin": {"__unix": "0", "__osx": "11.0"},
    "Windows": {"__win": "10"},
}


def installation(target: Target, folder: Path) -> Path:
    """Unpacks the whole of each package into `folder`, with their licences under `licences`."""
    for file, checksum in json.loads(LOCK.read_text(encoding="utf-8"))[target.name].items():
        with DOWNLOADING:
            package = _downloaded(file, checksum)
        shutil.copytree(package, folder, ignore=shutil.ignore_patterns("info", "share"), dirs_exist_ok=True)
        licences = folder / "licences" / Path(file).stem
        if licences.name.startswith("libsqlite-"):  # in the public domain, so it has no licence file
            licences.mkdir(parents=True)
            shutil.copy(package / "info" / "about.json", licences)
        else:
            shutil.copytree(package / "info" / "licenses", licences)
    return folder


def _downloaded(file: str, checksum: str) -> Path:
    package = DOWNLOADS / checksum
    if not package.exists():
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
            unpacked = Path(scratch, "package")
            found, _ = asyncio.run(download_and_extract(rattler.Client(), _CHANNEL.base_url + file, unpacked))
            if found.hex() != checksum:
                raise SystemExit(f"{file} has the checksum {found.hex()}, and not the one in {LOCK.name}.")
            unpacked.rename(package)
    return package


async def _newest(target: Target) -> dict[str, str]:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _OLDEST_SYSTEMS[target.system].items()
    ]
    subdirs = [rattler.Subdir(target.subdir), rattler.Subdir("noarch")]
    specs = [f"python {PYTHON}.* *_cp{PYTHON.replace('.', '')}"]  # the build is not the free-threaded one
    without_icu = ["icu <0"]  # some builds of libsqlite link to it, and it is larger than Python
    records = await rattler.solve(
        [_CHANNEL], specs, platforms=subdirs, virtual_packages=system, constraints=without_icu
    )
    wanted = (record for record in records if record.name.normalized in _WANTED)
    return {f"{it.subdir}/{it.file_name}": it.sha256.hex() for it in wanted if it.sha256}


if __name__ == "__main__":
    pins = {name: asyncio.run(_newest(target)) for name, target in TARGETS.items()}
    LOCK.write_text(json.dumps(pins, indent=2, sort_keys=True) + "\n", encoding="utf-8")
