"""Reads a phase state file, and appends to it without rewriting the existing text."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, once_per_file
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text, apply_edits, insert_text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml, quote_double
from forgeplan_lsp.engine.vocabulary import (
    NO_PHASE,
    PHASES,
    STATE_FOLDER,
    UNREADABLE_PHASE,
    describe_unknown_name,
    find_nearest,
    name_key,
    normalize_word,
)

SCHEMA_VERSION = 1
_TIMESTAMP = regex(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)? ?(?:Z|UTC|[-+]\d\d:?\d\d)", re.IGNORECASE)
_WORKFLOW = "greenfield"
_KEYS = ("history", "artifact_id", "advanced_at", "schema_version")


class StateError(Exception):
    """The state cannot be read, or cannot be changed safely. The message completes "The state file …"."""


# Forgeplan writes a string for each key. In a hand-edited file, the last three can have any type.
PhaseEntry = TypedDict(
    "PhaseEntry", {"to": str, "from": NotRequired[Any], "at": NotRequired[Any], "reason": NotRequired[Any]}
)


class State(NamedTuple):
    phase: str = NO_PHASE
    workflow_type: str = _WORKFLOW
    advanced_at: str | None = None
    history: tuple[PhaseEntry, ...] = ()
    owner: str = ""  # the file's artifact_id; owner_key is its canonical_key
    owner_key: str = ""
    error: str | None = None

    @property
    def shown_phase(self) -> str:
        return UNREADABLE_PHASE if self.error else self.phase


@dataclass(eq=False)
class StateFile(File):
    """A state file. It is parsed only when its artifact's phase is needed."""


def state_path(name: str) -> str:
    return f"{STATE_FOLDER}/{name}.yaml"


def state_paths(artifact: Artifact, *, owns_id: bool = True) -> list[str]:
    """The possible paths of the artifact's state file. The first one that exists is used."""
    names = [artifact.slug, artifact.written_id, artifact.id] if owns_id else [artifact.slug]
    return [state_path(name) for name in dict.fromkeys(names) if name]


def state_of(artifact: Artifact, file: File) -> State:
    """Read a state file. It is an error if the file names another artifact."""
    state = read_state(file)
    is_own = name_key(state.owner) in artifact.names or name_key(state.owner_key) in artifact.names[1:]
    if state.owner and not is_own:
        return State(error=f"The state file {file.path} belongs to another artifact, {quote(state.owner)}.")
    return state


@once_per_file
def read_state(file: File) -> State:
    try:
        return _parse(file)[1]
    except StateError as error:
        what = "folder" if file.path == STATE_FOLDER else "file"
        return State(error=f"The state {what} {file.path} {error}")


def opening_state(artifact: Artifact, now: datetime, reason: str | None) -> StateFile:
    """Return a new state file, in the first phase."""
    at, name = _timestamp(now), artifact.id
    owner = f"artifact_id: {name if name[0].isalpha() and '-' in name else quote_double(name)}\n"
    if artifact.key:
        owner += f"canonical_key: {artifact.key}\n"
    entry = _block_entry(_entry(None, PHASES[0], at, reason), 0)
    text = (
        f"{owner}workflow_type: {_WORKFLOW}\ncurrent_phase: {PHASES[0]}\n"
        f"advanced_at: {at}\nhistory:\n{entry}schema_version: {SCHEMA_VERSION}\n"
    )
    return StateFile(state_path(artifact.handle), text.encode(), ())


def append_phase(file: File, to: str, now: datetime, reason: str | None) -> File:
    """Return the file with a new history entry, or unchanged if it is at that phase. Raises StateError."""
    return _edited(file, plan_advance_edits(file, to, now, reason))


def plan_advance_edits(file: File, to: str, now: datetime, reason: str | None) -> list[Edit]:
    """The edits that add one entry, or none if the file is at that phase. Raises StateError."""
    root, before = _parse(file)
    if before.phase == to:
        return []
    at = _timestamp(now)
    entry = _entry(before.phase, to, at, reason)
    edits = [
        _setting(root, "current_phase", to),
        _setting(root, "advanced_at", at),
        *_appending(root, entry, file.text),
    ]
    changed = _edited(file, edits)
    if len(changed.raw) > limits.FILE_BYTES:
        raise StateError("would exceed 1 MiB, which is Forgeplan's limit.")
    _verify(changed, root, {"current_phase": to, "advanced_at": at, "history": [*before.history, entry]})
    return edits


def _edited(file: File, edits: list[Edit]) -> StateFile:
    return StateFile(file.path, apply_edits(file.raw.decode(), edits).encode(), ())


def _verify(changed: File, original: Node, expected: dict[str, Any]) -> None:
    try:
        intact = _parse(changed)[0].plain() == original.plain() | expected
    except StateError:
        intact = False
    if not intact:
        raise StateError("has a layout that cannot be extended safely. Edit it by hand.")


