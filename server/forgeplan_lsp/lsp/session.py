"""The workspaces and documents of one client, kept in step with the editor and the disk."""

import asyncio
import gc
import os
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter

from lsprotocol import types

from forgeplan_lsp.disk.head_start import LARGE, HeadStart
from forgeplan_lsp.disk.locate import find_root, is_searched, roots_below, roots_near
from forgeplan_lsp.disk.project import FOLDERS, Project
from forgeplan_lsp.engine.code.affected import affected
from forgeplan_lsp.engine.file_roles import role_of
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.lsp.client import Client, Report
from forgeplan_lsp.lsp.disk_watch import DiskWatch
from forgeplan_lsp.lsp.index_updates import IndexUpdates
from forgeplan_lsp.lsp.open_workspace import (
    Document,
    OpenWorkspace,
    identity,
    path_behind_link,
    path_of,
    split_at_root,
)
from forgeplan_lsp.lsp.publisher import Publisher
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.lsp.source_buffers import SourceBuffer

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
        self.workspaces: dict[str, OpenWorkspace] = {}
        self.documents: dict[str, Document] = {}
        self._sources: dict[str, SourceBuffer] = {}
        self.search: asyncio.Task[None] | None = None  # for workspaces at any depth
        self._search_due = 0.0

    def serve(self, root: Path) -> OpenWorkspace:
        key = identity(root)
        if key not in self.workspaces:
            project = Project(root, datetime.now(UTC))
            project.own_edits.on_saved = IndexUpdates(project, self.client, self.scheduler).start
            self.workspaces[key] = OpenWorkspace(project)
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
        for key, opened in list(self.workspaces.items()):
            root = opened.project.root
            in_window = os.path.isdir(root) and any(root.is_relative_to(folder) for folder in self.folders)
            if opened.ready.is_set() and not (opened in wanted or opened.open or in_window):
                self.publisher.withdraw(self.workspaces.pop(key))
                if opened.watch:
                    opened.watch.stop()

    def place_of(self, uri: str) -> tuple[OpenWorkspace, str] | None:
        """The workspace that a file is in, and its path from there."""
        if (document := self.documents.get(uri)) and document.place:
            return document.place
        file = path_of(uri)
        if file is None:
            return None
        if inside := split_at_root(file) or split_at_root(Path(os.path.realpath(file))):
            opened = self.serve(inside[0])
            return opened, opened.project.spelt(inside[1])
        for opened in self.workspaces.values():
            if path := path_behind_link(opened.project.root, file):
                return opened, path
        return None

    def workspace_for_source(self, uri: str) -> OpenWorkspace | None:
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
        opened, file = self.workspace_for_source(uri), path_of(uri)
        path = opened.project.sources.path_of(file) if opened and file else None
        return opened.project.sources.text(path) if opened and path else Text("")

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
            opened, path = document.place
            if opened.open.get(path) is document:
                opened.project.mark_unedited(path)
                self.publisher.schedule(opened)

    def closed(self, uri: str) -> None:
        self._sources.pop(uri, None)
        document = self.documents.pop(uri, None)
        if document is None or document.place is None:
            return
        opened, path = document.place
        opened.open.pop(path, None)
        opened.project.set_buffer(path, None)
        self.publisher.schedule(opened)
        for other in self.documents.values():  # the same file under another spelling
            if other.place == document.place:
                self._show(other)

    async def until_ready(self) -> None:
        if self.search:
            await asyncio.wait([self.search])
        for opened in list(self.workspaces.values()):
            await opened.ready.wait()
            await self.publisher.drained(opened)

    def disk_changed(self, uris: list[str]) -> None:
        self.scheduler.spawn(self.scheduler.run(self._reread(uris)))

    async def catch_up(self, opened: OpenWorkspace, *, every_file: bool = True) -> None:
        """Without `every_file`, a watch is trusted for all but the open files and the config."""
        await opened.ready.wait()
        if every_file or not opened.is_watched:
            started = perf_counter()
            await self.scheduler.run(opened.project.sync())
            opened.sync_due = perf_counter() + min(
                (perf_counter() - started) * _REST_PER_SYNC_SECOND, _LONGEST_REST_SECONDS
            )
        else:
            opened.project.refresh(CONFIG_PATH, *opened.open)
        self._follow_respellings(opened)
        opened.project.set_time(datetime.now(UTC))
        if opened.project.has_news:
            self.publisher.schedule(opened)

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
        for opened in list(self.workspaces.values()):
            await self.catch_up(opened, every_file=perf_counter() > opened.sync_due)
            self._keep_watch(opened)
            artifacts = opened.project.workspace.graph.artifacts
            if any(path in artifacts and affected(artifacts[path]) for path in opened.open):
                self.publisher.schedule(opened)  # the files that it lists may have come or gone

    def _keep_watch(self, opened: OpenWorkspace) -> None:
        if opened.watch and opened.watch.has_lost_its_folder:
            opened.watch.stop()
            opened.watch = None
        root = opened.project.root
        if opened.watch is None and len(opened.project.saved) >= LARGE and opened in self.workspaces.values():
            opened.watch = DiskWatch(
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
            opened, path = document.place
            opened.open[path] = document
            opened.project.set_buffer(path, document.text)
            self.publisher.schedule(opened, path)

    def _follow_respellings(self, opened: OpenWorkspace) -> None:
        """Where case is ignored, a tab keeps its URI through a rename that changes only case."""
        for old, document in list(opened.open.items()):
            if (new := opened.project.spelt(old)) != old:
                document.place = opened, new
                opened.open[new] = opened.open.pop(old)
                opened.project.move_buffer(old, new)

    def _reread(self, uris: list[str]) -> Job[None]:
        roots: dict[Path, OpenWorkspace | None] = {}
        whole: set[OpenWorkspace] = set()
        for root, path in filter(None, map(self._root_and_path, uris)):
            if root not in roots:
                roots[root] = self.workspaces.get(identity(root))
            opened = roots[root]
            if opened and role_of(path):
                opened.project.refresh(path)
            elif opened and path in (".", *FOLDERS):  # a moved folder is one event, not one for each file
                whole.add(opened)
            yield
        for opened in whole:
            yield from opened.project.sync()
        for root, opened in roots.items():
            if opened:
                self._follow_respellings(opened)
                self.publisher.schedule(opened)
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

    async def _load(self, opened: OpenWorkspace) -> None:
        counts = [0, 1]

        def count(done: int, total: int) -> None:
            counts[:] = done, total

        def report() -> Report:
            done, total = counts
            return Report(message=f"{done} files", percentage=100 * done // total)

        if self.client.can("window", "work_done_progress"):
            self.scheduler.spawn(
                self.client.show_progress("Reading the Forgeplan workspace", opened.ready, report)
            )
        # The scan makes only long-lived objects: looking for garbage among them, now or later, is waste.
        gc.disable()
        try:
            opened.head_start = await self.scheduler.run(HeadStart.prepare(opened.project))
            if opened.head_start:
                opened.project.saves_memory = True
                self.publisher.schedule(opened)
                await asyncio.sleep(0)  # the open files' verdicts come first
            await self.scheduler.run(opened.project.sync(count))
        finally:
            gc.freeze()
            gc.enable()
            opened.head_start = None
            opened.ready.set()
            self.publisher.schedule(opened)
