"""Runs git so that it starts no other program, fetches nothing, and ignores settings that change output."""

import errno
import os
import re
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.store.programs import find_program, run_program

OLDEST_VERSION = (2, 30)
_APPLE_LAUNCHER = "/usr/bin/git"
_XCODE_SELECT = "/usr/bin/xcode-select"
_asking_version = threading.Lock()
_FIXED_SETTINGS = (
    # These start programs. Before git 2.36, core.fsmonitor=false would run `false`.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    # These change what is printed.
    "color.ui=never",
    "color.grep=never",
    "diff.algorithm=myers",
    "diff.indentHeuristic=true",
    f"diff.orderFile={os.devnull}",  # Git for Windows before 2.41 looks for /dev/null in its own folder
    "diff.relative=false",
    "diff.renameLimit=1000",
    "grep.column=false",
    "grep.fullName=false",
    "grep.lineNumber=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "submodule.recurse=false",
)
_FIXED_VARIABLES = {
    # Keeps a partial clone from fetching missing objects. Older git versions know only the second.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LANGUAGE": "en",
}
_IGNORED_VARIABLES = regex(r"GIT_(CONFIG|DIFF_OPTS|EXTERNAL_DIFF|\w+_PATHSPECS)")


class GitError(Exception):
    """A git command failed."""

    def __init__(self, message: str, advice: str | None = None) -> None:
        super().__init__(message)
        self.advice = advice


def find_git() -> str | None:
    """The extension sets FORGEPLAN_LSP_GIT to the git that VS Code uses."""
    chosen = os.environ.get("FORGEPLAN_LSP_GIT", "")
    return (find_program(chosen) if os.path.isabs(chosen) else None) or find_program("git")


def run_git(
    folder: Path, environment: Mapping[str, str], arguments: Sequence[str], feed: bytes = b""
) -> bytes:
    program = find_git() or "git"
    _require_working(program)
    settings = [part for setting in _FIXED_SETTINGS for part in ("-c", setting)]
    command = ["--no-pager", "--no-optional-locks", *settings, "-C", str(folder), *arguments]
    kept = {name: value for name, value in environment.items() if not _IGNORED_VARIABLES.fullmatch(name)}
    done = run_program(program, command, feed=feed, environment=kept | _FIXED_VARIABLES)
    if done.returncode:
        raise GitError(os.fsdecode(done.stderr).strip().removeprefix("fatal: "))
    return done.stdout


def without_filters(config_keys: Sequence[str]) -> list[str]:
    """Returns options that turn off every configured filter. Git has no single option for that."""
    filters = sorted({key.rpartition(".")[0] for key in config_keys if key.startswith("filter.")})
    if any("=" in name for name in filters):
        raise GitError("a filter with `=` in its name cannot be turned off", "Rename it in your git config.")
    values = ("clean=", "smudge=", "process=", "required=false")
    return [part for name in filters for value in values for part in ("-c", f"{name}.{value}")]


def _require_working(program: str) -> None:
    if sys.platform == "darwin" and program == _APPLE_LAUNCHER:
        _require_apple_tools()
    with _asking_version:
        answer = _ask_version(program, os.path.getmtime(program) if os.path.isabs(program) else None)
    if answer is None:
        raise OSError(errno.ENOEXEC, f"`{program} version` failed")
    found = re.search(rb"(\d+)\.(\d+)", answer)
    if found and (int(found[1]), int(found[2])) < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise GitError(f"git {found[0].decode()} is too old", f"Install git {oldest} or later.")


@cache
def _require_apple_tools() -> None:
    """Without them, Apple's git opens an installer at every start. Only a success is cached."""
    if run_program(_XCODE_SELECT, ["--print-path"]).returncode:
        raise OSError(errno.ENOENT, "Apple's Command Line Tools are not installed")


@cache
def _ask_version(program: str, _modified: float | None) -> bytes | None:
    """A git that fails is not started again until its file changes."""
    done = run_program(program, ["version"])
    return None if done.returncode else done.stdout
