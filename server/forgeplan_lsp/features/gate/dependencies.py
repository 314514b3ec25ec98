"""Questions about an artifact's dependencies that both of the gate's rules ask."""

from forgeplan_lsp.engine.rules.verdict import bucket_at
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace


def find_dependencies(workspace: Workspace, path: str) -> list[str]:
    """Returns the paths of the direct dependencies that count for the score."""
    return [dependency.path for dependency in workspace.scorer.own(path).dependencies]


def reached_from(workspace: Workspace, start: str) -> set[str]:
    """Returns the path, and the paths of all its direct and indirect dependencies."""
    reached, pending = {start}, [start]
    for path in pending:
        found = set(find_dependencies(workspace, path)) - reached
        reached |= found
        pending += found
    return reached


def has_only_penalties(workspace: Workspace, artifact: Artifact) -> bool:
    """Whether the artifact would be in EXPLOIT if no link had a penalty."""
    weakest = min(workspace.scorer.own(path).limit.score for path in reached_from(workspace, artifact.path))
    return weakest >= workspace.best_pack_score or bucket_at(workspace, artifact, weakest) == "EXPLOIT"
