"""Confirms, applies and saves an edit through the editor, and shows the outcome."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from forgeplan_lsp.disk.lock import WAITING
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.editor.navigation import result_place
from forgeplan_lsp.engine.file_roles import role_of
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import NO_PHASE
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.confirmation import Cancelled, Question, is_confirmed, question_for
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.places_to_fix import send_places_to_fix
from forgeplan_lsp.lsp.saving import save, save_reminder
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.undo_watch import UndoWatch, WatchedEdit
from forgeplan_lsp.lsp.workspace_edits import can_express, workspace_edit
from forgeplan_lsp.operations.add_evidence import NewPack
from forgeplan_lsp.operations.editing import Edited
from forgeplan_lsp.operations.importing import Imported
from forgeplan_lsp.operations.operation import Operation, Writer
from forgeplan_lsp.operations.phases import PhaseAdvance
from forgeplan_lsp.operations.plan import Plan
from forgeplan_lsp.operations.verify import Verification

LABEL = "Forgeplan"


class StartingWriter(Writer):
    """Writes a new workspace to disk. It asks first only about an edit that has a caution."""

    def __init__(self, client: Client, project: Project) -> None:
        super().__init__(project)
        self._client = client
        self.confirmed: Question | None = None

    async def confirm(self, plan: Plan) -> None:
        if plan.proposal.caution and (self._client.can_ask or self._client.has_confirm_dialog):
            self.confirmed = question_for(plan, [])
        if self.confirmed:
            await _require_confirmed(self._client, self.confirmed)


async def _require_confirmed(client: Client, question: Question) -> None:
    try:
        if not await is_confirmed(client, question):
            raise Cancelled
    except JsonRpcException:
        raise Refusal("This editor could not ask for confirmation.", "Use the command line.") from None


class EditorWriter(Writer):
    def __init__(self, session: Session, opened: OpenWorkspace, confirmed: Question | None = None) -> None:
        super().__init__(opened.project)
        self._session, self._opened, self._client = session, opened, session.client
        self._wait_is_over = asyncio.Event()
        self._confirmed = confirmed
        self.unsaved: list[str] = []  # the files that the editor has changed but not saved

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
        await self._session.disk.sweep(self._opened)

    def update_index(self) -> None:
        """Does nothing: the session updates the index in the background, after the editor saves."""

    def require_possible(self, change: Change) -> None:
        super().require_possible(change)
        for file in (file for file in change.files if file.before is not None and not file.is_outside):
            shown = self.project.shown(file.path)
            if self.project.is_outdated(file.path):
                raise Refusal(
                    f"{file.path} has changed on disk since the editor opened it.",
                    "Close it, then try again.",
                )
            if shown is None or shown.raw != file.before:
                raise Refusal(f"{file.path} has unsaved text that cannot be read.", "Fix it, then try again.")

    async def confirm(self, plan: Plan) -> None:
        self._confirmed = self._question(plan)
        if self._confirmed:
            await _require_confirmed(self._client, self._confirmed)

    async def apply(self, plan: Plan) -> None:
        if self._question(plan) not in (None, self._confirmed):
            error = "The workspace has changed, so this edit would have a different effect."
            raise Refusal(error, "Nothing was changed. Run the command again.")
        change = plan.proposal.change
        text_change = Change(tuple(file for file in change.files if role_of(file.path) != "state"))
        if text_change.only_creates:  # there is no open text to keep in step
            self.write(change)
        elif any(file.is_outside for file in change.files):  # the server does not track their open text
            self._write_unless_edited(change)
        else:
            await self._hand_over(plan, text_change)
        send_places_to_fix(self._client, self._opened, plan.proposal)

    async def _hand_over(self, plan: Plan, text_change: Change) -> None:
        """The editor changes the text in one step of Undo. State files go to disk, so they get no tab."""
        client, proposal = self._client, plan.proposal
        if not (client.can("workspace", "apply_edit") and can_express(client, text_change)):
            self._write_unless_edited(proposal.change)
            return
        watched = WatchedEdit(proposal, text_change)
        UndoWatch.of(self._session, self._opened).add(watched)
        if not await self.offer(text_change):
            raise Refusal(
                "The editor did not make the change.", "A file may have been edited meanwhile. Try again."
            )
        self.write(Change(tuple(file for file in proposal.change.files if role_of(file.path) == "state")))
        self.unsaved = await save(client, self._opened, text_change)
        if self.unsaved:
            client.show(f"{proposal.title}: {save_reminder(self.unsaved)}", types.MessageType.Warning)
        else:
            watched.is_applied, watched.outcome = True, f"Redone: {proposal.title}."

    async def offer(self, change: Change) -> bool:
        self.project.own_edits.expect(change)
        params = types.ApplyWorkspaceEditParams(workspace_edit(self._client, self._opened, change), LABEL)
        applied = (await self._client.server.workspace_apply_edit_async(params)).applied
        self.project.refresh(*(path for file in change.files for path in (file.path, file.destination)))
        return applied

    def show_outcome(self, operation: Operation, result: Any) -> None:
        self._session.publisher.schedule(self._opened)
        if self.unsaved:
            result.update(unsaved=self.unsaved, _next_action=save_reminder(self.unsaved))
            self.show_warnings(result.get("warnings", []))
        elif operation.result is PhaseAdvance:
            self._show_advance(result)
        elif operation.result is NewPack:
            news = "Created" if result["created"] else "A blank evidence pack already exists:"
            self.show_result(
                result["path"], f"{news} {result['path']}. Fill in its verdict and congruence level."
            )
        elif operation.result is Edited and result["written"]:
            self._show_edit(result)
        elif operation.result is Edited and not result["files"]:
            self._client.show(result["_next_action"])
        elif operation.result is Imported:
            self._show_import(result)
        elif operation.result is Verification:
            self._show_verification(result)

    def show_result(self, path: str, otherwise: str) -> None:
        """Opens the file at the place to fill in. Shows `otherwise` if the editor cannot open files."""
        client, file = self._client, self.project.shown(path)
        if not (isinstance(file, Artifact) and client.can("window", "show_document", "support")):
            client.show(otherwise)
            return
        view, place = View(client, self._opened, file), result_place(file)
        params = types.ShowDocumentParams(view.uri, take_focus=True, selection=view.range(Span(place, place)))
        client.server.window_show_document(params)

    def outcome_message(self, outcome: str, effect: str) -> str:
        """Says what was done, then its effect, unless the user has just confirmed that effect."""
        return outcome if self._confirmed else f"{outcome} {effect}"

    def show_warnings(self, warnings: list[str]) -> None:
        """Leaves out those that the user has just confirmed."""
        seen = self._confirmed.details if self._confirmed else ()
        if unseen := [warning for warning in warnings if warning not in seen]:
            self._client.show(" ".join(unseen), types.MessageType.Warning)

    def _question(self, plan: Plan) -> Question | None:
        if not (self._client.can_ask or self._client.has_confirm_dialog):
            return None
        unsaved = {file.path for _, file in self.project.unsaved()} if self._client.can_save else set()
        return question_for(plan, [file.path for file in plan.proposal.change.files if file.path in unsaved])

    def _write_unless_edited(self, change: Change) -> None:
        unsaved = {edited.path for _, edited in self.project.unsaved()}
        for file in change.files:
            if file.path in unsaved:
                raise Refusal(
                    f"{file.path} has unsaved text, and this editor cannot apply the edit to it.",
                    "Save it first.",
                )
        self.write(change)

    def _show_advance(self, result: PhaseAdvance) -> None:
        news = ""
        if result["written"]:
            name, phase, previous = result["artifact_id"], result["current_phase"], result["previous_phase"]
            news = (
                f"Set the phase of {name} to {phase}. "
                if previous == NO_PHASE
                else f"Moved {name} from phase {previous} to {phase}. "
            )
        self._client.show(news + result["_next_action"])
        self.show_warnings(result["warnings"])

    def _show_verification(self, result: Verification) -> None:
        self._session.publisher.checks(self._opened).repeat()
        news = f"{result['summary']} {result['_next_action']}"
        self._client.show(self.outcome_message(news, result["effect"]) if result["written"] else news)
        self.show_warnings(result["warnings"])

    def _show_import(self, result: Imported) -> None:
        news = result["_next_action"]
        if result["written"]:
            news = f"Imported {plural(len(result['imported']), 'record')}. Open one, and add evidence for it."
        self._client.show(news)
        self.show_warnings(result["warnings"])

    def _show_edit(self, result: Edited) -> None:
        first = result["files"][0]
        if first["action"] == "create":
            self.show_result(first["path"], result["_next_action"])
        else:
            self._client.show(self.outcome_message(result["_next_action"], result["effect"]))
        self.show_warnings(result["warnings"])
