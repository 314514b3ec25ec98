"""The disk as a checkout of one commit would leave it, symbolic links included."""

import os
from pathlib import Path

from forgeplan_lsp.store.repository import Repository, TreeEntry

_MOST_LINKS_FOLLOWED = 40  # as in Linux


class CommitTree:
    """Paths are absolute. All but `resolve` expect one that `resolve` has given."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository, self._commit = repository, commit
        self._listings: dict[Path, dict[str, TreeEntry]] = {}

    def resolve(self, path: Path) -> Path | None:
        """Where the path led. None if its links went round in a circle."""
        reached, ahead, links_followed = Path(), list(path.parts), 0
        while ahead and links_followed <= _MOST_LINKS_FOLLOWED:
            name = ahead.pop(0)
            step = reached.parent if name == ".." else reached / name
            if target := self._link_target(step):
                ahead[:0] = Path(target).parts
                links_followed += 1
            else:
                reached = step
        return None if ahead else reached

    def covers(self, path: Path) -> bool:
        """Whether the commit has a say: not outside the repository, nor in a submodule."""
        if not path.is_relative_to(self._repository.top):
            return False
        entries = (self.entry(place) for place in (path, *path.parents))
        return not any(entry and entry.kind == "submodule" for entry in entries)

    def entry(self, path: Path) -> TreeEntry | None:
        if path == self._repository.top:
            return TreeEntry("folder", self._commit)
        if not path.is_relative_to(self._repository.top):
            return None
        return self.listing(path.parent).get(path.name)

    def listing(self, folder: Path) -> dict[str, TreeEntry]:
        if folder not in self._listings:
            entry = self.entry(folder)
            if entry is None or entry.kind != "folder":
                return {}
            self._listings[folder] = self._repository.entries(entry.object_id)
        return self._listings[folder]

    def folders_named(self, name: str) -> list[Path]:
        listed = self._repository.line(
            "ls-tree", "--full-tree", "-r", "-d", "-z", "--name-only", self._commit
        )
        return [self._repository.top / path for path in listed.split("\0") if Path(path).name == name]

    def _link_target(self, path: Path) -> str | None:
        if entry := self.entry(path):
            return os.fsdecode(next(self._repository.contents([entry]))) if entry.kind == "link" else None
        # A link to a folder is often kept out of git, so today's stands in for it.
        return os.readlink(path) if os.path.islink(path) and os.path.isdir(path) else None
