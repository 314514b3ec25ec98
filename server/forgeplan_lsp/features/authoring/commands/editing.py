"""The `new`, `link`, `unlink` and `rename` operations."""

from functools import partial

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.proposal import Left, Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink
from forgeplan_lsp.engine.vocabulary import DEPTHS, ID_PREFIXES, RELATIONS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.drafts import plan_draft
from forgeplan_lsp.features.authoring.links import (
    list_link_warnings,
    plan_link,
    plan_relink,
    plan_unlink,
    target_name,
)
from forgeplan_lsp.features.authoring.loading import Provenance
from forgeplan_lsp.features.authoring.mentions import IdSearch
from forgeplan_lsp.features.authoring.numbering import choose_next_id, list_numbers
from forgeplan_lsp.features.authoring.pack_results import plan_result_pack
from forgeplan_lsp.features.authoring.renaming import plan_rename
from forgeplan_lsp.features.verify.commands.new_evidence import (
    ResultParameters,
    build_pack_content,
    require_consistent,
)
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, one_of, parameter
from forgeplan_lsp.operations.today import as_of_today
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names

_RELATION = f"One of {', '.join(RELATIONS)}."


class _DraftParameters(EditParameters):
    kind: str = parameter(f"One of {', '.join(ID_PREFIXES)}.", metavar="KIND", positional=True)
    title: str = parameter("The title, on one line.", metavar="TITLE", positional=True)
    depth: str | None = parameter(f"One of {', '.join(DEPTHS)}.", default=None, metavar="DEPTH")
    link: list[str] = parameter(
        "Links from the new artifact, such as informs:PRD-001.", default=[], metavar="RELATION:ID"
    )


class NewParameters(ResultParameters, _DraftParameters):
    pass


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


def _new(snapshot: Snapshot, params: NewParameters) -> Proposal:
    workspace = snapshot.workspace
    kind = one_of("kind", params.kind, ID_PREFIXES)
    require_consistent(params, kind)
    depth = None if params.depth is None else one_of("depth", params.depth, DEPTHS)
    targets = dict.fromkeys(_link_target(workspace, written) for written in params.link)
    links = [NewLink(target_name(workspace, target), relation) for target, relation in targets]
    name = choose_next_id(workspace, kind, list_used_names(snapshot.root))
    if kind == "evidence":
        content, origin = build_pack_content(snapshot, params)
        proposal = plan_result_pack(as_of_today(workspace), name, params.title, links, content, depth)
        proposal = proposal._replace(outcome=f"{proposal.outcome} {origin}".strip())
    else:
        proposal = plan_draft(as_of_today(workspace), name, kind, params.title, depth, links)
    file = proposal.change.files[0]
    made = parse_file(file.path, file.after)
    assert isinstance(made, Artifact)
    warnings = (
        warning for target, relation in targets for warning in list_link_warnings(made, target, relation)
    )
    return proposal._replace(warnings=(*proposal.warnings, *warnings), title=f"Create {quote(made.title)}")


def _link_target(workspace: Workspace, written: str) -> tuple[Artifact, str]:
    relation, colon, name = written.partition(":")
    if not colon:
        raise Refusal(
            f"The link {quote(written)} has no relation.", "Use RELATION:ID, such as informs:PRD-001."
        )
    return find(workspace, name), one_of("relation", relation, RELATIONS)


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
        name="new",
        summary="create a draft from its template, with the next free number",
        guidance="Create a draft. link: RELATION:ID, such as informs:PRD-001. "
        "For evidence, pass verdict, level and body; or test (name patterns) and junit (XML reports).",
        parameters=NewParameters,
        plan=_new,
        creates=True,
    ),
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
