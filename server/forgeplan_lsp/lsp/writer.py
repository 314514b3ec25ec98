"""Confirms an edit, applies it through the editor or on disk, and shows the outcome."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.formatting import listing, plural, printable
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, rebased
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import NO_PHASE
from forgeplan_lsp.features.authoring.undoing import PastEdit, is_undoable
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.creating.commands.add_evidence import NewPack
from forgeplan_lsp.features.importing.command import Imported
from forgeplan_lsp.features.navigation.symbols import find_result_place
from forgeplan_lsp.features.phase.command import PhaseAdvance
from forgeplan_lsp.features.verify.commands.verify_result import Verification
from forgeplan_lsp.lsp.client import Cancelled, Client
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.workspace_edits import (
    build_workspace_edit,
    can_express,
    request_save,
    save,
    save_reminder,
)
from forgeplan_lsp.operations.confirmation import Question, build_question
from forgeplan_lsp.operations.edit_flow import PlannedEdit
from forgeplan_lsp.operations.editing import Edited
from forgeplan_lsp.operations.operation import Operation, Writer
from forgeplan_lsp.store.disk.changes import changed_meanwhile
from forgeplan_lsp.store.disk.lock import WAITING
from forgeplan_lsp.store.disk.project import Project

PLACES_TO_FIX = "forgeplan/placesToFix"
LABEL = "Forgeplan"
WRITTEN = "forgeplan/written"
_PAST_EDITS_KEPT = 10


class StartingWriter(Writer):
    """Writes a new workspace to disk. It asks first only about an edit that has a caution."""

    def __init__(self, client: Client, project: Project) -> None:
        super().__init__(project, foresee_consequences)
        self._client = client
        self.confirmed: Question | None = None

    async def confirm(self, plan: PlannedEdit) -> None:
        if plan.proposal.caution and (self._client.can_ask or self._client.has_confirm_dialog):
            self.confirmed = build_question(plan, [])
        if self.confirmed:
            await _require_confirmed(self._client, self.confirmed)


async def _require_confirmed(client: Client, question: Question) -> None:
    try:
        if not await client.confirms(question):
            raise Cancelled
    except JsonRpcException:
        raise Refusal("This editor could not ask for confirmation.", "Use the command line.") from None


def _is_wide(change: Change) -> bool:
    """Whether the change is more than an editor's Undo in one tab can reverse."""
    texts = _without_state(change)
    return not texts.only_creates and (len(texts.files) > 1 or any(file.to for file in texts.files))


def _without_state(change: Change) -> Change:
    return Change(tuple(file for file in change.files if classify_file(file.path) != "state"))


