"""Creates a repository with a given history. This is the only code that writes with git."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.store.git.command import run_git


class NewCommit(NamedTuple):
    branch: str
    day: date
    message: str
    files: dict[str, bytes]  # the whole tree


def create_repository(folder: Path, author: str, commits: Sequence[NewCommit]) -> None:
    """Each commit is the parent of the next. The folder must already contain the files of the last one."""
    # The user's config and variables could name a template, a filter or another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}

    def git(*arguments: str, feed: bytes = b"") -> None:
        run_git(folder, environment, arguments, feed)

    git("init", "--template=", f"--initial-branch={commits[-1].branch}")
    git("config", "core.autocrlf", "false")
    # Unlike `git commit`, this needs no identity, signs nothing and converts no file.
    git("fast-import", "--quiet", feed=b"".join(_import_stream(author, commits)))
    git("read-tree", "HEAD")


def _import_stream(author: str, commits: Sequence[NewCommit]) -> Iterator[bytes]:
    for mark, commit in enumerate(commits, 1):
        noon = int(datetime.combine(commit.day, time(12), UTC).timestamp())
        yield f"commit refs/heads/{commit.branch}\nmark :{mark}\ncommitter {author} {noon} +0000\n".encode()
        yield _data(f"{commit.message}\n".encode())
        if mark > 1:
            yield f"from :{mark - 1}\ndeleteall\n".encode()
        for path, content in commit.files.items():
            yield f"M 100644 inline {path}\n".encode() + _data(content)


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
