"""The workspaces and documents of one client, kept in step with the editor and the disk."""

import asyncio
import gc
import os
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter

from lsprotocol import types

from forgeplan_lsp.engine.code.affected import affected
from forgeplan_lsp.engine.file_roles import role_of
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.lsp.client import Client, Report
from forgeplan_lsp.lsp.disk_watch import DiskWatch
from forgeplan_lsp.lsp.index_updates import IndexUpdates
from forgeplan_lsp.lsp.publisher import Publisher
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.lsp.served import Document, Served, identity, path_behind_link, path_of, split_at_root
from forgeplan_lsp.lsp.source_buffers import SourceBuffer
from forgeplan_lsp.store.head_start import LARGE, HeadStart
from forgeplan_lsp.store.locate import find_root, is_searched, roots_below, roots_near
from forgeplan_lsp.store.project import FOLDERS, Project

_POLL_SECONDS = 0.5
# A client's watcher misses folders outside its own and, in some editors, other programs' writes.
_POLL_SECONDS_WHEN_WATCHED = 3.0
_REST_PER_POLL_SECOND = 20
_REST_PER_SEARCH_SECOND = 500
# Our own watch hears nothing of other machines' writes to a network disk.
_REST_PER_SYNC_SECOND = 400
_LONGEST_REST_SECONDS = 60.0


