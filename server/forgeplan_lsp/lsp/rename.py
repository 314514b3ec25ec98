"""Rename, on an id."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.editor.navigation import renamed_at
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.features import view_of
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.workspace_edits import can_express, workspace_edit
from forgeplan_lsp.lsp.writer import EditorWriter
from forgeplan_lsp.operations.authoring import RenameParameters, plan_rename
from forgeplan_lsp.operations.editing import described


def register_rename(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def on_prepare(params: types.PrepareRenameParams) -> types.Range | None:
        view = await view_of(session, params.text_document.uri, None)
        if view is None:
            return None
        try:
            found = renamed_at(view.opened.project.workspace, view.file, view.offset(params.position))
        except Refusal as refusal:
            raise _failure(refusal) from None
        return view.range(found[1]) if found else None

    @server.feature(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
    async def on_rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        if place := session.place_of(params.text_document.uri):
            await session.catch_up(place[0])
        view = await view_of(session, params.text_document.uri, None)
        try:
            return _edit(session, view, params) if view else None
        except Refusal as refusal:
            raise _failure(refusal) from None


def _edit(session: Session, view: View, params: types.RenameParams) -> types.WorkspaceEdit | None:
    project, writer = view.opened.project, EditorWriter(session, view.opened)
    found = renamed_at(project.workspace, view.file, view.offset(params.position))
    if found is None:
        return None
    proposal = plan_rename(project, RenameParameters(id=found[0].path, new_id=params.new_name))
    writer.require_possible(proposal.change)
    if not can_express(session.client, proposal.change):
        raise Refusal("This editor cannot rename files.", "Run `forgeplan-lsp rename` instead.")
    preview = described(project.workspace, proposal, written=False)
    if preview["moved"] or preview["warnings"]:
        news = f"Renamed in {plural(len(preview['files']), 'file')}."
        writer.show_warnings([news, preview["effect"], *preview["warnings"]])
    project.own_edits.expect(proposal.change)
    return workspace_edit(session.client, view.opened, proposal.change)


def _failure(refusal: Refusal) -> JsonRpcException:
    return JsonRpcException(f"{refusal} {refusal.next_action}", types.LSPErrorCodes.RequestFailed)
