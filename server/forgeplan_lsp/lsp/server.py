"""Builds the server, and runs it."""

import asyncio
import gc
import logging
import sys
from dataclasses import replace
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forgeplan_lsp import __version__
from forgeplan_lsp.lsp.client import SECTION, Client
from forgeplan_lsp.lsp.commands import register_commands
from forgeplan_lsp.lsp.handlers import register_editing, register_navigation
from forgeplan_lsp.lsp.open_workspace import path_of
from forgeplan_lsp.lsp.rename import register_rename
from forgeplan_lsp.lsp.scheduler import Scheduler
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.settings import read_settings
from forgeplan_lsp.lsp.source_files import register_source_files
from forgeplan_lsp.lsp.transport import Protocol, claim_stdout, converse


def serve() -> int:
    writer = claim_stdout()
    logging.basicConfig(level=logging.ERROR, format="%(levelname)s %(name)s: %(message)s")
    # The thread that reads stdin waits this long for the GIL while a job runs. The default is 5 ms.
    sys.setswitchinterval(0.0005)
    scheduler = Scheduler()
    server = LanguageServer("forgeplan-lsp", __version__, protocol_cls=Protocol)
    session = Session(Client(server), scheduler)
    for register in (
        _register_lifecycle,
        _register_sync,
        register_editing,
        register_navigation,
        register_rename,
        register_source_files,
        register_commands,
    ):
        register(server, session)
    gc.freeze()
    asyncio.run(converse(server, writer, scheduler.note_input))
    return 0


def _register_lifecycle(server: LanguageServer, session: Session) -> None:
    client, spawn = session.client, session.scheduler.spawn

    async def take_settings(section: Any) -> None:
        section = section or await client.pull_settings()
        # Only the initialization options say how the editor shows a hover.
        settings = replace(read_settings(section), shown_in_hover=client.settings.shown_in_hover)
        if section and settings != client.settings:
            client.settings = settings
            session.publisher.republish()

    def find_workspaces() -> None:
        folders = [folder.uri for folder in server.workspace.folders.values()]
        session.discovery.set_folders([path for uri in folders if (path := path_of(uri))])

    @server.feature(types.INITIALIZE)
    def on_initialize(params: types.InitializeParams) -> None:
        client.introduce(params.initialization_options)
        if not params.workspace_folders and server.workspace.root_uri:
            server.workspace.add_folder(types.WorkspaceFolder(server.workspace.root_uri, "root"))

    @server.feature(types.INITIALIZED)
    def on_initialized(_params: types.InitializedParams) -> None:
        find_workspaces()
        for work in (client.watch_files(), take_settings(None), session.disk.run()):
            spawn(work)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def on_folders(_params: types.DidChangeWorkspaceFoldersParams) -> None:
        find_workspaces()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def on_configuration(params: types.DidChangeConfigurationParams) -> None:
        spawn(take_settings(params.settings.get(SECTION) if isinstance(params.settings, dict) else None))


def _register_sync(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def on_open(params: types.DidOpenTextDocumentParams) -> None:
        session.documents.open(params.text_document)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def on_change(params: types.DidChangeTextDocumentParams) -> None:
        session.documents.change(params)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def on_save(params: types.DidSaveTextDocumentParams) -> None:
        session.disk.changed([params.text_document.uri])

    @server.feature("forgeplan/unedited")
    def on_unedited(params: Any) -> None:
        session.documents.mark_unedited(params.uri, params.version)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def on_close(params: types.DidCloseTextDocumentParams) -> None:
        session.documents.close(params.text_document.uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        session.disk.changed([change.uri for change in params.changes])
