"""A change to several files is recorded first, so that the next run can complete one that was cut short.

The caller holds the workspace's lock.
"""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.engine.file_roles import role_of
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.text import listing
from forgeplan_lsp.engine.vocabulary import IGNORE_PATH
from forgeplan_lsp.store.disk import is_taken, make_folder, move, read_bytes, remove, write_atomically

_NAME = ".forgeplan-lsp.journal"
_VERSION = 1


class _Entry(NamedTuple):
    path: str
    destination: str
    digest: str | None  # of what the file held; None for a new one
    text: str


def is_pending(root: Path) -> bool:
    return os.path.isfile(root / _NAME)


def carry_out(root: Path, change: Change) -> None:
    entries = [_Entry(it.path, it.destination, _digest(it.before), it.after.decode()) for it in change.files]
    if sum(bool(file.edits) + bool(file.to) for file in change.files) > 1:
        write_atomically(root / _NAME, json.dumps({"version": _VERSION, "files": entries}).encode())
    _finish(root, entries)


def recover(root: Path) -> None:
    if not is_pending(root):
        return
    entries = _recorded(root)
    if all(_digest(_content(root / entry.path)) == entry.digest for entry in entries):
        remove(root / _NAME)  # it never began, or its author has undone it
    else:
        _finish(root, entries)


def _finish(root: Path, entries: list[_Entry]) -> None:
    try:
        passed_over = [entry.path for entry in entries if not _make(root, entry)]
    except OSError as error:
        if not is_pending(root):
            raise
        raise Refusal(
            f"A change to several files stopped at {error.filename or root}: {error.strerror}.",
            "Mend that. The next command completes the change.",
        ) from None
    remove(root / _NAME)
    if passed_over:
        raise Refusal(
            "An interrupted change was completed, except in what has been edited since: "
            f"{listing(passed_over, 20)}.",
            "Look over those files with `lint`, then run your command again.",
        )


def _make(root: Path, entry: _Entry) -> bool:
    """Each part may have been done already. False if the file holds something that must not be replaced."""
    source, destination, wanted = root / entry.path, root / entry.destination, entry.text.encode()
    content = _content(source)
    if content is None and entry.digest is not None:
        return entry.path != entry.destination and destination.exists()
    if content != wanted and _digest(content) == entry.digest:
        make_folder(source.parent)
        write_atomically(source.resolve(), content := wanted)
    if entry.path != entry.destination:
        if is_taken(destination, by_other_than=source):
            return False
        make_folder(destination.parent)
        move(source, destination)
    return content == wanted


def _recorded(root: Path) -> list[_Entry]:
    try:
        record = json.loads((root / _NAME).read_bytes())
        entries = [_Entry(*fields) for fields in record["files"]]
        if record["version"] == _VERSION and all(_is_sound(root, entry) for entry in entries):
            return entries
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise Refusal(
        f"{root / _NAME} records an interrupted change, but cannot be understood.", "Delete that file."
    )


def _is_sound(root: Path, entry: _Entry) -> bool:
    """A journal can arrive with a clone, so it may name nothing but the workspace's own files."""
    paths = entry.path, entry.destination
    are_ours = all((role_of(path) or path == IGNORE_PATH) and "\\" not in path for path in paths)
    stays_inside = all((root / path).resolve().parent == (root / path).parent.resolve() for path in paths)
    return are_ours and stays_inside and bool(entry.text.encode())


def _content(path: Path) -> bytes | None:
    return read_bytes(path) if os.path.lexists(path) else None


def _digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()
