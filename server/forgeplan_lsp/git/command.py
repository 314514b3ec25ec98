"""Runs git so that it starts no other program, fetches nothing, and ignores settings that change output."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.programs import find_program, run_program

OLDEST_VERSION = (2, 30)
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
    "diff.orderFile=/dev/null",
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


def run_git(
    folder: Path, environment: Mapping[str, str], arguments: Sequence[str], feed: bytes = b""
) -> bytes:
    _require_version(find_program("git"))
    settings = [part for setting in _FIXED_SETTINGS for part in ("-c", setting)]
    command = ["--no-pager", "--no-optional-locks", *settings, "-C", str(folder), *arguments]
    kept = {name: value for name, value in environment.items() if not _IGNORED_VARIABLES.fullmatch(name)}
    done = run_program("git", command, feed=feed, environment=kept | _FIXED_VARIABLES)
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


@cache
def _require_version(_program: str | None) -> None:
    """Raises if git is too old. A success is cached for each program path."""
    found = re.search(rb"(\d+)\.(\d+)", run_program("git", ["version"]).stdout)
    if found and (int(found[1]), int(found[2])) < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise GitError(f"git {found[0].decode()} is too old", f"Install git {oldest} or later.")
