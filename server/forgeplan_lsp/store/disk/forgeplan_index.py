"""Updates Forgeplan's index with the `forgeplan` program. docs/forgeplan.md explains the method."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, INDEX_FOLDER
from forgeplan_lsp.store.disk.boundary import Boundary
from forgeplan_lsp.store.disk.index_update import IndexUpdate
from forgeplan_lsp.store.disk.locate import FOLDER
from forgeplan_lsp.store.programs import find_program, is_trusted, run_program

_INDEX_PATH = f"{FOLDER}/{INDEX_FOLDER}"
_PROGRAM = "forgeplan"
_TIMEOUT_SECONDS = 120
# A fixed config, so that the repository cannot control the program.
_CONFIG = "version: 1\nproject_name: index\ndefault_depth: standard\nid_digits: 3\ncreated_at: 2026-01-01\n"
_WOULD_UNDO = f"Forgeplan could undo this edit later, because its index ({_INDEX_PATH}) cannot be updated"
_OR_DELETE = f"If you do not use Forgeplan here, delete {_INDEX_PATH}: it is only a cache of the files."
_REBUILD = f"Delete {_INDEX_PATH}, then run `forgeplan reindex` to rebuild it from the files."


def has_index(root: Path) -> bool:
    """Whether there is an index to update. Builds with the newer layout reread files and need none."""
    index = root / INDEX_FOLDER
    if not os.path.isdir(index):
        return False
    markers = (index / "CURRENT.json", index / "constellation" / "PROTOCOL.json")
    return not (any(map(os.path.exists, markers)) or any(index.glob("*.legacy-backup.lance")))


def require_updatable(root: Path) -> None:
    """Raises a Refusal if the index cannot be updated. Does not start a program."""
    if not is_trusted():
        raise Refusal(f"{_WOULD_UNDO} in Restricted Mode.", "Trust the workspace, then try again.")
    if find_program(_PROGRAM) is None:
        raise Refusal(f"{_WOULD_UNDO}: `forgeplan` is not on PATH.", f"Put it on PATH. {_OR_DELETE}")
    try:
        Boundary(root).require_folder_inside(INDEX_FOLDER)
    except OSError as error:
        raise Refusal(f"{_WOULD_UNDO}: {error.strerror}.", _OR_DELETE) from None
    if any(path.is_symlink() for path in (root / INDEX_FOLDER).rglob("*")):
        raise Refusal(f"{_WOULD_UNDO}: it contains a symbolic link.", _REBUILD)


def require_working(root: Path) -> None:
    """Tries an empty update, so that an edit can be refused before anything is written."""
    try:
        _update(root, IndexUpdate([], [], [], {}))
    except OSError as error:
        raise Refusal(f"{_WOULD_UNDO}: {error.strerror}.", _REBUILD) from None


def update_index(root: Path, update: IndexUpdate) -> str | None:
    """Returns a warning on failure instead of raising, because the files are already saved."""
    try:
        require_updatable(root)
        _update(root, update)
    except Refusal as refusal:
        return f"{refusal} {refusal.next_action}"
    except OSError as error:
        return f"The files were saved. {_WOULD_UNDO}: {error.strerror}. {_REBUILD}"
    return None


def _update(root: Path, update: IndexUpdate) -> None:
    with _scratch_workspace(root) as folder:
        for name in update.removed:
            _run_if_indexed(folder, "delete", name, "--yes")
        payload = folder / "import.json"
        payload.write_text(json.dumps({"artifacts": update.rows, "relations": update.relations}))
        _run(folder, "import", str(payload), "--force")
        for name, status in update.statuses.items():
            _run_if_indexed(folder, "update", name, f"--status={status}")


@contextmanager
def _scratch_workspace(root: Path) -> Iterator[Path]:
    """A temporary workspace that shares the real index. Files that Forgeplan rewrites are discarded."""
    # Slow to import, and rarely needed.
    from tempfile import TemporaryDirectory

    from filelock import FileLock

    index = (root / INDEX_FOLDER).resolve()
    # This lock orders the index updates of several processes without blocking other edits.
    with FileLock(index / ".lock"), TemporaryDirectory(prefix="forgeplan-lsp-") as folder:
        scratch = Path(folder, FOLDER)
        scratch.mkdir()
        (scratch / CONFIG_PATH).write_text(_CONFIG)
        _link_folder(scratch / INDEX_FOLDER, index)
        yield Path(folder)


def _link_folder(link: Path, target: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(target), str(link))  # a symbolic link needs a privilege
    else:
        link.symlink_to(target)


def _run_if_indexed(folder: Path, *arguments: str) -> None:
    """Forgeplan cannot undo an edit to an artifact that is not in its index, so that is not an error."""
    try:
        _run(folder, *arguments)
    except ChildProcessError as error:
        if "not found" not in str(error):
            raise


def _run(folder: Path, *arguments: str) -> None:
    done = run_program(_PROGRAM, arguments, folder=folder, timeout=_TIMEOUT_SECONDS)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0].rstrip(".")
        raise ChildProcessError(0, f"`forgeplan {arguments[0]}` failed ({reason or 'no message'})")
