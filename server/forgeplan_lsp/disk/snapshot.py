"""What a request reads: a workspace that later edits do not change, and the repository around it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from forgeplan_lsp.disk.sources import Sources
from forgeplan_lsp.engine.workspace import Workspace


@dataclass(frozen=True)
class Snapshot:
    """It belongs to one request, which may pause or move to another thread."""

    root: Path  # the .forgeplan folder
    workspace: Workspace
    sources: Sources

    def with_unmatched_paths(self) -> Self:
        """Also knows which paths under Affected Files match no file. This may start git."""
        workspace = self.workspace.fork()
        workspace.unmatched_paths = self.sources.unmatched(workspace.artifacts())
        return replace(self, workspace=workspace)
