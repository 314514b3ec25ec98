"""The date that an edit records."""

from datetime import UTC, datetime

from forgeplan_lsp.engine.workspace import Workspace


def as_of_today(workspace: Workspace) -> Workspace:
    """Plan edits on this: `--as-of` changes when expiry is judged, never a date that is written."""
    return workspace.at(datetime.now(UTC))