def _parse(file: File) -> tuple[Node, State]:
    if not file.readable:
        raise StateError(f"cannot be read. {file.problems[0].message}")
    try:
        root = parse_yaml(file.text.value)
    except YamlError as error:
        raise StateError(
            f"is not valid YAML at line {file.text.line_of(error.offset) + 1}. {error}"
        ) from None
    version = root.get("schema_version").scalar.removesuffix(".0")
    if version not in ("", "0", str(SCHEMA_VERSION)):
        raise StateError(
            f"has schema_version {quote(version)}, but the newest supported version is {SCHEMA_VERSION}."
        )
    if root.repeats:
        raise StateError(f"repeats the key {quote(root.repeats[0][0])}.")
    phase, history = root.get("current_phase").scalar, root.get("history")
    if not phase:
        raise StateError("is empty." if root.value is None else "has no current_phase.")
    if normalize_word(phase) not in (*PHASES, NO_PHASE):
        raise StateError(f"is invalid. {describe_unknown_name('phase', phase, PHASES)}")
    if history.entries or history.scalar or not all(entry.get("to").scalar for entry in history.items):
        raise StateError("has a history that is not a list of entries, each with a `to`.")
    _require_known_keys(root)
    _require_whole_history(root, file.text)
    workflow = root.get("workflow_type").scalar.lower() or _WORKFLOW
    entries = tuple(entry.plain() for entry in history.items)
    owner = root.get("artifact_id").scalar, root.get("canonical_key").scalar
    return root, State(
        normalize_word(phase), workflow, root.get("advanced_at").scalar or None, entries, *owner
    )


def _require_known_keys(root: Node) -> None:
    """Reject a key that looks like a misspelled standard key, because its content would be ignored."""
    absent = [key for key in _KEYS if key not in root.entries]
    for key, node in root.entries.items():
        meant = find_nearest(key, absent, cutoff=0.8)
        if "history" in absent and any(item.get("to").scalar for item in node.items):
            meant = ["history"]
        if meant:
            raise StateError(f"has the key {quote(key)}, which should be '{meant[0]}'.")


def _require_whole_history(root: Node, text: Text) -> None:
    entries = root.get("history").items
    if not entries or not root.get("advanced_at").scalar:
        return  # probably written by hand, so missing parts do not mean that it is truncated
    last, lacks_last_key = entries[-1], "schema_version" not in root.entries
    reason = last.entries.get("reason")
    if not _TIMESTAMP.fullmatch(last.get("at").scalar):
        cause = "its last entry has no complete `at`"
    elif lacks_last_key and normalize_word(last.get("to").scalar) != normalize_word(
        root.get("current_phase").scalar
    ):
        cause = "its history ends before the current phase"
    elif lacks_last_key and reason and reason.span.end == len(text.value) and not text.value.endswith("\n"):
        cause = "it ends inside the last entry's reason"
    else:
        return
    raise StateError(f"seems to be cut off: {cause}.")


def _timestamp(now: datetime) -> str:
    return now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _entry(previous: str | None, to: str, at: str, reason: str | None) -> dict[str, str]:
    entry = {"from": previous, "to": to, "at": at, "reason": reason}
    return {key: value for key, value in entry.items() if value is not None}


def _block_entry(entry: dict[str, str], column: int) -> str:
    lines = (f"{key}: {quote_double(value) if key == 'reason' else value}\n" for key, value in entry.items())
    return " " * column + "- " + (" " * (column + 2)).join(lines)


def _setting(root: Node, key: str, value: str) -> Edit:
    if node := root.entries.get(key):
        written = quote_double(value) if root.flow and key != "history" else value
        return Edit(node.span, written if node.span.start < node.span.end else f" {written}")
    anchor = root.entries["current_phase"].key or root.span
    separator = ", " if root.flow else "\n"
    return insert_text(anchor.start, f"{key}: {value}{separator}")


def _appending(root: Node, entry: dict[str, str], text: Text) -> list[Edit]:
    history = root.get("history")
    flow = "{" + ", ".join(f'"{key}": {quote_double(value)}' for key, value in entry.items()) + "}"
    if history.flow and history.items:
        return [insert_text(history.items[-1].span.end, f", {flow}")]
    if history.items:
        return [_after_block_list(history, entry, text)]
    if history.flow and (root.flow or text[history.span] != "[]"):
        return [insert_text(history.span.start + 1, flow)]  # there may be comments between the brackets
    if history.key is None or root.flow:
        return [_setting(root, "history", f"[{flow}]")]
    # Remove only the `[]` or `null`. Insert the entry after that line, so that a comment on it is kept.
    line = text.line_span(history.span.end)
    block = _block_entry(entry, history.key.start - text.line_span(history.key.start).start)
    gap = len(text.value[line.start : history.span.start].rstrip(" "))
    return [Edit(Span(line.start + gap, history.span.end), ""), insert_text(line.end, f"\n{block.rstrip()}")]


def _after_block_list(history: Node, entry: dict[str, str], text: Text) -> Edit:
    """A block list ends where the next key starts, or with the file."""
    block = _block_entry(entry, history.span.start - text.line_span(history.span.start).start)
    if history.span.end >= len(text.value):
        return insert_text(len(text.value), block if text.value.endswith("\n") else f"\n{block}")
    return insert_text(text.line_span(history.span.end).start, block)
