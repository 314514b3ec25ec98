"""An answer from git that a view asks for again and again, since nothing tells it of a commit."""

from collections.abc import Callable
from typing import Generic
from weakref import WeakKeyDictionary

from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.engine.pausable import Job, Result


class LastResult(Generic[Result]):
    def __init__(self) -> None:
        self._last: WeakKeyDictionary[Project, tuple[object, Result]] = WeakKeyDictionary()

    def answer(self, project: Project, inputs: object, work: Callable[[], Job[Result]]) -> Job[Result]:
        """The last answer, if all that it hangs on is the same."""
        if project not in self._last or self._last[project][0] != inputs:
            self._last[project] = inputs, (yield from work())
        return self._last[project][1]
