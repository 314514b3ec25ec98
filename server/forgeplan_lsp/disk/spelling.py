"""On Windows and macOS a file answers to its name in any case, and on macOS with decomposed accents too."""

import os
import unicodedata
from pathlib import Path

from forgeplan_lsp.engine.vocabulary import FOLDER_KINDS


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def as_listed(root: Path, path: str) -> str:
    """The path under which a reading of the whole workspace finds this file. Unchanged if it is not there."""
    folder, slash, name = path.rpartition("/")
    try:
        if folder.lower() in FOLDER_KINDS and os.path.samefile(root / folder, root / folder.lower()):
            folder = folder.lower()
        os.lstat(root / path)
        names = os.listdir(root / folder)
    except (OSError, ValueError):
        return f"{folder}{slash}{name}"
    if name not in names:
        name = next((other for other in names if folded(other) == folded(name)), name)
    return f"{folder}{slash}{name}"
