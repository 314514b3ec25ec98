"""Reads a folder of plain ADRs, and the files that mention them. Paths start at the repository root."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import MARKDOWN_SUFFIXES
from forgeplan_lsp.engine.formatting import plural, printable
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.importing.reading.plain_adr import PlainAdr, PlainFile
from forgeplan_lsp.features.importing.reading.selection import LOOKED_FOR, reject_by_name, reject_by_text
from forgeplan_lsp.store.disk.files import is_writable, read_bytes
from forgeplan_lsp.store.disk.locate import FOLDER
from forgeplan_lsp.store.disk.sources import Sources

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def resolve_folder(sources: Sources, folder: Path) -> str:
    """Returns the path from the repository root. Refuses a folder that cannot be imported."""
    example = "Pass the folder that contains your ADRs, such as docs/adr."
    if not os.path.isdir(folder):
        problem = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise Refusal(f"{folder} {problem}.", example)
    path = sources.path_of(folder.resolve())
    if path is None or not sources.is_inside(path):
        advice = "Run this in the repository that contains the folder, or copy the folder into this one."
        raise Refusal(f"{folder} is outside the repository {sources.top}.", advice)
    if FOLDER in path.split("/"):
        raise Refusal(
            f"{folder} is inside a workspace.", f"Move the records out of {FOLDER}, then import them."
        )
    return path


def read_records(sources: Sources, folder: str) -> tuple[list[PlainAdr], dict[str, str]]:
    """Returns the records in the folder and its subfolders, and why each other document is skipped."""
    records, skipped = [], {}
    for path in sorted(_documents(sources.top, folder)):
        reason = _reason_on_disk(sources.top / path) or reject_by_name(path)
        if not reason:
            file = PlainAdr(path, _utf8_content(sources.top, path))
            reason = reject_by_text(file)
        if reason:
            skipped[printable(path)] = reason
        else:
            records.append(file)
    return records, skipped


def no_records(folder: str, skipped: int) -> Refusal:
    return Refusal(
        f"No ADRs were found in {folder}, which contains {plural(skipped, 'other document')}. "
        f"The command looks for {LOOKED_FOR}.",
        "Pass the folder that contains such files, or write a first one with `forgeplan-lsp new adr TITLE`.",
    )


def find_editable_markdown(sources: Sources, paths: Iterable[str]) -> Iterator[PlainFile]:
    for path in paths:
        place = sources.top / path
        with suppress(Refusal, OSError):
            if sources.is_inside(path) and not _reason_on_disk(place) and is_writable(place):
                yield PlainFile(path, _utf8_content(sources.top, path))


def _documents(top: Path, folder: str) -> Iterator[str]:
    """Yields every file except images, and the folders that are not entered."""

    def refuse(error: OSError) -> NoReturn:
        raise _unreadable(error.filename, f"cannot be read: {error.strerror}", "Check its permissions")

    for parent, folders, names in os.walk(top / folder, onerror=refuse):
        closed = [name for name in folders if _is_closed(Path(parent, name))]
        folders[:] = set(folders).difference(closed)
        for name in (*names, *closed):
            if not name.lower().endswith(_IMAGES):
                yield Path(parent, name).relative_to(top).as_posix()


def _is_closed(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name == "node_modules" or folder.is_symlink()


def _reason_on_disk(place: Path) -> str | None:
    if place.is_symlink():
        return "a symbolic link"
    if place.name.startswith("."):
        return "hidden"
    return None if place.suffix.lower() in MARKDOWN_SUFFIXES else "not Markdown"


def _utf8_content(top: Path, path: str) -> bytes:
    if printable(path) != path:
        raise _unreadable(path, "has a name that is not printable UTF-8", "Rename it")
    try:
        raw = read_bytes(top / path)
        if len(raw) > limits.FILE_BYTES:
            raise _unreadable(path, "is larger than the limit of 1 MiB", "Shorten it")
        if "\0" in raw.decode():
            raise _unreadable(path, "is not UTF-8 text (it contains a zero byte)", "Save it as UTF-8")
    except OSError as error:
        raise _unreadable(path, f"cannot be read: {error.strerror}", "Check its permissions") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        problem = f"is not UTF-8 (byte 0x{raw[error.start]:02X} on line {line})"
        raise _unreadable(path, problem, "Save it as UTF-8") from None
    return raw


def _unreadable(path: str, problem: str, fix: str) -> Refusal:
    return Refusal(f"{printable(path)} {problem}.", f"Nothing was imported. {fix}, then try again.")
