"""Uses git blame to tell a rename which of two artifacts with the same id a line refers to."""

import re
from functools import cached_property
from pathlib import Path

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.store.git.repository import GitError, Repository, repository_of

_UNCOMMITTED = ""
_BLAMED_LINE = regex(rb"^([0-9a-f]{40,64}) [0-9]+ [0-9]+", re.MULTILINE)


class Blame:
    """Outside a repository, or without git, `came_with` is always False."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._blames: dict[str, list[str]] = {}
        self._additions: dict[str, str] = {}
        self._ancestry: dict[tuple[str, str], bool] = {}

    @cached_property
    def _repository(self) -> Repository:
        return repository_of(self._root)

    def came_with(self, artifact: Artifact, twins: list[Artifact], file: Artifact, line: int) -> bool:
        """Whether the line was added with the artifact, or while no other artifact had its id."""
        try:
            written = next(iter(self._blame(file)[line:]), None)
            added, twins_added = self._addition(artifact), [self._addition(twin) for twin in twins]
            if written is None or written in twins_added:
                return False
            if written == added:
                return True
            return self._precedes(added, written) and not any(
                self._precedes(twin_added, written) for twin_added in twins_added
            )
        except (GitError, OSError):
            return False

    def _location(self, artifact: Artifact) -> str:
        return str((self._root / artifact.path).resolve())

    def _addition(self, artifact: Artifact) -> str:
        if artifact.path not in self._additions:
            # Files made from one template are similar, so git may report a new file as a copy.
            options = ("-1", "--follow", "--diff-filter=AC", "--format=%H", "--no-patch")
            self._additions[artifact.path] = self._repository.line(
                "log", *options, "--", self._location(artifact)
            )
        return self._additions[artifact.path]

    def _blame(self, file: Artifact) -> list[str]:
        if file.path not in self._blames:
            commits = [_UNCOMMITTED] * len(file.text.line_starts)
            if self._addition(file) != _UNCOMMITTED:
                options = ("--porcelain", "-w", "--no-textconv", "--no-ignore-revs-file", "--contents", "-")
                blamed = self._repository.run("blame", *options, "--", self._location(file), feed=file.raw)
                commits = [
                    commit.decode() if commit.strip(b"0") else _UNCOMMITTED
                    for commit in _BLAMED_LINE.findall(blamed)
                ]
            self._blames[file.path] = commits
        return self._blames[file.path]

    def _precedes(self, earlier: str, later: str) -> bool:
        if _UNCOMMITTED in (earlier, later):
            return later == _UNCOMMITTED
        if (earlier, later) not in self._ancestry:
            self._ancestry[earlier, later] = not self._repository.line(
                "rev-list", "-1", earlier, f"^{later}", "--"
            )
        return self._ancestry[earlier, later]
