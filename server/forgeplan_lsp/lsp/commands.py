"""workspace/executeCommand: the operations, and what code actions and lenses call."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.editor.lenses import SHOW_MESSAGE
from forgeplan_lsp.engine.file_roles import role_of
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import quote
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.lsp.convert import APPLY_EDIT
from forgeplan_lsp.lsp.served import Served, identity, path_of
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.workspace_edits import unpacked
from forgeplan_lsp.lsp.writer import EditorWriter
from forgeplan_lsp.operations.operation import Operation, Read, Write
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.operations.table import offered_by
from forgeplan_lsp.store.locate import find_root, require_root, roots_near


@dataclass
class _Request:
    session: Session
    served: Served
    path: str  # of the file that `uri` names, if any
    given: Json

    @property
    def workspace(self) -> Workspace:
        return self.served.project.workspace

    def with_id(self) -> Json:
        """The parameters. The file stands in for a missing id, and settles who is meant by a shared one."""
        file, name = self.served.project.shown(self.path), self.given.get("id")
        if name is not None:
            is_this_file = isinstance(name, str) and self.path in self.workspace.graph.holders(name)
            return self.given | {"id": self.path} if is_this_file else self.given
        if file is None and role_of(self.path) == "artifact":
            raise Refusal(f"{self.path} is no longer on disk.", "Save it to bring it back, or close it.")
        if file and not file.readable:
            raise Refusal(
                f"{file.path} cannot be read. {file.problems[0].message}", "Mend that, then try again."
            )
        return self.given | {"id": file.path} if isinstance(file, Artifact) else self.given


async def _perform(operation: Operation, request: _Request) -> Any:
    takes_id = "id" in operation.parameters.model_fields
    wanted = operation.parameters.read(request.with_id() if takes_id else request.given)
    if isinstance(operation, Read):
        return await request.session.scheduler.run(operation.answer(request.served.project, wanted))
    writer = EditorWriter(request.session, request.served)
    result = await operation.run(writer, wanted)
    writer.show_outcome(operation, result)
    return result


async def _apply_edit(request: _Request) -> Json:
    change = unpacked(request.served.project, request.given.get("files", []))
    return {"applied": await EditorWriter(request.session, request.served).offer(change)}


def register_commands(server: LanguageServer, session: Session) -> None:
    def register(name: str, handler: Callable[[_Request], Awaitable[Any]], *, shows_refusal: bool) -> None:
        @server.command(name)
        async def run(*arguments: Any) -> Any:
            try:
                return await handler(await _request(session, arguments))
            except Refusal as refusal:
                if shows_refusal:
                    session.client.show(f"{refusal} {refusal.next_action}", types.MessageType.Error)
                return refusal.as_json()

    for operation in offered_by("editor"):
        register(operation.command, partial(_perform, operation), shows_refusal=isinstance(operation, Write))
    register(APPLY_EDIT, _apply_edit, shows_refusal=True)

    @server.command(SHOW_MESSAGE)
    async def show_message(*arguments: Any) -> None:
        for argument in arguments:
            if isinstance(argument, dict):
                session.client.show(str(argument.get("message", "")))


async def _request(session: Session, arguments: tuple[Any, ...]) -> _Request:
    given = {} if arguments in ((), (None,)) else arguments[0]
    if arguments[1:] or not isinstance(given, dict):
        raise Refusal("The command takes one argument, an object.", 'Pass one such as {"id": "PRD-001"}.')
    uri, path = given.pop("uri", None), ""
    if uri is None:
        served = await _only_workspace(session, given.get("id"))
    elif place := session.place_of(str(uri)):
        served, path = place
    elif (file := path_of(str(uri))) and (root := find_root(file)):
        served = session.serve(root)
    else:
        raise Refusal(f"{quote(str(uri))} is in no Forgeplan workspace.", "Open a file under .forgeplan.")
    await session.catch_up(served)
    return _Request(session, served, path, given)


async def _only_workspace(session: Session, name: Any) -> Served:
    if session.search and not session.workspaces:
        await asyncio.wait([session.search])
    candidates = list(session.workspaces.values()) or [
        session.serve(require_root((*session.folders, Path())[0]))
    ]
    if candidates[1:] and isinstance(name, str):
        for served in candidates:
            await served.ready.wait()
        candidates = [it for it in candidates if it.project.workspace.graph.resolve(name)] or candidates[:1]
    near = {identity(root) for folder in session.folders for root in roots_near(folder)}
    candidates = [it for it in candidates if it.open or identity(it.project.root) in near] or candidates
    if candidates[1:]:
        raise Refusal("Several Forgeplan workspaces are open.", "Add a `uri` inside the one that you mean.")
    return candidates[0]
