"""Later packs that may already answer a weak one. Only the author can say whether one does."""

from forgeplan_lsp.edits.links import links_to
from forgeplan_lsp.edits.mentions import naming
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.vocabulary import STANDARD_ID, name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace

_MOST = 5


def candidates(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Best first: those with its id in their title, then those that link to it, then the earliest."""
    citing = dict.fromkeys(it for name in pack.names for it in naming(workspace, name, kind="evidence"))
    better = [it for it in citing if _is_later(it, pack) and _is_better(workspace, it, pack)]
    better.sort(key=lambda it: (not _is_named(pack, it.title), not links_to(it, pack), _number(it)))
    return better[:_MOST]


def is_weak(workspace: Workspace, pack: Artifact) -> bool:
    """It has a result, and a better one would score more."""
    return evidence_fields(pack).complete and _lowest_score(workspace, pack) < workspace.best_pack_score


def waiting_pack(workspace: Workspace, artifact: Artifact) -> Artifact | None:
    """A draft that was begun as its evidence, or as a pack's answer, and states no result yet."""
    if artifact.is_evidence:
        packs = [
            it for it in naming(workspace, artifact.id, kind="evidence") if _is_named(artifact, it.title)
        ]
    else:
        packs = [workspace.graph[path] for path in sorted(workspace.scorer.own(artifact.path).evidence)]
    return next((it for it in packs if it.status == "draft" and evidence_fields(it).is_blank), None)


def _lowest_score(workspace: Workspace, pack: Artifact) -> float:
    relations = {None, *workspace.graph.bearing(pack.path).values()}
    return min(workspace.pack_score(pack, relation) for relation in relations)


def _is_named(artifact: Artifact, text: str) -> bool:
    return any(name_key(name) in artifact.names for name, _ in possible_names(text))


def _is_better(workspace: Workspace, other: Artifact, pack: Artifact) -> bool:
    supports = not other.retired and evidence_fields(other).verdict == "supports"
    return supports and workspace.pack_score(other) > _lowest_score(workspace, pack)


def _is_later(other: Artifact, pack: Artifact) -> bool:
    """Where ids give no order, to cite it is sign enough."""
    is_ordered = _number(other) and _number(pack) and not pack.key
    return _number(other) > _number(pack) if is_ordered else other is not pack


def _number(pack: Artifact) -> int:
    standard = STANDARD_ID.fullmatch(pack.id)
    return int(standard[2][:18]) if standard else 0
