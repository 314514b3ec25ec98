"""Detects that HEAD or a ref may have changed, without starting git."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_STATE = ("HEAD", "MERGE_HEAD", "packed-refs", "shallow", "reftable", "index", "config")


def read_refs_stamp(root: Path) -> int:
    """Returns a number that changes with HEAD, the refs, the index or the config of the repository."""
    stamps = []
    for git_dir in _git_dirs(root):
        # Git replaces a ref by renaming a new file, which changes the time of its folder.
        ref_folders = [Path(folder) for folder, _, _ in os.walk(git_dir / "refs")]
        for path in (*ref_folders, *(git_dir / name for name in _STATE)):
            with suppress(OSError):
                status = os.stat(path)
                stamps.append((status.st_ino, status.st_mtime_ns))
    return hash(tuple(stamps))


def _git_dirs(root: Path) -> Iterator[Path]:
    """Yields the git folders around `root`. In a worktree or submodule, `.git` is a file with the path."""
    real = Path(os.path.realpath(root))
    for folder in dict.fromkeys((*root.parents, real, *real.parents)):
        git_dir = _named_in(folder / ".git") or folder / ".git"
        yield git_dir
        if shared := _named_in(git_dir / "commondir"):
            yield shared


def _named_in(file: Path) -> Path | None:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                name = os.fsdecode(stream.readline(4096)).removeprefix("gitdir:").strip()
            return None if "\0" in name else file.parent / name
    return None
