"""The commands `link` and `unlink`."""

from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.vocabulary import RELATIONS
from forgeplan_lsp.features.authoring.links import (
    plan_link,
    plan_relink,
    plan_unlink,
)
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, one_of, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot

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


OPERATIONS: tuple[Operation, ...] = (
    declare_editing_operation(
        name="link",
        summary="link one artifact to another",
        guidance="Link id to target, such as a pack to its decision. replace: change the relation.",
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
)
