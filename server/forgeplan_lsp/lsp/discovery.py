"""Finds the workspaces in the editor's folders, and the workspace that a file belongs to."""

import asyncio
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter

from forgeplan_lsp.lsp.open_workspace import OpenWorkspace, identity, path_behind_link, split_at_root
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.store.disk.locate import find_root, find_roots_below, find_roots_near, is_searched
from forgeplan_lsp.store.disk.project import Project

_REST_PER_SEARCH_SECOND = 500

Listener = Callable[[OpenWorkspace], None]


class Discovery:
    def __init__(self, scheduler: Scheduler, on_open: Listener, on_close: Listener) -> None:
        self._scheduler, self._on_open, self._on_close = scheduler, on_open, on_close
        self.folders: list[Path] = []
        self._by_identity: dict[str, OpenWorkspace] = {}
        self._search: asyncio.Task[None] | None = None  # for workspaces at any depth
        self._search_due = 0.0

    @property
    def workspaces(self) -> list[OpenWorkspace]:
        return list(self._by_identity.values())

    def get(self, root: Path) -> OpenWorkspace | None:
        return self._by_identity.get(identity(root))

    def open(self, root: Path) -> OpenWorkspace:
        opened = self.get(root)
        if opened is None:
            opened = self._by_identity[identity(root)] = OpenWorkspace(Project(root, datetime.now(UTC)))
            self._on_open(opened)
        return opened

    def open_if_searched(self, root: Path) -> None:
        """Opens a new workspace, unless it is in a folder that the search skips, such as node_modules."""
        routes = (
            root.parent.relative_to(folder).parts
            for folder in self.folders
            if root.parent.is_relative_to(folder)
        )
        if os.path.isdir(root) and any(all(map(is_searched, route)) for route in routes):
            self.open(root)

    def set_folders(self, folders: list[Path]) -> None:
        self.folders = folders
        self.refresh()
        self._search = self._scheduler.spawn(self._search_folders())

    def refresh(self) -> None:
        """Opens the workspaces next to the editor's folders, and closes those that it has left."""
        wanted = {self.open(root) for folder in self.folders for root in find_roots_near(folder)}
        for key, opened in list(self._by_identity.items()):
            root = opened.project.root
            in_window = os.path.isdir(root) and any(root.is_relative_to(folder) for folder in self.folders)
            if opened.ready.is_set() and not (opened in wanted or opened.open or in_window):
                self._on_close(self._by_identity.pop(key))

    def search_if_due(self) -> None:
        if self._search and self._search.done() and perf_counter() > self._search_due:
            self._search = self._scheduler.spawn(self._search_folders())

    async def until_searched(self) -> None:
        if self._search:
            await asyncio.wait([self._search])

    def place_of(self, file: Path) -> tuple[OpenWorkspace, str] | None:
        """The workspace that a file is in, and its path from there."""
        if inside := split_at_root(file) or split_at_root(Path(os.path.realpath(file))):
            opened = self.open(inside[0])
            return opened, opened.project.spelt(inside[1])
        for opened in self.workspaces:
            if path := path_behind_link(opened.project.root, file):
                return opened, path
        return None

    def nearest(self, source_file: Path) -> OpenWorkspace | None:
        """The nearest workspace above the file or, if there is none, one in its repository."""
        if root := find_root(source_file):
            return self.open(root)
        return next(
            (opened for opened in self.workspaces if opened.project.sources.path_of(source_file)), None
        )

    async def _search_folders(self) -> None:
        started = perf_counter()
        for folder in self.folders:
            for root in await self._scheduler.run(find_roots_below(folder)):
                if folder in self.folders:
                    self.open(root)
        self._search_due = perf_counter() + (perf_counter() - started) * _REST_PER_SEARCH_SECOND
