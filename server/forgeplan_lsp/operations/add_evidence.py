"""The operation behind Add Evidence."""

from typing_extensions import TypedDict

from forgeplan_lsp.advice.answers import waiting_pack
from forgeplan_lsp.edits.drafts import drafting_evidence
from forgeplan_lsp.operations.operation import Operation, Write, Writer
from forgeplan_lsp.operations.parameters import ArtifactParameters, find
from forgeplan_lsp.operations.today import as_of_today


class NewPack(TypedDict):
    id: str
    path: str
    created: bool


async def _add_evidence(writer: Writer, wanted: ArtifactParameters) -> NewPack:
    workspace = writer.project.workspace
    find(workspace, wanted.id)  # an unknown id is refused before any wait for the lock
    async with writer.locked():
        await writer.catch_up()
        target = find(workspace, wanted.id)
        if waiting := waiting_pack(workspace, target):
            return {"id": waiting.id, "path": waiting.path, "created": False}
        proposal = drafting_evidence(as_of_today(workspace), target, workspace.folder_contents.used_names())
        writer.write(proposal.change)
    return {"id": proposal.id, "path": proposal.change.files[0].path, "created": True}


OPERATIONS: tuple[Operation, ...] = (
    Write(
        name="add_evidence",
        summary="create a draft evidence pack for an artifact, unless a blank one is waiting",
        guidance="Create a draft evidence pack that informs the artifact, with its result left blank. "
        "For a pack, the new one is an answer to it, and informs what that one does.",
        parameters=ArtifactParameters,
        result=NewPack,
        run=_add_evidence,
        offered_by=("editor",),
        only_adds=True,
    ),
)
