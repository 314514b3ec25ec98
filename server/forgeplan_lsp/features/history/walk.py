"""Takes a workspace back through its history, one expiry or commit at a time."""

from collections.abc import Container, Iterator, Mapping
from datetime import datetime
from heapq import heappop, heappush
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.forecast import JUST_AFTER


class Commit(NamedTuple):
    id: str
    moment: datetime
    subject: str
    replaced: dict[str, File | None]  # for each path, the file in the parent commit


class Walk:
    """It modifies the workspace. The caller rates what it needs after each step."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.moment = workspace, workspace.now
        self.touched: set[str] = set()  # the paths whose rating may have changed; the caller may clear it
        self._expiries: list[tuple[float, datetime, str]] = []  # a heap, latest first
        for artifact in workspace.expiring():
            self._watch_expiry(artifact)

    def rewind(self, moment: datetime, only: Container[Artifact] | None = None) -> Iterator[list[Artifact]]:
        """Sets the time back. After each step, yields the artifacts whose expiry it undid, if any.

        Setting the clock is slow, so between expiries it moves by whole days. With `only`, the walk
        stops at the expiries of those artifacts alone, and the clock is exact.
        """
        moment = min(moment, self.moment)  # a rebase can leave commit dates out of order
        is_exact = only is not None
        while self._expiries and self._expiries[0][1] >= moment:
            expiry, expired = self._pop_expiry()
            expired = [artifact for artifact in expired if only is None or artifact in only]
            if expired:
                yield from self._go_to(expiry + JUST_AFTER, is_exact)
                self.moment = expiry
                self.touched |= self.workspace.set_time(expiry)
                yield expired
        yield from self._go_to(moment, is_exact)

    def undo(self, replaced: Mapping[str, File | None]) -> dict[str, File | None]:
        """Puts these earlier files back. Returns the later version of each file that this changes."""
        later = {path: self.workspace.files.get(path) for path in replaced}
        later = {path: file for path, file in later.items() if file is not replaced[path]}
        for path in later:
            earlier = replaced[path]
            self.touched |= self.workspace.put(path, earlier)
            if isinstance(earlier, Artifact):
                self._watch_expiry(earlier)
        return later

    def _pop_expiry(self) -> tuple[datetime, list[Artifact]]:
        """Returns the latest expiry, and the artifacts that still have it."""
        expiry, paths = self._expiries[0][1], set()
        while self._expiries and self._expiries[0][1] == expiry:
            paths.add(heappop(self._expiries)[2])
        artifacts = filter(None, map(self.workspace.graph.artifacts.get, sorted(paths)))
        return expiry, [artifact for artifact in artifacts if artifact.valid_until == expiry]

    def _go_to(self, moment: datetime, is_exact: bool) -> Iterator[list[Artifact]]:
        if is_exact or moment.date() != self.workspace.now.date():
            self.touched |= self.workspace.set_time(moment)
            yield []
        self.moment = moment

    def _watch_expiry(self, artifact: Artifact) -> None:
        expiry = artifact.valid_until
        if expiry and expiry < self.moment:
            heappush(self._expiries, (-expiry.timestamp(), expiry, artifact.path))
        elif expiry and expiry < self.workspace.now:  # the clock lags by up to a day
            self.touched |= self.workspace.set_time(self.moment)


def list_artifacts(files: Mapping[str, File | None]) -> list[Artifact]:
    return [file for file in files.values() if isinstance(file, Artifact)]
