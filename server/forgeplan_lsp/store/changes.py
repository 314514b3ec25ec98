"""Writes a Change to disk. The caller holds the workspace's lock."""

import os
from pathlib import Path

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change, FileChange
from forgeplan_lsp.store.disk import is_writable, make_folder, read_bytes, write_atomically


def write_change(root: Path, change: Change) -> None:
    """Nothing is written unless every file can be."""
    for file in change.files:
        require_possible(root, file)
        if file.before is not None and read_bytes(root / file.path) != file.before:
            raise Refusal(f"{file.path} changed while it was being edited.", "Run the command again.")
    for file in change.files:
        make_folder((root / file.destination).parent)
        if file.edits:
            write_atomically((root / file.path).resolve(), file.after)
        if file.to:
            (root / file.path).rename(root / file.to)


def require_possible(root: Path, file: FileChange) -> None:
    if file.before is not None:
        real = (root / file.path).resolve()
        if not real.is_relative_to((root / file.path).parent.resolve()) or not is_writable(real):
            raise Refusal(f"{file.path} is read-only, or a link to another folder.", "Mend it in an editor.")
    if (file.before is None or file.to) and os.path.lexists(root / file.destination):
        raise Refusal(f"{file.destination} exists already.", "Move that file aside, then try again.")
