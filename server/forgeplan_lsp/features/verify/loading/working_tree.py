"""The source files on disk, as the checks of evidence packs see them."""

import os
import posixpath
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.verify.file_checks import SourceFiles, UnreadableError
from forgeplan_lsp.store.disk.files import read_bytes
from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.disk.spelling import fold_name
from forgeplan_lsp.store.git.repository import GitError, Repository, as_utf8, repository_of
from forgeplan_lsp.store.programs import UntrustedError

_ENTRY = regex(r"(?:\? |(?P<tag>\w) (?P<mode>\d+) \w+ \d\t)(?P<path>[^\0]+)\0")
_SUBMODULE_MODE = "160000"
_SKIPPED_TAG = "S"


def open_working_tree(sources: Sources, packs: Iterable[Artifact]) -> SourceFiles:
    """Lists the files for one verification of the packs. It starts git only if they have a file check."""
    has_file_check = any(check.file for pack in packs for check in pack.checks)
    return list_files(sources) if has_file_check else SourceFiles(())


def list_files(sources: Sources, only: Sequence[str] = ()) -> SourceFiles:
    """With `only`, other files may be left out, which is much faster in a large repository."""
    return _WorkingTree(sources, only)


class _WorkingTree(SourceFiles):
    def __init__(self, sources: Sources, only: Sequence[str]) -> None:
        self._top = Path(os.path.realpath(sources.top))
        self._not_checked_out: set[str] = set()
        unlisted: dict[str, str] = {}
        is_repository = os.path.lexists(self._top / ".git")
        if not is_repository:
            self._listed = set(self._on_disk(unlisted))
        elif only and sources.repository:
            self._listed = set(self._known_to_git("", unlisted, sources.repository, self._pathspecs(only)))
        else:
            self._listed = set(self._known_to_git("", unlisted))
        super().__init__(self._listed, unlisted)

    def exists(self, path: str) -> bool:
        """A link counts only if it leads to a listed file, so it cannot expose an ignored or outside one."""
        real = Path(os.path.realpath(self._place(path)))
        if not real.is_relative_to(self._top):
            return False
        target = as_utf8(real.relative_to(self._top).as_posix())
        # On Windows, the real path has the letter case of the disk, which may not be git's.
        if target not in self._listed and not (
            sys.platform == "win32" and fold_name(target) == fold_name(path)
        ):
            return False
        try:
            return real.is_file() or path in self._not_checked_out
        except OSError:
            return True  # reading it reports the error

    def read(self, path: str) -> bytes:
        try:
            return read_bytes(self._place(path), limits.CHECKED_FILE_BYTES)
        except OSError as error:
            is_left_out = path in self._not_checked_out
            raise UnreadableError("it is not checked out" if is_left_out else error.strerror) from None

    def _place(self, path: str) -> Path:
        return self._top / os.fsdecode(path.encode(errors="surrogateescape"))

    def _on_disk(self, unlisted: dict[str, str]) -> Iterator[str]:
        """Without a repository, nothing says that a file is ignored."""

        def relative(place: str) -> str:
            return as_utf8("/".join(Path(place).relative_to(self._top).parts))

        def note(error: OSError) -> None:
            folder = relative(error.filename)
            unlisted[folder] = f"The folder {printable(folder)} was not read: {error.strerror}."

        for parent, folders, names in os.walk(self._top, onerror=note):
            folders[:] = (name for name in folders if name != ".git")
            folder = relative(parent)
            yield from (posixpath.join(folder, as_utf8(name)) for name in names)

    def _pathspecs(self, paths: Sequence[str]) -> set[str]:
        """What git must list to judge these files: the targets of links too, and a submodule as a whole."""
        places = {self._place(path) for path in paths}
        places |= {Path(os.path.realpath(place)) for place in places}
        folders = {folder for place in places for folder in place.parents}
        places |= {folder for folder in folders if os.path.lexists(folder / ".git")}
        inside = (place for place in places if self._top in place.parents)
        return {f":(literal){place.relative_to(self._top).as_posix()}" for place in inside}

    def _known_to_git(
        self,
        folder: str,
        unlisted: dict[str, str],
        repository: Repository | None = None,
        pathspecs: Iterable[str] = (),
    ) -> Iterator[str]:
        """Yields the tracked and untracked files, including those of submodules, except ignored files."""
        try:
            listing = (repository or repository_of(self._place(folder))).run(
                "ls-files", "-zcot", "--stage", "--exclude-standard", "--", *pathspecs
            )
        except UntrustedError:
            unlisted[folder] = "Files are not checked in Restricted Mode."
            return
        except (GitError, OSError) as error:
            unlisted[folder] = f"git cannot list the files: {printable(str(error))}."
            return
        for entry in _ENTRY.finditer(as_utf8(listing)):
            path = f"{folder}/{entry['path']}" if folder else entry["path"]
            if entry["mode"] != _SUBMODULE_MODE:
                if entry["tag"] == _SKIPPED_TAG:
                    self._not_checked_out.add(path)
                yield path
            elif self._is_checked_out(path):
                yield from self._known_to_git(path, unlisted)
            else:
                unlisted[path] = f"The submodule {printable(path)} is not checked out."

    def _is_checked_out(self, submodule: str) -> bool:
        place = self._place(submodule)
        return os.path.realpath(place) == str(place) and os.path.exists(place / ".git")
