"""Writes a Change to disk, completely or not at all. The caller must hold the workspace's lock."""

import os
from pathlib import Path

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change, FileChange
from forgeplan_lsp.store.disk import journal
from forgeplan_lsp.store.disk.boundary import Boundary
from forgeplan_lsp.store.disk.files import is_taken, is_writable, read_bytes


def write_change(root: Path, change: Change) -> None:
    for file in change.files:
        require_possible(root, file)
        if file.before is not None and not (
            os.path.exists(root / file.path) and read_bytes(root / file.path) == file.before
        ):
            raise changed_meanwhile(file.path)
    journal.carry_out(root, change)


def changed_meanwhile(path: str) -> Refusal:
    return Refusal(f"{path} has changed since it was read.", "Nothing was written. Run the command again.")


def require_possible(root: Path, file: FileChange) -> None:
    # Normalized, because `root/..` does not exist before the workspace does.
    source, destination = (Path(os.path.normpath(root / path)) for path in (file.path, file.destination))
    try:
        for path in (file.path, file.destination):
            Boundary(root).require_inside(path)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.", "Nothing was changed.") from None
    if file.before is not None and source.exists():
        real = source.resolve()
        if not real.is_relative_to(source.parent.resolve()) or not is_writable(real):
            raise Refusal(
                f"{file.path} is read-only, or is a link into another folder.",
                "Replace it with a writable file.",
            )
    if (file.before is None or file.to) and is_taken(destination, by_other_than=source if file.to else None):
        raise Refusal(f"{file.destination} already exists.", "Move or rename that file, then try again.")
    folder = next(parent for parent in destination.parents if os.path.lexists(parent))
    if not folder.is_dir() or not is_writable(folder):
        raise Refusal(f"{folder} is not a writable folder.", "Give yourself write permission on it.")
    if file.is_outside and not is_writable(source.parent):
        raise Refusal(f"{source.parent} is not a writable folder.", "Give yourself write permission on it.")
    if len(file.after) > limits.FILE_BYTES:
        raise Refusal(f"{file.path} would exceed the size limit of 1 MiB.", "Shorten it first.")
