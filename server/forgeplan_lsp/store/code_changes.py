"""What git knows of changes to the code. Paths are from the repository's root."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.store.repository import Repository

_PLAIN_LOG = ("-c", "log.follow=false", "log", "-z", "--root", "--no-relative", "--no-show-signature")


class Addition(NamedTuple):
    age: int  # 0 for the newest
    commit: str
    moment: datetime


def additions(repository: Repository, root: Path) -> dict[str, Addition]:
    """By its path from the .forgeplan folder today: the commit that brought each file, through renames."""
    if not root.resolve().is_relative_to(repository.top) or not repository.has("HEAD"):
        return {}
    folder = root.resolve().relative_to(repository.top).as_posix()
    options = ("--date-order", "--name-status", "-M", "--diff-filter=AR", "--format=%x01%H %ct")
    log = repository.run(*_PLAIN_LOG, *options, "HEAD", "--", f":(top,literal){folder}")
    found: dict[str, Addition] = {}
    today: dict[str, str] = {}  # by an earlier path
    for age, (header, changes) in enumerate(_records(log)):
        commit, seconds = header.split()
        addition = Addition(age, commit, datetime.fromtimestamp(int(seconds), UTC))
        fields = (field.removeprefix(f"{folder}/") for field in changes)
        for status in fields:
            path = next(fields)
            if status == "A":
                found.setdefault(today.get(path, path), addition)
            else:
                renamed = next(fields)
                today[path] = today.get(renamed, renamed)
    return found


def commits_since(repository: Repository, commit: str) -> list[str]:
    return repository.line("rev-list", "--no-merges", f"{commit}..HEAD").split()


def commits_by_file(repository: Repository, commits: Iterable[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    if feed := "".join(f"{commit}\n" for commit in commits).encode():
        options = ("--no-walk", "--stdin", "--name-only", "--no-renames", "--format=%x01%H")
        for commit, paths in _records(repository.run(*_PLAIN_LOG, *options, feed=feed)):
            for path in paths:
                found.setdefault(path, set()).add(commit)
    return found


def changed_since(repository: Repository, base: str | None) -> list[str]:
    """Committed or not."""
    status = repository.run("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    paths = [entry[len("XY ") :] for entry in status.split(b"\0")]
    if base:
        paths += repository.run("diff-tree", "-r", "-z", "--name-only", base, "HEAD").split(b"\0")
    return sorted({os.fsdecode(path) for path in paths if path})


def _records(log: bytes) -> Iterator[tuple[str, list[str]]]:
    for record in os.fsdecode(b"\0" + log).split("\0\x01")[1:]:
        header, _, rest = record.partition("\0")
        yield header, [field for field in rest.removeprefix("\n").split("\0") if field]
