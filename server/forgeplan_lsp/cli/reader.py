"""Reads only as much of the workspace as one command needs, and checks it again before a write."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from forgeplan_lsp.engine.pausable import Result, finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.operations.operation import Operation, Read, Writer
from forgeplan_lsp.operations.terminal import note
from forgeplan_lsp.store.disk.head_start import HeadStart
from forgeplan_lsp.store.disk.lock import WAITING
from forgeplan_lsp.store.disk.project import Progress, Project

if TYPE_CHECKING:
    from forgeplan_lsp.engine.moves import Effect
    from forgeplan_lsp.operations.edit_flow import Foresee


class Reader:
    def __init__(self, project: Project, operation: Operation, params: Any) -> None:
        self.project, self._operation, self._params = project, operation, params
        self._head_start: HeadStart | None = None  # while some files are unread
        self._moves_a_verdict = False

    def read_needed(self, progress: Progress | None) -> None:
        if self._operation.reads_only_config:
            self.project.refresh(CONFIG_PATH)
            return
        if self._operation.is_local:
            self._head_start = finish(HeadStart.prepare(self.project, finish(self.project.listed())))
        if not (self._head_start and self._is_covered_by(self._head_start)):
            self.read_all(progress)

    def read_all(self, progress: Progress | None = None) -> None:
        self._head_start = None
        finish(self.project.sync(progress))

    def catch_up(self) -> None:
        if self._head_start:
            known = self.project.saved.copy()
            finish(self._head_start.catch_up())
            if self.project.saved == known or self._is_covered_by(self._head_start):
                return
        self.read_all()

    def _is_covered_by(self, head_start: HeadStart) -> bool:
        head_start.covers(lambda: self.project.workspace.graph.resolve(self._params.id))
        try:
            # The warnings about a verdict that moves come from the gate, which needs every file.
            return head_start.covers(self._rehearse) and not self._moves_a_verdict
        except Refusal:
            return False  # the error's advice may mention any artifact

    def _rehearse(self) -> None:
        if isinstance(self._operation, Read):
            finish(self._operation.answer(self.project.snapshot(), self._params))
        else:
            writer = TerminalWriter(self, self._note_moves)
            finish(self._operation.run(writer, replace(self._params, dry_run=True)).__await__())

    def _note_moves(self, _snapshot: object, _proposal: object, effect: "Effect") -> Iterable[str]:
        self._moves_a_verdict = bool(effect.moves)
        return ()


class TerminalWriter(Writer):
    """A command has nothing else to do while it waits, so it needs no event loop."""

    def __init__(self, reader: Reader, foresee: "Foresee") -> None:
        super().__init__(reader.project, foresee)
        self._reader = reader

    async def catch_up(self) -> None:
        self._reader.catch_up()

    async def recover(self) -> None:
        self._reader.read_all()  # the interrupted edit may need an update of Forgeplan's index
        await super().recover()

    async def wait_for(self, work: Callable[[], Result]) -> Result:
        return work()

    async def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def report_waiting(self) -> None:
        note(WAITING)
