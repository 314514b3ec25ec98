"""The editor at the other end: what it can do, what its user prefers, and what we ask of it."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.editor.settings import Settings, read_settings
from forgeplan_lsp.engine.syntax.text import printable
from forgeplan_lsp.lsp.positions import Positions

SECTION = "forgeplan"


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.settings = Settings()
        self.positions = Positions("utf-16")
        self.has_commands = False
        self.is_watching = False

    def introduce(self, options: Any) -> None:
        encoding = self.server.workspace.position_encoding
        self.positions = Positions(types.PositionEncodingKind(encoding).value)
        if isinstance(options, dict):
            self.settings = read_settings(options.get(SECTION, options))
            self.has_commands = options.get("clientCommands") is True

    def can(self, *capability: str) -> Any:
        found: Any = self.server.client_capabilities
        for name in capability:
            found = getattr(found, name, None)
        return found

    @property
    def hover_format(self) -> types.MarkupKind:
        """The client lists its formats best first."""
        formats = self.can("text_document", "hover", "content_format") or [types.MarkupKind.PlainText]
        return types.MarkupKind(formats[0])

    async def agrees(self, method: str, params: Any) -> bool:
        try:
            await self.server.protocol.send_request_async(method, params)
        except JsonRpcException:
            return False
        return True

    async def watch_files(self) -> None:
        if self.can("workspace", "did_change_watched_files", "dynamic_registration"):
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            # Not **/*.md: a moved folder gives no event for the files in it.
            options = {"watchers": [{"globPattern": "**/.forgeplan/**"}]}
            params = types.RegistrationParams([types.Registration(SECTION, method, options)])
            self.is_watching = await self.agrees(types.CLIENT_REGISTER_CAPABILITY, params)

    async def pull_settings(self) -> Any:
        if not self.can("workspace", "configuration"):
            return None
        params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        try:
            return next(iter(await self.server.workspace_configuration_async(params) or ()), None)
        except JsonRpcException:
            return None

    def show(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        # VS Code would make a link of [text](command:...) in a notification.
        text = printable(message).replace("](", "] (")
        self.server.window_show_message(types.ShowMessageParams(kind, text))

    def refresh_decorations(self) -> None:
        if self.can("workspace", "code_lens", "refresh_support"):
            self.server.workspace_code_lens_refresh(None)
        if self.can("workspace", "inlay_hint", "refresh_support"):
            self.server.workspace_inlay_hint_refresh(None)
