"""Adds to a phase state file, from what is on disk at that moment."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from forgeplan_lsp.disk.files import is_writable, make_folder, read_bytes, write_atomically
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax import phase_state
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import State, StateError
from forgeplan_lsp.engine.vocabulary import PHASES, STATE_FOLDER

_SAFE_STATE_PATH = re.compile(
    rf"{STATE_FOLDER}/(?!(?:con|prn|aux|nul|com\d|lpt\d)\.|.*\.\.)[^\W_][\w.-]{{0,119}}\.yaml", re.IGNORECASE
)


class PhaseMove(NamedTuple):
    to: str
    reason: str | None = None
    expected_phase: str | None = None  # where the person who asks believes it to be


class Advance(NamedTuple):
    previous_phase: str
    state: State
    changed: bool


def require_safe_name(artifact: Artifact) -> None:
    if not _SAFE_STATE_PATH.fullmatch(phase_state.state_path(artifact.handle)):
        error = f"The id {quote(artifact.handle)} is not safe as a file name."
        raise Refusal(error, "Give the artifact an id of up to 120 letters, digits and hyphens.")


def advance_phase(root: Path, artifact: Artifact, paths: list[str], move: PhaseMove) -> Advance:
    """`paths` are where its state may be. The caller holds the workspace's lock."""
    existing = (name for name in paths if _SAFE_STATE_PATH.fullmatch(name) and os.path.lexists(root / name))
    path = next(existing, phase_state.state_path(artifact.handle))
    _require_writable(root / path)
    stored = parse_file(path, read_bytes(root / path)) if (root / path).exists() else None
    before = phase_state.state_of(artifact, stored) if stored else State()
    advice = f"Repair {path} or move it aside; it was not changed."
    if before.error:
        raise Refusal(before.error, advice)
    if move.expected_phase and before.phase not in (move.expected_phase, move.to):
        error = f"{artifact.id} was moved from {move.expected_phase} to {before.phase} in the meantime."
        raise Refusal(error, f"Nothing was changed. Advance it again if it should still go to {move.to}.")
    now = datetime.now(UTC)  # taken under the lock, so that the history is in order
    opened = stored or phase_state.opening_state(artifact, now, move.reason if move.to == PHASES[0] else None)
    try:
        updated = phase_state.advanced(opened, move.to, now, move.reason)
    except StateError as error:
        raise Refusal(f"The state file {path} {error}", advice) from None
    if updated is not stored:
        make_folder(root / STATE_FOLDER)
        write_atomically(root / path, updated.raw)
    return Advance(before.phase, phase_state.read_state(updated), updated is not stored)


def _require_writable(state_file: Path) -> None:
    folder = state_file.parent
    for path in (folder, state_file):
        if path.is_symlink():
            raise Refusal(f"{path} is a symlink.", "Replace the link with what it points at.")
    if folder.exists() and not folder.is_dir():
        raise Refusal(
            f"The state folder {folder} is not writable: it is a file.", "PhaseMove that file aside."
        )
    nearest = folder if folder.exists() else folder.parent
    if not is_writable(nearest):
        raise Refusal(f"The folder {nearest} is not writable.", "Give yourself write permission on it.")
    if state_file.exists() and not is_writable(state_file):
        raise Refusal(f"The state file {state_file} is read-only.", "Give yourself write permission on it.")
