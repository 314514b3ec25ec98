"""A .forgeplan folder on disk, the editor's unsaved text, and the workspace built from both."""

import os
import sys
import time
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from forgeplan_lsp.engine.file_roles import classify_file, parse_file, unreadable
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import state_paths
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.disk import journal
from forgeplan_lsp.store.disk.boundary import Boundary
from forgeplan_lsp.store.disk.folder_contents import read_folder_contents
from forgeplan_lsp.store.disk.forgeplan_index import has_index
from forgeplan_lsp.store.disk.index_update import IndexUpdate, Revision, plan_index_update
from forgeplan_lsp.store.disk.own_edits import OwnEdits
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.disk.spelling import fold_name, spell_as_listed

FOLDERS = (*FOLDER_KINDS, STATE_FOLDER)
# Two quick writes can leave the same timestamp, so a recent timestamp is not trusted.
_SETTLING_NS = 2_000_000_000

Progress = Callable[[int, int], None]


@dataclass
class Buffer:
    file: File
    origin: File | None  # its content when it last matched the disk

    @property
    def is_unedited(self) -> bool:
        return _same_text(self.file, self.origin)


class Project:
    def __init__(self, root: Path, now: datetime, preset: str | None = None) -> None:
        self.root = root
        self.workspace = Workspace(now, preset)
        self.sources = Sources(root)
        self.boundary, self.own_edits = Boundary(root), OwnEdits()
        self.saves_memory = False  # by keeping the text of each artifact compressed
        self.saved: dict[str, File] = {}
        self.buffers: dict[str, Buffer] = {}
        self._stamps: dict[str, int] = {}
        # The last path stored for each case-folded path. The key is hashed to save memory.
        self._spellings: dict[int, str] = {}
        self._touched: set[str] = set()

    def snapshot(self) -> Snapshot:
        broken = tuple(typed for _, typed in self.unsaved() if not typed.readable)
        return Snapshot(self.root, self.workspace.fork(), self.sources, broken)

    @property
    def has_news(self) -> bool:
        return bool(self._touched)

    def take_touched(self) -> set[str]:
        """Returns the paths whose scores or diagnostics may have changed since the last call."""
        touched, self._touched = self._touched, set()
        return touched

    def take_index_update(self) -> IndexUpdate | None:
        """Returns the update for Forgeplan's index, from the edits saved since the last call."""
        revisions = self.own_edits.take_saved()
        if not (revisions and has_index(self.root)):
            return None
        on_disk = self.workspace.fork()
        for path in self.buffers:
            on_disk.put(path, self.saved.get(path))
        return plan_index_update(on_disk, revisions)

    def set_time(self, now: datetime) -> None:
        self._touched |= self.workspace.set_time(now)

    def shown(self, path: str) -> File | None:
        """Returns the editor's version of the file or, if that is missing or outdated, the saved one."""
        buffer = self.buffers.get(path)
        return buffer.file if buffer and not self.is_outdated(path) else self.saved.get(path)

    def is_outdated(self, path: str) -> bool:
        """Whether the file is open with no edits, and has been changed or deleted on disk."""
        buffer = self.buffers.get(path)
        return buffer is not None and buffer.is_unedited and not _same_text(buffer.file, self.saved.get(path))

    def unsaved(self) -> Iterator[tuple[File | None, File]]:
        """Yields the saved version and the editor's version of each file with unsaved edits."""
        for path, buffer in self.buffers.items():
            if not buffer.is_unedited:
                yield self.saved.get(path), buffer.file

    def set_buffer(self, path: str, text: str | None) -> None:
        self.refresh(path)  # the editor may have reloaded the file before the watcher reported it
        if text is None:
            self.buffers.pop(path, None)
        else:
            file = self._parsed(path, text.encode(errors="replace"), self.shown(path))
            self.buffers[path] = Buffer(file, self.buffers[path].origin if path in self.buffers else None)
        self._settle(path)

    def move_buffer(self, old: str, new: str) -> None:
        buffer = self.buffers[old]
        self.set_buffer(old, None)
        self.buffers[new] = Buffer(self._parsed(new, buffer.file.raw, None), buffer.origin)
        self._settle(new)

    def spelt(self, path: str) -> str:
        """Returns the path with the case and accents that it has on disk."""
        return path if path in self.saved else spell_as_listed(self.root, path)

    def mark_unedited(self, path: str) -> None:
        """Trusts the editor, because the text alone cannot distinguish a new file from a deleted one."""
        self.refresh(path)
        self.buffers[path].origin = self.buffers[path].file
        self._settle(path)

    def listed(self) -> Job[dict[str, None]]:
        """Returns the paths of the workspace's files. The config's path is included even if it is missing."""
        self.workspace.folder_contents = read_folder_contents(self.root, self.boundary)
        self._note_unfinished_edit()
        paths = {CONFIG_PATH: None}
        for folder in FOLDERS:
            in_folder = (f"{folder}/{name}" for name in self._listing(folder))
            paths.update(dict.fromkeys(filter(classify_file, in_folder)))
            yield
        return paths

    def sync(self, progress: Progress | None = None, left_unread: Container[str] = ()) -> Job[None]:
        """Compares every file with the disk, and reads those that have changed."""
        paths = yield from self.listed()
        for path in [path for path in self.saved if path not in paths and classify_file(path)]:
            self._reread_if_listed(path)
            yield
        for done, path in enumerate(paths):
            if path in self.saved or path not in left_unread:
                self._reread(path)
            if progress:
                progress(done + 1, len(paths))
            yield

    def refresh(self, *paths: str) -> None:
        for path in filter(classify_file, paths):
            other_spelling = self._spellings.get(hash(fold_name(path)), path)
            if other_spelling == path:
                self._reread(path)
            else:
                self._reread_if_listed(other_spelling)
                self._reread_if_listed(path)

    def _reread_if_listed(self, path: str) -> None:
        folder = path.partition("/")[0]
        is_folder_unreadable = folder in FOLDERS and folder in self.saved
        if spell_as_listed(self.root, path) == path and not is_folder_unreadable:
            self._reread(path)
        else:
            self._stamps.pop(path, None)
            self._store(path, None)

    def _reread(self, path: str) -> None:
        location = f"{self.root}/{path}"
        file: File | None
        try:
            stamp = read_stamp(location)
            if stamp is not None and self._stamps.get(path) == stamp:
                return
            self._stamps.pop(path, None)
            file = self._parsed(path, self.boundary.read(path), self.saved.get(path))
            if stamp is not None:
                self._stamps[path] = stamp
        except OSError as error:
            self._stamps.pop(path, None)
            is_absent = isinstance(error, FileNotFoundError | NotADirectoryError)
            file = None if is_absent and not os.path.islink(location) else self._failure(path, error)
        self._store(path, file)

    def _listing(self, folder: str) -> list[str]:
        names, failure = [], None
        try:
            self.boundary.require_folder_inside(folder)
            names = os.listdir(f"{self.root}/{folder}")
        except OSError as error:
            # Ignore a file that has a folder's name, unless it prevents saving phase state.
            is_absent = isinstance(error, NotADirectoryError) and folder != STATE_FOLDER
            if not (is_absent or isinstance(error, FileNotFoundError)):
                failure = self._failure(folder, error)
        self._store(folder, failure)
        return names

    def _note_unfinished_edit(self) -> None:
        """Stores an interrupted edit as an unreadable file, so that it is reported with every score."""
        found = journal.unfinished(self.root)
        self._store(
            journal.FOLDER, found and unreadable(journal.FOLDER, f"{found.describe()} {found.advice}")
        )

    def _parsed(self, path: str, raw: bytes, known: File | None) -> File:
        return known if known and raw and known.raw == raw else parse_file(path, raw, self.workspace.preset)

    def _failure(self, path: str, error: OSError) -> File:
        return unreadable(path, f"This cannot be read: {error.strerror}.")

    def _store(self, path: str, file: File | None) -> None:
        known = self.saved.get(path)
        if known is file or (known and file and (known.raw, known.problems) == (file.raw, file.problems)):
            return
        if file is None:
            del self.saved[path]
        else:
            self.saved[path] = file
            if self.saves_memory and isinstance(file, Artifact):
                file.compress()
            self._spellings[hash(fold_name(path))] = path
            buffer = self.buffers.get(path)
            by_editor = buffer is not None and not buffer.is_unedited and _same_text(buffer.file, file)
            self.own_edits.note_on_disk(path, Revision(known, file), saved_by_editor=by_editor)
        self._settle(path)

    def _settle(self, path: str) -> None:
        buffer = self.buffers.get(path)
        if buffer and _same_text(buffer.file, self.saved.get(path)):
            buffer.origin = buffer.file
        file = self.shown(path)
        if file and not file.readable and path != CONFIG_PATH:
            # While the frontmatter does not parse, other files use the saved version.
            file = self.saved.get(path)
        for version in (self.workspace.files.get(path), file):
            if isinstance(version, Artifact):  # its state file may gain or lose its owner
                self._touched.update(state for state in state_paths(version) if state in self.saved)
        self._touched.update(self.workspace.put(path, file), [path])


def read_stamp(location: str) -> int | None:
    """Returns a number that changes when the file does. None for a very recent file. Raises OSError."""
    status = os.stat(location)
    # On Windows, ctime is when the file was created.
    changed = status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
    if abs(time.time_ns() - changed) <= _SETTLING_NS:
        return None
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _same_text(file: File, other: File | None) -> bool:
    """Compares without the byte order mark and line endings, which editors may change."""
    return other is not None and (file.raw == other.raw or file.text.value == other.text.value)
