"""Converts a Change to a WorkspaceEdit, or to a command argument and back."""

from hashlib import sha256
from typing import Any

from lsprotocol import types

from forgeplan_lsp.engine.file_roles import classify_file
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change, FileChange, join_changes, plan_edit, plan_move
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.store.disk.project import Project

SAVE = "forgeplan/save"  # standard LSP has no request to save a file
_DocumentChange = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def build_workspace_edit(client: Client, opened: OpenWorkspace, change: Change) -> types.WorkspaceEdit:
    """Includes document versions if the editor supports them, so that it can reject a stale edit."""
    takes_versions = client.can("workspace", "workspace_edit", "document_changes")
    if not takes_versions and all(file.before is not None and not file.to for file in change.files):
        return types.WorkspaceEdit(
            {opened.uri(file.path): _text_edits(client, opened, file) for file in change.files}
        )
    steps: list[_DocumentChange] = []
    for file in change.files:
        uri = opened.uri(file.path)
        if file.before is None:
            steps.append(types.CreateFile(uri))
        if file.edits:
            version = opened.open[file.path].version if file.path in opened.open else None
            document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
            steps.append(types.TextDocumentEdit(document, _text_edits(client, opened, file)))
        if file.to:
            steps.append(types.RenameFile(uri, opened.uri(file.to)))
    return types.WorkspaceEdit(document_changes=steps)


def can_express(client: Client, change: Change) -> bool:
    supported = client.can("workspace", "workspace_edit", "resource_operations") or ()
    creates = types.ResourceOperationKind.Create in supported
    renames = types.ResourceOperationKind.Rename in supported
    return all((creates or file.before is not None) and (renames or not file.to) for file in change.files)


def is_inline(change: Change, path: str) -> bool:
    """Whether a quick fix only edits the text of the current file, as typing would."""
    return all(file.path == path and not file.to for file in change.files)


def pack_change(change: Change) -> list[dict[str, Any]]:
    """Serializes a quick fix as a command argument."""
    return [
        {
            "path": file.path,
            "digest": _digest(file.before),
            "edits": [[*span, text] for span, text in file.edits],
            "to": file.to,
        }
        for file in change.files
    ]


def unpack_change(project: Project, files: list[dict[str, Any]]) -> Change:
    changes = []
    for entry in files:
        file = project.shown(entry["path"])
        if file is None or project.is_outdated(file.path) or _digest(file.raw) != entry["digest"]:
            raise Refusal("The file has changed since that fix was offered.", "Ask for the fixes again.")
        changes.append(
            plan_edit(file, *(Edit(Span(start, end), text) for start, end, text in entry["edits"]))
        )
        if classify_file(entry.get("to") or ""):
            changes.append(plan_move(file, entry["to"]))
    return join_changes(changes)


def _digest(raw: bytes | None) -> str:
    return sha256(raw or b"").hexdigest()


def _text_edits(client: Client, opened: OpenWorkspace, file: FileChange) -> list[types.TextEdit]:
    text = file.text_before
    if file.path not in opened.open:
        text.has_bom = False  # an editor that opens it for this edit does not count the byte order mark
    return [
        types.TextEdit(client.positions.range(text, span), new.replace("\n", text.line_end))
        for span, new in file.edits
    ]


async def save(client: Client, opened: OpenWorkspace, change: Change) -> list[str]:
    """Call this after the editor has applied the change. Returns the paths that are still not saved."""
    await request_save(client, opened, [file.destination for file in change.files if file.edits])
    project = opened.project
    project.refresh(*(path for file in change.files for path in (file.path, file.destination)))
    return [
        file.destination
        for file in change.files
        if file.edits and not _has_text(project.saved.get(file.destination), file.after)
    ]


async def request_save(client: Client, opened: OpenWorkspace, paths: list[str]) -> None:
    if client.can_save and paths:
        await client.server.protocol.send_request_async(SAVE, {"uris": [opened.uri(path) for path in paths]})


def _has_text(file: File | None, content: bytes) -> bool:
    """Ignores white space and the byte order mark, which an editor may change when it saves."""
    return file is not None and _words(file.raw) == _words(content)


def save_reminder(paths: list[str]) -> str:
    return f"It is not on disk yet. Save {listing(paths)} to finish."


def _words(content: bytes) -> list[bytes]:
    return content.removeprefix(b"\xef\xbb\xbf").split()
