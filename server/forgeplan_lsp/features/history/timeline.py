"""The history of an artifact's score, with the cause of each change."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Rating, rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.forecast import find_expiries_affecting
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.counterparts import match_counterparts
from forgeplan_lsp.features.history.walk import Commit, Walk, list_artifacts


class Point(NamedTuple):
    moment: datetime
    commit: Commit | None  # None for an expiry
    rating: Rating
    causes: list[str]


def build_timeline(head: Workspace, artifact: Artifact, commits: Iterable[Commit]) -> Job[list[Point]]:
    """Returns the score changes, oldest first. It modifies `head`. Pass the commits newest first."""
    walk, today = Walk(head), head.now.date()
    points: list[Point] = []
    for commit in commits:
        yield
        points += _rewind(walk, artifact, commit.moment)
        later, after = artifact, _rate_if_present(head, artifact)
        made = walk.undo(commit.replaced)
        artifact = _follow_rename(head, later, made, commit)
        if after and after != _rate_if_present(head, artifact) and commit.moment.date() <= today:
            causes = yield from _find_causes(head, artifact, later, made)
            points.append(Point(walk.moment, commit, after, causes))
    points.reverse()
    # A file or config that was unreadable for a while leaves the same score before and after.
    return [
        point for place, point in enumerate(points) if not place or point.rating != points[place - 1].rating
    ]


def _rewind(walk: Walk, artifact: Artifact, moment: datetime) -> Iterator[Point]:
    """Yields the expiries on the way that changed the score."""
    after = _rate_if_present(walk.workspace, artifact)
    expiries = find_expiries_affecting(walk.workspace, artifact) if after else {}
    for expired in walk.rewind(moment, only=set(chain.from_iterable(expiries.values()))):
        before = _rate_if_present(walk.workspace, artifact)
        if expired and after and after != before:
            yield Point(walk.moment, None, after, [f"{pack.id} expired" for pack in expired])
        after = before


def _follow_rename(
    undone: Workspace, later: Artifact, made: Mapping[str, File | None], commit: Commit
) -> Artifact:
    """Returns the version before the commit, or else `later`, which an earlier commit may still have."""
    if later.path not in made and later.path in undone.graph.artifacts:
        return later
    candidates = dict.fromkeys([*list_artifacts(made), later])
    return match_counterparts(list_artifacts(commit.replaced), candidates).get(later, later)


def _find_causes(
    undone: Workspace, earlier: Artifact, later: Artifact, made: Mapping[str, File | None]
) -> Job[list[str]]:
    if not _is_present(undone, earlier):
        return [f"{later.id} added"]
    if undone.config_error:
        return ["config.yaml fixed"]
    redone = undone.fork()
    for path, file in made.items():
        redone.put(path, file)
    score_changes = yield from Comparison(undone, redone).score_changes([later])
    return [str(cause) for score_change in score_changes for cause in score_change.causes]


def _is_present(workspace: Workspace, artifact: Artifact) -> bool:
    return workspace.graph.artifacts.get(artifact.path) is artifact


def _rate_if_present(workspace: Workspace, artifact: Artifact) -> Rating | None:
    can_be_rated = _is_present(workspace, artifact) and not workspace.config_error
    return rate(workspace, artifact) if can_be_rated else None
