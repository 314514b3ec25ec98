"""The client: its capabilities and settings, and the requests that the server sends to it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.lsp.positions import Positions
from forgeplan_lsp.lsp.settings import Settings, read_settings
from forgeplan_lsp.operations.confirmation import Question
from forgeplan_lsp.store.programs import set_trusted

SECTION = "forgeplan"
CONFIRM = "forgeplan/confirm"
PICK = "forgeplan/pick"
Report = types.WorkDoneProgressReport
_PROGRESS_SECONDS = 0.2


class Cancelled(Exception):
    """The user answered no."""


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.settings = Settings()
        self.positions = Positions("utf-16")
        self.has_commands = False
        self.has_picker = False
        self.has_confirm_dialog = False
        self.can_save = False
        self.follows_disk = False
        self.lists_places = False

    def introduce(self, options: Any) -> None:
        encoding = self.server.workspace.position_encoding
        self.positions = Positions(types.PositionEncodingKind(encoding).value)
        if isinstance(options, dict):
            self.settings = read_settings(options)
            self.has_commands = options.get("clientCommands") is True
            self.has_picker = options.get("picker") is True
            self.has_confirm_dialog = options.get("confirmDialog") is True
            self.can_save = options.get("saveFiles") is True
            self.follows_disk = options.get("followsDisk") is True
            self.lists_places = options.get("placeList") is True
            set_trusted(options.get("trusted") is not False)

    def can(self, *capability: str) -> Any:
        found: Any = self.server.client_capabilities
        for name in capability:
            found = getattr(found, name, None)
        return found

    @property
    def can_ask(self) -> bool:
        return self.has_picker or self.can("window", "show_message") is not None

    @property
    def hover_format(self) -> types.MarkupKind:
        """The client's preferred format, which it lists first."""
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
            # Not **/*.md: a moved folder produces no event for the files in it.
            options = {"watchers": [{"globPattern": "**/.forgeplan/**"}]}
            params = types.RegistrationParams([types.Registration(SECTION, method, options)])
            await self.agrees(types.CLIENT_REGISTER_CAPABILITY, params)

    async def pull_settings(self) -> Any:
        if not self.can("workspace", "configuration"):
            return None
        params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        try:
            return next(iter(await self.server.workspace_configuration_async(params) or ()), None)
        except JsonRpcException:
            return None

    def show(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, _as_text(message)))

    async def pick(self, question: str, titles: list[str]) -> int | None:
        """Returns the index of the chosen title, or None if the user cancels."""
        labels = [printable(title) for title in titles]
        if self.has_picker:
            picked = await self.server.protocol.send_request_async(
                PICK, {"title": printable(question), "choices": labels}
            )
        else:
            items = [types.MessageActionItem(label) for label in labels]
            params = types.ShowMessageRequestParams(types.MessageType.Info, _as_text(question), items)
            answer = await self.server.window_show_message_request_async(params)
            picked = answer.title if answer else None
        return labels.index(picked) if picked in labels else None

    async def confirms(self, question: Question) -> bool:
        if self.has_confirm_dialog:
            params = {
                "message": printable(question.message),
                "detail": "\n".join(map(printable, question.details)),
                "button": printable(question.button),
                "diff": question.diff,
            }
            return await self.server.protocol.send_request_async(CONFIRM, params) is True
        text = " ".join(filter(None, (question.message, *question.details)))
        return await self.pick(text, [question.button, "Cancel"]) == 0

    @asynccontextmanager
    async def progress(self, title: str, percentage: int | None = None) -> AsyncIterator[str | None]:
        """Shows the title while the block runs. Yields the token, or None if the client shows no progress."""
        token, progress = str(uuid4()), self.server.work_done_progress
        params = types.WorkDoneProgressCreateParams(token)
        if not (
            self.can("window", "work_done_progress")
            and await self.agrees(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
        ):
            yield None
            return
        progress.begin(token, types.WorkDoneProgressBegin(_as_text(title), percentage=percentage))
        try:
            yield token
        finally:
            progress.end(token, types.WorkDoneProgressEnd())

    async def show_progress(
        self, title: str, until: asyncio.Event, report: Callable[[], Report] | None = None
    ) -> None:
        async with self.progress(title, 0 if report else None) as token:
            while token and not until.is_set():
                if report:
                    self.server.work_done_progress.report(token, report())
                with suppress(TimeoutError):
                    await asyncio.wait_for(until.wait(), _PROGRESS_SECONDS)

    def refresh_decorations(self) -> None:
        if self.can("workspace", "code_lens", "refresh_support"):
            self.server.workspace_code_lens_refresh(None)
        if self.can("workspace", "inlay_hint", "refresh_support"):
            self.server.workspace_inlay_hint_refresh(None)


def _as_text(message: str) -> str:
    """Escapes [text](command:...), which VS Code would show as a link in a notification."""
    return printable(message).replace("](", "] (")
