"""What a branch decided or retired, whether or not a score changed."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.counterparts import counterparts


class StatusChange(NamedTuple):
    artifact: Artifact  # the base's version, if it was deleted
    event: str  # such as "activated" or "superseded by ADR-002"
    is_decided: bool = False  # False if it was retired or deleted


def status_changes(base: Workspace, workspace: Workspace) -> Iterator[StatusChange]:
    """Yields the decisions that became active, and the artifacts that are no longer in use."""
    earlier_of = counterparts(base.artifacts(), workspace.artifacts())
    for artifact in workspace.artifacts():
        earlier = earlier_of.get(artifact)
        old_status = earlier.status if earlier else None
        if artifact.status == old_status or artifact.path in base.unreadable:
            continue
        if artifact.retired:
            successor = workspace.graph.successor(artifact)
            yield StatusChange(artifact, f"superseded by {successor.id}" if successor else artifact.status)
        elif artifact.is_decision and artifact.status == "active":
            yield StatusChange(artifact, "activated" if earlier else "added as active", is_decided=True)
        elif artifact.is_decision and artifact.status == "draft" and earlier:
            yield StatusChange(artifact, "set back to draft")
    kept = set(earlier_of.values())
    for artifact in base.artifacts():
        if artifact not in kept and artifact.path not in workspace.unreadable:
            yield StatusChange(artifact, "deleted")
