"""Hover, definition and references for artifact ids in source files."""

import asyncio
from collections.abc import Iterator
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.engine.code.affected import read_affected_files
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.vocabulary import STANDARD_ID
from forgeplan_lsp.features.code.decisions import find_citations
from forgeplan_lsp.features.verdict.hover import summarize_artifacts
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.convert import View
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.snapshot_view import SnapshotView
from forgeplan_lsp.operations.markup import Markup
from forgeplan_lsp.store.disk.locate import FOLDER
from forgeplan_lsp.store.disk.snapshot import Snapshot

_REACH = 300  # characters searched around the cursor, since a minified file is one long line


class Cited(NamedTuple):
    opened: OpenWorkspace
    snapshot: Snapshot
    targets: list[Artifact]
    range: types.Range

    def hover(self, client: Client) -> types.Hover:
        markup = Markup(client.hover_format == types.MarkupKind.Markdown, self.opened.url)
        text = summarize_artifacts(self.snapshot.workspace, self.targets, markup)
        return types.Hover(types.MarkupContent(client.hover_format, text), self.range)

    def definitions(self, client: Client) -> list[types.Location]:
        return [View(client, self.opened, target).location(target, target.id_span) for target in self.targets]


def find_cited_at(
    session: Session, uri: str, position: types.Position, text: Text | None = None
) -> Cited | None:
    """Finds the id at a position. Does not wait for a scan, which would delay other servers' hovers."""
    opened = session.documents.workspace_for_source(uri) if session.client.settings.in_code else None
    if opened is None or not opened.ready.is_set():
        return None
    text, positions = text or session.documents.source_text(uri), session.client.positions
    offset = positions.offset(text, position)
    start, snapshot = max(0, offset - _REACH), opened.project.snapshot()
    nearby = text.value[start : offset + _REACH]
    for span, targets in find_citations(snapshot.workspace.graph, nearby, start):
        if span.holds(offset):
            return Cited(opened, snapshot, targets, positions.range(text, span))
    return None


async def find_references_in_code(
    session: Session, view: SnapshotView, targets: list[Artifact]
) -> list[types.Location]:
    if not session.client.settings.in_code:
        return []
    texts = [text for target in targets for text in _spellings(target)]
    paths = await asyncio.to_thread(view.opened.project.sources.naming, texts)
    return await session.scheduler.run(
        _citations_in(session, view, paths, {target.path for target in targets})
    )


def find_document_links(view: View) -> Iterator[types.DocumentLink]:
    """Links each pattern to the folder that contains its matches. This may start git."""
    sources = view.opened.project.sources
    if not isinstance(view.file, Artifact):
        return
    checked = [(check.target_span, (check.pattern,)) for check in view.file.checks if check.file]
    for span, readings in (*checked, *read_affected_files(view.file)):
        if base := next((pattern.base for pattern in readings if sources.has_match(pattern)), None):
            yield types.DocumentLink(view.range(span), (sources.top / base).as_uri())


def register_source_files(server: LanguageServer, session: Session) -> None:
    @server.feature("forgeplan/cited")
    def on_cited(params: Any) -> dict[str, Any] | None:
        """Looks up one word, so that the client does not have to send whole source files."""
        found = find_cited_at(session, params.uri, types.Position(0, params.character), Text(params.text))
        client = session.client
        return {"hover": found.hover(client), "definitions": found.definitions(client)} if found else None


def _spellings(artifact: Artifact) -> set[str]:
    standard = STANDARD_ID.fullmatch(artifact.id)
    unpadded = f"{standard[1]}-{standard[2].lstrip('0')}" if standard else ""
    return {artifact.id, artifact.slug, unpadded} - {""}


def _citations_in(
    session: Session, view: SnapshotView, paths: list[str], wanted: set[str]
) -> Job[list[types.Location]]:
    opened, found = view.opened, []
    for path in paths:
        yield
        uri = (opened.project.sources.top / path).as_uri()
        if FOLDER not in path.split("/") and session.documents.workspace_for_source(uri) is opened:
            text = session.documents.source_text(uri)
            for span, targets in find_citations(view.workspace.graph, text.value):
                if any(target.path in wanted for target in targets):
                    found.append(types.Location(uri, session.client.positions.range(text, span)))
    return found
