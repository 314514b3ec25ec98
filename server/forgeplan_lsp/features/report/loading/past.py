"""Reads what the report needs from git: the trend, and the workspace at `--since`."""

from datetime import UTC, date, datetime, time
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.loading.baseline import require_commit
from forgeplan_lsp.features.history.loading import list_commits_back
from forgeplan_lsp.features.history.trend import Trend, build_trend
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.checkout import require_one_repository, require_whole_history
from forgeplan_lsp.store.git.committed_workspace import read_workspace_at
from forgeplan_lsp.store.git.repository import Repository, repository_around

_DATE = regex(r"\d{4}-\d\d-\d\d")


class Past(NamedTuple):
    trend: Trend  # empty without history
    missing: Refusal | None = None  # why there is no history


def read_past(snapshot: Snapshot) -> Job[Past]:
    try:
        with repository_around(snapshot.root, own_history=True) as repository:
            require_whole_history(repository)
            require_one_repository(repository, snapshot.root)
            head = repository.commit("HEAD")
            committed = read_workspace_at(snapshot, repository, head)
            if head is None or not committed.graph.artifacts:
                raise Refusal("No artifact has been committed yet.", "Commit the .forgeplan folder.")
            commits = list_commits_back(snapshot, repository, head)
            return Past((yield from build_trend(snapshot.workspace, committed, commits)))
    except Refusal as refusal:
        return Past(Trend(), refusal)


def read_workspace_since(snapshot: Snapshot, since: str) -> Workspace:
    """Returns the workspace as it was at a git ref, or at the start of a date."""
    with repository_around(snapshot.root, own_history=True) as repository:
        if _DATE.fullmatch(since):
            moment = _midnight(since)
            commit = _last_commit_before(repository, moment)
        else:
            commit = require_commit(repository, since)
            moment = _commit_times(repository, "-1", commit)[commit] if commit else snapshot.workspace.now
        earlier = read_workspace_at(snapshot, repository, commit)
    if earlier.config_error:
        raise Refusal(f"At {quote(since)}, {earlier.config_error}", "Pass another commit or date.")
    earlier.set_time(min(moment, snapshot.workspace.now))
    return earlier


def _midnight(day: str) -> datetime:
    try:
        return datetime.combine(date.fromisoformat(day), time(), UTC)
    except ValueError:
        raise Refusal(f"{quote(day)} is not a date.", "Use YYYY-MM-DD, or a branch, tag or commit.") from None


def _last_commit_before(repository: Repository, moment: datetime) -> str | None:
    require_whole_history(repository)
    head = repository.commit("HEAD")
    times = _commit_times(repository, "--first-parent", head) if head else {}
    return next((commit for commit, committed in times.items() if committed < moment), None)


def _commit_times(repository: Repository, *selection: str) -> dict[str, datetime]:
    rows = map(str.split, repository.line("rev-list", "--timestamp", *selection, "--").splitlines())
    return {commit: datetime.fromtimestamp(int(seconds), UTC) for seconds, commit in rows}
