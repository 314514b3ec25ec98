"""An artifact's standing through its history, found by undoing one commit after another."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.advice.forecast import JUST_AFTER, expiries_bearing_on
from forgeplan_lsp.advice.moves import Standing, standing
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.comparison import Comparison
from forgeplan_lsp.gate.counterparts import counterparts


class Commit(NamedTuple):
    id: str
    moment: datetime
    subject: str
    replaced: dict[str, File | None]  # by path, what its parent had


class Point(NamedTuple):
    moment: datetime
    commit: Commit | None  # None for an expiry
    standing: Standing
    causes: list[str]


def timeline(head: Workspace, artifact: Artifact, commits: Iterable[Commit]) -> Job[list[Point]]:
    """Oldest first. `head` is used up, and the commits come newest first."""
    walk, today = _Walk(head, artifact), head.now.date()
    points: list[Point] = []
    for commit in commits:
        yield
        # A rebase can leave commit dates out of order.
        points += walk.expiries_since(min(commit.moment, head.now))
        point = yield from walk.undo(commit)
        if point and commit.moment.date() <= today:
            points.append(point)
    points.reverse()
    # A file or a config that could not be read for a while leaves the same standing on both sides.
    return [it for place, it in enumerate(points) if not place or it.standing != points[place - 1].standing]


class _Walk:
    def __init__(self, workspace: Workspace, artifact: Artifact) -> None:
        self._workspace, self._artifact = workspace, artifact

    def expiries_since(self, start: datetime) -> Iterator[Point]:
        """Turns the clock back to `start`."""
        workspace = self._workspace
        expiries = expiries_bearing_on(workspace, self._artifact) if self._standing() else {}
        for moment in sorted((it for it in expiries if start <= it < workspace.now), reverse=True):
            workspace.set_time(moment + JUST_AFTER)
            after = self._standing()
            workspace.set_time(moment)
            if after and after != self._standing():
                yield Point(moment, None, after, [f"{it.id} expired" for it in expiries[moment]])
        workspace.set_time(start)

    def undo(self, commit: Commit) -> Job[Point | None]:
        workspace, later, after = self._workspace, self._artifact, self._standing()
        made = {path: workspace.files.get(path) for path in commit.replaced}
        _put_all(workspace, commit.replaced)
        self._follow(made, commit.replaced)
        before = self._standing()
        if after is None or after == before:
            return None
        if before is None:
            is_new = workspace.graph.artifacts.get(self._artifact.path) is not self._artifact
            return Point(
                workspace.now, commit, after, [f"{later.id} added" if is_new else "config.yaml mended"]
            )
        redone = workspace.fork()
        _put_all(redone, made)
        shifts = yield from Comparison(workspace, redone).shifts([later])
        return Point(workspace.now, commit, after, [str(cause) for shift in shifts for cause in shift.causes])

    def _follow(self, made: Mapping[str, File | None], replaced: Mapping[str, File | None]) -> None:
        """Through a rename. Where it is not there, it may yet turn up further back."""
        if self._artifact.path in made or self._artifact.path not in self._workspace.graph.artifacts:
            old, new = (
                [it for it in files.values() if isinstance(it, Artifact)] for files in (replaced, made)
            )
            pairs = counterparts(old, dict.fromkeys([*new, self._artifact]))
            self._artifact = pairs.get(self._artifact, self._artifact)

    def _standing(self) -> Standing | None:
        workspace = self._workspace
        is_there = workspace.graph.artifacts.get(self._artifact.path) is self._artifact
        return standing(workspace, self._artifact) if is_there and not workspace.config_error else None


def _put_all(workspace: Workspace, files: Mapping[str, File | None]) -> None:
    for path, file in files.items():
        workspace.put(path, file)
