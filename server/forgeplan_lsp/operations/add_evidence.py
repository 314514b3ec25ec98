"""The operation behind Add Evidence."""

import re
from secrets import token_hex

from typing_extensions import TypedDict

from forgeplan_lsp.edits.evidence import BLANK_RESULT, pack_text
from forgeplan_lsp.engine.syntax.change import creating
from forgeplan_lsp.engine.vocabulary import minted_key, slug_of
from forgeplan_lsp.operations.operation import Operation, Write, Writer
from forgeplan_lsp.operations.parameters import ArtifactParameters, find

_NUMBER = re.compile(r"(?:evidence/)?evid-([0-9]{1,9})(?![0-9])", re.IGNORECASE)


class NewPack(TypedDict):
    id: str
    path: str


async def _add_evidence(writer: Writer, wanted: ArtifactParameters) -> NewPack:
    workspace = writer.project.workspace
    target = find(workspace, wanted.id)
    title = f"Evidence for {' '.join(target.id.split())}"
    async with writer.locked():
        await writer.catch_up()
        taken = filter(None, map(_NUMBER.match, [*workspace.graph.names_from("evid-"), *workspace.files]))
        name = f"EVID-{max((int(found[1]) for found in taken), default=0) + 1:03}"
        has_keys = any(artifact.key for artifact in workspace.graph.artifacts.values())
        key = minted_key("evidence", title, token_hex(16)) if has_keys else None
        path = f"evidence/{key or f'{name}-{slug_of(title)}'}.md"
        writer.write(creating(path, pack_text(name, key, title, [target.handle], BLANK_RESULT)))
    return {"id": name, "path": path}


OPERATIONS: tuple[Operation, ...] = (
    Write(
        name="add_evidence",
        summary="create a draft evidence pack for an artifact",
        guidance="Create a draft evidence pack that informs the artifact, with its result left blank.",
        parameters=ArtifactParameters,
        result=NewPack,
        run=_add_evidence,
        offered_by=("editor",),
        only_adds=True,
        repeatable=False,
    ),
)
