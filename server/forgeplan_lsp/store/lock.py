"""The lock that Forgeplan also takes before it writes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event
from time import monotonic

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.store.disk import match_owner

LOCK_SECONDS = 30.0
_CANCEL_CHECK_SECONDS = 0.05


class Cancelled(Exception):
    """The caller gave up, and nothing was written."""


@contextmanager
def writing(root: Path, cancel: Event | None = None) -> Iterator[None]:
    """Hold the workspace's lock, and turn a failed write into a refusal."""
    path = root / ".lock"
    if path.is_symlink():
        raise Refusal(f"The lock {path} is a symlink.", "Remove the link; a plain file is made in its place.")
    try:
        with _acquired(path, cancel or Event()):
            yield
    except OSError as error:
        raise Refusal(
            f"Cannot write {error.filename or f'in {root}'}: {error.strerror}.",
            "Check the folder's permissions and the free space, then try again.",
        ) from None


def _acquired(path: Path, cancel: Event) -> ExitStack:
    from filelock import FileLock, Timeout  # slow to import, and only writers need it

    lock = FileLock(
        path, _CANCEL_CHECK_SECONDS, poll_interval=0.01, fallback_to_soft=False, preserve_lock_file=True
    )
    is_new, deadline = not path.exists(), monotonic() + LOCK_SECONDS
    with ExitStack() as held:
        while not (lock.is_locked or cancel.is_set()):
            try:
                held.enter_context(lock)
            except Timeout:
                if monotonic() > deadline:
                    raise Refusal(
                        f"Another process has held the lock {path} for {LOCK_SECONDS:g} s.",
                        "Nothing was changed. Try again when the other Forgeplan command has finished.",
                    ) from None
        if cancel.is_set():
            raise Cancelled
        if is_new:
            match_owner(path, path.parent)
        return held.pop_all()
