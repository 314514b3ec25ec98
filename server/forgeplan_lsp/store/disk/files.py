"""Reads and writes single files safely."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import TypeVar

from forgeplan_lsp.engine import limits
from forgeplan_lsp.store.disk.spelling import fold_name

# Opening a FIFO would otherwise wait for a writer forever.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_WRITE_RETRY_SECONDS = 3.0
_READ_RETRY_SECONDS = 0.05  # short, because every sweep retries each unreadable file
_PAUSE_SECONDS = 0.01

Result = TypeVar("Result")


class InUseError(PermissionError):
    """Windows will not replace, move or delete a file that a program has open."""


def read_bytes(path: str | Path, limit: int = limits.FILE_BYTES) -> bytes:
    """Returns a regular file's content, up to one byte more than the size limit. Raises OSError."""
    with open_regular_file(path) as (file, status):
        return file.read(limit + 1) if status.st_size > limit else file.readall()


@contextmanager
def open_regular_file(path: str | Path) -> Iterator[tuple[FileIO, os.stat_result]]:
    """Opens a file for reading, and never waits on a pipe or a device. Raises OSError."""
    descriptor = _with_retries(lambda: os.open(path, _READ_FLAGS), _READ_RETRY_SECONDS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "Not a regular file")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            yield file, status
    finally:
        os.close(descriptor)


def write_atomically(path: Path, content: bytes) -> None:
    """Leaves either the old or the new content, even after a crash. The caller must hold the lock."""
    # The name is fixed, so that the next write removes a file left by a killed process.
    temporary = path.with_name(".forgeplan-lsp.tmp")
    try:
        remove(temporary)
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        match_owner(temporary, path if path.exists() else path.parent)
        with suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(path.stat().st_mode))
        _while_in_use(path, lambda: temporary.replace(path))
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    # Ignore errors: the file is written, and Windows and some network disks cannot sync a folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def move(source: Path, destination: Path) -> None:
    _while_in_use(source, lambda: source.rename(destination))


def remove(path: Path) -> None:
    _while_in_use(path, lambda: path.unlink(missing_ok=True))


def _while_in_use(path: Path, action: Callable[[], object]) -> None:
    try:
        _with_retries(action, _WRITE_RETRY_SECONDS)
    except PermissionError as error:
        if sys.platform == "win32":
            raise InUseError(error.errno, "Another program has it open", str(path)) from None
        raise


def _with_retries(action: Callable[[], Result], seconds: float) -> Result:
    """Retries on Windows, which denies access while another program has the file open."""
    deadline = time.monotonic() + seconds
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(_PAUSE_SECONDS)
    return action()


def make_folder(path: Path) -> None:
    if not path.exists():
        path.mkdir(exist_ok=True)
        match_owner(path, path.parent)


def match_owner(path: Path, model: Path) -> None:
    """Copies the owner of `model`, so that a file written by root still belongs to the user."""
    if sys.platform == "win32":
        return
    status = model.stat()
    # Only root can change the owner, but any user can set the group.
    with suppress(OSError):
        os.chown(path, status.st_uid if os.geteuid() == 0 else -1, status.st_gid, follow_symlinks=False)


def is_taken(path: Path, by_other_than: Path | None) -> bool:
    """Whether another file has this path. If the disk ignores case, two names can be one file."""
    if not os.path.lexists(path):
        return False
    differs_only_in_case = by_other_than and fold_name(by_other_than.name) == fold_name(path.name)
    return not differs_only_in_case or path.name in os.listdir(path.parent)


def is_writable(path: Path) -> bool:
    # Check the mode too, because root can write to a read-only file.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
