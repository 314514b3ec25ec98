"""textDocument/rename for an artifact's id."""

from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.authoring.commands.rename import RenameParameters, propose_rename
from forgeplan_lsp.features.navigation.symbols import find_rename_target
from forgeplan_lsp.lsp.client import Cancelled
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.snapshot_view import take_view
from forgeplan_lsp.lsp.workspace_edits import build_workspace_edit, can_express
from forgeplan_lsp.lsp.writer import EditorWriter
from forgeplan_lsp.operations.edit_flow import PlannedEdit, run_edit


def register_rename(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def on_prepare(params: types.PrepareRenameParams) -> types.Range | None:
        view = await take_view(session, params.text_document.uri, None)
        if view is None:
            return None
        try:
            found = find_rename_target(view.workspace, view.file, view.offset(params.position))
        except Refusal as refusal:
            raise _failure(refusal) from None
        return view.range(found[1]) if found else None

    @server.feature(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
    async def on_rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        view = await take_view(session, params.text_document.uri, None)
        try:
            return await _edit(session, view, params) if view else None
        except Cancelled:
            return types.WorkspaceEdit({})  # for None, editors report that the rename failed
        except Refusal as refusal:
            raise _failure(refusal) from None


class _RenameWriter(EditorWriter):
    """Returns what it would hand to the editor as the request's result. The editor may discard it."""

    edit = types.WorkspaceEdit({})

    async def _hand_over(self, plan: PlannedEdit) -> None:
        """Includes the state file, because the editor does not say whether it applied the edit."""
        change = plan.proposal.change
        if not can_express(self._client, change):
            raise Refusal("This editor cannot rename files.", "Run `forgeplan-lsp rename` instead.")
        self.project.own_edits.expect(change)
        self.edit = build_workspace_edit(self._client, self._opened, change)


async def _edit(session: Session, view: View, params: types.RenameParams) -> types.WorkspaceEdit | None:
    writer = _RenameWriter(session, view.opened)
    await writer.catch_up()
    found = find_rename_target(writer.project.workspace, view.file, view.offset(params.position))
    if found is None:
        return None
    arguments = RenameParameters(id=found[0].path, new_id=params.new_name)
    plan = await run_edit(writer, partial(propose_rename, params=arguments))
    session.publisher.schedule(view.opened)
    writer.show_warnings([*plan.warnings, *writer.warnings])
    return writer.edit


def _failure(refusal: Refusal) -> JsonRpcException:
    return JsonRpcException(f"{refusal} {refusal.next_action}", types.LSPErrorCodes.RequestFailed)
