"""Commits and the files that they changed, read with git's plumbing commands."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.store.git.repository import Repository, TreeEntry


class LoggedCommit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    moment: datetime
    subject: str

    @property
    def parent(self) -> str:
        """The first parent. Empty for a root commit."""
        return self.parents[0] if self.parents else ""


class ChangedPath(NamedTuple):
    status: str  # git's letter, such as A, D, M or R
    old_path: str
    path: str
    old_file: TreeEntry | None  # None if there was no regular file
    new_file: TreeEntry | None


class WorkspaceCommit(NamedTuple):
    commit: LoggedCommit
    prefix: str  # of the workspace's paths after the commit, such as "app/.forgeplan/"
    replaced: dict[str, TreeEntry | None]  # for each workspace path, the parent's file


def list_commits(
    repository: Repository, selection: Sequence[str], prefixes: Iterable[str]
) -> list[LoggedCommit]:
    """Returns the commits that changed something under one of the prefixes, newest first."""
    listed = repository.run("rev-list", "--format=%H%x00%P%x00%ct%x00%s", *selection, *_paths(prefixes))
    rows = (line.split("\0", 3) for line in listed.decode(errors="replace").split("\n") if "\0" in line)
    return [
        LoggedCommit(name, tuple(parents.split()), datetime.fromtimestamp(int(seconds), UTC), subject)
        for name, parents, seconds, subject in rows
    ]


def list_file_changes(
    repository: Repository,
    selected: Iterable[LoggedCommit],
    prefixes: Iterable[str] = (),
    *,
    renames: bool = False,
) -> dict[str, list[ChangedPath]]:
    """Returns the files that each commit changed, compared with its first parent."""
    found: dict[str, list[ChangedPath]] = {}
    lines = []
    for commit in selected:
        found[commit.id] = []
        lines.append(f"{commit.id} {commit.parent}".strip() + "\n")
    options = (
        "--stdin",
        "-r",
        "-z",
        "--root",
        "--ignore-submodules=none",
        "-M" if renames else "--no-renames",
    )
    listed = repository.run("diff-tree", *options, *_paths(prefixes), feed="".join(lines).encode())
    fields = iter(os.fsdecode(listed).split("\0")[:-1])
    for field in fields:
        if not field.startswith(":"):
            changes = found[field]
            continue
        old_mode, new_mode, old_id, new_id, status = field.split()
        old_path = next(fields)
        path = next(fields) if status.startswith("R") else old_path
        old_file = TreeEntry("file", old_id) if old_mode.startswith(":100") else None
        new_file = TreeEntry("file", new_id) if new_mode.startswith("100") else None
        changes.append(ChangedPath(status[0], old_path, path, old_file, new_file))
    return found


def list_workspace_commits(repository: Repository, prefix: str, head: str) -> Iterator[WorkspaceCommit]:
    """Yields the first-parent commits, newest first, following the workspace when its folder moves."""
    logged = list_commits(repository, ["--first-parent", head], [prefix])
    changes = list_file_changes(repository, logged, [prefix])
    arrivals = _arrivals(changes, prefix)
    for commit in logged:
        replaced = _replaced(changes[commit.id], prefix)
        everywhere = list_file_changes(repository, [commit])[commit.id] if commit.id in arrivals else []
        origin = _origin(everywhere, prefix)
        if origin is not None:
            deleted = [change for change in everywhere if change.status == "D"]
            yield WorkspaceCommit(commit, prefix, replaced | _replaced(deleted, origin))
            yield from list_workspace_commits(repository, origin, commit.parent)
            return
        yield WorkspaceCommit(commit, prefix, replaced)


def _replaced(changes: list[ChangedPath], prefix: str) -> dict[str, TreeEntry | None]:
    inside = {
        change.path.removeprefix(prefix): change.old_file
        for change in changes
        if change.path.startswith(prefix)
    }
    return {path: file for path, file in inside.items() if classify_file(path) in ("artifact", "config")}


def _artifacts(changes: list[ChangedPath], status: str, prefix: str) -> set[str]:
    paths = (
        change.path.removeprefix(prefix)
        for change in changes
        if change.status == status and change.path.startswith(prefix)
    )
    return {path for path in paths if classify_file(path) == "artifact"}


def _arrivals(newest_first: dict[str, list[ChangedPath]], prefix: str) -> set[str]:
    """Returns the commits that added artifacts to a folder without any."""
    found, count = set(), 0
    for commit, changes in reversed(newest_first.items()):
        added = len(_artifacts(changes, "A", prefix))
        if added and not count:
            found.add(commit)
        count += added - len(_artifacts(changes, "D", prefix))
    return found


def _origin(changes: list[ChangedPath], prefix: str) -> str | None:
    """Returns the prefix from which a commit moved most of the artifacts that it added under `prefix`."""
    added = _artifacts(changes, "A", prefix)
    origins = Counter(
        change.path.removesuffix(path)
        for change in changes
        if change.status == "D" and (path := path_in_workspace(change.path)) in added
    )
    return max(origins, key=origins.__getitem__, default=None)


def path_in_workspace(artifact_path: str) -> str:
    return "/".join(artifact_path.split("/")[-2:])


def _paths(prefixes: Iterable[str]) -> list[str]:
    return ["--", *(f":(top,literal){prefix}" for prefix in prefixes)]
