"""Runs pygls over stdio, with fixes where it would leak memory, stall or not answer a request."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from enum import Enum, EnumType
from types import NoneType
from typing import Any, get_args, get_origin

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from forgeplan_lsp import standard_output
from forgeplan_lsp.lsp.lifetime import watch_process

log = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Any) -> None:
        _ignore_unknown_members(converter)
        super().__init__(server, converter)
        self._initialized = False
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected)

    def structure_message(self, data: dict[str, Any]) -> Any:
        # pygls calls this for every nested object, so an argument with a `jsonrpc` key would break it.
        return data

    def handle_message(self, message: Any) -> None:
        if error := self._order_error(message.get("method")):
            self._refuse(message, error)
            return
        try:
            structured = super().structure_message(message)
        except JsonRpcException:
            error = JsonRpcInvalidParams(f"The parameters of {message.get('method')} are malformed.")
            self._refuse(message, error)
        else:
            super().handle_message(structured)

    def _order_error(self, method: str | None) -> JsonRpcException | None:
        if method in (None, types.EXIT):
            return None
        if self._shutdown:
            return JsonRpcInvalidRequest("The server has been shut down.")
        if method == types.INITIALIZE:
            return JsonRpcInvalidRequest("The server is already initialized.") if self._initialized else None
        return None if self._initialized else JsonRpcServerNotInitialized("Send initialize first.")

    def _refuse(self, message: dict[str, Any], error: JsonRpcException) -> None:
        """Answers a request with the error. Drops any other message."""
        if "id" in message and "method" in message:
            self._send_response(message["id"], error=error.to_response_error())

    def _execute_handler(self, msg_id: Any, *args: Any, **kwargs: Any) -> None:
        super()._execute_handler(msg_id, *args, **kwargs)
        # pygls removes the future of a request, but not that of a notification or a nested handler.
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        self._initialized = True
        watch_process(params.process_id, on_end=lambda: self._handle_notification(types.EXIT, None))
        return result

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: types.ExecuteCommandParams
    ) -> Any:
        # pygls answers "cancelled" and lets the command run on. It also coerces arguments by annotation.
        command = self.fm.commands.get(params.command)
        if command is None:
            raise JsonRpcInvalidParams(f"There is no command {params.command!r}.")
        return await command(*params.arguments or ())

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        # pygls treats a form feed or U+2028 as a line end, which corrupts its copy. `Documents` has ours.
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


def _is_unexpected(record: logging.LogRecord) -> bool:
    """False for a refused request, for which pygls would log a traceback."""
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, JsonRpcException) and error.code == types.LSPErrorCodes.RequestFailed)


def claim_stdout() -> StdoutWriter:
    return StdoutWriter(standard_output.claim())


async def converse(server: LanguageServer, writer: StdoutWriter, on_input: Callable[[], None]) -> None:
    """Handles messages until stdin closes. pygls's own reader switches threads three times per message."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()

    def pump() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while chunk := os.read(0, 1 << 16):
                    on_input()
                    loop.call_soon_threadsafe(reader.feed_data, chunk)
            loop.call_soon_threadsafe(reader.feed_eof)

    server.protocol.set_writer(writer)
    threading.Thread(target=pump, daemon=True).start()
    with suppress(asyncio.IncompleteReadError):
        await run_async(threading.Event(), reader, server.protocol, log)


def _ignore_unknown_members(converter: Any) -> None:
    """Ignores enum values from a newer protocol, for which lsprotocol would reject the whole message."""
    converter.register_structure_hook_func(_is_enum_list, _known_members)
    converter.register_structure_hook_func(_is_optional_enum, _member)


def _is_enum_list(annotation: Any) -> bool:
    return get_origin(annotation) is Sequence and isinstance(get_args(annotation)[0], EnumType)


def _is_optional_enum(annotation: Any) -> bool:
    choices = get_args(annotation)
    return choices[1:] == (NoneType,) and isinstance(choices[0], EnumType)


def _known_members(values: list[Any], annotation: Any) -> list[Enum]:
    members = (_member(value, annotation) for value in values)
    return [member for member in members if member is not None]


def _member(value: Any, annotation: Any) -> Enum | None:
    enum: type[Enum] = get_args(annotation)[0]
    try:
        return enum(value)
    except ValueError:
        return None
