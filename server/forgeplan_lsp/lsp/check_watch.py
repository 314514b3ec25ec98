"""Evaluates a workspace's file checks in a worker thread, whenever a pack or a checked file changes."""

import asyncio
import os
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from pathlib import Path
from time import perf_counter

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.check_states import CheckStates, FileProblems
from forgeplan_lsp.features.verify.diagnostics import SourceLine
from forgeplan_lsp.features.verify.file_checks import (
    SourceFiles,
    UnreadableError,
    covers,
    evaluate_file_check,
)
from forgeplan_lsp.features.verify.loading.working_tree import open_working_tree
from forgeplan_lsp.features.verify.results import CheckResult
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
        self.states = await asyncio.to_thread(_evaluated, self._project, packs, earlier, saved)
        if saved is None:
            self._repeat_due = perf_counter() + (perf_counter() - started) * _REST_PER_SECOND_OF_WORK
        if self.states != earlier:
            self._on_change(set(self._packs))


def _evaluated(
    project: Project, packs: list[Artifact], earlier: CheckStates, saved: Iterable[Path] | None
) -> CheckStates:
    """Evaluates the checks that are new or that cover a saved file. With None, evaluates all of them."""
    paths = list(filter(None, map(project.sources.path_of, saved or ())))

    def is_due(check: Check) -> bool:
        is_new = saved is None or check not in earlier.results
        return is_new or any(covers(check.pattern, path) for path in paths)

    checks = {check for pack in packs for check in pack.checks if check.file}
    due = set(filter(is_due, checks))
    results = {check: earlier.results[check] for check in checks - due}
    places = {check: earlier.places[check] for check in results if check in earlier.places}
    files = open_working_tree(project.sources, packs if due else ())
    for check in due:
        result = evaluate_file_check(check, files)
        if result.result == "fail" and not result.file and check in earlier.results:
            # No file of several has the text. The one that had it is the place to look.
            result = result._replace(file=earlier.results[check].file)
        results[check] = result
        if result.result == "fail" and (place := _place(project, files, result)):
            places[check] = place
    return CheckStates(results, places)


def _place(project: Project, files: SourceFiles, result: CheckResult) -> SourceLine | None:
    if not (result.file and files.exists(result.file)):
        return None
    try:
        content = files.read(result.file)
    except UnreadableError:
        return None
    path = Path(os.path.relpath(project.sources.top / result.file, project.root)).as_posix()
    line = result.line or _most_similar_line(File(path, content, ()), result.check.contains)
    return SourceLine(path, content, line)


def _most_similar_line(file: File, text: str) -> int | None:
    lines = [line.strip() for line in file.text.value.split("\n")]
    similar = get_close_matches(text.strip().partition("\n")[0], lines, n=1)
    return lines.index(similar[0]) + 1 if similar else None
