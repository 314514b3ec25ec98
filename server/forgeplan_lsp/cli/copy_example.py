"""Makes the user's copy of the example, as a git repository. Open Example and `make run` both use this."""

import os
import re
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.operations.terminal import note
from forgeplan_lsp.store.git.new_repository import NewCommit, create_repository
from forgeplan_lsp.store.git.repository import GitError

_HISTORY = "history.yaml"
_AUTHOR = "Trailhead <example@example.invalid>"
_NOT_COPIED = {_HISTORY, ".git", ".lock", ".DS_Store", ".pytest_cache", "__pycache__"}


def copy_example(source: Path, destination: Path) -> None:
    """Keeps an existing copy, with the user's edits. Without a working git, copies only the files."""
    if os.path.lexists(destination):
        return
    try:
        files = _date_checks(_read_files(source))
        commits = _commits(files, yaml.safe_load((source / _HISTORY).read_bytes()))
        destination.parent.mkdir(parents=True, exist_ok=True)
        # The copy is renamed into place, so that an interrupted run leaves no partial copy.
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            copy = Path(scratch, "example").absolute()
            _write_files(copy, files)
            _add_history(copy, commits)
            copy.rename(destination)
    except OSError as error:
        if os.path.lexists(destination):  # another run finished first
            return
        raise Refusal(f"Cannot copy the example: {error}.", "Check that path, then try again.") from None


def _read_files(source: Path) -> dict[str, bytes]:
    paths = (path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file())
    return {
        # A checkout on Windows may have CRLF, which the edits in the history would not match.
        path.as_posix(): (source / path).read_bytes().replace(b"\r\n", b"\n")
        for path in paths
        if _NOT_COPIED.isdisjoint(path.parts)
    }


def _date_checks(files: dict[str, bytes]) -> dict[str, bytes]:
    """A pass counts only for `evidence_days`, so the copy's checks passed yesterday."""
    line = f"checked_at: {datetime.now(UTC).date() - timedelta(days=1)}".encode()
    return {path: re.sub(rb"(?m)^checked_at: .*", line, content) for path, content in files.items()}


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _commits(files: dict[str, bytes], history: list[dict[str, Any]]) -> list[NewCommit]:
    commits: list[NewCommit] = []
    for entry in reversed(history):
        commits.insert(0, NewCommit(entry["branch"], entry["date"], entry["message"], files))
        files = _files_before(entry, files)
    return commits


def _files_before(entry: dict[str, Any], files: dict[str, bytes]) -> dict[str, bytes]:
    earlier = dict(files)
    for path in entry.get("adds", []):
        del earlier[path]
    for edit in entry.get("edits", []):
        path, before, after = edit["file"], edit["before"].encode(), edit["after"].encode()
        if earlier[path].count(after) != 1:
            raise Refusal(f"An edit in {_HISTORY} does not match {path}.", f"Update {_HISTORY}.")
        earlier[path] = earlier[path].replace(after, before)
    return earlier


def _add_history(copy: Path, commits: list[NewCommit]) -> None:
    try:
        create_repository(copy, _AUTHOR, commits)
    except (GitError, OSError) as error:
        if (copy / ".git").exists():
            shutil.rmtree(copy / ".git")
        note(f"The example was copied without its git history: {getattr(error, 'strerror', error)}.")
