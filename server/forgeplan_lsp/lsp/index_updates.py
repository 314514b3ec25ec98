"""Updates Forgeplan's index in the background, after the editor saves files."""

import asyncio

from lsprotocol import types

from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.store.disk.forgeplan_index import update_index
from forgeplan_lsp.store.disk.project import Project


class IndexUpdates:
    """Runs one update at a time. Files that are saved during an update go into the next one."""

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
