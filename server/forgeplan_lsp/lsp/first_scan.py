"""Reads a workspace for the first time. In a large one, the open files get their verdicts first."""

import asyncio
import gc

from forgeplan_lsp.lsp.client import Client, Report
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.publisher import Publisher
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.store.disk.head_start import HeadStart

LARGE = 500  # files; a smaller workspace is read completely before anyone would notice


async def run_first_scan(
    opened: OpenWorkspace, client: Client, scheduler: Scheduler, publisher: Publisher
) -> None:
    progress = _Progress()
    if client.can("window", "work_done_progress"):
        scheduler.spawn(
            client.show_progress("Reading the Forgeplan workspace", opened.ready, progress.report)
        )
    # The scan makes only long-lived objects: looking for garbage among them, now or later, is waste.
    gc.disable()
    try:
        paths = await scheduler.run(opened.project.listed())
        if len(paths) >= LARGE:
            head_start = await scheduler.run(HeadStart.prepare(opened.project, paths))
            opened.project.saves_memory = True
            opened.can_answer_early = head_start.covers
            publisher.schedule(opened)
            await asyncio.sleep(0)  # the open files' verdicts come first
        await scheduler.run(opened.project.sync(progress.note))
    finally:
        gc.freeze()
        gc.enable()
        opened.can_answer_early = None
        opened.ready.set()
        publisher.schedule(opened)


class _Progress:
    done, total = 0, 1

    def note(self, done: int, total: int) -> None:
        self.done, self.total = done, total

    def report(self) -> Report:
        return Report(message=f"{self.done} files", percentage=100 * self.done // self.total)
