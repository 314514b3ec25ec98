"""Checks that an artifact's state file can be written safely."""

import os
import re
from pathlib import Path

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import state_path
from forgeplan_lsp.engine.vocabulary import STATE_FOLDER
from forgeplan_lsp.store.disk.files import is_writable

_SAFE_STATE_PATH = regex(
    rf"{STATE_FOLDER}/(?!(?:con|prn|aux|nul|com\d|lpt\d)\.|.*\.\.)[^\W_][\w.-]{{0,119}}\.yaml", re.IGNORECASE
)


def require_writable_state(root: Path, artifact: Artifact, paths: list[str]) -> None:
    """Raises a Refusal if the state file cannot be written. `paths` are its possible locations."""
    default = state_path(artifact.handle)
    if not _SAFE_STATE_PATH.fullmatch(default):
        error = f"The id {quote(artifact.handle)} is not safe as a file name."
        raise Refusal(error, "Give the artifact an id of up to 120 letters, digits and hyphens.")
    existing = (path for path in paths if _SAFE_STATE_PATH.fullmatch(path) and os.path.lexists(root / path))
    _require_writable(root / next(existing, default))


def _require_writable(state_file: Path) -> None:
    folder = state_file.parent
    for path in (folder, state_file):
        if path.is_symlink():
            raise Refusal(
                f"{path} is a symlink.", "Replace the link with the file or folder that it points to."
            )
    if folder.exists() and not folder.is_dir():
        raise Refusal(
            f"The state folder {folder} is not writable: it is a file.", "Move or rename that file."
        )
    nearest = folder if folder.exists() else folder.parent
    if not is_writable(nearest):
        raise Refusal(f"The folder {nearest} is not writable.", "Give yourself write permission on it.")
    if state_file.exists() and not is_writable(state_file):
        raise Refusal(f"The state file {state_file} is read-only.", "Give yourself write permission on it.")
