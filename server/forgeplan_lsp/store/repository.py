"""Which git repository holds a folder, and its objects. Nothing here writes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.store.programs import UntrustedError, run_program

Kind = Literal["file", "folder", "link", "submodule"]
_KINDS_BY_MODE: dict[bytes, Kind] = {b"040000": "folder", b"120000": "link", b"160000": "submodule"}
# No index is refreshed, and no monitor is run, which is a program that the repository's config may name.
_GIT = ("--no-optional-locks", "-c", "core.fsmonitor=false")
# Git sets these for a hook. They hold only for the folder that it starts the hook in.
_LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)


class GitError(Exception):
    """Git ran, and said no."""


class TreeEntry(NamedTuple):
    kind: Kind
    object_id: str
    size: int = 0


class Repository:
    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self._folder, self._environment = folder, environment
        self.top = Path(self.line("rev-parse", "--show-toplevel")).resolve()
        self.git_dir = Path(self.line("rev-parse", "--absolute-git-dir")).resolve()

    def commit(self, ref: str) -> str | None:
        """None for HEAD before the branch's first commit."""
        if ref in ("HEAD", "@") and self._is_unborn():
            return None
        return self.line("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def entries(self, tree: str) -> dict[str, TreeEntry]:
        entries = {}
        for line in self.run("ls-tree", "--full-tree", "--long", "-z", tree).split(b"\0")[:-1]:
            details, _, name = line.partition(b"\t")
            mode, _, object_id, size = details.split()
            kind = _KINDS_BY_MODE.get(mode, "file")
            entries[os.fsdecode(name)] = TreeEntry(
                kind, object_id.decode(), int(size) if size.isdigit() else 0
            )
        return entries

    def contents(self, entries: Iterable[TreeEntry]) -> Iterator[bytes]:
        wanted = "".join(f"{entry.object_id}\n" for entry in entries)
        answers = BytesIO(self.run("cat-file", "--batch", feed=wanted.encode()))
        while header := answers.readline():
            object_id, *_, size = header.decode().split()
            if size == "missing":
                raise GitError(f"the object {object_id} is missing")
            yield answers.read(int(size))
            answers.readline()

    def merge_base(self, commit: str) -> str | None:
        """With HEAD and, during a merge, with what is being merged in too."""
        merging = ["MERGE_HEAD"] if (self.git_dir / "MERGE_HEAD").exists() else []
        try:
            return self.line("merge-base", commit, "HEAD", *merging)
        except GitError:
            return None

    def has(self, ref: str) -> bool:
        try:
            return self.commit(ref) is not None
        except GitError:
            return False

    @property
    def is_shallow(self) -> bool:
        return self.line("rev-parse", "--is-shallow-repository") == "true"

    def _is_unborn(self) -> bool:
        try:
            self.run("rev-parse", "--verify", "--quiet", "HEAD")
        except GitError:
            return bool(self.line("symbolic-ref", "--quiet", "HEAD"))
        return False

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        command = [*_GIT, "-C", str(self._folder), *arguments]
        run = run_program("git", command, feed=feed, environment=self._environment)
        if run.returncode:
            raise GitError(os.fsdecode(run.stderr).strip().removeprefix("fatal: "))
        return run.stdout


def repository_of(folder: Path) -> Repository:
    """The innermost one: that which git finds from the folder, or that which the environment names."""
    named = _named_by_environment(folder)
    plain = {name: value for name, value in os.environ.items() if name not in _LOCATING_VARIABLES}
    try:
        found = Repository(folder, plain)
    except GitError:
        if named is None:
            raise
        return named
    # For one and the same repository, the top that was found is right even after a hook's `cd`.
    if named and named.git_dir != found.git_dir and named.top.is_relative_to(found.top):
        return named
    return found


@contextmanager
def repository_around(root: Path) -> Iterator[Repository]:
    """That of a .forgeplan folder. Whatever goes wrong with git inside the block is a refusal."""
    try:
        # A linked .forgeplan belongs to the repository that the link is in, wherever it leads.
        yield repository_of(root.parent if root.is_symlink() else root)
    except UntrustedError:
        raise Refusal("git is not run in Restricted Mode.", "Trust this workspace to use it.") from None
    except OSError as error:
        raise Refusal(f"git cannot be run: {error.strerror}.", "Install git, and put it on PATH.") from None
    except GitError as error:
        advice = "Run this in a clone that git can read. If there is none yet, `git init` and commit."
        raise Refusal(f"git cannot read this project: {error}.", advice) from None


def _named_by_environment(folder: Path) -> Repository | None:
    if "GIT_DIR" in os.environ or "GIT_WORK_TREE" in os.environ:
        with suppress(GitError):
            named = Repository(Path(), dict(os.environ))
            if folder.is_relative_to(named.top):
                return named
    return None