class EditorWriter(Writer):
    def __init__(self, session: Session, opened: OpenWorkspace, confirmed: Question | None = None) -> None:
        super().__init__(opened.project, foresee_consequences)
        self._session, self._opened, self._client = session, opened, session.client
        self._wait_is_over = asyncio.Event()
        self._confirmed = confirmed
        self._reported: list[str] = []  # warnings that the user gets as a list of places
        self.has_shown_outcome = False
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
        goes_to_disk = self.goes_to_disk(change)
        for file in (file for file in change.files if file.before is not None and not file.is_outside):
            shown = self.project.shown(file.path)
            if self.project.is_outdated(file.path) and not goes_to_disk:
                raise Refusal(
                    f"{file.path} has changed on disk since the editor opened it.",
                    "Close it, then try again.",
                )
            if shown is None or shown.raw != file.before:
                raise Refusal(f"{file.path} has unsaved text that cannot be read.", "Fix it, then try again.")

    def goes_to_disk(self, change: Change) -> bool:
        """An editor saves and undoes file by file, so it could leave a wide change half done."""
        return self._client.follows_disk and _is_wide(change)

    async def confirm(self, plan: PlannedEdit) -> None:
        self._confirmed = self._question(plan)
        if self._confirmed:
            await _require_confirmed(self._client, self._confirmed)

    async def apply(self, plan: PlannedEdit) -> None:
        if self._question(plan) not in (None, self._confirmed):
            error = "The workspace has changed, so this edit would have a different effect."
            raise Refusal(error, "Nothing was changed. Run the command again.")
        change = plan.proposal.change
        if _without_state(change).only_creates:  # there is no open text to keep in step
            self.write(change)
        elif self.goes_to_disk(change):
            await self._write_wide(plan)
        elif any(file.is_outside for file in change.files):  # the server does not track their open text
            self._write_unless_edited(change)
        else:
            await self._hand_over(plan)
            self._remember(plan)
        if self._client.lists_places:
            self._reported = plan.proposal.left_warnings
        _send_places_to_fix(self._client, self._opened, plan.proposal)

    async def _write_wide(self, plan: PlannedEdit) -> None:
        """Writes every file in one step, after the editor has saved those with unsaved text."""
        proposal, opened = plan.proposal, self._opened
        files = proposal.change.files
        moves = [{"from": opened.uri(file.path), "to": opened.uri(file.to)} for file in files if file.to]
        async with self._client.progress(f"{proposal.title}: writing {plural(len(files), 'file')}"):
            unsaved = self._unsaved_in(proposal.change)
            await request_save(self._client, opened, unsaved)
            self.project.refresh(*unsaved)
            self._write_unless_edited(proposal.change)
        key = self._remember(plan)
        params = {
            "message": printable(self.outcome_message(proposal.outcome, plan.effect_sentence)),
            "moves": moves,
            "undo": key and {"uri": self.project.root.as_uri(), "edit": key},
        }
        self._client.server.protocol.notify(WRITTEN, params)
        self.has_shown_outcome = True

    def _remember(self, plan: PlannedEdit) -> str | None:
        """Keeps a wide edit for Undo, and returns its key."""
        change, past_edits = plan.proposal.change, self._opened.past_edits
        if not (_is_wide(change) and is_undoable(change)):
            return None
        key = str(uuid4())
        past_edits[key] = PastEdit(plan.proposal, dict(plan.workspace.files))
        if len(past_edits) > _PAST_EDITS_KEPT:
            del past_edits[next(iter(past_edits))]
        return key

    async def _hand_over(self, plan: PlannedEdit) -> None:
        """The editor changes the text. State files go to disk, so they get no tab."""
        client, proposal = self._client, plan.proposal
        text_change = _without_state(proposal.change)
        if not (client.can("workspace", "apply_edit") and can_express(client, text_change)):
            self._write_unless_edited(proposal.change)
            return
        if not await self.offer(text_change):
            raise Refusal(
                "The editor did not make the change.", "A file may have been edited meanwhile. Try again."
            )
        self.write(
            Change(tuple(file for file in proposal.change.files if classify_file(file.path) == "state"))
        )
        self.unsaved = await save(client, self._opened, text_change)
        if self.unsaved:
            client.show(f"{proposal.title}: {save_reminder(self.unsaved)}", types.MessageType.Warning)

    async def offer(self, change: Change) -> bool:
        self.project.own_edits.expect(change)
        params = types.ApplyWorkspaceEditParams(
            build_workspace_edit(self._client, self._opened, change), LABEL
        )
        applied = (await self._client.server.workspace_apply_edit_async(params)).applied
        self.project.refresh(*(path for file in change.files for path in (file.path, file.destination)))
        return applied

    def show_outcome(self, operation: Operation, result: Any) -> None:
        self._session.publisher.schedule(self._opened)
        if self.unsaved:
            result.update(unsaved=self.unsaved, _next_action=save_reminder(self.unsaved))
            self.show_warnings(result.get("warnings", []))
        elif self.has_shown_outcome:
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
        view, place = View(client, self._opened, file), find_result_place(file)
        params = types.ShowDocumentParams(view.uri, take_focus=True, selection=view.range(Span(place, place)))
        client.server.window_show_document(params)

    def outcome_message(self, outcome: str, effect: str) -> str:
        """Says what was done, then its effect, unless the user has just confirmed that effect."""
        return outcome if self._confirmed else f"{outcome} {effect}"

    def show_warnings(self, warnings: list[str]) -> None:
        """Leaves out those that the user has just confirmed."""
        seen = self._confirmed.details if self._confirmed else ()
        if unseen := [warning for warning in warnings if warning not in (*seen, *self._reported)]:
            self._client.show(" ".join(unseen), types.MessageType.Warning)

    def _question(self, plan: PlannedEdit) -> Question | None:
        if not (self._client.can_ask or self._client.has_confirm_dialog):
            return None
        change = plan.proposal.change
        unsaved = self._unsaved_in(change) if self._client.can_save else []
        return build_question(plan, unsaved, previews=self.goes_to_disk(change))

    def _unsaved_in(self, change: Change) -> list[str]:
        unsaved = {file.path for _, file in self.project.unsaved()}
        return [file.path for file in change.files if file.path in unsaved]

    def _write_unless_edited(self, change: Change) -> None:
        if unsaved := self._unsaved_in(change):
            raise Refusal(f"There is unsaved text in {listing(unsaved)}.", "Save it, then try again.")
        on_disk, different = rebased(change, self.project.saved)
        if different:
            raise changed_meanwhile(different[0])
        self.write(on_disk)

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


def _send_places_to_fix(client: Client, opened: OpenWorkspace, proposal: Proposal) -> None:
    """Sends the lines that an edit left for the user to fix."""
    if not (client.lists_places and proposal.left):
        return
    top, count = opened.project.sources.top, plural(len(proposal.left), "line")
    params = {
        "message": f"Change {proposal.renamed_from} to {proposal.id} by hand on {count}.",
        "places": [
            {"uri": (top / path).as_uri(), "line": line, "why": why} for path, line, why in proposal.left
        ],
    }
    client.server.protocol.notify(PLACES_TO_FIX, params)
