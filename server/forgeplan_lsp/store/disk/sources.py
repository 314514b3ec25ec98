"""Reads the source files of the repository around a workspace, on demand."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.affected import read_affected_files
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.store.disk.files import read_bytes
from forgeplan_lsp.store.disk.locate import is_searched
from forgeplan_lsp.store.git.repository import GitError, Repository, repository_of

_LISTING_KEPT_SECONDS = 30


class Sources:
    """Paths are relative to the repository's root, or to the project folder if there is no repository.

    All methods except `top`, `path_of` and `text` may start git, so the server calls them in a worker thread.
    """

    def __init__(self, root: Path) -> None:
        self._project = root.parent
        self._listings: dict[str, list[str]] = {}
        self._matches: dict[Pattern, list[str]] = {}
        self._kept_until = 0.0

    @cached_property
    def top(self) -> Path:
        folders = (self._project, *self._project.parents)
        return next((folder for folder in folders if os.path.lexists(folder / ".git")), self._project)

    @cached_property
    def _real_top(self) -> Path:
        return self.top.resolve()

    def path_of(self, file: Path) -> str | None:
        """Returns the file's relative path, or None if it is outside the repository."""
        for place, top in ((Path(os.path.abspath(file)), self.top), (file.resolve(), self._real_top)):
            if place.is_relative_to(top):
                return place.relative_to(top).as_posix()
        return None

    def text(self, path: str) -> Text:
        """Returns the text. It is empty for a missing, binary or very large file, or one outside."""
        try:
            raw = read_bytes(self.top / path) if self.is_inside(path) else b""
        except OSError:
            return Text("")
        return Text("" if b"\0" in raw or len(raw) > limits.FILE_BYTES else raw.decode(errors="replace"))

    def unmatched(self, artifacts: Iterable[Artifact]) -> frozenset[Pattern]:
        """The paths under Affected Files of the active artifacts that match no file."""
        entries = (
            entry
            for artifact in artifacts
            if artifact.status == "active"
            for entry in read_affected_files(artifact)
        )
        missing: set[Pattern] = set()
        for _, readings in entries:
            if not (readings[0].is_past_limits or any(map(self.has_match, readings))):
                missing.update(readings)
        return frozenset(missing)

    def digests(self, artifacts: Iterable[Artifact]) -> dict[str, str]:
        """The digest of each file that one of the artifacts was imported from, if it still exists."""
        paths = {artifact.imported_from for artifact in artifacts if artifact.imported_from}
        return {path: self.text(path).digest for path in paths if self.is_inside(path)}

    def has_match(self, pattern: Pattern) -> bool:
        if pattern.path and (pattern.is_literal or pattern.path == f"{pattern.base}/**"):
            return self.is_inside(pattern.base)
        return any(self.matches(pattern))

    def matches(self, pattern: Pattern) -> Iterator[str]:
        """Yields the files on disk that match. Git lists a deleted file until its deletion is staged."""
        return (path for path in self._listed_matches(pattern) if os.path.lexists(self.top / path))

    def _listed_matches(self, pattern: Pattern) -> list[str]:
        if pattern.path is None or not self.is_inside(pattern.base):
            return []
        if time.monotonic() > self._kept_until:
            self._listings, self._matches = {}, {}
            self._kept_until = time.monotonic() + _LISTING_KEPT_SECONDS
        if os.path.isfile(self.top / pattern.base):
            return list(filter(pattern.matches, [pattern.base]))
        listings, matches = self._listings, self._matches  # another thread may replace them
        if pattern.base not in listings:
            listings[pattern.base] = self._files_under(pattern.base)
        if pattern not in matches:
            matches[pattern] = list(filter(pattern.matches, listings[pattern.base]))
        return matches[pattern]

    def entries(self, folder: str) -> list[str]:
        if not self.is_inside(folder):
            return []
        try:
            found = [
                entry.name + "/" * entry.is_dir()
                for entry in os.scandir(self.top / folder)
                if entry.name != ".git"
            ]
        except OSError:
            return []
        prefix = f"./{folder}/" if folder else "./"
        feed = os.fsencode("\0".join(prefix + name for name in found))
        ignored = set(self._git("check-ignore", "-z", "--stdin", feed=feed) or ())
        return sorted(name for name in found if prefix + name not in ignored)

    def naming(self, texts: Sequence[str]) -> list[str]:
        """Returns the files that may contain one of the texts, ignoring case."""
        searched = (part for text in texts for part in ("-e", text))
        found = self._git("grep", "-lIiFz", "--untracked", "--no-color", *searched)
        return self._files_under("") if self.repository is None else found or []

    def is_inside(self, path: str) -> bool:
        """Whether the path exists and no link leads it out of the repository."""
        place = self.top / path
        if not os.path.exists(place):
            return False
        real, top = Path(os.path.realpath(place)), self._real_top
        return real.is_relative_to(top) and not real.is_relative_to(top / ".git")

    def _files_under(self, base: str) -> list[str]:
        listed = self._git("ls-files", "-zco", "--exclude-standard", "--", f":(literal){base or '.'}")
        return sorted(self._walked(base)) if listed is None else listed

    def _walked(self, base: str) -> Iterator[str]:
        for parent, folders, names in os.walk(self.top / base):
            folders[:] = filter(is_searched, folders)
            yield from (Path(parent, name).relative_to(self.top).as_posix() for name in names)

    @cached_property
    def repository(self) -> Repository | None:
        try:
            return repository_of(self.top)
        except (GitError, OSError):
            return None

    def _git(self, *arguments: str, feed: bytes = b"") -> list[str] | None:
        """Returns the paths that git prints. None if git fails, which includes a search with no match."""
        if self.repository is None:
            return None
        try:
            return os.fsdecode(self.repository.run(*arguments, feed=feed)).split("\0")[:-1]
        except (GitError, OSError):
            return None
