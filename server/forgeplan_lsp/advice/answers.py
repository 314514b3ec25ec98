"""Finds later evidence packs that may replace a weak pack. The author decides whether one really does."""

from forgeplan_lsp.edits.links import links_to
from forgeplan_lsp.edits.mentions import naming
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.vocabulary import STANDARD_ID, name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace

_MAX_CANDIDATES = 5


def candidates(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Return later, better packs that mention this pack.

    Packs with its id in their title come first, then packs that link to it, then the earliest.
    """
    citing = dict.fromkeys(other for name in pack.names for other in naming(workspace, name, kind="evidence"))
    better = [other for other in citing if _is_later(other, pack) and _is_better(workspace, other, pack)]
    better.sort(
        key=lambda other: (not _is_mentioned(pack, other.title), not links_to(other, pack), _number(other))
    )
    return better[:_MAX_CANDIDATES]


def is_weak(workspace: Workspace, pack: Artifact) -> bool:
    """Whether the pack has a result that scores less than the best possible result."""
    return evidence_fields(pack).complete and _lowest_score(workspace, pack) < workspace.best_pack_score


def waiting_pack(workspace: Workspace, artifact: Artifact) -> Artifact | None:
    """Return a blank draft pack that was created as evidence for this artifact, or as its follow-up."""
    if artifact.is_evidence:
        packs = [
            pack
            for pack in naming(workspace, artifact.id, kind="evidence")
            if _is_mentioned(artifact, pack.title)
        ]
    else:
        packs = [workspace.graph[path] for path in sorted(workspace.scorer.own(artifact.path).evidence)]
    return next((pack for pack in packs if pack.status == "draft" and evidence_fields(pack).is_blank), None)


def _lowest_score(workspace: Workspace, pack: Artifact) -> float:
    relations = {None, *workspace.graph.evidence_relations(pack.path).values()}
    return min(workspace.pack_score(pack, relation) for relation in relations)


def _is_mentioned(artifact: Artifact, text: str) -> bool:
    return any(name_key(name) in artifact.names for name, _ in possible_names(text))


def _is_better(workspace: Workspace, other: Artifact, pack: Artifact) -> bool:
    supports = not other.retired and evidence_fields(other).verdict == "supports"
    return supports and workspace.pack_score(other) > _lowest_score(workspace, pack)


def _is_later(other: Artifact, pack: Artifact) -> bool:
    """Compare id numbers. If the ids have no order, assume that the citing pack is the later one."""
    is_ordered = _number(other) and _number(pack) and not pack.key
    return _number(other) > _number(pack) if is_ordered else other is not pack


def _number(pack: Artifact) -> int:
    standard = STANDARD_ID.fullmatch(pack.id)
    return int(standard[2][:18]) if standard else 0
