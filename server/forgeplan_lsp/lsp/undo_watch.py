"""Follows a multi-file edit after the editor has taken it, so that Undo and Redo leave the workspace whole.

An editor undoes only text, and leaves it unsaved. This saves that text, keeps the phase history with a
renamed artifact, and warns if only some of the files were undone.
"""

import asyncio
from dataclasses import dataclass

from lsprotocol import types

from forgeplan_lsp.disk.changes import write_change
from forgeplan_lsp.disk.lock import locked
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.edits.renaming import reuniting_state
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change, reversing
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.saving import has_text, save, save_reminder
from forgeplan_lsp.lsp.session import Session

_EDITS_KEPT = 10
# One Undo reaches the server as many messages, with no mark at the end.
_QUIET_SECONDS = 0.2
_QUIET_SECONDS_BEFORE_WARNING = 2.0


@dataclass(eq=False)
class WatchedEdit:
    proposal: Proposal
    change: Change  # the part of the proposal that the editor makes
    is_applied: bool = False  # as last seen
    outcome: str = ""  # shown the next time that the edit is seen applied
    undone: frozenset[str] = frozenset()  # the files that the last warning listed


class UndoWatch:
    def __init__(self, session: Session, opened: OpenWorkspace) -> None:
        self._session, self._opened, self._project = session, opened, opened.project
        self._edits: list[WatchedEdit] = []
        self._changed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def of(cls, session: Session, opened: OpenWorkspace) -> "UndoWatch":
        watch = opened.project.on_change
        if not isinstance(watch, cls):
            watch = opened.project.on_change = cls(session, opened)
        return watch

    def add(self, edit: WatchedEdit) -> None:
        """Forgets each earlier edit that this one reverses, so that it is not mistaken for an Undo."""
        results = {file.after for file in edit.change.files if file.edits}
        kept = [it for it in self._edits if results.isdisjoint(file.before for file in it.change.files)]
        self._edits = [it for it in kept if it.change != edit.change][-_EDITS_KEPT:]
        if edit.change.files[1:] or edit.proposal.renamed_from:
            self._edits.append(edit)

    def __call__(self) -> None:
        """Called whenever a file changes, in the editor or on disk."""
        self._changed.set()
        if self._edits and (self._task is None or self._task.done()):
            self._task = self._session.scheduler.spawn(self._run())

    async def _run(self) -> None:
        while await self._changes_within(_QUIET_SECONDS_BEFORE_WARNING):
            while await self._changes_within(_QUIET_SECONDS):
                pass
            for edit in list(self._edits):
                await self._follow(edit)
        for edit in self._edits:
            self._warn_if_partly_undone(edit)

    async def _changes_within(self, seconds: float) -> bool:
        try:
            await asyncio.wait_for(self._changed.wait(), seconds)
        except TimeoutError:
            return self._changed.is_set()
        self._changed.clear()
        return True

    async def _follow(self, edit: WatchedEdit) -> None:
        await self._move_history(edit.proposal)
        step = reversing(edit.change) if edit.is_applied else edit.change
        if not all(has_text(self._project.shown(file.destination), file.after) for file in step.files):
            return
        edit.is_applied, edit.undone = not edit.is_applied, frozenset()
        was_unsaved = {file.path for _, file in self._project.unsaved()}
        unsaved = await save(self._session.client, self._opened, step)
        if not unsaved:
            self._project.own_edits.add_saved(step)
        self._session.publisher.schedule(self._opened)
        title = edit.proposal.title
        if edit.is_applied:
            message, edit.outcome = edit.outcome, f"Redone: {title}."
        else:
            # With nothing unsaved, it was another program that changed the files, such as git.
            is_undo = any(file.destination in was_unsaved for file in step.files)
            message = f"Undone: {title}." if is_undo else ""
        if message and unsaved:
            start = title if edit.is_applied else f"Undo of '{title}'"
            self._session.client.show(f"{start}: {save_reminder(unsaved)}", types.MessageType.Warning)
        elif message:
            self._session.client.show(message)

    async def _move_history(self, proposal: Proposal) -> None:
        """A state file is never opened in the editor, so the editor cannot undo its move."""
        project, ids = self._project, (proposal.renamed_from, proposal.id)
        try:
            if not (proposal.renamed_from and reuniting_state(project.workspace, *ids)):
                return
            async with locked(project.root, asyncio.sleep):
                await self._session.disk.sweep(self._opened)
                change = reuniting_state(project.workspace, *ids)
                write_change(project.root, change)
        except Refusal as refusal:
            self._edits = [it for it in self._edits if it.proposal is not proposal]
            message = f"The phase history was not moved. {refusal} {refusal.next_action}"
            self._session.client.show(message, types.MessageType.Warning)
            return
        project.refresh(*(path for file in change.files for path in (file.path, file.destination)))
        self._session.publisher.schedule(self._opened)

    def _warn_if_partly_undone(self, edit: WatchedEdit) -> None:
        undone = [
            path
            for file in edit.change.files
            for path in dict.fromkeys((file.path, file.destination))
            if file.edits and path in self._opened.open
            if has_text(self._project.shown(path), file.before or b"")
        ]
        if edit.is_applied and not edit.undone.issuperset(undone):
            self._session.client.show(_partial_undo_warning(edit.proposal, undone), types.MessageType.Warning)
        edit.undone = frozenset(undone)


def _partial_undo_warning(proposal: Proposal, undone: list[str]) -> str:
    warning = (
        f"'{proposal.title}' was only partly undone, so its files do not match. "
        f"Use Redo in {listing(undone)}, then save."
    )
    if proposal.renamed_from:
        return f"{warning} After that, you can rename {proposal.id} back to {proposal.renamed_from}."
    return warning
