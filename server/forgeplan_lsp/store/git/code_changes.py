"""Which commits changed which files. Paths are relative to the repository's root."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.store.git.committed_workspace import WorkingCopy, find_prefix_at
from forgeplan_lsp.store.git.log import (
    ChangedPath,
    LoggedCommit,
    list_commits,
    list_file_changes,
    list_workspace_commits,
    path_in_workspace,
)
from forgeplan_lsp.store.git.repository import GitError, Repository, repository_around


class Addition(NamedTuple):
    age: int  # 0 for the newest
    commit: str
    moment: datetime


def list_additions(copy: WorkingCopy, repository: Repository) -> dict[str, Addition]:
    """Finds the commit that added each file, following renames. Keys are current workspace paths."""
    head = repository.commit("HEAD")
    if head is None or (prefix := find_prefix_at(copy, repository, head)) is None:
        return {}
    prefixes = list(
        dict.fromkeys(
            [prefix, *(commit.prefix for commit in list_workspace_commits(repository, prefix, head))]
        )
    )
    logged = list_commits(repository, ["--date-order", "--no-merges", head], prefixes)
    changes = list_file_changes(repository, logged, prefixes, renames=True)
    found: dict[str, Addition] = {}
    current_path: dict[str, str] = {}  # maps an earlier path to the current one
    for age, commit in enumerate(logged):
        for old_path, path in _origins(changes[commit.id]):
            if old_path is None:
                found.setdefault(current_path.get(path, path), Addition(age, commit.id, commit.moment))
            else:
                current_path[old_path] = current_path.get(path, path)
    # A merge may have moved files that a branch added at the workspace's earlier location.
    return {
        path.removeprefix(place): addition
        for place in reversed(prefixes)
        for path, addition in found.items()
        if path.startswith(place)
    }


def _origins(changes: list[ChangedPath]) -> list[tuple[str | None, str]]:
    """Returns (old, new) paths. A file that moved with its workspace counts even if it was rewritten."""
    deleted = {path_in_workspace(change.path): change.path for change in changes if change.status == "D"}
    added = [
        (deleted.get(path_in_workspace(change.path)), change.path)
        for change in changes
        if change.status == "A"
    ]
    return [*added, *((change.old_path, change.path) for change in changes if change.status == "R")]


def list_commits_since(repository: Repository, starts: set[str]) -> dict[str, list[LoggedCommit]]:
    """For each start, returns the commits of `start..HEAD` that are not merges. It walks the history once."""
    if not starts:
        return {}
    selection = ["--topo-order", "HEAD"]
    with suppress(GitError, OSError):  # without a common ancestor, the whole history is read
        selection.append("^" + repository.line("merge-base", "--octopus", *starts))
    later: dict[str, list[LoggedCommit]] = {start: [] for start in starts}
    reached_from = {start: {start} for start in starts}
    for commit in list_commits(repository, selection, []):  # each comes before its parents
        containing = reached_from.pop(commit.id, set())
        for parent in commit.parents:
            reached_from.setdefault(parent, set()).update(containing)
        if len(commit.parents) <= 1:
            for start in starts - containing:
                later[start].append(commit)
    return later


def list_commits_by_file(repository: Repository, selected: Iterable[LoggedCommit]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for commit, changes in list_file_changes(repository, selected).items():
        for change in changes:
            found.setdefault(change.path, set()).add(commit)
    return found


def list_changed_since(repository: Repository, base: str | None, *, untracked: bool = True) -> list[str]:
    """Returns the paths that differ from `base`, including uncommitted changes."""
    # Looking inside a submodule would run the filters of its own config.
    options = ("-z", "--no-renames", "--ignore-submodules=dirty")
    status = repository.run(
        "status", "--porcelain", f"--untracked-files={'all' if untracked else 'no'}", *options
    )
    paths = [entry[len("XY ") :] for entry in status.split(b"\0")]
    if base:
        paths += repository.run("diff-tree", "-r", "--name-only", *options, base, "HEAD", "--").split(b"\0")
    return sorted({os.fsdecode(path) for path in paths if path})


def changes_code(root: Path, base: str) -> bool:
    """Whether a tracked file outside the workspace differs from `base`. A test run leaves untracked files."""
    with repository_around(root) as repository:
        changed = list_changed_since(repository, base, untracked=False)
        others = (repository.top / path for path in changed if root.name not in path.split("/"))
        return any(not file.is_relative_to(root.resolve()) for file in others)
