"""The command history: an artifact's score, commit by commit."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.gate.compare.counterparts import match_counterparts
from forgeplan_lsp.features.history.loading import list_commits_back
from forgeplan_lsp.features.history.timeline import Point, build_timeline
from forgeplan_lsp.operations.formatter import format_rating, then_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, require_rules
from forgeplan_lsp.operations.rows import RatingJson, rating_json
from forgeplan_lsp.operations.terminal import Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.checkout import require_one_repository, require_whole_history
from forgeplan_lsp.store.git.committed_workspace import read_workspace_at
from forgeplan_lsp.store.git.repository import Repository, repository_around


class HistoryPoint(RatingJson):
    date: str
    commit: str | None
    subject: str | None
    causes: list[str]


class History(TypedDict):
    id: str
    points: list[HistoryPoint]


# The latest result, with its inputs. A view requests it again after every edit.
_latest: tuple[object, list[HistoryPoint]] | None = None


def _history(snapshot: Snapshot, params: ArtifactParameters) -> Job[History]:
    global _latest
    require_rules(snapshot.workspace)
    artifact = find(snapshot.workspace, params.id)
    with repository_around(snapshot.root, own_history=True) as repository:
        require_whole_history(repository)
        head = repository.commit("HEAD")
        inputs = snapshot.root, head, artifact.path, snapshot.workspace.now.date()
        latest = _latest  # another thread may replace it
        if latest is None or latest[0] != inputs:
            points = yield from _points(snapshot, repository, head, artifact)
            latest = _latest = inputs, points
        return {"id": artifact.id, "points": latest[1]}


def _points(
    snapshot: Snapshot, repository: Repository, head: str | None, artifact: Artifact
) -> Job[list[HistoryPoint]]:
    require_one_repository(repository, snapshot.root)
    committed = read_workspace_at(snapshot, repository, head)
    known = match_counterparts(committed.artifacts(), snapshot.workspace.artifacts()).get(artifact)
    if head is None or known is None:
        return []
    points = yield from build_timeline(committed, known, list_commits_back(snapshot, repository, head))
    return [_point(point) for point in points]


def _point(point: Point) -> HistoryPoint:
    return {
        "date": f"{point.moment:%Y-%m-%d}",
        "commit": point.commit.id if point.commit else None,
        "subject": point.commit.subject if point.commit else None,
        **rating_json(point.rating),
        "causes": point.causes,
    }


def _print_history(out: Terminal, result: History) -> None:
    out.line(Styled(result["id"], "bold"), "" if result["points"] else " has not been committed yet.")
    out.table(
        [
            [
                it["date"],
                Styled((it["commit"] or "-")[:8], "dim"),
                *format_rating(it),
                "; ".join(it["causes"]),
            ]
            for it in result["points"]
        ]
    )


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="history",
        summary="show how an artifact's score changed, commit by commit",
        guidance="List the commits and expiries that changed a score.",
        parameters=ArtifactParameters,
        result=History,
        run=_history,
        output=then_warnings(_print_history),
        uses_git=True,
    ),
)
