"""Reading and writing single files, safely."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from forgeplan_lsp.disk.spelling import folded
from forgeplan_lsp.engine import limits

# Opening a FIFO would otherwise wait for a writer for ever.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_PATIENCE_SECONDS = 3.0
_READING_PATIENCE_SECONDS = 0.05  # a file that may really not be read is tried at every look at the disk
_RETRY_SECONDS = 0.01

Result = TypeVar("Result")


class InUseError(PermissionError):
    """Windows will not replace, move or delete a file that a program has open."""


def read_bytes(path: str | Path) -> bytes:
    """A regular file's content, up to one byte past the size limit. Raises OSError."""
    descriptor = _patiently(lambda: os.open(path, _READ_FLAGS), _READING_PATIENCE_SECONDS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "Not a regular file")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.read(limits.FILE_BYTES + 1) if status.st_size > limits.FILE_BYTES else file.readall()
    finally:
        os.close(descriptor)


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever happens, the file is left as it was or as given. The caller holds the workspace's lock."""
    # One fixed name, so that what a killed process left behind is cleared by the next write.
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
    # The write has happened. Windows and some network disks cannot sync a folder.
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
        _patiently(action, _PATIENCE_SECONDS)
    except PermissionError as error:
        if sys.platform == "win32":
            raise InUseError(error.errno, "Another program has it open", str(path)) from None
        raise


def _patiently(action: Callable[[], Result], seconds: float) -> Result:
    """On Windows, access is denied for as long as a reader, an indexer or a virus scanner holds the file."""
    deadline = time.monotonic() + seconds
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(_RETRY_SECONDS)
    return action()


def make_folder(path: Path) -> None:
    if not path.exists():
        path.mkdir(exist_ok=True)
        match_owner(path, path.parent)


def match_owner(path: Path, model: Path) -> None:
    """What root writes, as it does in a container or a hook, must stay its user's."""
    if sys.platform == "win32":
        return
    status = model.stat()
    # Only root may give a file away, but anyone may keep its group.
    with suppress(OSError):
        os.chown(path, status.st_uid if os.geteuid() == 0 else -1, status.st_gid, follow_symlinks=False)


def is_taken(path: Path, by_other_than: Path | None) -> bool:
    """Where case is ignored, a file's new name may lead to that file itself."""
    if not os.path.lexists(path):
        return False
    is_respelling = by_other_than and folded(by_other_than.name) == folded(path.name)
    return not is_respelling or path.name in os.listdir(path.parent)


def is_writable(path: Path) -> bool:
    # The mode is checked too, since root may write where the owner has said not to.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
