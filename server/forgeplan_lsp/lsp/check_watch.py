"""Evaluates a workspace's file checks in a worker thread, whenever a pack or a checked file changes."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.verify.check_states import CheckStates, FileProblems
from forgeplan_lsp.features.verify.loading.due_checks import evaluate_due_checks
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.store.disk.project import Project

# No one reports the writes of other programs, so all checks are repeated, in a small share of the time.
_REST_PER_SECOND_OF_WORK = 100


class CheckWatch:
    def __init__(self, project: Project, scheduler: Scheduler, on_change: Callable[[set[str]], None]) -> None:
        """`on_change` is called with the paths of the packs whose results have changed."""
        self._project, self._scheduler, self._on_change = project, scheduler, on_change
        self.states = CheckStates()
        self.problems: FileProblems = {}
        self._packs: dict[str, Artifact] = {}  # those that have a file check
        self._saved: set[Path] = set()
        self._has_new_checks = self._repeats_all = False
        self._repeat_due = 0.0  # by perf_counter
        self._running: asyncio.Task[None] | None = None

    def update(self, touched: set[str]) -> set[str]:
        """Follows changes in the workspace. Returns the paths whose problems may have changed."""
        workspace = self._project.workspace
        is_affected = not touched.isdisjoint(self.problems)
        for path in touched:
            old, new = self._packs.pop(path, None), workspace.graph.artifacts.get(path)
            if new and not new.retired and any(check.file for check in new.checks):
                self._packs[path], is_affected = new, True
                self._has_new_checks |= old is None or old.checks != new.checks
        self._start()
        if not is_affected:
            return set()
        earlier, packs = self.problems, (self._packs[path] for path in sorted(self._packs))
        self.problems = self.states.problems(workspace, packs)
        return earlier.keys() | self.problems.keys()

    def note_saved(self, file: Path) -> None:
        if self._packs:
            self._saved.add(file)
            self._start()

    def repeat(self, *, only_if_due: bool = False) -> None:
        if self._packs and not (only_if_due and (self._running or perf_counter() < self._repeat_due)):
            self._repeats_all = True
            self._start()

    @property
    def _has_work(self) -> bool:
        return bool(self._saved) or self._has_new_checks or self._repeats_all

    def _start(self) -> None:
        if self._has_work and self._running is None:
            self._running = self._scheduler.spawn(self._run())

    async def _run(self) -> None:
        try:
            while self._has_work:
                await self._run_once()
        finally:
            self._running = None

    async def _run_once(self) -> None:
        packs, earlier, started = list(self._packs.values()), self.states, perf_counter()
        saved = None if self._repeats_all or not earlier.results else self._saved
        self._saved, self._has_new_checks, self._repeats_all = set(), False, False
        self.states = await asyncio.to_thread(evaluate_due_checks, self._project, packs, earlier, saved)
        if saved is None:
            self._repeat_due = perf_counter() + (perf_counter() - started) * _REST_PER_SECOND_OF_WORK
        if self.states != earlier:
            self._on_change(set(self._packs))
