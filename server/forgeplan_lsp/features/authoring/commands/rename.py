"""The command `rename`."""

from functools import partial

from forgeplan_lsp.engine.proposal import Left, Proposal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from forgeplan_lsp.features.authoring.loading import Blame
from forgeplan_lsp.features.authoring.new.numbering import list_numbers
from forgeplan_lsp.features.authoring.rename.mentions import IdSearch
from forgeplan_lsp.features.authoring.rename.renaming import plan_rename
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names


class RenameParameters(EditParameters, ArtifactParameters):
    new_id: str = parameter("The new id. It must be unused.", metavar="NEW_ID", positional=True)


def propose_rename(snapshot: Snapshot, params: RenameParameters) -> Proposal:
    workspace, blame = snapshot.workspace, Blame(snapshot.root)
    artifact = find(workspace, params.id)
    twins = [other for other in workspace.graph.resolve(artifact.id) if other is not artifact]
    proposal = plan_rename(workspace, artifact, params.new_id, partial(blame.came_with, artifact, twins))
    left = _find_remaining_mentions(snapshot, proposal, IdSearch(artifact.id))
    warnings = (*proposal.warnings, *_warn_if_used_elsewhere(snapshot, artifact, proposal.id))
    return proposal._replace(warnings=warnings, left=left)


def _warn_if_used_elsewhere(snapshot: Snapshot, artifact: Artifact, new_id: str) -> list[str]:
    if artifact.kind not in ID_PREFIXES:
        return []
    if list_numbers(artifact.kind, [new_id]) & list_numbers(artifact.kind, list_used_names(snapshot.root)):
        return [f"{new_id} is also used on another branch, in another worktree or in the git history."]
    return []


def _find_remaining_mentions(snapshot: Snapshot, proposal: Proposal, search: IdSearch) -> tuple[Left, ...]:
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
        name="rename",
        summary="change an artifact's id, and update every link and mention",
        guidance="Change an id and every reference to it.",
        parameters=RenameParameters,
        plan=propose_rename,
    ),
)
