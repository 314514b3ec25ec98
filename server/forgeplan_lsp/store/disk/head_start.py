"""Computes exact results for a few files before the whole workspace has been read.

The result is computed from the files read so far, and the graph records each name that is looked up. Every
unread file that has or links to such a name is then read, and the result is computed again. When no such file
is left, the result is final. This works for any computation that finds other artifacts only by name.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Self

from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.skim import skim
from forgeplan_lsp.store.disk.project import Project, read_stamp

# Beyond these limits, as in a long chain, reading everything is just as fast.
_ROUNDS, _FILES = 40, 500


class HeadStart:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._unread: defaultdict[str, list[str]] = defaultdict(list)  # paths, by the names that they contain
        self._stamps: dict[str, int] = {}  # of the skimmed files

    @classmethod
    def prepare(cls, project: Project, paths: Iterable[str]) -> Job[Self]:
        """Skims the workspace's files for names, and reads those that cannot be skimmed."""
        head_start = cls(project)
        for path in paths:
            keys = None
            if classify_file(path) == "artifact":
                with suppress(OSError):
                    keys = head_start._skim(path)
            if keys is None:
                project.refresh(path)
            for key in keys or ():
                head_start._unread[key].append(path)
            yield
        return head_start

    def _skim(self, path: str) -> set[str] | None:
        stamp = self._read_stamp(path)
        keys = skim(self._project.boundary.read(path))
        if keys is not None and stamp is not None:
            self._stamps[path] = stamp
        return keys

    def _read_stamp(self, path: str) -> int | None:
        try:
            return read_stamp(f"{self._project.root}/{path}")
        except OSError:
            return None

    def catch_up(self) -> Job[None]:
        """Reads every file that is new, or that may have changed since it was skimmed or read."""
        unchanged = {path for path, stamp in self._stamps.items() if self._read_stamp(path) == stamp}
        return self._project.sync(left_unread=unchanged)

    def covers(self, compute: Callable[[], object]) -> bool:
        """Reads the files that `compute` depends on. Returns False if there are too many."""
        workspace, budget = self._project.workspace, _FILES
        for _ in range(_ROUNDS):
            with workspace.noting_names() as asked:
                compute()
            needed = asked & self._unread.keys()
            if not needed:
                return True
            budget -= sum(len(self._unread[key]) for key in needed)
            if budget < 0:
                return False
            self._project.refresh(*(path for key in needed for path in self._unread.pop(key)))
        return False
