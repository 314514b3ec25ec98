"""The workspaces and documents of one client, kept in step with the editor and the disk."""

import asyncio
import gc
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter
from uuid import uuid4

from lsprotocol import types

from forgeplan_lsp.engine.jobs import Job
from forgeplan_lsp.engine.reading import role_of
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.publisher import Publisher
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.lsp.served import Document, Served, identity, path_of, split_at_root
from forgeplan_lsp.store.locate import roots_near
from forgeplan_lsp.store.project import FOLDERS, Project

_POLL_SECONDS = 0.5
# A client's watcher misses folders outside its own and, in some editors, other programs' writes.
_POLL_SECONDS_WHEN_WATCHED = 3.0
_REST_PER_POLL_SECOND = 20


class Session:
    def __init__(self, client: Client, scheduler: Scheduler) -> None:
        self.client, self.scheduler = client, scheduler
        self.publisher = Publisher(client, scheduler)
        self.folders: list[Path] = []
        self.workspaces: dict[str, Served] = {}
        self.documents: dict[str, Document] = {}

    def serve(self, root: Path) -> Served:
        key = identity(root)
        if key not in self.workspaces:
            self.workspaces[key] = Served(Project(root, datetime.now(UTC)))
            self.scheduler.spawn(self._load(self.workspaces[key]))
        return self.workspaces[key]

    def discover(self) -> None:
        """Serve the workspaces of the editor's folders, and let go of those that it no longer shows."""
        wanted = {self.serve(root) for folder in self.folders for root in roots_near(folder)}
        for key, served in list(self.workspaces.items()):
            root = served.project.root
            in_window = os.path.isdir(root) and any(root.is_relative_to(folder) for folder in self.folders)
            if served.ready.is_set() and not (served in wanted or served.open or in_window):
                self.publisher.withdraw(self.workspaces.pop(key))

    def opened(self, item: types.TextDocumentItem) -> None:
        file = path_of(item.uri)
        place = file and (split_at_root(file) or split_at_root(Path(os.path.realpath(file))))
        if place and role_of(place[1]) in ("artifact", "config"):
            self.documents[item.uri] = Document(
                item.uri, item.text, item.version, self.serve(place[0]), place[1]
            )
            self._show(self.documents[item.uri])

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.text = self.client.positions.edited(document.text, change)
            document.version = params.text_document.version
            self._show(document)

    def closed(self, uri: str) -> None:
        if document := self.documents.pop(uri, None):
            served, path = document.served, document.path
            served.open.pop(path, None)
            served.project.refresh(path)
            served.project.set_buffer(path, None)
            self.publisher.schedule(served)
            for other in self.documents.values():  # the same file under another spelling
                if (other.served, other.path) == (served, path):
                    self._show(other)

    def disk_changed(self, uris: list[str]) -> None:
        self.scheduler.spawn(self.scheduler.run(self._reread(uris)))

    async def catch_up(self, served: Served) -> None:
        await served.ready.wait()
        await self.scheduler.run(served.project.sync())
        served.project.workspace.set_time(datetime.now(UTC))
        if served.project.workspace.touched:
            self.publisher.schedule(served)

    async def poll(self) -> None:
        spent = 0.0
        while True:
            pause = _POLL_SECONDS_WHEN_WATCHED if self.client.is_watching else _POLL_SECONDS
            await asyncio.sleep(max(pause, min(spent * _REST_PER_POLL_SECOND, 4 * pause)))
            started = perf_counter()
            # As a task of its own, so that a failure is logged and does not end the polling.
            await asyncio.wait([self.scheduler.spawn(self._look_around())])
            spent = perf_counter() - started

    async def _look_around(self) -> None:
        self.discover()
        for served in list(self.workspaces.values()):
            await self.catch_up(served)

    def _show(self, document: Document) -> None:
        document.served.open[document.path] = document
        document.served.project.set_buffer(document.path, document.text)
        self.publisher.schedule(document.served, document.path)

    def _reread(self, uris: list[str]) -> Job[None]:
        roots: dict[Path, Served | None] = {}
        whole: set[Served] = set()
        for root, path in filter(None, map(split_at_root, filter(None, map(path_of, uris)))):
            if root not in roots:
                roots[root] = self.workspaces.get(identity(root))
            served = roots[root]
            if served and role_of(path):
                served.project.refresh(path)
            elif served and path in (".", *FOLDERS):  # a moved folder is one event, not one for each file
                whole.add(served)
            yield
        for served in whole:
            yield from served.project.sync()
        for served in filter(None, roots.values()):
            self.publisher.schedule(served)
        if whole or not all(roots.values()):
            self.discover()

    async def _load(self, served: Served) -> None:
        counts = [0, 1]

        def count(done: int, total: int) -> None:
            counts[:] = done, total

        if self.client.can("window", "work_done_progress"):
            self.scheduler.spawn(self._report_progress(served, counts))
        # The scan makes only long-lived objects: looking for garbage among them, now or later, is waste.
        gc.disable()
        try:
            await self.scheduler.run(served.project.sync(count))
        finally:
            gc.freeze()
            gc.enable()
            served.ready.set()
            self.publisher.schedule(served)

    async def _report_progress(self, served: Served, counts: list[int]) -> None:
        token, progress = str(uuid4()), self.client.server.work_done_progress
        if not await self.client.agrees(
            types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token)
        ):
            return
        progress.begin(token, types.WorkDoneProgressBegin("Reading the Forgeplan workspace", percentage=0))
        while not served.ready.is_set():
            done, total = counts
            progress.report(
                token, types.WorkDoneProgressReport(message=f"{done} files", percentage=100 * done // total)
            )
            with suppress(TimeoutError):
                await asyncio.wait_for(served.ready.wait(), 0.2)
        progress.end(token, types.WorkDoneProgressEnd())
