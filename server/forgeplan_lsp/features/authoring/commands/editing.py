"""The `link`, `unlink` and `rename` operations."""

from functools import partial

from forgeplan_lsp.engine.proposal import Left, Proposal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES, RELATIONS
from forgeplan_lsp.features.authoring.links import (
    plan_link,
    plan_relink,
    plan_unlink,
)
from forgeplan_lsp.features.authoring.loading import Provenance
from forgeplan_lsp.features.authoring.mentions import IdSearch
from forgeplan_lsp.features.authoring.numbering import list_numbers
from forgeplan_lsp.features.authoring.renaming import plan_rename
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, one_of, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names

_RELATION = f"One of {', '.join(RELATIONS)}."


class _Pair(EditParameters, ArtifactParameters):
    target: str = parameter("The artifact that the link points to.", metavar="TARGET", positional=True)


class LinkParameters(_Pair):
    relation: str = parameter(_RELATION, metavar="RELATION")
    replace: bool = parameter(
        "Change the relation of the existing link, instead of adding one.", default=False
    )


class UnlinkParameters(_Pair):
    relation: str | None = parameter(
        "Remove only links with this relation.", default=None, metavar="RELATION"
    )


class RenameParameters(EditParameters, ArtifactParameters):
    new_id: str = parameter("The new id. It must be unused.", metavar="NEW_ID", positional=True)


def _link(snapshot: Snapshot, params: LinkParameters) -> Proposal:
    workspace, relation = snapshot.workspace, one_of("relation", params.relation, RELATIONS)
    source, target = find(workspace, params.id), find(workspace, params.target)
    proposal = (plan_relink if params.replace else plan_link)(workspace, source, target, relation)
    return proposal._replace(title=proposal.title or f"Link {source.id} to {target.id} ({relation})")


def _unlink(snapshot: Snapshot, params: UnlinkParameters) -> Proposal:
    workspace = snapshot.workspace
    relation = None if params.relation is None else one_of("relation", params.relation, RELATIONS)
    target = find(workspace, params.target).handle if params.target.endswith(".md") else params.target
    proposal = plan_unlink(workspace, find(workspace, params.id), target, relation)
    return proposal._replace(title=f"Unlink {proposal.id} from {target}")


def propose_rename(snapshot: Snapshot, params: RenameParameters) -> Proposal:
    workspace, git = snapshot.workspace, Provenance(snapshot.root)
    artifact = find(workspace, params.id)
    twins = [other for other in workspace.graph.resolve(artifact.id) if other is not artifact]
    proposal = plan_rename(workspace, artifact, params.new_id, partial(git.came_with, artifact, twins))
    left = _left_in_repository(snapshot, proposal, IdSearch(artifact.id))
    warnings = (*proposal.warnings, *_used_elsewhere(snapshot, artifact, proposal.id))
    return proposal._replace(warnings=warnings, left=left)


def _used_elsewhere(snapshot: Snapshot, artifact: Artifact, new_id: str) -> list[str]:
    if artifact.kind not in ID_PREFIXES:
        return []
    if list_numbers(artifact.kind, [new_id]) & list_numbers(artifact.kind, list_used_names(snapshot.root)):
        return [f"{new_id} is also used on another branch, in another worktree or in the git history."]
    return []


def _left_in_repository(snapshot: Snapshot, proposal: Proposal, search: IdSearch) -> tuple[Left, ...]:
    """Returns the lines that still mention the old id, with paths relative to the repository root."""
    sources = snapshot.sources
    root = f"{sources.path_of(snapshot.root) or snapshot.root.name}/".removeprefix("./")
    own = {root + path for path in snapshot.workspace.files}
    left = [line._replace(path=root + line.path) for line in proposal.left]
    for path in sorted(set(sources.naming([search.prefix])) - own):
        text = sources.text(path)
        lines = dict.fromkeys(text.line_of(offset) + 1 for offset in search.offsets(text.value))
        left += [Left(path, line, "in a file that is not an artifact") for line in lines]
    return tuple(left)


OPERATIONS: tuple[Operation, ...] = (
    declare_editing_operation(
        name="link",
        summary="link one artifact to another",
        guidance="Link id to target. Link from evidence to the artifact, not the reverse. "
        "replace: change the existing link's relation.",
        parameters=LinkParameters,
        plan=_link,
    ),
    declare_editing_operation(
        name="unlink",
        summary="remove a link",
        guidance="Remove the links from id to target.",
        parameters=UnlinkParameters,
        plan=_unlink,
    ),
    declare_editing_operation(
        name="rename",
        summary="change an artifact's id, and update every link and mention",
        guidance="Change an id and every reference to it.",
        parameters=RenameParameters,
        plan=propose_rename,
    ),
)
