"""The `new` operation."""

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.requirements.covers import find_cover_problems
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink
from forgeplan_lsp.engine.vocabulary import DEPTHS, ID_PREFIXES, RELATIONS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.links import list_link_warnings, target_name
from forgeplan_lsp.features.authoring.new.drafts import plan_draft
from forgeplan_lsp.features.authoring.new.numbering import choose_next_id
from forgeplan_lsp.features.authoring.new.pack_results import plan_result_pack
from forgeplan_lsp.features.creating.commands.new_evidence import (
    ResultParameters,
    build_pack_content,
    require_consistent,
)
from forgeplan_lsp.operations.edit_flow import as_of_today
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import find, one_of, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names


class _DraftParameters(EditParameters):
    kind: str = parameter(f"One of {', '.join(ID_PREFIXES)}.", metavar="KIND", positional=True)
    title: str = parameter("The title, on one line.", metavar="TITLE", positional=True)
    depth: str | None = parameter(f"One of {', '.join(DEPTHS)}.", default=None, metavar="DEPTH")
    link: list[str] = parameter(
        "Links from the new artifact, such as informs:PRD-001.", default=[], metavar="RELATION:ID"
    )


class NewParameters(ResultParameters, _DraftParameters):
    pass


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
    if params.test or params.check:
        for problem in find_cover_problems(workspace.after(proposal.change).graph, made):
            raise Refusal(problem.message, "Change the requirements that it covers, or the links.")
    warnings = (
        warning for target, relation in targets for warning in list_link_warnings(made, target, relation)
    )
    return proposal._replace(
        warnings=(*proposal.warnings, *warnings), verb="Create", title=f"Create {quote(made.title)}"
    )


def _link_target(workspace: Workspace, written: str) -> tuple[Artifact, str]:
    relation, colon, name = written.partition(":")
    if not colon:
        raise Refusal(
            f"The link {quote(written)} has no relation.", "Use RELATION:ID, such as informs:PRD-001."
        )
    return find(workspace, name), one_of("relation", relation, RELATIONS)


OPERATIONS: tuple[Operation, ...] = (
    declare_editing_operation(
        name="new",
        summary="create a draft from its template, with the next free number",
        guidance="Create a draft. link: RELATION:ID, such as informs:PRD-001. "
        "For evidence, pass verdict, level and body; or test (name patterns), junit (XML reports), "
        "check (a list, such as ['{file: a.json, key: a.b, equals: 1}', '{file: a.ts, lacks: pg}']) "
        "and covers (requirement ids).",
        parameters=NewParameters,
        plan=_new,
        creates=True,
    ),
)
