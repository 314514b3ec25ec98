"""The only place that starts another program. In an untrusted workspace, none is started."""

import errno
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # it takes time to import, and most commands start no program
    from subprocess import CompletedProcess

# Trust applies to a whole editor window, and each window has its own server process.
_trusted = True


class UntrustedError(PermissionError):
    """The user has not trusted the workspace."""


def set_trusted(trusted: bool) -> None:
    global _trusted
    _trusted = trusted


def is_trusted() -> bool:
    return _trusted


def find_program(name: str) -> str | None:
    """Finds a program by its absolute path, or in the absolute entries of PATH, so never in the workspace."""
    import shutil

    # Windows runs a .bat or .cmd file through a shell, which would interpret the arguments.
    file = f"{name}.exe" if sys.platform == "win32" and not name.lower().endswith(".exe") else name
    candidates = [file] if os.path.isabs(file) else [os.path.join(folder, file) for folder in _search_path()]
    return next(filter(shutil.which, candidates), None)


def run_program(
    name: str,
    arguments: Sequence[str],
    *,
    folder: Path | None = None,
    feed: bytes = b"",
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> "CompletedProcess[bytes]":
    """Runs a program and captures its output. Raises OSError, including UntrustedError and TimeoutError."""
    import subprocess

    if not _trusted:
        raise UntrustedError(errno.EACCES, "The workspace is not trusted")
    program = find_program(name)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, f"{name} is not on PATH")
    # The program's own children must not be looked for in the current folder either.
    safe_search = {"PATH": os.pathsep.join(_search_path()), "NoDefaultCurrentDirectoryInExePath": "1"}
    variables = {**(os.environ if environment is None else environment), **safe_search}
    try:
        return subprocess.run(
            [program, *arguments], cwd=folder, input=feed, capture_output=True, env=variables, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(errno.ETIMEDOUT, f"{name} did not finish in {timeout:g} seconds") from None


def _search_path() -> list[str]:
    entries = (entry.strip('"') for entry in os.get_exec_path())
    return list(filter(os.path.isabs, entries))
