"""The history of an artifact's score, computed by undoing one commit after another."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Rating, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.forecast import JUST_AFTER, find_expiries_affecting
from forgeplan_lsp.features.gate.comparison import Comparison
from forgeplan_lsp.features.gate.counterparts import match_counterparts


class Commit(NamedTuple):
    id: str
    moment: datetime
    subject: str
    replaced: dict[str, File | None]  # for each path, the file in the parent commit


class Point(NamedTuple):
    moment: datetime
    commit: Commit | None  # None for an expiry
    rating: Rating
    causes: list[str]


def build_timeline(head: Workspace, artifact: Artifact, commits: Iterable[Commit]) -> Job[list[Point]]:
    """Returns the score changes, oldest first. It modifies `head`. Pass the commits newest first."""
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
    # A file or config that was unreadable for a while leaves the same score before and after.
    return [
        point for place, point in enumerate(points) if not place or point.rating != points[place - 1].rating
    ]


class _Walk:
    def __init__(self, workspace: Workspace, artifact: Artifact) -> None:
        self._workspace, self._artifact = workspace, artifact

    def expiries_since(self, start: datetime) -> Iterator[Point]:
        """Sets the time back to `start`, and yields the expiries on the way that changed the score."""
        workspace = self._workspace
        expiries = find_expiries_affecting(workspace, self._artifact) if self._standing() else {}
        for moment in sorted(
            (expiry for expiry in expiries if start <= expiry < workspace.now), reverse=True
        ):
            workspace.set_time(moment + JUST_AFTER)
            after = self._standing()
            workspace.set_time(moment)
            if after and after != self._standing():
                yield Point(moment, None, after, [f"{pack.id} expired" for pack in expiries[moment]])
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
                workspace.now, commit, after, [f"{later.id} added" if is_new else "config.yaml fixed"]
            )
        redone = workspace.fork()
        _put_all(redone, made)
        score_changes = yield from Comparison(workspace, redone).score_changes([later])
        return Point(
            workspace.now,
            commit,
            after,
            [str(cause) for score_change in score_changes for cause in score_change.causes],
        )

    def _follow(self, made: Mapping[str, File | None], replaced: Mapping[str, File | None]) -> None:
        """Follows the artifact through a rename. If it is missing, an earlier commit may still have it."""
        if self._artifact.path in made or self._artifact.path not in self._workspace.graph.artifacts:
            old, new = (
                [file for file in files.values() if isinstance(file, Artifact)] for files in (replaced, made)
            )
            pairs = match_counterparts(old, dict.fromkeys([*new, self._artifact]))
            self._artifact = pairs.get(self._artifact, self._artifact)

    def _standing(self) -> Rating | None:
        workspace = self._workspace
        is_there = workspace.graph.artifacts.get(self._artifact.path) is self._artifact
        return rate(workspace, self._artifact) if is_there and not workspace.config_error else None


def _put_all(workspace: Workspace, files: Mapping[str, File | None]) -> None:
    for path, file in files.items():
        workspace.put(path, file)
