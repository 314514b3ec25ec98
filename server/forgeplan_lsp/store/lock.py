"""The lock that Forgeplan also takes before it writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forgeplan_lsp.engine.refusal import Refusal

LOCK_SECONDS = 30.0


@contextmanager
def writing(root: Path) -> Iterator[None]:
    """Hold the workspace's lock, and turn a failed write into a refusal."""
    from filelock import FileLock, Timeout  # slow to import, and only writers need it

    path = root / ".lock"
    try:
        if path.is_symlink():
            raise Refusal(
                f"The lock {path} is a symlink.", "Remove the link; a plain file is made in its place."
            )
        with FileLock(
            path, LOCK_SECONDS, poll_interval=0.01, fallback_to_soft=False, preserve_lock_file=True
        ):
            yield
    except Timeout:
        raise Refusal(
            f"Another process has held the lock {path} for {LOCK_SECONDS:g} s. Nothing was changed.",
            "Wait for the other Forgeplan command to finish, then try again.",
        ) from None
    except OSError as error:
        raise Refusal(
            f"Cannot write {error.filename or f'in {root}'}: {error.strerror}.",
            "Check the folder's permissions and the free space, then try again.",
        ) from None
