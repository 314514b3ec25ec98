"""Asks the editor to save the files of an edit. Standard LSP has no request for that."""

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace

SAVE = "forgeplan/save"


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
