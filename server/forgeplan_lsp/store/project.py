"""One .forgeplan folder on disk, any unsaved text over it, and the workspace that they add up to."""

import os
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from forgeplan_lsp.engine.files import File
from forgeplan_lsp.engine.jobs import Job
from forgeplan_lsp.engine.reading import parse_file, role_of, unreadable
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.disk import read_bytes

FOLDERS = (*FOLDER_KINDS, STATE_FOLDER)
# A file written twice within the clock's resolution keeps its stamp, so a young stamp proves nothing.
_SETTLING_NS = 2_000_000_000

Progress = Callable[[int, int], None]


class Project:
    def __init__(self, root: Path, now: datetime, preset: str | None = None) -> None:
        self.root = root
        self.workspace = Workspace(now, preset)
        self.saved: dict[str, File] = {}
        self.buffers: dict[str, File] = {}
        self._stamps: dict[str, int] = {}

    def shown(self, path: str) -> File | None:
        """The file as its author sees it."""
        return self.buffers.get(path) or self.saved.get(path)

    def set_buffer(self, path: str, text: str | None) -> None:
        if text is None:
            self.buffers.pop(path, None)
        else:
            self.buffers[path] = self._parsed(path, text.encode(errors="replace"), self.shown(path))
        self._settle(path)

    def sync(self, progress: Progress | None = None) -> Job[None]:
        """Catch up with the disk, reading only what has changed."""
        paths = {CONFIG_PATH: None}
        for folder in FOLDERS:
            for name in self._listing(folder):
                paths[f"{folder}/{name}"] = None
            yield
        paths.update(dict.fromkeys(path for path in self.saved if path not in paths))
        for done, path in enumerate(paths):
            if role_of(path):
                self.refresh(path)
            if progress:
                progress(done + 1, len(paths))
            yield

    def refresh(self, path: str) -> None:
        location = f"{self.root}/{path}"
        file: File | None
        try:
            status = os.stat(location)
            stamp = hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
            if self._stamps.get(path) == stamp:
                return
            file = self._parsed(path, read_bytes(location), self.saved.get(path))
            if abs(time.time_ns() - status.st_ctime_ns) > _SETTLING_NS:
                self._stamps[path] = stamp
        except OSError as error:
            self._stamps.pop(path, None)
            file = self._failure(path, error) if os.path.lexists(location) else None
        self._store(path, file)

    def _listing(self, folder: str) -> list[str]:
        names, failure = [], None
        try:
            names = os.listdir(self.root / folder)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            failure = self._failure(folder, error)
        self._store(folder, failure)
        return names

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
        self._settle(path)

    def _settle(self, path: str) -> None:
        file = self.shown(path)
        if file and not file.readable and path != CONFIG_PATH:
            # Other files keep seeing what was saved while frontmatter is half typed.
            file = self.saved.get(path)
        self.workspace.put(path, file)
        self.workspace.touched.add(path)
