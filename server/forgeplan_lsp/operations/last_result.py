"""Caches a result from git, which a view requests again after every edit."""

from collections.abc import Callable
from typing import Generic

from forgeplan_lsp.engine.pausable import Job, Result
from forgeplan_lsp.store.git.committed_workspace import WorkingCopy


class LastResult(Generic[Result]):
    def __init__(self) -> None:
        self._last: tuple[object, Result] | None = None

    def answer(self, copy: WorkingCopy, inputs: object, work: Callable[[], Job[Result]]) -> Job[Result]:
        """Returns the cached result if the inputs are the same, and otherwise runs `work`."""
        key, last = (copy.root, inputs), self._last  # another thread may replace it
        if last is None or last[0] != key:
            last = self._last = key, (yield from work())
        return last[1]
