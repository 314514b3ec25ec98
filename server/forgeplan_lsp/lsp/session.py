"""The parts of the server that serve one client, connected to each other."""

import asyncio
from typing import Any

from lsprotocol import types

from forgeplan_lsp.engine.pausable import Result
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.discovery import Discovery
from forgeplan_lsp.lsp.disk_sync import DiskSync
from forgeplan_lsp.lsp.documents import Documents
from forgeplan_lsp.lsp.first_scan import run_first_scan
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.publisher import Publisher
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.operations.operation import Read
from forgeplan_lsp.store.disk.forgeplan_index import update_index
from forgeplan_lsp.store.disk.project import Project
from forgeplan_lsp.store.git.refs import read_refs_stamp


class Session:
    def __init__(self, client: Client, scheduler: Scheduler) -> None:
        self.client, self.scheduler = client, scheduler
        self.publisher = Publisher(client, scheduler)
        self.discovery = Discovery(scheduler, self._on_open, self._on_close)
        self.documents = Documents(client, self.publisher, self.discovery)
        self.disk = DiskSync(scheduler, self.publisher, self.discovery, self.documents)

    async def answer(self, operation: Read[Any, Result], opened: OpenWorkspace, params: Any) -> Result:
        """Runs an operation on a snapshot, without delaying other requests."""
        job = operation.answer(opened.project.snapshot(), params)
        return await (self.scheduler.run_in_thread(job) if operation.uses_git else self.scheduler.run(job))

    async def until_ready(self) -> None:
        await self.discovery.until_searched()
        for opened in self.discovery.workspaces:
            await opened.ready.wait()
            await self.publisher.drained(opened)

    def _on_open(self, opened: OpenWorkspace) -> None:
        opened.project.own_edits.on_saved = _IndexUpdates(opened.project, self.client, self.scheduler).start
        opened.refs = read_refs_stamp(opened.project.root)
        self.scheduler.spawn(self._load(opened))
        self.documents.attach_all()

    def _on_close(self, opened: OpenWorkspace) -> None:
        self.publisher.withdraw(opened)
        if opened.watch:
            opened.watch.stop()

    async def _load(self, opened: OpenWorkspace) -> None:
        await run_first_scan(opened, self.client, self.scheduler, self.publisher)
        await self.publisher.drained(opened)  # starting the watcher would delay the first verdicts
        if opened in self.discovery.workspaces:
            self.disk.watch(opened)


class _IndexUpdates:
    """Updates Forgeplan's index in the background. Files saved during an update go into the next one."""

    def __init__(self, project: Project, client: Client, scheduler: Scheduler) -> None:
        self._project, self._client, self._scheduler = project, client, scheduler
        self._running: asyncio.Task[None] | None = None
        self._last_warning: str | None = None

    def start(self) -> None:
        if self._running is None or self._running.done():
            self._running = self._scheduler.spawn(self._run())

    async def _run(self) -> None:
        while update := self._project.take_index_update():
            warning = await asyncio.to_thread(update_index, self._project.root, update)
            if warning and warning != self._last_warning:
                self._client.show(warning, types.MessageType.Warning)
            self._last_warning = warning
