"""Which tracked files have changed lately. Paths start at the top of the repository."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.store.git.repository import Repository, repository_of

_SUBMODULE_MODE = b"160000 "


def list_uncommitted_paths(repository: Repository) -> set[str]:
    """Includes staged changes and deleted files, but no changes inside a submodule."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
    return {os.fsdecode(entry[3:]) for entry in repository.run("status", *options).split(b"\0") if entry}


def list_paths_committed_since(repository: Repository, timestamp: float) -> set[str]:
    """A merge counts as a commit of everything that it brings in. Git's dates are whole seconds."""
    if repository.commit("HEAD") is None:
        return set()
    options = ("-z", "--format=", "--name-only", "--no-renames", "-m", "--first-parent")
    names = repository.run("log", *options, f"--max-age={max(int(timestamp), 0)}", "HEAD", "--")
    return {os.fsdecode(name) for name in names.split(b"\0") if name}


class HeadMove(NamedTuple):
    second: int
    commit: str
    is_commit: bool  # any other move can rewrite files: a checkout, reset, stash, merge or rebase


def list_head_moves(repository: Repository) -> list[HeadMove]:
    """HEAD's reflog, oldest first."""
    if repository.commit("HEAD") is None:
        return []
    entries = repository.run(
        "log", "--walk-reflogs", "-z", "--date=unix", "--format=%gd %H %gs", "HEAD", "--"
    )
    moves = []
    for entry in filter(None, entries.split(b"\0")):
        selector, commit, action = entry.split(b" ", 2)
        second = int(selector.partition(b"{")[2].rstrip(b"}"))
        moves.append(HeadMove(second, commit.decode(), action.startswith(b"commit")))
    return moves[::-1]


def list_paths_tracked_since(repository: Repository, commit: str) -> set[str]:
    """The paths that are tracked, or were in the commit."""
    names = repository.run("ls-files", "-z", "--full-name", f"--with-tree={commit}")
    return {os.fsdecode(name) for name in names.split(b"\0") if name}


def read_commit_times(repository: Repository, paths: list[str]) -> dict[str, int]:
    """When each of the paths was last committed. Paths that are not in HEAD are left out."""
    if not paths or repository.commit("HEAD") is None:
        return {}
    folders = {path.partition("/")[0] for path in paths}  # there can be too many paths for a command line
    names = repository.run("--literal-pathspecs", "ls-tree", "-rz", "--name-only", "HEAD", "--", *folders)
    committed = set(map(os.fsdecode, names.split(b"\0"))).intersection(paths)
    last_commit = ("--literal-pathspecs", "log", "-1", "--format=%ct", "HEAD", "--")
    return {path: int(repository.line(*last_commit, path)) for path in committed}


def list_checked_out_submodules(repository: Repository) -> Iterator[Repository]:
    if not (repository.top / ".gitmodules").exists():
        return
    for entry in repository.run("ls-files", "-z", "--stage").split(b"\0"):
        if entry.startswith(_SUBMODULE_MODE):
            folder = repository.top / os.fsdecode(entry.partition(b"\t")[2])
            if folder.resolve() == folder and (folder / ".git").exists():
                yield repository_of(folder)
