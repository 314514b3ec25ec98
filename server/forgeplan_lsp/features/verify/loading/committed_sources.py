"""The source files of a commit, as the checks of evidence packs see them."""

import os
from bisect import bisect_left
from collections.abc import Iterator

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.features.verify.file_checks import SourceFiles, UnreadableError
from forgeplan_lsp.store.git.commit_tree import CommitTree
from forgeplan_lsp.store.git.repository import GitError, Repository, TreeEntry, as_utf8

_FILES_PER_BATCH = 64
_LFS_POINTER = b"version https://git-lfs."


class CommittedSources(SourceFiles):
    def __init__(self, repository: Repository, commit: str) -> None:
        self._top, self._tree = repository.top, CommitTree(repository, commit)
        self._entries: dict[str, tuple[Repository, TreeEntry]] = {}
        self._read_order: list[str] = []
        self._batch: dict[str, bytes] = {}
        unlisted: dict[str, str] = {}
        self._list(repository, commit, "", unlisted)
        super().__init__(self._entries, unlisted)

    def exists(self, path: str) -> bool:
        return self._target(path) in self._entries

    def matching(self, pattern: Pattern) -> Iterator[str]:
        self._read_order = list(super().matching(pattern))
        return iter(self._read_order)

    def read(self, path: str) -> bytes:
        if path not in self._batch:
            try:
                self._batch = self._read_from(path)
            except GitError as error:
                raise UnreadableError(str(error)) from None
        if self._batch[path].startswith(_LFS_POINTER):
            raise UnreadableError("it is stored in Git LFS")
        return self._batch[path]

    def _read_from(self, first: str) -> dict[str, bytes]:
        """Also reads the next matching files, because starting git takes longer than reading one."""
        repository, _ = self._entries[self._target(first)]
        start = bisect_left(self._read_order, first)
        paths = [first, *self._read_order[start + 1 : start + _FILES_PER_BATCH]]
        located = {path: self._entries[self._target(path)] for path in paths}
        entries = {path: entry for path, (owner, entry) in located.items() if owner is repository}
        contents = repository.contents(entries.values(), limits.CHECKED_FILE_BYTES)
        return dict(zip(entries, contents, strict=True))

    def _target(self, path: str) -> str:
        """Follows a symbolic link. Returns "" if it leads nowhere in the repository."""
        if self._entries[path][1].kind != "link":
            return path
        place = self._tree.resolve(self._top / os.fsdecode(path.encode(errors="surrogateescape")))
        return as_utf8(place.relative_to(self._top).as_posix()) if place and self._tree.covers(place) else ""

    def _list(self, repository: Repository, commit: str, prefix: str, unlisted: dict[str, str]) -> None:
        for name, entry in repository.entries(commit, recursive=True).items():
            path = prefix + name
            if entry.kind != "submodule":
                self._entries[as_utf8(path)] = repository, entry
                continue
            try:
                if os.path.realpath(self._top / path) != str(self._top / path):
                    raise GitError("a submodule was replaced by a link")
                submodule = repository.submodule(self._top / path, entry.object_id)
                self._list(submodule, entry.object_id, f"{path}/", unlisted)
            except GitError as error:
                unlisted[as_utf8(path)] = str(error)
