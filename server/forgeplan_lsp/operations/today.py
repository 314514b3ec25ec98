"""The date that an edit records."""

from datetime import UTC, datetime

from forgeplan_lsp.engine.workspace import Workspace


def as_of_today(workspace: Workspace) -> Workspace:
    """Returns the workspace at the current time. `--as-of` must not affect dates that are written."""
    return workspace.at(datetime.now(UTC))
