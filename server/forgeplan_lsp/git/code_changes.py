"""What git knows of changes to the code. Paths are from the repository's root."""

import os
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.git.committed_workspace import WorkingCopy, prefix_at
from forgeplan_lsp.git.log import (
    FileChange,
    Logged,
    commits,
    file_changes,
    path_in_workspace,
    workspace_commits,
)
from forgeplan_lsp.git.repository import Repository


class Addition(NamedTuple):
    age: int  # 0 for the newest
    commit: str
    moment: datetime


def additions(copy: WorkingCopy, repository: Repository) -> dict[str, Addition]:
    """By its path from the .forgeplan folder today: the commit that brought each file, through renames."""
    head = repository.commit("HEAD")
    if head is None or (prefix := prefix_at(copy, repository, head)) is None:
        return {}
    prefixes = list(
        dict.fromkeys([prefix, *(it.prefix for it in workspace_commits(repository, prefix, head))])
    )
    logged = commits(repository, ["--date-order", "--no-merges", head], prefixes)
    changes = file_changes(repository, logged, prefixes, renames=True)
    found: dict[str, Addition] = {}
    today: dict[str, str] = {}  # by an earlier path
    for age, commit in enumerate(logged):
        for old_path, path in _origins(changes[commit.id]):
            if old_path is None:
                found.setdefault(today.get(path, path), Addition(age, commit.id, commit.moment))
            else:
                today[old_path] = today.get(path, path)
    # What a branch added at an earlier place was moved by its merge.
    return {
        path.removeprefix(place): addition
        for place in reversed(prefixes)
        for path, addition in found.items()
        if path.startswith(place)
    }


def _origins(changes: list[FileChange]) -> list[tuple[str | None, str]]:
    """Pairs of old and new path. A file that moved with its workspace counts even if it was rewritten."""
    deleted = {path_in_workspace(it.path): it.path for it in changes if it.status == "D"}
    added = [(deleted.get(path_in_workspace(it.path)), it.path) for it in changes if it.status == "A"]
    return [*added, *((it.old_path, it.path) for it in changes if it.status == "R")]


def commits_since(repository: Repository, commit: str) -> list[Logged]:
    return commits(repository, ["--no-merges", f"{commit}..HEAD"], [])


def commits_by_file(repository: Repository, wanted: Iterable[Logged]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for commit, changes in file_changes(repository, wanted).items():
        for change in changes:
            found.setdefault(change.path, set()).add(commit)
    return found


def changed_since(repository: Repository, base: str | None) -> list[str]:
    """Committed or not."""
    # Looking inside a submodule would run the filters of its own config.
    options = ("-z", "--no-renames", "--ignore-submodules=dirty")
    status = repository.run("status", "--porcelain", "--untracked-files=all", *options)
    paths = [entry[len("XY ") :] for entry in status.split(b"\0")]
    if base:
        paths += repository.run("diff-tree", "-r", "--name-only", *options, base, "HEAD", "--").split(b"\0")
    return sorted({os.fsdecode(path) for path in paths if path})
