"""Tracks changes made by this tool or the editor, which Forgeplan's index does not contain yet."""

from collections.abc import Callable

from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.store.disk.index_update import Revision, list_revisions, needs_index_update


class OwnEdits:
    def __init__(self) -> None:
        self._expected: dict[str, Revision] = {}  # by the new path: planned, and not yet seen on disk
        self._saved: list[Revision] = []  # not in the index yet
        self.on_saved: Callable[[], None] | None = None

    def add_saved(self, change: Change) -> None:
        for revision in list_revisions(change):
            self._add(revision)

    def expect(self, change: Change) -> None:
        """Records a change that the editor may save later, or never."""
        for file, revision in zip(change.files, list_revisions(change), strict=True):
            self._expected[file.destination] = revision

    def note_on_disk(self, path: str, revision: Revision, *, saved_by_editor: bool) -> None:
        expected = self._expected.get(path)
        if expected and (saved_by_editor or _same_text(expected.after, revision.after)):
            self._add(self._expected.pop(path))
        if saved_by_editor:
            self._add(revision)

    def take_saved(self) -> list[Revision]:
        saved, self._saved = self._saved, []
        return saved

    def _add(self, revision: Revision) -> None:
        if needs_index_update(revision):
            self._saved.append(revision)
            if self.on_saved:
                self.on_saved()


def _same_text(file: File | None, other: File | None) -> bool:
    return file is not None and other is not None and file.text.value == other.text.value
