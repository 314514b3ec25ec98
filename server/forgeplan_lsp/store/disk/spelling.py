"""Compares file names as Windows and macOS do: ignoring case and, on macOS, how accents are encoded."""

import os
import unicodedata
from pathlib import Path

from forgeplan_lsp.engine.vocabulary import FOLDER_KINDS


def fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def spell_as_listed(root: Path, path: str) -> str:
    """Returns the path as its folder lists it. A missing file's path is returned unchanged."""
    folder, slash, name = path.rpartition("/")
    try:
        if folder.lower() in FOLDER_KINDS and os.path.samefile(root / folder, root / folder.lower()):
            folder = folder.lower()
        os.lstat(root / path)
        names = os.listdir(root / folder)
    except (OSError, ValueError):
        return f"{folder}{slash}{name}"
    if name not in names:
        name = next((other for other in names if fold_name(other) == fold_name(name)), name)
    return f"{folder}{slash}{name}"
