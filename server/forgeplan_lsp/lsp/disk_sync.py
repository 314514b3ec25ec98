"""Keeps each workspace equal to the disk. A watcher reports changes, and a slow sweep finds any it missed."""

import asyncio
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter

from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.lsp.discovery import Discovery
from forgeplan_lsp.lsp.disk_watch import DiskWatch
from forgeplan_lsp.lsp.documents import Documents
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace, path_of, split_at_root
from forgeplan_lsp.lsp.publisher import Publisher
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.store.disk.project import FOLDERS
from forgeplan_lsp.store.git.refs import read_refs_stamp

_TICK_SECONDS = 3.0
# A watcher misses little, such as another machine's writes to a network disk.
_REST_PER_SWEEP_SECOND = 400
_LONGEST_REST_SECONDS = 60.0
_FILES_SWEPT_PER_COMMAND = 500  # more would delay the command


class DiskSync:
    def __init__(
        self, scheduler: Scheduler, publisher: Publisher, discovery: Discovery, documents: Documents
    ) -> None:
        self._scheduler, self._publisher = scheduler, publisher
        self._discovery, self._documents = discovery, documents

    def watch(self, opened: OpenWorkspace) -> None:
        """Starts the watcher, or replaces one whose folder has been replaced."""
        if opened.watch and not opened.watch.has_lost_its_folder:
            return
        if opened.watch:
            opened.watch.stop()
        root = opened.project.root
        opened.watch = DiskWatch(root, lambda paths: self.changed((root / path).as_uri() for path in paths))

    def changed(self, uris: Iterable[str]) -> None:
        """Reads these files again. Our watcher, the editor's watcher and a save all report here."""
        self._scheduler.spawn(self._scheduler.run(self._reread(list(uris))))

    async def sweep(self, opened: OpenWorkspace) -> None:
        """Compares every file with the disk."""
        await opened.ready.wait()
        started = perf_counter()
        await self._scheduler.run(opened.project.sync())
        rest = (perf_counter() - started) * _REST_PER_SWEEP_SECOND
        opened.sweep_due = perf_counter() + min(rest, _LONGEST_REST_SECONDS)
        self._publish(opened)

    async def before_command(self, opened: OpenWorkspace) -> None:
        """A file may have been written so recently that the watcher has not reported it yet."""
        await opened.ready.wait()
        if opened.is_watched and len(opened.project.saved) >= _FILES_SWEPT_PER_COMMAND:
            opened.project.refresh(CONFIG_PATH, *opened.open)
            self._publish(opened)
        else:
            await self.sweep(opened)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            # As a task of its own, so that a failure is logged and does not end the loop.
            await asyncio.wait([self._scheduler.spawn(self._tick())])

    async def _tick(self) -> None:
        """Checks what no watcher reports: new workspaces, the clock, git's refs and source files."""
        self._discovery.refresh()
        self._discovery.search_if_due()
        for opened in self._discovery.workspaces:
            if not opened.ready.is_set() or opened not in self._discovery.workspaces:
                continue
            self.watch(opened)
            if perf_counter() > opened.sweep_due or not opened.is_watched:
                await self.sweep(opened)
            self._publish(opened)
            self._publisher.check_paths(opened)
            earlier, opened.refs = opened.refs, read_refs_stamp(opened.project.root)
            self._publisher.checks(opened).repeat(only_if_due=opened.refs == earlier)
            if opened.refs != earlier:
                self._publisher.announce(opened)
                self._scheduler.spawn(self._recheck_links(opened))

    async def _recheck_links(self, opened: OpenWorkspace) -> None:
        if opened.project.boundary.has_outside_links:
            await asyncio.to_thread(opened.project.boundary.recheck_links)
            await self.sweep(opened)

    def _publish(self, opened: OpenWorkspace) -> None:
        opened.follow_case_renames()
        opened.project.set_time(datetime.now(UTC))
        if opened.project.has_news:
            self._publisher.schedule(opened)

    def _reread(self, uris: list[str]) -> Job[None]:
        roots: dict[Path, OpenWorkspace | None] = {}
        whole: set[OpenWorkspace] = set()
        for root, path in filter(None, map(self._root_and_path, uris)):
            if root not in roots:
                roots[root] = self._discovery.get(root)
            opened = roots[root]
            if opened and classify_file(path):
                opened.project.refresh(path)
            elif opened and path in (".", *FOLDERS):  # a moved folder is one event, not one for each file
                whole.add(opened)
            yield
        for opened in whole:
            yield from opened.project.sync()
        for root, opened in roots.items():
            if opened:
                self._publish(opened)
            else:
                self._discovery.open_if_searched(root)
        if whole or not all(roots.values()):
            self._discovery.refresh()
        for file in filter(None, map(path_of, uris)):
            for opened in self._discovery.workspaces:
                self._publisher.checks(opened).note_saved(file)
                if not split_at_root(file) and opened.project.sources.path_of(file):
                    self._publisher.announce(opened)  # any source file can make a test report out of date
            yield

    def _root_and_path(self, uri: str) -> tuple[Path, str] | None:
        if (document := self._documents.get(uri)) and document.place:
            return document.place[0].project.root, document.place[1]
        file = path_of(uri)
        return split_at_root(file) if file else None
