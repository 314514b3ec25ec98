"""Detects that the editor's process has ended, even if the server's input stays open."""

import asyncio
import os
import sys
from collections.abc import Callable
from pathlib import Path

_POLL_SECONDS = 1.0


def watch_process(pid: int | None, on_end: Callable[[], None]) -> None:
    # A process that cannot be seen now is on another machine, or outside our container.
    if pid is None or pid <= 0 or not _is_running(pid):
        return

    def check() -> None:
        if _is_running(pid):
            asyncio.get_running_loop().call_later(_POLL_SECONDS, check)
        else:
            on_end()

    asyncio.get_running_loop().call_later(_POLL_SECONDS, check)


def _is_running(pid: int) -> bool:
    try:
        return not _has_ended(pid)
    except PermissionError:  # it belongs to another user
        return True
    except OSError:
        return False


if sys.platform == "win32":
    import _winapi

    def _has_ended(pid: int) -> bool:
        # On Windows, os.kill(pid, 0) would terminate the editor.
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
        try:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_OBJECT_0
        finally:
            _winapi.CloseHandle(handle)

else:

    def _has_ended(pid: int) -> bool:
        os.kill(pid, 0)
        return _is_zombie(pid)

    def _is_zombie(pid: int) -> bool:
        """Whether the process has ended but its parent has not collected it. Works only on Linux."""
        try:
            status = Path(f"/proc/{pid}/status").read_bytes()
        except OSError:
            return False
        return b"\nState:\tZ" in status