class Session:
    def __init__(self, client: Client, scheduler: Scheduler) -> None:
        self.client, self.scheduler = client, scheduler
        self.publisher = Publisher(client, scheduler)
        self.folders: list[Path] = []
        self.workspaces: dict[str, Served] = {}
        self.documents: dict[str, Document] = {}
        self._sources: dict[str, SourceBuffer] = {}
        self.search: asyncio.Task[None] | None = None  # for workspaces at any depth
        self._search_due = 0.0

    def serve(self, root: Path) -> Served:
        key = identity(root)
        if key not in self.workspaces:
            project = Project(root, datetime.now(UTC))
            project.own_edits.on_saved = IndexUpdates(project, self.client, self.scheduler).start
            self.workspaces[key] = Served(project)
            self.scheduler.spawn(self._load(self.workspaces[key]))
            for document in self.documents.values():
                self._adopt(document)
        return self.workspaces[key]

    def set_folders(self, folders: list[Path]) -> None:
        self.folders = folders
        self.discover()
        self.search = self.scheduler.spawn(self._search())

    def discover(self) -> None:
        """Serve the workspaces of the editor's folders, and let go of those that it no longer shows."""
        wanted = {self.serve(root) for folder in self.folders for root in roots_near(folder)}
        for key, served in list(self.workspaces.items()):
            root = served.project.root
            in_window = os.path.isdir(root) and any(root.is_relative_to(folder) for folder in self.folders)
            if served.ready.is_set() and not (served in wanted or served.open or in_window):
                self.publisher.withdraw(self.workspaces.pop(key))
                if served.watch:
                    served.watch.stop()

    def place_of(self, uri: str) -> tuple[Served, str] | None:
        """The workspace that a file is in, and its path from there."""
        if (document := self.documents.get(uri)) and document.place:
            return document.place
        file = path_of(uri)
        if file is None:
            return None
        if inside := split_at_root(file) or split_at_root(Path(os.path.realpath(file))):
            served = self.serve(inside[0])
            return served, served.project.spelt(inside[1])
        for served in self.workspaces.values():
            if path := path_behind_link(served.project.root, file):
                return served, path
        return None

    def served_for_source(self, uri: str) -> Served | None:
        """For a file of no workspace: the nearest one above it or, failing that, one in its repository."""
        file = path_of(uri)
        if file is None or self.place_of(uri):
            return None
        if root := find_root(file):
            return self.serve(root)
        return next((it for it in self.workspaces.values() if it.project.sources.path_of(file)), None)

    def source_text(self, uri: str) -> Text:
        if uri in self.documents:
            return Text(self.documents[uri].text)
        if uri in self._sources:
            return Text(self._sources[uri].text())
        served, file = self.served_for_source(uri), path_of(uri)
        path = served.project.sources.path_of(file) if served and file else None
        return served.project.sources.text(path) if served and path else Text("")

    def opened(self, item: types.TextDocumentItem) -> None:
        self.closed(item.uri)
        if item.uri.lower().endswith((".md", CONFIG_PATH)):
            self.documents[item.uri] = Document(item.uri, item.text, item.version)
            self._adopt(self.documents[item.uri])
        else:
            self._sources[item.uri] = SourceBuffer(item.text, self.client.positions)

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.text = self.client.positions.edited(document.text, change)
            document.version = params.text_document.version
            self._show(document)
        elif source := self._sources.get(params.text_document.uri):
            for change in params.content_changes:
                source.note(change)

    def unedited(self, uri: str, version: int) -> None:
        document = self.documents.get(uri)
        if document and document.place and document.version == version:
            served, path = document.place
            if served.open.get(path) is document:
                served.project.mark_unedited(path)
                self.publisher.schedule(served)

    def closed(self, uri: str) -> None:
        self._sources.pop(uri, None)
        document = self.documents.pop(uri, None)
        if document is None or document.place is None:
            return
        served, path = document.place
        served.open.pop(path, None)
        served.project.set_buffer(path, None)
        self.publisher.schedule(served)
        for other in self.documents.values():  # the same file under another spelling
            if other.place == document.place:
                self._show(other)

    async def until_ready(self) -> None:
        if self.search:
            await asyncio.wait([self.search])
        for served in list(self.workspaces.values()):
            await served.ready.wait()
            await self.publisher.drained(served)

    def disk_changed(self, uris: list[str]) -> None:
        self.scheduler.spawn(self.scheduler.run(self._reread(uris)))

    async def catch_up(self, served: Served, *, every_file: bool = True) -> None:
        """Without `every_file`, a watch is trusted for all but the open files and the config."""
        await served.ready.wait()
        if every_file or not served.is_watched:
            started = perf_counter()
            await self.scheduler.run(served.project.sync())
            served.sync_due = perf_counter() + min(
                (perf_counter() - started) * _REST_PER_SYNC_SECOND, _LONGEST_REST_SECONDS
            )
        else:
            served.project.refresh(CONFIG_PATH, *served.open)
        self._follow_respellings(served)
        served.project.set_time(datetime.now(UTC))
        if served.project.has_news:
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
        if self.search and self.search.done() and perf_counter() > self._search_due:
            self.search = self.scheduler.spawn(self._search())
        for served in list(self.workspaces.values()):
            await self.catch_up(served, every_file=perf_counter() > served.sync_due)
            self._keep_watch(served)
            artifacts = served.project.workspace.graph.artifacts
            if any(path in artifacts and affected(artifacts[path]) for path in served.open):
                self.publisher.schedule(served)  # the files that it lists may have come or gone

    def _keep_watch(self, served: Served) -> None:
        if served.watch and served.watch.has_lost_its_folder:
            served.watch.stop()
            served.watch = None
        root = served.project.root
        if served.watch is None and len(served.project.saved) >= LARGE and served in self.workspaces.values():
            served.watch = DiskWatch(
                root, lambda paths: self.disk_changed([(root / it).as_uri() for it in paths])
            )

    async def _search(self) -> None:
        started = perf_counter()
        for folder in self.folders:
            for root in await self.scheduler.run(roots_below(folder)):
                if folder in self.folders:
                    self.serve(root)
        self._search_due = perf_counter() + (perf_counter() - started) * _REST_PER_SEARCH_SECOND

    def _adopt(self, document: Document) -> None:
        place = None if document.place else self.place_of(document.uri)
        if place and not document.place and role_of(place[1]) in ("artifact", "config"):
            document.place = place
            self._show(document)

    def _show(self, document: Document) -> None:
        if document.place:
            served, path = document.place
            served.open[path] = document
            served.project.set_buffer(path, document.text)
            self.publisher.schedule(served, path)

    def _follow_respellings(self, served: Served) -> None:
        """Where case is ignored, a tab keeps its URI through a rename that changes only case."""
        for old, document in list(served.open.items()):
            if (new := served.project.spelt(old)) != old:
                document.place = served, new
                served.open[new] = served.open.pop(old)
                served.project.move_buffer(old, new)

    def _reread(self, uris: list[str]) -> Job[None]:
        roots: dict[Path, Served | None] = {}
        whole: set[Served] = set()
        for root, path in filter(None, map(self._root_and_path, uris)):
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
        for root, served in roots.items():
            if served:
                self._follow_respellings(served)
                self.publisher.schedule(served)
            elif self._is_searched(root):
                self.serve(root)
        if whole or not all(roots.values()):
            self.discover()

    def _root_and_path(self, uri: str) -> tuple[Path, str] | None:
        if (document := self.documents.get(uri)) and document.place:
            return document.place[0].project.root, document.place[1]
        file = path_of(uri)
        return split_at_root(file) if file else None

    def _is_searched(self, root: Path) -> bool:
        routes = (root.parent.relative_to(it).parts for it in self.folders if root.parent.is_relative_to(it))
        return os.path.isdir(root) and any(all(map(is_searched, route)) for route in routes)

    async def _load(self, served: Served) -> None:
        counts = [0, 1]

        def count(done: int, total: int) -> None:
            counts[:] = done, total

        def report() -> Report:
            done, total = counts
            return Report(message=f"{done} files", percentage=100 * done // total)

        if self.client.can("window", "work_done_progress"):
            self.scheduler.spawn(
                self.client.show_progress("Reading the Forgeplan workspace", served.ready, report)
            )
        # The scan makes only long-lived objects: looking for garbage among them, now or later, is waste.
        gc.disable()
        try:
            served.head_start = await self.scheduler.run(HeadStart.prepare(served.project))
            if served.head_start:
                served.project.saves_memory = True
                self.publisher.schedule(served)
                await asyncio.sleep(0)  # the open files' verdicts come first
            await self.scheduler.run(served.project.sync(count))
        finally:
            gc.freeze()
            gc.enable()
            served.head_start = None
            served.ready.set()
            self.publisher.schedule(served)
