"""Reads the first-parent commits that changed a workspace, with the files that each replaced."""

from collections.abc import Iterator
from itertools import islice

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.features.history.walk import Commit
from forgeplan_lsp.store.git.committed_workspace import WorkingCopy, find_prefix_at
from forgeplan_lsp.store.git.log import list_workspace_commits
from forgeplan_lsp.store.git.repository import Repository

_BATCH = 200


def list_commits_back(copy: WorkingCopy, repository: Repository, head: str) -> Iterator[Commit]:
    """Yields the commits, newest first."""
    prefix, preset = find_prefix_at(copy, repository, head), copy.workspace.preset
    if prefix is None:
        return
    log = list_workspace_commits(repository, prefix, head)
    while batch := list(islice(log, _BATCH)):
        contents = repository.contents(blob for commit in batch for blob in commit.replaced.values() if blob)
        for commit, _, blobs in batch:
            files = {
                path: parse_file(path, next(contents), preset) if blob else None
                for path, blob in blobs.items()
            }
            yield Commit(commit.id, commit.moment, commit.subject, files)
