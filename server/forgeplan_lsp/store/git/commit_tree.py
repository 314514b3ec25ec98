"""The file tree of one commit, including symbolic links and submodules."""

import os
from collections.abc import Iterable
from pathlib import Path

from forgeplan_lsp.store.git.repository import Repository, TreeEntry, is_same_folder

_MOST_LINKS_FOLLOWED = 40  # as in Linux


class CommitTree:
    """Paths are absolute. Pass a path through `resolve` before you use it with another method."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository, self._commit = repository, commit
        self._listings: dict[Path, dict[str, TreeEntry]] = {}
        self._submodules: dict[Path, Repository] = {}

    def resolve(self, path: Path) -> Path | None:
        """Follows symbolic links, and spells folders as the commit does. Returns None for a loop."""
        reached, ahead, links_followed = Path(), list(path.parts), 0
        while ahead and links_followed <= _MOST_LINKS_FOLLOWED:
            name = ahead.pop(0)
            step = reached.parent if name == ".." else self._as_committed(reached / name)
            if target := self._link_target(step):
                ahead[:0] = Path(target).parts
                links_followed += 1
            else:
                reached = step
        return None if ahead else reached

    def _as_committed(self, path: Path) -> Path:
        if self.entry(path):
            return path
        listing = self.listing(path.parent)
        folders = (path.parent / name for name in listing if listing[name].kind in ("folder", "submodule"))
        return next((it for it in (self._repository.top, *folders) if is_same_folder(path, it)), path)

    def covers(self, path: Path) -> bool:
        return path.is_relative_to(self._repository.top)

    def entry(self, path: Path) -> TreeEntry | None:
        if path == self._repository.top:
            return TreeEntry("folder", self._commit)
        if not path.is_relative_to(self._repository.top):
            return None
        return self.listing(path.parent).get(path.name)

    def listing(self, folder: Path) -> dict[str, TreeEntry]:
        if folder not in self._listings:
            entry = self.entry(folder)
            if entry is None or entry.kind not in ("folder", "submodule"):
                return {}
            if entry.kind == "submodule":
                self._submodules[folder] = self._repository_of(folder).submodule(folder, entry.object_id)
            self._listings[folder] = self._repository_of(folder).entries(entry.object_id)
        return self._listings[folder]

    def contents(self, files: Iterable[Path]) -> dict[Path, bytes]:
        by_repository: dict[Repository, dict[Path, TreeEntry]] = {}
        for file in files:
            by_repository.setdefault(self._repository_of(file), {})[file] = self.listing(file.parent)[
                file.name
            ]
        found: dict[Path, bytes] = {}
        for repository, entries in by_repository.items():
            found.update(zip(entries, repository.contents(entries.values()), strict=True))
        return found

    def _repository_of(self, path: Path) -> Repository:
        around = [folder for folder in self._submodules if path.is_relative_to(folder)]
        return self._submodules[max(around)] if around else self._repository

    def folders_named(self, name: str) -> list[Path]:
        listed = self._repository.line(
            "ls-tree", "--full-tree", "-r", "-d", "-z", "--name-only", self._commit
        )
        return [self._repository.top / path for path in listed.split("\0") if Path(path).name == name]

    def _link_target(self, path: Path) -> str | None:
        if entry := self.entry(path):
            return os.fsdecode(self.contents([path])[path]) if entry.kind == "link" else None
        # A link to a folder is often not committed, so use the link that is on disk.
        return os.readlink(path) if os.path.islink(path) and os.path.isdir(path) else None
