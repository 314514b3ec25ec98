"""The commits along the first-parent history that changed a workspace, each with what it replaced."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import parse_file, role_of
from forgeplan_lsp.review.timeline import Commit
from forgeplan_lsp.store.project import Project
from forgeplan_lsp.store.repository import Repository, TreeEntry

_BATCH = 200
# Spelt out, since a user's git config may change each of them.
_RAW_CHANGES = ("--raw", "-z", "-m", "--root", "--no-renames", "--no-abbrev", "--no-relative", "--no-color")


def commits_back(project: Project, repository: Repository, head: str) -> Iterator[Commit]:
    """The newest first."""
    entries = _entries(project, repository, head)
    while batch := list(islice(entries, _BATCH)):
        contents = repository.contents(blob for _, blobs in batch for blob in blobs.values() if blob)
        for commit, blobs in batch:
            for path, blob in blobs.items():
                raw = next(contents)[: limits.FILE_BYTES + 1] if blob else None
                commit.replaced[path] = (
                    None if raw is None else parse_file(path, raw, project.workspace.preset)
                )
            yield commit


def _entries(
    project: Project, repository: Repository, head: str
) -> Iterator[tuple[Commit, dict[str, TreeEntry | None]]]:
    root = project.root.resolve()
    if not root.is_relative_to(repository.top):
        return
    folder = root.relative_to(repository.top).as_posix()
    options = ("--first-parent", "--no-show-signature", "--format=%x01%H %ct %s", *_RAW_CHANGES)
    log = repository.run("-c", "log.follow=false", "log", *options, head, "--", f":(top,literal){folder}")
    for record in (b"\0" + log).split(b"\0\x01")[1:]:
        header, *changes = record.split(b"\0")
        name, seconds, subject = header.decode(errors="replace").split(" ", 2)
        blobs = {}
        for details, location in zip(changes[::2], changes[1::2], strict=False):
            old_mode, _, old_blob, *_ = details.strip().decode().split()
            path = os.fsdecode(location).removeprefix(f"{folder}/")
            if role_of(path) in ("artifact", "config"):
                blobs[path] = TreeEntry("file", old_blob) if old_mode.startswith(":100") else None
        yield Commit(name, datetime.fromtimestamp(int(seconds), UTC), subject, {}), blobs
