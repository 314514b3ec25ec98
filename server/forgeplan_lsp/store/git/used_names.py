"""Finds the file names that a workspace uses or has used, anywhere in this clone."""

import os
from contextlib import suppress
from pathlib import Path

from forgeplan_lsp.store.git.repository import GitError, Repository, repository_of

_SUFFIXES = (".md", ".yaml")


def list_used_names(root: Path) -> set[str]:
    """Returns paths relative to the .forgeplan folder.

    It searches every subfolder, such as archive/, and with git also every worktree and every commit.
    """
    root = root.resolve()
    names = _files_under(root)
    with suppress(GitError, OSError):
        repository = repository_of(root if root.is_dir() else root.parent)
        if root.is_relative_to(repository.top):
            folder = root.relative_to(repository.top)
            for worktree in _other_worktrees(repository):
                names |= _files_under(worktree / folder)
            names |= _ever_committed(repository, folder)
    return {name for name in names if name.lower().endswith(_SUFFIXES)}


def _files_under(root: Path) -> set[str]:
    names: set[str] = set()
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != "lance" and not name.startswith(".")]
        prefix = Path(parent).relative_to(root).as_posix()
        names.update(f"{prefix}/{name}".removeprefix("./") for name in files)
    return names


def _other_worktrees(repository: Repository) -> set[Path]:
    lines = repository.line("worktree", "list", "--porcelain").split("\n")
    tops = {Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")}
    return tops - {repository.top}


def _ever_committed(repository: Repository, folder: Path) -> set[str]:
    """Returns every path ever committed. It reads only trees, so a partial clone fetches nothing."""
    prefix = "".join(f"{part}/" for part in folder.parts)
    within = ("--", f":(top,literal){prefix}")
    commits = repository.run("rev-list", "--ignore-missing", "--all", "--full-history", *within)
    options = ("--stdin", "--root", "-r", "-c", "--no-renames", "--no-commit-id", "--name-only", "-z")
    paths = os.fsdecode(repository.run("diff-tree", *options, *within, feed=commits)).split("\0")
    return {path.removeprefix(prefix) for path in paths}
