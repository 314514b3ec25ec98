"""The commit that is checked out."""

from pathlib import Path

from forgeplan_lsp.store.git.repository import GitError, repository_of


def read_head_commit(folder: Path) -> str | None:
    """None outside a repository, before its first commit, or if git cannot be run."""
    try:
        return repository_of(folder).commit("HEAD")
    except (GitError, OSError):
        return None
