"""The facts about an artifact that are shown before its verdict."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import describe_pack, list_result_parts


class Lead(TypedDict):
    """Whether the artifact is retired and, for an evidence pack, its own result."""

    retired: bool
    successor: str | None
    result: str | None
    result_name: str | None  # the result without its details, such as "supports"
    own_score: float | None
    label: str | None  # shown in place of the bucket: the retirement, or the result


def list_lead_facts(workspace: Workspace, artifact: Artifact) -> Lead:
    successor = workspace.graph.successor(artifact)
    is_scored = artifact.is_evidence and not workspace.config_error
    result = describe_pack(workspace, artifact) if artifact.is_evidence else None
    retirement = f"{artifact.status}, see {successor.id}" if successor else artifact.status
    return {
        "retired": artifact.retired,
        "successor": successor.id if successor else None,
        "result": result,
        "result_name": list_result_parts(workspace, artifact)[0] if artifact.is_evidence else None,
        "own_score": workspace.pack_score(artifact) if is_scored else None,
        "label": retirement if artifact.retired else result,
    }
