"""How an operation that writes reaches the editor, and how its outcome is shown there."""

from typing import Any

from lsprotocol import types

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.served import Served
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.workspace_edits import workspace_edit
from forgeplan_lsp.operations.add_evidence import NewPack
from forgeplan_lsp.operations.operation import Operation, Writer
from forgeplan_lsp.operations.phases import PhaseAdvance


class EditorWriter(Writer):
    def __init__(self, session: Session, served: Served) -> None:
        super().__init__(served.project)
        self._session, self._served, self._client = session, served, session.client

    async def catch_up(self) -> None:
        await self._session.catch_up(self._served)

    async def offer(self, change: Change) -> bool:
        params = types.ApplyWorkspaceEditParams(workspace_edit(self._client, self._served, change))
        return (await self._client.server.workspace_apply_edit_async(params)).applied

    def show_outcome(self, operation: Operation, result: Any) -> None:
        self._session.publisher.schedule(self._served)
        if operation.result is PhaseAdvance:
            self._show_advance(result)
        elif operation.result is NewPack:
            self._show_pack(result["path"])

    def _show_advance(self, result: PhaseAdvance) -> None:
        news = ""
        if result["changed"]:
            name, phase, previous = result["artifact_id"], result["current_phase"], result["previous_phase"]
            news = f"{name} is now at phase {phase}; it was at {previous}. "
        self._client.show(news + result["_next_action"])

    def _show_pack(self, path: str) -> None:
        client, pack = self._client, self.project.shown(path)
        if not (isinstance(pack, Artifact) and client.can("window", "show_document", "support")):
            client.show(f"Created {path}. Fill in its verdict and congruence level.")
            return
        view, blank = View(client, self._served, pack), evidence_fields(pack).attempts["verdict"].span.end
        params = types.ShowDocumentParams(view.uri, take_focus=True, selection=view.range(Span(blank, blank)))
        client.server.window_show_document(params)
