"""Takes the snapshot that a request about a document reads."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.open_workspace import identity, path_of
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.store.disk.snapshot import Snapshot

# How long a request waits for the first scan, if the editor will repeat the request anyway.
_SCAN_WAIT_SECONDS = 0.1


@dataclass(frozen=True)
class SnapshotView(View):
    snapshot: Snapshot  # later edits do not change it

    @property
    def workspace(self) -> Workspace:
        return self.snapshot.workspace


async def take_view(
    session: Session, uri: str, patience: float | None = _SCAN_WAIT_SECONDS
) -> SnapshotView | None:
    """Returns None for a file outside a workspace, during the first scan, or for an outdated tab."""
    place = session.documents.place_of(uri)
    if place is None:
        return None
    opened, path = place
    if not opened.ready.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(opened.ready.wait(), patience)
    file = opened.project.shown(path) if opened.ready.is_set() else None
    # An edit computed for the text on disk would damage the older text in the tab.
    if file is None or path.startswith("state/") or opened.project.is_outdated(path):
        return None
    return SnapshotView(session.client, opened, file, opened.project.snapshot())


def failing_source(session: Session, uri: str) -> SnapshotView | None:
    """Returns the view of a source file in which a check fails, or None for any other file."""
    wanted = path_of(uri)
    for opened in session.discovery.workspaces:
        for path, (file, _) in session.publisher.checks(opened).problems.items():
            is_source = opened.project.shown(path) is None
            if wanted and is_source and identity(opened.location(path)) == identity(wanted):
                return SnapshotView(session.client, opened, file, opened.project.snapshot())
    return None
