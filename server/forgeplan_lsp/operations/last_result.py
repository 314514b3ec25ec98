"""Remembers an answer from git, which a view asks for again after every edit."""

from collections.abc import Callable
from typing import Generic

from forgeplan_lsp.engine.pausable import Job, Result
from forgeplan_lsp.git.committed_workspace import WorkingCopy


class LastResult(Generic[Result]):
    def __init__(self) -> None:
        self._last: tuple[object, Result] | None = None

    def answer(self, copy: WorkingCopy, inputs: object, work: Callable[[], Job[Result]]) -> Job[Result]:
        """The last answer, if it had the same inputs."""
        key, last = (copy.root, inputs), self._last  # another thread may replace it
        if last is None or last[0] != key:
            last = self._last = key, (yield from work())
        return last[1]
