"""The gate's second rule: a fall blocks only when the author can do something about it."""

from collections.abc import Sequence

from forgeplan_lsp.engine.rules.verdict import bucket_at
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import RANKS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.link_penalties import find_link_to_change, find_penalty_links
from forgeplan_lsp.features.gate.compare.comparison import ScoreChange
from forgeplan_lsp.features.gate.compare.differences import RESULT_FIELDS, Difference
from forgeplan_lsp.features.gate.rules.pack_results import find_linked_evidence, has_verdict


def is_news(workspace: Workspace, difference: Difference) -> bool:
    """Whether the difference only records what was found. Nobody should have to hide bad news to merge."""
    later = difference.after
    if not isinstance(later, Artifact):
        return False
    if difference.aspect == "link-added":
        return any(has_verdict(pack) for pack, _ in find_linked_evidence(workspace, difference))
    if difference.aspect == "status":
        return later.status == "stale" or (later.retired and _is_replaced(workspace, later))
    if difference.aspect == "valid_until":
        return True
    return difference.aspect in ("added", *RESULT_FIELDS) and has_verdict(later)


def find_penalty_warning(workspace: Workspace, fall: ScoreChange, causes: Sequence[Difference]) -> str:
    """Names the link to change if link penalties alone explain the fall. Otherwise returns ""."""
    artifact = fall.artifact
    links = find_penalty_links(workspace, artifact, workspace.scorer.trust(artifact.path))
    is_due_to_score = RANKS[bucket_at(workspace, artifact, fall.before.r_eff)] >= RANKS[fall.before.bucket]
    if not (links and is_due_to_score and has_only_penalties(workspace, artifact)):
        return ""
    added = {(cause.slot, cause.link.key) for cause in causes if cause.link}
    new = [link for link in links if any((link.source.path, name) in added for name in link.target.names)]
    return (new[0] if new else find_link_to_change(workspace, links)).advice


def find_fall_objection(workspace: Workspace, fall: ScoreChange) -> str:
    """Says what the author can do about a fall that blocks."""
    if fall.after.r_eff >= fall.before.r_eff:
        return "The evidence is the same, but it is rated lower. Undo the edit."
    limit = workspace.scorer.trust(fall.artifact.path).limit
    holder = workspace.graph[limit.holder]
    if limit.cause == "no-evidence":
        return f"{holder.id} has no evidence. Add a pack with a result for it, or undo the edit."
    pack = workspace.graph[limit.evidence] if limit.evidence else None
    if pack is None or limit.score >= workspace.best_pack_score:
        return "Undo the edit."
    if not has_verdict(pack):
        return (
            f"{pack.id} has no result yet. Write what was measured and what came out, and fill in its "
            "verdict and congruence level. If you have no result, leave the pack unlinked until you do."
        )
    role = f", and {fall.artifact.id} depends on it" if pack is holder else f" for {holder.id}"
    return f"{pack.id} is weak evidence{role}. Supersede it with a new pack, or undo the edit."


def _is_replaced(workspace: Workspace, retired: Artifact) -> bool:
    if not retired.is_evidence:
        return retired.status == "superseded"
    successor = workspace.graph.successor(retired)
    return successor is not None and has_verdict(successor)


def has_only_penalties(workspace: Workspace, artifact: Artifact) -> bool:
    """Whether the artifact would be in EXPLOIT if no link had a penalty."""
    scorer = workspace.scorer
    weakest = min(scorer.own(path).limit.score for path in scorer.reached_from(artifact.path))
    return weakest >= workspace.best_pack_score or bucket_at(workspace, artifact, weakest) == "EXPLOIT"
