"""What a request reads: a workspace that later edits do not change, and the repository around it."""

from pathlib import Path
from typing import NamedTuple, Self

from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.disk.sources import Sources


class Snapshot(NamedTuple):
    """It belongs to one request, which may pause or move to another thread."""

    root: Path  # the .forgeplan folder
    workspace: Workspace
    sources: Sources
    broken_buffers: tuple[File, ...] = ()  # unsaved and unreadable. `workspace` has their saved versions

    def as_if_saved(self) -> Self:
        workspace = self.workspace.fork()
        for file in self.broken_buffers:
            workspace.put(file.path, file)
        return self._replace(workspace=workspace, broken_buffers=())

    def with_unmatched_paths(self) -> Self:
        """Also knows which Affected Files match nothing, and what imported sources hold. May start git."""
        workspace = self.workspace.fork()
        workspace.unmatched_paths = self.sources.unmatched(workspace.artifacts())
        workspace.source_digests = self.sources.digests(workspace.artifacts())
        return self._replace(workspace=workspace)
