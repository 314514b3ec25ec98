"""A phase state file: reading it, and adding to its text without rewriting what is there."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.files import File, once_per_file
from forgeplan_lsp.engine.text import Edit, Span, Text, apply_edits, insertion, quote
from forgeplan_lsp.engine.vocabulary import NO_PHASE, PHASES, STATE_FOLDER, unknown_name, word
from forgeplan_lsp.engine.yaml_tree import Node, YamlError, double_quoted, parse_yaml

SCHEMA_VERSION = 1
_WORKFLOW = "greenfield"


class StateError(Exception):
    """The state cannot be read, or cannot be changed safely. The message completes "The state file …"."""


class State(NamedTuple):
    phase: str = NO_PHASE
    workflow_type: str = _WORKFLOW
    advanced_at: str | None = None
    history: tuple[dict[str, Any], ...] = ()
    error: str | None = None


@dataclass(eq=False)
class StateFile(File):
    """Parsed only when its artifact is looked at."""


def state_paths(artifact: Artifact) -> list[str]:
    """Where its state may be. The first that exists counts; a new file takes the last."""
    names = [artifact.slug, artifact.written_id if artifact.written_id != artifact.id else "", artifact.id]
    return [f"{STATE_FOLDER}/{name}.yaml" for name in names if name]


@once_per_file
def read_state(file: File) -> State:
    try:
        return _parse(file)[1]
    except StateError as error:
        return State(error=f"The state file {file.path} {error}")


def opening_state(path: str, artifact_id: str, now: datetime, reason: str | None) -> StateFile:
    at = _timestamp(now)
    name = artifact_id if artifact_id[0].isalpha() and "-" in artifact_id else double_quoted(artifact_id)
    entry = _block_entry(_entry(None, PHASES[0], at, reason), 0)
    text = (
        f"artifact_id: {name}\nworkflow_type: {_WORKFLOW}\ncurrent_phase: {PHASES[0]}\n"
        f"advanced_at: {at}\nhistory:\n{entry}schema_version: {SCHEMA_VERSION}\n"
    )
    return StateFile(path, text.encode(), ())


def advanced(file: File, to: str, now: datetime, reason: str | None) -> File:
    """The file with one more entry, or the same file if it is at that phase. Raises StateError."""
    root, before = _parse(file)
    if before.phase == to:
        return file
    at = _timestamp(now)
    entry = _entry(before.phase, to, at, reason)
    edits = [
        _setting(root, "current_phase", to),
        _setting(root, "advanced_at", at),
        _appending(root, entry, file.text),
    ]
    changed = StateFile(file.path, apply_edits(file.raw.decode(), edits).encode(), ())
    if len(changed.raw) > limits.FILE_BYTES:
        raise StateError("would pass 1 MiB, which is Forgeplan's limit.")
    _verify(changed, root, {"current_phase": to, "advanced_at": at, "history": [*before.history, entry]})
    return changed


def _verify(changed: File, original: Node, expected: dict[str, Any]) -> None:
    try:
        intact = _parse(changed)[0].plain() == original.plain() | expected
    except StateError:
        intact = False
    if not intact:
        raise StateError("is laid out in a way that cannot be added to without changing what it holds.")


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
            f"has schema_version {quote(version)}; nothing newer than {SCHEMA_VERSION} is known."
        )
    if root.repeats:
        raise StateError(f"repeats the key {quote(root.repeats[0][0])}.")
    phase, history = root.get("current_phase").scalar, root.get("history")
    if not phase:
        raise StateError("is empty." if root.value is None else "has no current_phase.")
    if word(phase) not in (*PHASES, NO_PHASE):
        raise StateError(f"is not understood. {unknown_name('phase', phase, PHASES)}")
    if history.entries or history.scalar or not all(entry.get("to").scalar for entry in history.items):
        raise StateError("has a history that is not a list of entries, each with a `to`.")
    workflow = root.get("workflow_type").scalar.lower() or _WORKFLOW
    entries = tuple(entry.plain() for entry in history.items)
    return root, State(word(phase), workflow, root.get("advanced_at").scalar or None, entries)


def _timestamp(now: datetime) -> str:
    return now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _entry(previous: str | None, to: str, at: str, reason: str | None) -> dict[str, str]:
    entry = {"from": previous, "to": to, "at": at, "reason": reason}
    return {key: value for key, value in entry.items() if value is not None}


def _block_entry(entry: dict[str, str], column: int) -> str:
    lines = (f"{key}: {double_quoted(value) if key == 'reason' else value}\n" for key, value in entry.items())
    return " " * column + "- " + (" " * (column + 2)).join(lines)


def _setting(root: Node, key: str, value: str) -> Edit:
    if node := root.entries.get(key):
        written = double_quoted(value) if root.flow and key != "history" else value
        return Edit(node.span, written if node.span.start < node.span.end else f" {written}")
    anchor = root.entries["current_phase"].key or root.span
    return insertion(anchor.start, f"{key}: {value}{', ' if root.flow else chr(10)}")


def _appending(root: Node, entry: dict[str, str], text: Text) -> Edit:
    history = root.get("history")
    flow = "{" + ", ".join(f'"{key}": {double_quoted(value)}' for key, value in entry.items()) + "}"
    if not history.items:
        if history.key is None or root.flow:
            return _setting(root, "history", f"[{flow}]")
        column = history.key.start - text.line_span(history.key.start).start
        block = _block_entry(entry, column).removesuffix("\n")
        return Edit(Span(history.key.end, history.span.end), f":\n{block}")
    if history.flow:
        return insertion(history.items[-1].span.end, f", {flow}")
    # A block list ends where the next key starts, or with the file.
    block = _block_entry(entry, history.span.start - text.line_span(history.span.start).start)
    if history.span.end >= len(text.value):
        return insertion(len(text.value), block if text.value.endswith("\n") else f"\n{block}")
    return insertion(text.line_span(history.span.end).start, block)
