"""The facts about an artifact that are shown before its verdict."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import describe_pack


class Lead(TypedDict):
    """Whether the artifact is retired and, for an evidence pack, its own result."""

    retired: bool
    successor: str | None
    result: str | None
    own_score: float | None


def list_lead_facts(workspace: Workspace, artifact: Artifact) -> Lead:
    successor = workspace.graph.successor(artifact)
    is_scored = artifact.is_evidence and not workspace.config_error
    return {
        "retired": artifact.retired,
        "successor": successor.id if successor else None,
        "result": describe_pack(workspace, artifact) if artifact.is_evidence else None,
        "own_score": workspace.pack_score(artifact) if is_scored else None,
    }
