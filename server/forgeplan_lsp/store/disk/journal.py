"""Records an edit to several files before it is made, so that the next write can finish it after a crash.

Functions that write expect the caller to hold the workspace's lock.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.file_roles import MARKDOWN_SUFFIXES, classify_file
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change, FileChange
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.engine.vocabulary import IGNORE_PATH
from forgeplan_lsp.store.disk.boundary import Boundary
from forgeplan_lsp.store.disk.files import is_taken, make_folder, move, remove, write_atomically
from forgeplan_lsp.store.disk.sources import Sources

FOLDER = ".forgeplan-lsp.unfinished"
# Git never commits or checks out a path that contains `.git`, so a clone cannot contain a journal.
_PATH = f"{FOLDER}/.git/journal.json"
_FILES_LISTED = 20

_State = Literal["old", "edited", "new", "other"]  # "edited": it has its new text, but has not moved yet


class Unfinished(NamedTuple):
    change: Change
    states: list[_State]

    @property
    def can_finish(self) -> bool:
        """Files are written in order. Any other combination comes from a later edit, reset or checkout."""
        rest = self.states[self.states.count("new") :]
        return rest[:1] in ([], ["old"], ["edited"]) and all(state == "old" for state in rest[1:])

    def describe(self) -> str:
        groups = {"Written": ("new", "edited"), "Not written": ("old",), "Changed since": ("other",)}
        sentences = ["An edit to several files was interrupted."]
        for label, states in groups.items():
            pairs = zip(self.change.files, self.states, strict=True)
            if paths := [file.path for file, state in pairs if state in states]:
                sentences.append(f"{label}: {listing(paths, _FILES_LISTED)}.")
        return " ".join(sentences)

    @property
    def advice(self) -> str:
        if self.can_finish:
            return "Run `forgeplan-lsp lint --fix` to finish it. Any other editing command also finishes it."
        return "It cannot be finished. Check those files, then run `forgeplan-lsp lint --fix` to clear this."


def exists(root: Path) -> bool:
    return os.path.isfile(root / _PATH)


def unfinished(root: Path) -> Unfinished | None:
    """Returns the interrupted edit of this checkout. None if its files are all old or all new."""
    try:
        change = _recorded(root)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    states = [_state(root, file) for file in change.files]
    is_consistent = set(states) in (set(), {"old"}, {"new"})
    return None if is_consistent else Unfinished(change, states)


def carry_out(root: Path, change: Change) -> None:
    if sum(bool(file.edits) + bool(file.to) for file in change.files) > 1:
        _record(root, change)
    _finish(root, change)


def recover(root: Path) -> Change:
    """Finishes an interrupted edit, and returns it. One that cannot be finished is reported once."""
    found = unfinished(root)
    if found and found.can_finish:
        _finish(root, found.change)
        return found.change
    _discard(root)
    if found:
        raise Refusal(
            f"{found.describe()} It cannot be finished, so no file was changed.",
            "Check those files with `git status` and `forgeplan-lsp lint`, then run your command again.",
        )
    return Change()


def _record(root: Path, change: Change) -> None:
    journal = root / _PATH
    for folder in (root / FOLDER, journal.parent):
        if folder.is_symlink():
            raise Refusal(f"{folder} is a symbolic link.", "Delete it, then try again.")
        make_folder(folder)
    files = [
        [file.path, file.to, None if file.before is None else file.before.decode(), file.edits]
        for file in change.files
    ]
    write_atomically(journal, json.dumps({"checkout": _checkout(root), "files": files}).encode())


def _recorded(root: Path) -> Change:
    record = json.loads((root / _PATH).read_bytes())
    files = tuple(
        FileChange(
            path,
            None if before is None else before.encode(),
            tuple(Edit(Span(*span), text) for span, text in edits),
            to,
        )
        for path, to, before, edits in record["files"]
    )
    paths = (path for file in files for path in (file.path, file.destination))
    are_editable = all(_is_editable(root, path) for path in paths)
    return Change(files if are_editable and record["checkout"] == _checkout(root) else ())


def _is_editable(root: Path, path: str) -> bool:
    """An edit changes only workspace files and, for `import --move`, Markdown files in the repository."""
    if "\\" in path:
        return False
    if path.startswith("../") and path.lower().endswith(MARKDOWN_SUFFIXES):
        sources = Sources(root)
        folder = sources.path_of((root / path).parent.resolve())
        return folder is not None and sources.is_inside(folder)
    return classify_file(path) is not None or path == IGNORE_PATH


def _checkout(root: Path) -> int:
    """Identifies the checkout. The number survives a move, but differs in a copy."""
    return (root / _PATH).parent.lstat().st_ino


def _finish(root: Path, change: Change) -> None:
    try:
        for file in change.files:
            _write(root, file)
    except OSError as error:
        if not exists(root):
            raise
        raise Refusal(
            f"An edit to several files stopped at {error.filename or root}: {error.strerror}.",
            "Fix that, then run `forgeplan-lsp lint --fix` to finish the edit.",
        ) from None
    _discard(root)


def _write(root: Path, file: FileChange) -> None:
    source, destination, state = root / file.path, root / file.destination, _state(root, file)
    if state == "other":
        raise OSError(0, "Another program has changed it", str(source))
    if state == "old" and file.after != file.before:
        make_folder(source.parent)
        write_atomically(source.resolve(), file.after)
    if state != "new" and file.to:
        make_folder(destination.parent)
        move(source, destination)


def _discard(root: Path) -> None:
    journal = root / _PATH
    if not (root / FOLDER).is_symlink() and journal.parent.is_dir():
        for leftover in journal.parent.iterdir():
            remove(leftover)
        with suppress(OSError):
            journal.parent.rmdir()
            (root / FOLDER).rmdir()


def _state(root: Path, file: FileChange) -> _State:
    try:
        if file.to and is_taken(root / file.to, by_other_than=root / file.path):
            has_left = not is_taken(root / file.path, by_other_than=root / file.to)
            return "new" if has_left and _content(root, file.to) == file.after else "other"
        content = _content(root, file.path)
    except OSError:
        return "other"
    if content == file.before:
        return "old"
    if content == file.after:
        return "edited" if file.to else "new"
    return "other"


def _content(root: Path, path: str) -> bytes | None:
    boundary = Boundary(root)
    boundary.require_inside(path)
    return boundary.read(path) if os.path.lexists(root / path) else None
