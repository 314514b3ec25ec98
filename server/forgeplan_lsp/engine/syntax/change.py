"""A set of file edits. The preview, the editor's edit and the write to disk all use the same Change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

from forgeplan_lsp.engine.syntax.text import Edit, Span, Text, apply_edits, insert_text


class Overlap(ValueError):
    """Two parts of a change affect the same text or the same path."""


class Stored(Protocol):
    path: str

    @property
    def raw(self) -> bytes: ...


class FileChange(NamedTuple):
    path: str  # relative to the .forgeplan folder
    before: bytes | None  # the content that the edits apply to; None for a new file
    edits: tuple[Edit, ...]
    to: str | None = None  # the new path, if the file is moved

    @property
    def destination(self) -> str:
        return self.to or self.path

    @property
    def is_outside(self) -> bool:
        """Whether the file is elsewhere in the repository. Only `import --move` changes such files."""
        return self.path.startswith("../")

    @property
    def text_before(self) -> Text:
        return Text((self.before or b"").decode())

    @property
    def after(self) -> bytes:
        return apply_edits((self.before or b"").decode(), self.edits).encode()


@dataclass(frozen=True)
class Change:
    """Build a Change with the functions below. They list each file once and sort its edits."""

    files: tuple[FileChange, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.files)

    @property
    def only_creates(self) -> bool:
        return all(file.before is None for file in self.files)

    def __or__(self, other: "Change") -> "Change":
        return join_changes([self, other])


def plan_edit(file: Stored, *edits: Edit) -> Change:
    return Change((FileChange(file.path, file.raw, _in_order(file.path, edits)),)) if edits else Change()


def plan_create(path: str, text: str) -> Change:
    return Change((FileChange(path, None, (insert_text(0, text),)),))


def plan_move(file: Stored, to: str) -> Change:
    return Change() if to == file.path else Change((FileChange(file.path, file.raw, (), to),))


def reverse_change(change: Change) -> Change:
    """Restores the text and the path of each file. A file that was created becomes empty."""
    return Change(tuple(map(_reversed, change.files)))


def _reversed(file: FileChange) -> FileChange:
    """Reverses each edit on its own, so that the other lines keep their line endings."""
    old_text, edits, shift = file.text_before.value, [], 0
    for (start, end), new in file.edits:
        length = len(Text(new).value)
        edits.append(Edit(Span(start + shift, start + shift + length), old_text[start:end]))
        shift += length - (end - start)
    return FileChange(file.destination, file.after, tuple(edits), file.path if file.to else None)


def rebased(change: Change, versions: Mapping[str, Stored]) -> tuple[Change, list[str]]:
    """Aims the change at other versions of its files, such as those on disk instead of those in an editor.

    They may differ in the byte order mark and line endings. Also returns the paths that differ in more.
    """
    files, different = [], []
    for file in change.files:
        version = versions.get(file.path)
        if file.before is None or file.is_outside:
            files.append(file)
        elif version and Text(version.raw.decode(errors="replace")).value == file.text_before.value:
            files.append(file._replace(before=version.raw))
        else:
            different.append(file.path)
    return Change(tuple(files)), different


def join_changes(changes: Iterable[Change]) -> Change:
    """Combine changes into one. Insertions at the same offset keep their order. Raises Overlap."""
    by_path: dict[str, list[FileChange]] = {}
    for change in changes:
        for file in change.files:
            by_path.setdefault(file.path, []).append(file)
    files = tuple(map(_merged, by_path.values()))
    claimed = set(by_path)
    for destination in (file.to for file in files if file.to):
        if destination in claimed:
            raise Overlap(f"Two files would be at {destination}.")
        claimed.add(destination)
    return Change(files)


def _merged(parts: list[FileChange]) -> FileChange:
    first = parts[0]
    if len(parts) == 1:
        return first
    if first.before is None or any(part.before != first.before for part in parts):
        raise Overlap(f"The changes to {first.path} were not planned for the same text.")
    destinations = {part.to for part in parts if part.to}
    if len(destinations) > 1:
        raise Overlap(f"{first.path} would move to two places.")
    edits = _in_order(first.path, [edit for part in parts for edit in part.edits])
    return FileChange(first.path, first.before, edits, next(iter(destinations), None))


def _in_order(path: str, edits: Iterable[Edit]) -> tuple[Edit, ...]:
    ordered = tuple(sorted(edits, key=lambda edit: edit.span))
    for earlier, later in pairwise(ordered):
        if later.span.start < earlier.span.end:
            raise Overlap(f"Two edits to {path} overlap.")
    return ordered
