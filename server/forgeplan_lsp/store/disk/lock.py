"""The write lock, shared with Forgeplan. Waiting for it is asynchronous and can be cancelled."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from time import monotonic

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.store.disk.boundary import Boundary
from forgeplan_lsp.store.disk.files import InUseError, make_folder, match_owner

LOCK_SECONDS = 30.0
WAITING = "Waiting for another Forgeplan command to release the workspace's lock"
_REPORT_WAIT_SECONDS = 0.5
_POLL_SECONDS = 0.01


@asynccontextmanager
async def locked(
    root: Path, pause: Callable[[float], Awaitable[None]], on_wait: Callable[[], None] | None = None
) -> AsyncIterator[None]:
    """Holds the lock, and turns a failed write into a Refusal."""
    from filelock import FileLock, Timeout  # slow to import, and only writers need it

    path, started = root / ".lock", monotonic()
    if path.is_symlink():
        raise Refusal(f"The lock {path} is a symlink.", "Delete the link, then try again.")
    is_new = not path.exists()
    lock = FileLock(path, blocking=False, fallback_to_soft=False, preserve_lock_file=True)
    with _refusing_failures(root):
        Boundary(root).require_folder_inside()
        make_folder(root)
        while not lock.is_locked:
            try:
                lock.acquire()
            except Timeout:
                _check_timeout(path, started)
                if on_wait and monotonic() - started > _REPORT_WAIT_SECONDS:
                    on_wait()
                    on_wait = None
                await pause(_POLL_SECONDS)
        try:
            if is_new:
                match_owner(path, root)
            yield
        finally:
            lock.release()


def _check_timeout(path: Path, started: float) -> None:
    if monotonic() - started > LOCK_SECONDS:
        raise Refusal(
            f"Another process has held the lock {path} for {LOCK_SECONDS:g} s.",
            "Nothing was changed. Try again when the other Forgeplan command has finished.",
        ) from None


@contextmanager
def _refusing_failures(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_in_use = isinstance(error, InUseError)
        advice = (
            "Close it in that program" if is_in_use else "Check the folder's permissions and the free space"
        )
        place = error.filename or f"in {root}"
        raise Refusal(f"Cannot write {place}: {error.strerror}.", f"{advice}, then try again.") from None
