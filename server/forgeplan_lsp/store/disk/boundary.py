"""Decides which symbolic links to follow. A link in a clone must not expose the user's other files."""

import errno
import os
from pathlib import Path

from forgeplan_lsp.engine.file_roles import LEADS_OUTSIDE, OTHER_TYPE, SUFFIXES
from forgeplan_lsp.store.disk.files import read_bytes
from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.git.repository import GitError, repository_of
from forgeplan_lsp.store.programs import is_trusted

_COMMITTED = "is a committed symbolic link that leads outside the repository"
_UNTRACK = "If you created it, untrack it with `git rm --cached`"


class Boundary:
    """Paths are relative to the .forgeplan folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # Whether each link that leads outside is committed, by the link and its target.
        self._committed: dict[tuple[Path, str], bool] = {}

    @property
    def has_outside_links(self) -> bool:
        return bool(self._committed)

    def recheck_links(self) -> None:
        """Asks git again, since a link may have been committed or untracked."""
        for link, target in list(self._committed):
            self._committed[link, target] = self._came_with_repository(link)

    def read(self, path: str) -> bytes:
        self.require_inside(path)
        return read_bytes(f"{self._root}/{path}")

    def require_inside(self, path: str) -> None:
        """Raises OSError if the file is behind a link that must not be followed."""
        self.require_folder_inside(path.rpartition("/")[0])
        location = f"{self._root}/{path}"
        if not os.path.islink(location):
            return
        target, suffix = Path(os.path.realpath(location)), Path(path).suffix
        if not self._is_inside(target, self._root, Path(location).parent):
            raise OSError(errno.EACCES, LEADS_OUTSIDE, location)
        # The repository also contains untracked secrets, such as `.env`.
        if os.path.isfile(target) and target.suffix.lower() not in SUFFIXES.get(suffix, ()):
            raise OSError(errno.EACCES, OTHER_TYPE, location)

    def require_folder_inside(self, folder: str = "") -> None:
        """Raises OSError for a committed link to a folder outside. Users' own links may lead anywhere."""
        if os.path.islink(self._root) and not self._is_inside(self._root):
            self._require_users_own(self._root)
        link = f"{self._root}/{folder}"
        if folder and os.path.islink(link) and not self._is_inside(Path(link), self._root):
            self._require_users_own(Path(link))

    def _is_inside(self, place: Path, *also_allowed: Path) -> bool:
        real = Path(os.path.realpath(place))
        folders = (Path(os.path.realpath(allowed)) for allowed in (*also_allowed, Sources(self._root).top))
        routes = (real.relative_to(folder).parts for folder in folders if real.is_relative_to(folder))
        return any(".git" not in map(str.lower, route) for route in routes)

    def _require_users_own(self, link: Path) -> None:
        if not is_trusted():
            raise OSError(errno.EACCES, f"{LEADS_OUTSIDE}, and the workspace is not trusted", str(link))
        key = link, os.readlink(link)
        if key not in self._committed:
            self._committed[key] = self._came_with_repository(link)
        if self._committed[key]:
            raise OSError(errno.EACCES, f"{link.name} {_COMMITTED}. {_UNTRACK}", str(link))

    def _came_with_repository(self, link: Path) -> bool:
        try:
            repository = repository_of(link.parent)
            location = link.parent.resolve() / link.name
            is_tracked = bool(repository.run("ls-files", "--", f":(literal){location}"))
            # In a repository with no remote, only its owner can have committed the workspace's link.
            return is_tracked and (link != self._root or bool(repository.run("remote")))
        except (GitError, OSError):
            return False
