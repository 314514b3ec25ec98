"""Questions about an artifact's dependencies that both of the gate's rules ask."""

from forgeplan_lsp.engine.rules.verdict import bucket_at
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace


def has_only_penalties(workspace: Workspace, artifact: Artifact) -> bool:
    """Whether the artifact would be in EXPLOIT if no link had a penalty."""
    scorer = workspace.scorer
    weakest = min(scorer.own(path).limit.score for path in scorer.reached_from(artifact.path))
    return weakest >= workspace.best_pack_score or bucket_at(workspace, artifact, weakest) == "EXPLOIT"
