"""Reports the changes that the operating system sees in a workspace's folder."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path

log = logging.getLogger(__name__)

_STEP_MS = 20  # a change is reported after one step of quiet
_LONGEST_DELAY_MS = 200


class DiskWatch:
    def __init__(self, root: Path, on_change: Callable[[list[str]], None]) -> None:
        """`on_change` is called on the event loop, with paths from the root."""
        self._root, self._on_change = root, on_change
        self._folder = _inode(root)
        self._stop, self._listening = threading.Event(), threading.Event()
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=[loop], daemon=True).start()

    @property
    def is_listening(self) -> bool:
        return self._listening.is_set() and not self.has_lost_its_folder

    @property
    def has_lost_its_folder(self) -> bool:
        """Whether the folder was replaced. A watch stays with the old folder."""
        return _inode(self._root) != self._folder

    def stop(self) -> None:
        self._stop.set()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            from watchfiles import watch  # slow to import

            real = self._root.resolve()
            batches = watch(
                real,
                watch_filter=None,
                force_polling=False,  # on WSL 2, the default is to poll every file
                step=_STEP_MS,
                debounce=_LONGEST_DELAY_MS,
                stop_event=self._stop,
                rust_timeout=1000,
                yield_on_timeout=True,
            )
            for changes in batches:
                paths = {Path(os.path.relpath(file, real)).as_posix() for _, file in changes}
                if not self._listening.is_set():
                    paths.add(".")  # for changes made before the watch began
                    self._listening.set()
                if paths:
                    loop.call_soon_threadsafe(self._on_change, sorted(paths))
        except (OSError, RuntimeError) as error:
            log.info("Cannot watch %s, so changes show after the next sweep: %s", self._root, error)
        finally:
            self._listening.clear()


def _inode(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino
    except OSError:
        return None
