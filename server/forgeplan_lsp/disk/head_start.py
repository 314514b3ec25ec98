"""Exact answers about a few files, before a large workspace has been read.

An answer is worked out on what has been read, and the graph notes each name that it is asked for. Every file
that holds or links to one of those is then read, and the answer worked out again. Once no such file is left,
the unread ones cannot change it. This holds for any answer that reaches other artifacts by name alone.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.engine.file_roles import role_of
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.skim import skim

LARGE = 500  # files; fewer are read whole in about the time that it takes to skim them and try
# Past these, as along a chain or around a hub, reading everything is as quick.
_ROUNDS, _FILES = 40, 500


class HeadStart:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._unread: defaultdict[str, list[str]] = defaultdict(list)  # paths, by the names in them

    @classmethod
    def prepare(cls, project: Project) -> Job[Self | None]:
        """Reads all that cannot be skimmed. None for a small workspace."""
        paths = yield from project.listed()
        if len(paths) < LARGE:
            return None
        head_start = cls(project)
        for path in paths:
            keys = None
            if role_of(path) == "artifact":
                with suppress(OSError):
                    keys = skim(project.boundary.read(path))
            if keys is None:
                project.refresh(path)
            for key in keys or ():
                head_start._unread[key].append(path)
            yield
        return head_start

    def covers(self, work_out: Callable[[], object]) -> bool:
        """Reads all that an answer hangs on. False if that is too much, and the answer may be wrong."""
        workspace, room = self._project.workspace, _FILES
        for _ in range(_ROUNDS):
            with workspace.noting_names() as asked:
                work_out()
            wanted = asked & self._unread.keys()
            if not wanted:
                return True
            room -= sum(len(self._unread[key]) for key in wanted)
            if room < 0:
                return False
            self._project.refresh(*(path for key in wanted for path in self._unread.pop(key)))
        return False
