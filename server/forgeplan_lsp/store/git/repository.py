"""Finds the git repository that contains a folder, and reads its objects. Nothing here writes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import compress
from pathlib import Path
from typing import Literal, NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.store.git.command import GitError as GitError
from forgeplan_lsp.store.git.command import find_git, run_git, without_filters
from forgeplan_lsp.store.programs import UntrustedError

Kind = Literal["file", "folder", "link", "submodule"]
_KINDS_BY_MODE: dict[bytes, Kind] = {b"040000": "folder", b"120000": "link", b"160000": "submodule"}
_MISSING_OBJECT = regex("promisor|lazy fetch|missing|unable to read|bad (tree )?object|not a tree object")
_FETCH_ALL = (
    "Run `git fetch --refetch --no-filter` (git 2.36 or later) or clone without `--filter`. "
    "In actions/checkout, remove `filter` and `sparse-checkout`."
)
_OPEN_BY_GIT_PATH = "Open the project under that path, or correct `core.worktree` in its git config."
# Git sets these for a hook. They are valid only in the folder where the hook starts.
_LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)


class _NoRepositoryError(GitError):
    """No folder in or above the project has a `.git`."""


class TreeEntry(NamedTuple):
    kind: Kind
    object_id: str


class Repository:
    def __init__(self, folder: Path, start: Path, environment: dict[str, str], *, inside: Path) -> None:
        """Opens the repository that git finds at `start`. Commands run in `folder`.

        `top` is spelled as in the path `inside` it, so that the caller's paths can be compared with it.
        """
        top, self.git_dir = (
            Path(os.fsdecode(run_git(start, environment, ["rev-parse", option])).removesuffix("\n")).resolve()
            for option in ("--show-toplevel", "--absolute-git-dir")
        )
        found = _same_folder_around(inside, top)
        if found is None:
            raise GitError(f"{inside} cannot be placed in git's working tree, {top}", _OPEN_BY_GIT_PATH)
        self.top = found
        # With these variables set, git does not search again from `folder`.
        self._environment = environment | {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.top)}
        self._folder = folder
        keys = os.fsdecode(run_git(start, environment, ["config", "--list", "--name-only", "-z"])).split("\0")
        self._options = without_filters(keys)
        self._is_partial = any(key.endswith((".promisor", ".partialclone")) for key in keys)

    def submodule(self, path: Path, commit: str) -> "Repository":
        """Returns the submodule that is checked out at `path`. It must contain the commit."""
        found = repository_of(path) if (path / ".git").exists() else None
        if found is None or not found.has(commit):
            name = path.relative_to(self.top).as_posix()
            raise GitError(
                f"the commit {commit[:12]} of the submodule {name} is missing",
                "Run `git submodule update --init`, then `git fetch` in it (with `--unshallow` if shallow).",
            )
        return found

    def commit(self, ref: str) -> str | None:
        """Returns the commit id of the ref, or None for HEAD before the branch's first commit."""
        if ref in ("HEAD", "@") and self._is_unborn():
            return None
        return self.line("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def entries(self, tree: str, *, recursive: bool = False) -> dict[str, TreeEntry]:
        entries = {}
        for line in self.run("ls-tree", "--full-tree", "-rz" if recursive else "-z", tree).split(b"\0")[:-1]:
            details, _, name = line.partition(b"\t")
            mode, _, object_id = details.split()
            entries[os.fsdecode(name)] = TreeEntry(_KINDS_BY_MODE.get(mode, "file"), object_id.decode())
        return entries

    def contents(self, entries: Iterable[TreeEntry], limit: int = limits.FILE_BYTES) -> Iterator[bytes]:
        """Yields each file's bytes. A file over the size limit is replaced by zeros, just over the limit."""
        object_ids = [entry.object_id for entry in entries]
        sizes = self._cat_file("--batch-check=%(objectsize)", object_ids).splitlines()
        if missing := next((line for line in sizes if not line.isdigit()), None):
            raise self._explained(GitError(f"the object {missing.split()[0].decode()} is missing"))
        fits = [int(size) <= limit for size in sizes]
        answers = BytesIO(self._cat_file("--batch=%(objectsize)", list(compress(object_ids, fits))))
        for is_read in fits:
            if is_read:
                yield answers.read(int(answers.readline()))
                answers.readline()
            else:
                yield bytes(limit + 1)

    def _cat_file(self, option: str, object_ids: list[str]) -> bytes:
        feed = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        return self.run("cat-file", option, feed=feed) if feed else b""

    def merge_base(self, commit: str) -> str | None:
        """Returns the merge base with HEAD. During a merge, MERGE_HEAD is included too."""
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
        try:
            return run_git(self._folder, self._environment, [*self._options, *arguments], feed)
        except GitError as error:
            raise self._explained(error) from None

    def _explained(self, error: GitError) -> GitError:
        if self._is_partial and _MISSING_OBJECT.search(str(error)):
            return GitError("this partial clone lacks files of earlier commits", _FETCH_ALL)
        return error


def repository_of(folder: Path) -> Repository:
    """Returns the innermost repository: the one that git finds from the folder, or the one in GIT_DIR."""
    named = _named_by_environment(folder)
    try:
        found = _found_from(folder)
    except GitError:
        if named is None:
            raise
        return named
    # If both are the same repository, the top that was found is right even after a hook's `cd`.
    if named and not is_same_folder(named.git_dir, found.git_dir) and named.top.is_relative_to(found.top):
        return named
    return found


@contextmanager
def repository_around(root: Path, *, own_history: bool = False) -> Iterator[Repository]:
    """Opens the repository of a .forgeplan folder. A git failure inside the block becomes a Refusal.

    If .forgeplan is a submodule, this opens the superproject, unless `own_history` is set.
    """
    try:
        # A linked .forgeplan belongs to the repository that the link is in, wherever it leads.
        found = repository_of(root.parent if root.is_symlink() else root)
        is_nested = found.top == root.resolve() and not own_history
        yield repository_of(root.parent) if is_nested and _is_submodule(root) else found
    except _NoRepositoryError:
        raise Refusal("This folder is not in a git repository.", "Run `git init`, then commit.") from None
    except UntrustedError:
        raise Refusal("git is not run in Restricted Mode.", "Trust this workspace to use it.") from None
    except OSError as error:
        if find_git() is None:
            raise Refusal("git is not installed.", "Install git, and put it on PATH.") from None
        raise Refusal(f"git cannot be run: {error.strerror}.", "Install git, and put it on PATH.") from None
    except GitError as error:
        advice = "Run this in a clone that git can read."
        raise Refusal(f"git cannot read this project: {error}.", error.advice or advice) from None


def _is_submodule(root: Path) -> bool:
    return _checkout_around(root.parent) is not None and (
        repository_of(root.parent).line("ls-files", "--stage", "--", root.name).startswith("160000")
    )


def _checkout_around(folder: Path) -> Path | None:
    """Returns the nearest folder that has a `.git`.

    Git's own search also accepts any folder with HEAD, objects/ and refs/, and uses its config.
    That is unsafe, because such a folder can be committed. A `.git` cannot.
    """
    real = folder.resolve()
    for top in (real, *real.parents):
        if os.path.isfile(top / ".git") or os.path.lexists(top / ".git/HEAD"):
            return top
    return None


def _found_from(folder: Path) -> Repository:
    top = _checkout_around(folder)
    if top is None:
        raise _NoRepositoryError("not a git repository")
    plain = {name: value for name, value in os.environ.items() if name not in _LOCATING_VARIABLES}
    # Fails for a damaged `.git`, which git's search would skip. GIT_DIR would bypass git's owner check.
    run_git(top, plain, ["rev-parse", "--resolve-git-dir", ".git"])
    return Repository(folder, top, plain, inside=folder)


def _named_by_environment(folder: Path) -> Repository | None:
    if "GIT_DIR" not in os.environ and "GIT_WORK_TREE" not in os.environ:
        return None
    with suppress(GitError):
        git_dir = os.environ.get("GIT_DIR") or str(_found_from(Path()).git_dir)
        named = Repository(Path(), Path(), {**os.environ, "GIT_DIR": git_dir}, inside=folder)
        # A server's hook has GIT_DIR=., which after a `cd` points to the checkout itself.
        if _same_folder_around(folder, named.git_dir) is None:
            return named
    return None


def is_same_folder(one: Path, other: Path) -> bool:
    """Compares by identity. Case, Unicode normalization and bind mounts give one folder several paths."""
    try:
        status = os.lstat(one)
        # A file system that has no inode numbers reports 0 for every file.
        return one == other or (status.st_ino != 0 and os.path.samestat(status, os.lstat(other)))
    except (OSError, ValueError):
        return False


def _same_folder_around(folder: Path, wanted: Path) -> Path | None:
    """Returns `folder` or the folder above it that is `wanted`."""
    real = folder.resolve()
    return next((around for around in (real, *real.parents) if is_same_folder(around, wanted)), None)


def as_utf8(path: str | bytes) -> str:
    """Patterns are UTF-8, so paths must be too, whatever the locale is."""
    return os.fsencode(path).decode(errors="surrogateescape")


def read_head_commit(folder: Path) -> str | None:
    """None outside a repository, before its first commit, or if git cannot be run."""
    try:
        return repository_of(folder).commit("HEAD")
    except (GitError, OSError):
        return None
