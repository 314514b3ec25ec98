"""The documents that are open in the editor. Their text replaces the saved text in their workspace."""

from lsprotocol import types

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.discovery import Discovery
from forgeplan_lsp.lsp.open_workspace import Document, OpenWorkspace, path_of
from forgeplan_lsp.lsp.positions import Positions
from forgeplan_lsp.lsp.publisher import Publisher

_CHANGES_KEPT = 500


class _SourceBuffer:
    """The text of an open source file. Edits are queued, and applied only when the text is needed."""

    def __init__(self, text: str, positions: Positions) -> None:
        self._is_too_large = len(text) > limits.FILE_BYTES
        self._text, self._positions = "" if self._is_too_large else text, positions
        self._changes: list[types.TextDocumentContentChangeEvent] = []

    def note(self, change: types.TextDocumentContentChangeEvent) -> None:
        if self._is_too_large:
            return
        if not isinstance(change, types.TextDocumentContentChangePartial):
            self._changes.clear()
        self._changes.append(change)
        if len(self._changes) > _CHANGES_KEPT:
            self.text()

    def text(self) -> str:
        for change in self._changes:
            self._text = self._positions.edited(self._text, change)
        self._changes.clear()
        return self._text


class Documents:
    def __init__(self, client: Client, publisher: Publisher, discovery: Discovery) -> None:
        self._client, self._publisher, self._discovery = client, publisher, discovery
        self._documents: dict[str, Document] = {}  # those that may belong to a workspace, by URI
        self._sources: dict[str, _SourceBuffer] = {}  # all others

    def get(self, uri: str) -> Document | None:
        return self._documents.get(uri)

    def place_of(self, uri: str) -> tuple[OpenWorkspace, str] | None:
        """The workspace that a file is in, and its path from there. The file need not be open."""
        if (document := self.get(uri)) and document.place:
            return document.place
        file = path_of(uri)
        return self._discovery.place_of(file) if file else None

    def workspace_for_source(self, uri: str) -> OpenWorkspace | None:
        """None for a file that is part of a workspace."""
        file = path_of(uri)
        return None if file is None or self.place_of(uri) else self._discovery.nearest(file)

    def source_text(self, uri: str) -> Text:
        if document := self.get(uri):
            return Text(document.text)
        if uri in self._sources:
            return Text(self._sources[uri].text())
        opened, file = self.workspace_for_source(uri), path_of(uri)
        path = opened.project.sources.path_of(file) if opened and file else None
        return opened.project.sources.text(path) if opened and path else Text("")

    def open(self, item: types.TextDocumentItem) -> None:
        self.close(item.uri)
        if item.uri.lower().endswith((".md", CONFIG_PATH)):
            self._documents[item.uri] = Document(item.uri, item.text, item.version)
            self._attach(self._documents[item.uri])
        else:
            self._sources[item.uri] = _SourceBuffer(item.text, self._client.positions)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.get(params.text_document.uri):
            for change in params.content_changes:
                document.text = self._client.positions.edited(document.text, change)
            document.version = params.text_document.version
            self._show(document)
        elif source := self._sources.get(params.text_document.uri):
            for change in params.content_changes:
                source.note(change)

    def mark_unedited(self, uri: str, version: int) -> None:
        document = self.get(uri)
        if document and document.place and document.version == version:
            opened, path = document.place
            if opened.open.get(path) is document:
                opened.project.mark_unedited(path)
                self._publisher.schedule(opened)

    def close(self, uri: str) -> None:
        self._sources.pop(uri, None)
        document = self._documents.pop(uri, None)
        if document is None or document.place is None:
            return
        opened, path = document.place
        opened.open.pop(path, None)
        opened.project.set_buffer(path, None)
        self._publisher.schedule(opened)
        for other in self._documents.values():  # the same file under another spelling
            if other.place == document.place:
                self._show(other)

    def attach_all(self) -> None:
        """A document may have been opened before its workspace was found."""
        for document in self._documents.values():
            self._attach(document)

    def _attach(self, document: Document) -> None:
        place = None if document.place else self.place_of(document.uri)
        if place and not document.place and classify_file(place[1]) in ("artifact", "config"):
            document.place = place
            self._show(document)

    def _show(self, document: Document) -> None:
        if document.place:
            opened, path = document.place
            opened.open[path] = document
            opened.project.set_buffer(path, document.text)
            self._publisher.schedule(opened, path)
