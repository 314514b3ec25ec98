"""How an operation that writes reaches the editor, and how its outcome is shown there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from lsprotocol import types

from forgeplan_lsp.disk.lock import WAITING
from forgeplan_lsp.editor.navigation import result_place
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.workspace_edits import can_express, workspace_edit
from forgeplan_lsp.operations.add_evidence import NewPack
from forgeplan_lsp.operations.editing import Edited
from forgeplan_lsp.operations.operation import Operation, Writer
from forgeplan_lsp.operations.phases import PhaseAdvance

LABEL = "Forgeplan"


class EditorWriter(Writer):
    def __init__(self, session: Session, opened: OpenWorkspace) -> None:
        super().__init__(opened.project)
        self._session, self._served, self._client = session, opened, session.client
        self._wait_is_over = asyncio.Event()
        self._created: dict[str, bytes] = {}

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        try:
            async with super().locked():
                self._wait_is_over.set()
                yield
        finally:
            self._wait_is_over.set()

    def report_waiting(self) -> None:
        if self._client.can("window", "work_done_progress"):
            self._session.scheduler.spawn(self._client.show_progress(WAITING, self._wait_is_over))
        else:
            self._client.show(f"{WAITING}.")

    async def catch_up(self) -> None:
        await self._session.catch_up(self._served)

    def update_index(self) -> None:
        """The session does that in the background, once the editor has saved."""

    def require_possible(self, change: Change) -> None:
        super().require_possible(change)
        for file in (file for file in change.files if file.before is not None):
            shown = self.project.shown(file.path)
            if self.project.is_outdated(file.path):
                raise Refusal(
                    f"The editor holds an older {file.path} than the disk.", "Close it, then try again."
                )
            if shown is None or shown.raw != file.before:
                raise Refusal(
                    f"{file.path} has unsaved text that cannot be read.", "Mend that, then try again."
                )

    async def apply(self, change: Change) -> None:
        """As one edit that the editor can undo. Where it could not make that edit, on disk."""
        self.require_possible(change)
        self._created = {file.path: file.after for file in change.files if file.before is None}
        if not (self._client.can("workspace", "apply_edit") and can_express(self._client, change)):
            self._write_unless_edited(change)
        elif not await self.offer(change):
            raise Refusal(
                "The editor did not make the change.", "A file may have been edited meanwhile. Try again."
            )

    async def offer(self, change: Change) -> bool:
        self.project.own_edits.expect(change)
        params = types.ApplyWorkspaceEditParams(workspace_edit(self._client, self._served, change), LABEL)
        applied = (await self._client.server.workspace_apply_edit_async(params)).applied
        self.project.refresh(*(path for file in change.files for path in (file.path, file.destination)))
        return applied

    def show_outcome(self, operation: Operation, result: Any) -> None:
        self._session.publisher.schedule(self._served)
        if operation.result is PhaseAdvance:
            self._show_advance(result)
        elif operation.result is NewPack:
            news = "Created" if result["created"] else "A blank pack is waiting:"
            self.show_result(
                result["path"], f"{news} {result['path']}. Fill in its verdict and congruence level."
            )
        elif operation.result is Edited and result["written"]:
            self._show_edit(result)

    def show_result(self, path: str, otherwise: str) -> None:
        """Opens it where its author has to write next."""
        client, file = self._client, self.project.shown(path)
        if path in self._created:  # the editor may not have told us of its text yet
            file = parse_file(path, self._created[path])
        if not (isinstance(file, Artifact) and client.can("window", "show_document", "support")):
            client.show(otherwise)
            return
        view, place = View(client, self._served, file), result_place(file)
        params = types.ShowDocumentParams(view.uri, take_focus=True, selection=view.range(Span(place, place)))
        client.server.window_show_document(params)

    def show_warnings(self, warnings: list[str]) -> None:
        if warnings:
            self._client.show(" ".join(warnings), types.MessageType.Warning)

    def _write_unless_edited(self, change: Change) -> None:
        unsaved = {edited.path for _, edited in self.project.unsaved()}
        for file in change.files:
            if file.path in unsaved:
                raise Refusal(
                    f"{file.path} has unsaved text, which this editor cannot edit for us.", "Save it first."
                )
        self.write(change)

    def _show_advance(self, result: PhaseAdvance) -> None:
        news = ""
        if result["changed"]:
            name, phase, previous = result["artifact_id"], result["current_phase"], result["previous_phase"]
            news = f"{name} is now at phase {phase}; it was at {previous}. "
        self._client.show(news + result["_next_action"])
        self.show_warnings(result["warnings"])

    def _show_edit(self, result: Edited) -> None:
        first = result["files"][0]
        if first["action"] == "create":
            self.show_result(first["path"], result["_next_action"])
        else:
            self._client.show(f"{result['effect']} {result['_next_action']}")
        self.show_warnings(result["warnings"])
