"""Everything that this program writes into a workspace."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from threading import Event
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
from forgeplan_lsp.store.disk import is_writable, make_folder, read_bytes, write_atomically
from forgeplan_lsp.store.lock import writing

_SAFE_STATE_PATH = re.compile(
    rf"{STATE_FOLDER}/(?!(?:con|prn|aux|nul|com\d|lpt\d)\.|.*\.\.)[^\W_][\w.-]{{0,119}}\.yaml", re.IGNORECASE
)
_EVIDENCE_NUMBER = re.compile(r"evid-([0-9]{1,9})(?![0-9])", re.IGNORECASE)


class Move(NamedTuple):
    to: str
    reason: str | None = None
    expected_phase: str | None = None  # where the person who asks believes it to be


class Advance(NamedTuple):
    previous_phase: str
    state: State
    changed: bool


def advance_phase(
    root: Path, artifact: Artifact, paths: list[str], move: Move, cancel: Event | None = None
) -> Advance:
    """`paths` are where its state may be. This touches nothing but the disk, so it can run on any thread."""
    own = phases.state_path(artifact.handle)
    if not _SAFE_STATE_PATH.fullmatch(own):
        error = f"The id {quote(artifact.handle)} is not safe as a file name."
        raise Refusal(error, "Give the artifact an id of up to 120 letters, digits and hyphens.")
    with writing(root, cancel):
        existing = (
            name for name in paths if _SAFE_STATE_PATH.fullmatch(name) and os.path.lexists(root / name)
        )
        path = next(existing, own)
        _require_writable(root / path)
        stored = parse_file(path, read_bytes(root / path)) if (root / path).exists() else None
        before = phases.state_of(artifact, stored) if stored else State()
        advice = f"Repair {path} or move it aside; it was not changed."
        if before.error:
            raise Refusal(before.error, advice)
        if move.expected_phase and before.phase not in (move.expected_phase, move.to):
            error = f"{artifact.id} was moved from {move.expected_phase} to {before.phase} in the meantime."
            raise Refusal(error, f"Nothing was changed. Advance it again if it should still go to {move.to}.")
        now = datetime.now(UTC)  # taken under the lock, so that the history is in order
        opened = stored or phases.opening_state(artifact, now, move.reason if move.to == PHASES[0] else None)
        try:
            updated = phases.advanced(opened, move.to, now, move.reason)
        except StateError as error:
            raise Refusal(f"The state file {path} {error}", advice) from None
        if updated is not stored:
            make_folder(root / STATE_FOLDER)
            write_atomically(root / path, updated.raw)
    return Advance(before.phase, phases.read_state(updated), updated is not stored)


def create_evidence(
    root: Path, target: Artifact, ids_in_use: list[str], with_key: bool, cancel: Event
) -> tuple[str, str]:
    """Write a draft pack under the next free number. Returns its id and path."""
    with writing(root, cancel):
        folder = root / "evidence"
        make_folder(folder)
        taken = filter(None, map(_EVIDENCE_NUMBER.match, [*ids_in_use, *os.listdir(folder)]))
        name = f"EVID-{max((int(found[1]) for found in taken), default=0) + 1:03}"
        title, digits = f"Evidence for {' '.join(target.id.split())}", token_hex(16) if with_key else None
        path, text = new_evidence(name, title, [target.handle], ("", "", ""), digits)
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
    if state_file.exists() and not is_writable(state_file):
        raise Refusal(f"The state file {state_file} is read-only.", "Give yourself write permission on it.")
