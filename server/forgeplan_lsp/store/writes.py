"""Everything that this program writes into a workspace."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.engine import phases
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.evidence import new_evidence
from forgeplan_lsp.engine.files import File
from forgeplan_lsp.engine.phases import State, StateError
from forgeplan_lsp.engine.reading import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import quote
from forgeplan_lsp.engine.vocabulary import PHASES, STATE_FOLDER
from forgeplan_lsp.store.disk import is_writable, read_bytes, write_atomically
from forgeplan_lsp.store.lock import writing

_SAFE_STATE_PATH = re.compile(
    rf"{STATE_FOLDER}/(?!(?:con|prn|aux|nul|com\d|lpt\d)\.|.*\.\.)[^\W_][\w.-]{{0,119}}\.yaml", re.IGNORECASE
)
_EVIDENCE_NUMBER = re.compile(r"evid-([0-9]{1,9})(?![0-9])", re.IGNORECASE)


class Advance(NamedTuple):
    state: State
    changed: bool


def advance_phase(root: Path, artifact: Artifact, to: str, reason: str | None) -> Advance:
    """May wait for the lock. It touches nothing but the disk, so it can run on any thread."""
    *earlier, own = phases.state_paths(artifact)
    if not _SAFE_STATE_PATH.fullmatch(own):
        error = f"The id {quote(artifact.id)} is not safe as a file name."
        raise Refusal(error, "Give the artifact an id of up to 120 letters, digits and hyphens.")
    with writing(root):
        existing = (
            name for name in earlier if _SAFE_STATE_PATH.fullmatch(name) and os.path.lexists(root / name)
        )
        path = next(existing, own)
        _require_writable(root / path)
        now = datetime.now(UTC)  # taken under the lock, so that the history is in order
        stored = parse_file(path, read_bytes(root / path)) if (root / path).exists() else None
        try:
            opened = stored or phases.opening_state(
                path, artifact.id, now, reason if to == PHASES[0] else None
            )
            updated = phases.advanced(opened, to, now, reason)
        except StateError as error:
            advice = f"Repair {path} or move it aside; it was not changed."
            raise Refusal(f"The state file {path} {error}", advice) from None
        if updated is not stored:
            (root / STATE_FOLDER).mkdir(exist_ok=True)
            write_atomically(root / path, updated.raw)
    return Advance(phases.read_state(updated), updated is not stored)


def create_evidence(root: Path, target: str, ids_in_use: list[str]) -> tuple[str, str]:
    """Write a draft pack under the next free number. Returns its id and path."""
    with writing(root):
        folder = root / "evidence"
        folder.mkdir(exist_ok=True)
        taken = filter(None, map(_EVIDENCE_NUMBER.match, [*ids_in_use, *os.listdir(folder)]))
        name = f"EVID-{max((int(found[1]) for found in taken), default=0) + 1:03}"
        path, text = new_evidence(name, f"Evidence for {' '.join(target.split())}", [target], ("", "", ""))
        write_atomically(root / path, text.encode())
    return name, path


def rewrite(root: Path, file: File, content: bytes) -> None:
    """Replace a file, unless someone has changed it since it was read."""
    with writing(root):
        path = (root / file.path).resolve()
        if not path.is_relative_to((root / file.path).parent.resolve()) or not is_writable(path):
            raise Refusal(f"{file.path} is read-only, or a link to another folder.", "Mend it in an editor.")
        if read_bytes(path) != file.raw:
            raise Refusal(f"{file.path} changed while it was being fixed.", "Run the command again.")
        write_atomically(path, content)


def _require_writable(state_file: Path) -> None:
    folder = state_file.parent
    for path in (folder, state_file):
        if path.is_symlink():
            raise Refusal(f"{path} is a symlink.", "Replace the link with what it points at.")
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"The state folder {folder} is not writable: it is a file.", "Move that file aside.")
    nearest = folder if folder.exists() else folder.parent
    if not is_writable(nearest):
        raise Refusal(f"The folder {nearest} is not writable.", "Give yourself write permission on it.")
