"""The operation behind Add Evidence."""

from functools import partial

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.features.advice.answers import find_waiting_pack
from forgeplan_lsp.features.authoring.new.drafts import plan_evidence_draft
from forgeplan_lsp.operations.edit_flow import as_of_today, run_edit
from forgeplan_lsp.operations.operation import Operation, Write, Writer
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names


class AddEvidenceParameters(ArtifactParameters):
    requirement: str | list[str] = parameter(
        "One or more of its requirements, as they are written there.", default="", metavar="ID"
    )

    @property
    def requirements(self) -> list[str]:
        given = [self.requirement] if isinstance(self.requirement, str) else self.requirement
        return list(dict.fromkeys(filter(None, given)))


class NewPack(TypedDict):
    id: str
    path: str
    created: bool


async def _add_evidence(writer: Writer, params: AddEvidenceParameters) -> NewPack:
    plan = await run_edit(writer, partial(_plan, params))
    name, change = plan.proposal.id, plan.proposal.change
    if change:
        return {"id": name, "path": change.files[0].path, "created": True}
    waiting = find_waiting_pack(plan.workspace, find(plan.workspace, params.id), params.requirements)
    assert waiting
    return {"id": name, "path": waiting.path, "created": False}


def _plan(params: AddEvidenceParameters, snapshot: Snapshot) -> Proposal:
    workspace = as_of_today(snapshot.workspace)
    target = find(workspace, params.id)
    defined = {requirement.id for requirement in find_requirements(target).values()}
    if unknown := [name for name in params.requirements if name not in defined]:
        raise Refusal(
            f"{target.id} has no requirement {quote(unknown[0])}.",
            "Write the id as the decision does, and save the decision.",
        )
    if waiting := find_waiting_pack(workspace, target, params.requirements):
        return Proposal(waiting.id, Change(), f"Fill in {waiting.path}.")
    proposal = plan_evidence_draft(workspace, target, list_used_names(snapshot.root), params.requirements)
    subject = listing(params.requirements, 4) or target.id
    return proposal._replace(verb="Add", title=f"Add blank evidence for {subject}")


OPERATIONS: tuple[Operation, ...] = (
    Write(
        name="add_evidence",
        summary="create a draft evidence pack for an artifact, unless it already has a blank one",
        guidance="Create a draft evidence pack that informs the artifact, with its result left blank. "
        "For a pack, create a follow-up pack that informs the same artifacts.",
        parameters=AddEvidenceParameters,
        result=NewPack,
        run=_add_evidence,
        offered_by=("editor",),
        only_adds=True,
        notes_unreadable=False,
    ),
)
