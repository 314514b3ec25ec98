"""Replaces the report in a folder, completely or not at all."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.store.disk.files import read_bytes

_MANIFEST = ".forgeplan-report"  # lists the report's files, so that no other file is ever removed
_STAGING = ".forgeplan-report.tmp"
_HOST_FILES = (
    *(".nojekyll", "cname", "_headers", "_redirects", ".htaccess", "robots.txt", ".gitkeep"),
    *(".ds_store", "thumbs.db", "desktop.ini", ".directory"),
)
_LARGEST_MANIFEST_BYTES = 50_000_000
_ADVICE = "Pass --out a folder that is new, is empty, or contains only an earlier report."


def find_earlier_report(folder: Path) -> list[str]:
    """Returns the names of the report's files in the folder. Refuses a folder with the user's own files."""
    try:
        names = {name for name in os.listdir(folder) if name != _STAGING and not _is_host_file(name)}
        manifest = read_bytes(folder / _MANIFEST, _LARGEST_MANIFEST_BYTES) if _MANIFEST in names else b""
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot use {folder} for the report: {_reason(error)}.", _ADVICE) from None
    listed = {_MANIFEST, *manifest.decode(errors="replace").splitlines()}
    if others := sorted(name for name in names if name not in listed or not (folder / name).is_file()):
        raise Refusal(f"{folder} contains files that are not part of a report: {listing(others)}.", _ADVICE)
    return sorted(names, key=lambda name: name == _MANIFEST)


def write_report(folder: Path, files: Mapping[str, bytes]) -> None:
    # The manifest leaves last and arrives first, so the next run can replace what a killed process left.
    old_names = find_earlier_report(folder)
    contents = {_MANIFEST: "".join(f"{name}\n" for name in sorted(files)).encode(), **files}
    created = [place for place in (folder, *folder.parents) if not os.path.lexists(place)]
    staging = folder / _STAGING
    old, new = staging / "old", staging / "new"
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        old.mkdir()
        new.mkdir()
        for name, content in contents.items():
            (new / name).write_bytes(content)
        leaving = [(folder / name, old / name) for name in old_names]
        _move_all(leaving + [(new / name, folder / name) for name in contents])
        created = []
    except OSError as error:
        advice = "Check the folder's permissions and free space, then try again."
        raise Refusal(f"Cannot write the report to {folder}: {_reason(error)}.", advice) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        for place in created:
            with suppress(OSError):
                place.rmdir()


def _is_host_file(name: str) -> bool:
    return name.lower() in _HOST_FILES or name.startswith("._")  # macOS keeps a file's attributes in ._NAME


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, destination in moves:
            source.replace(destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            destination.replace(source)
        raise


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
