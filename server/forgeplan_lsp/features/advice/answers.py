"""Finds later evidence packs that may replace a weak pack. The author decides whether one really does."""

from collections.abc import Iterable, Sequence

from forgeplan_lsp.engine.requirements.coverage import compute_coverage
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.vocabulary import STANDARD_ID, name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.citing_packs import cites
from forgeplan_lsp.features.authoring.links import find_links_to
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.authoring.pack_content import has_content
from forgeplan_lsp.features.authoring.rename.mentions import find_mentions

_MAX_CANDIDATES = 5


def find_successor_packs(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Return later, better packs that cite this pack or are evidence for the same artifact.

    Packs that cite it come first, because the citation shows that they respond to its result.
    """
    citing = dict.fromkeys(
        other for name in pack.names for other in find_mentions(workspace, name, kind="evidence")
    )
    responses = _clearest_first(pack, (other for other in citing if _can_replace(workspace, other, pack)))
    ranked = dict.fromkeys([*find_packs_on_same_subject(workspace, pack), *responses])
    likely = sorted(ranked, key=lambda other: other not in citing)[:_MAX_CANDIDATES]
    return sorted(likely, key=lambda other: not has_content(workspace, other))


def find_packs_on_same_subject(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Return the candidates that are evidence for the same artifact. This does not search the workspace."""
    later = _later_on_same_subject(workspace, pack)
    better = [other for other in later if _can_replace(workspace, other, pack)]
    responses = _clearest_first(pack, (other for other in better if cites(other, pack)))
    return list(dict.fromkeys([*responses, *better]))[:_MAX_CANDIDATES]


def explain_shortcoming(workspace: Workspace, successor: Artifact, pack: Artifact) -> str | None:
    """Say what the merge gate would miss in a successor of a weak pack, as in "EVID-002 is older".

    This does not read git, so it cannot know whether the successor is new on the branch.
    """
    if not has_content(workspace, successor):
        return "does not say what was measured, which the merge gate requires"
    if not _is_later(successor, pack):
        return f"is older than {pack.id}, and the merge gate requires a later result"
    if not cites(successor, pack):
        return f"does not cite {pack.id}, so the merge gate accepts it only if it is new on this branch"
    return None


def is_weak(workspace: Workspace, pack: Artifact) -> bool:
    """Whether the pack has a result that scores less than the best possible result."""
    return read_evidence_fields(pack).complete and _lowest_score(workspace, pack) < workspace.best_pack_score


def find_waiting_pack(
    workspace: Workspace, artifact: Artifact, requirements: Sequence[str] = ()
) -> Artifact | None:
    """Return a blank draft pack that was created for this artifact or requirements, or as a follow-up."""
    if requirements:
        named = (it for it in compute_coverage(workspace, artifact) if it.requirement.id in requirements)
        naming = [{evidence.pack for evidence in coverage.evidence} for coverage in named]
        packs = sorted(set.intersection(*naming), key=lambda pack: pack.path) if naming else []
    elif artifact.is_evidence:
        drafts = (it for it in workspace.graph.artifacts.values() if it.status == "draft" and it.is_evidence)
        packs = sorted((it for it in drafts if _is_mentioned(artifact, it.title)), key=lambda it: it.path)
        packs += _later_on_same_subject(workspace, artifact)
    else:
        packs = [workspace.graph[path] for path in sorted(workspace.scorer.own(artifact.path).evidence)]
    return next(
        (pack for pack in packs if pack.status == "draft" and read_evidence_fields(pack).is_blank), None
    )


def find_unfinished_follow_up(workspace: Workspace, pack: Artifact) -> Artifact | None:
    """Return a later draft that cites this pack, and could replace it once its author has filled it in."""
    for other in _later_on_same_subject(workspace, pack):
        if other.status != "draft" or other.expired(workspace.now) or not cites(other, pack):
            continue
        fields = read_evidence_fields(other)
        if not fields.complete and fields.verdict in (None, "supports"):
            return other
        if _can_replace(workspace, other, pack) and not has_content(workspace, other):
            return other
    return None


def find_cited_weak_packs(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Return the weak packs that this pack cites, and that are evidence for one of its subjects."""
    graph = workspace.graph
    mentioned = {name_key(name) for name, _ in possible_names(pack.text.value)}
    paths = {
        path for subject in find_subjects(workspace, pack) for path in graph.evidence_relations(subject.path)
    }
    others = (graph[path] for path in sorted(paths - {pack.path}))
    cited = (other for other in others if other.is_evidence and not mentioned.isdisjoint(other.names))
    return [other for other in cited if not other.retired and is_weak(workspace, other)]


def _later_on_same_subject(workspace: Workspace, pack: Artifact) -> list[Artifact]:
    """Return the packs with a higher number that count for one of this pack's subjects, newest first."""
    graph, number = workspace.graph, _number(pack)
    linked = {
        graph[path]
        for subject in find_subjects(workspace, pack)
        if not subject.retired
        for path, relation in graph.evidence_relations(subject.path).items()
        if relation != "contradicts"
    }
    later = (other for other in linked if other.is_evidence and 0 < number < _number(other))
    return sorted(later, key=lambda other: (-_number(other), other.path))


def _clearest_first(pack: Artifact, others: Iterable[Artifact]) -> list[Artifact]:
    """Sort packs with this pack's id in their title first, then those that link to it, then the earliest."""
    return sorted(
        others,
        key=lambda other: (
            not _is_mentioned(pack, other.title),
            not find_links_to(other, pack),
            _number(other),
        ),
    )


def _lowest_score(workspace: Workspace, pack: Artifact) -> float:
    relations = {None, *workspace.graph.evidence_relations(pack.path).values()}
    return min(workspace.pack_score(pack, relation) for relation in relations)


def _is_mentioned(artifact: Artifact, text: str) -> bool:
    return any(name_key(name) in artifact.names for name, _ in possible_names(text))


def _can_replace(workspace: Workspace, other: Artifact, pack: Artifact) -> bool:
    fields = read_evidence_fields(other)
    is_current = not (other.retired or other.expired(workspace.now))
    supports = is_current and fields.complete and fields.verdict == "supports"
    return (
        supports and _is_later(other, pack) and workspace.pack_score(other) > _lowest_score(workspace, pack)
    )


def _is_later(other: Artifact, pack: Artifact) -> bool:
    """Compare id numbers. If the ids have no order, assume that the citing pack is the later one."""
    is_ordered = _number(other) and _number(pack) and not pack.key
    return _number(other) > _number(pack) if is_ordered else other is not pack


def _number(pack: Artifact) -> int:
    standard = STANDARD_ID.fullmatch(pack.id)
    return int(standard[2][:18]) if standard else 0
