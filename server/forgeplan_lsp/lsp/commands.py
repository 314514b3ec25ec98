"""workspace/executeCommand: the operations, and the commands of code actions and lenses."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.advice.offers import CHOOSE, OPEN_RESULT, RENUMBER, TAKE_STEP
from forgeplan_lsp.features.authoring.undoing import plan_undo
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.features.verdict.lenses import SHOW_MESSAGE
from forgeplan_lsp.lsp import choices
from forgeplan_lsp.lsp.client import Cancelled
from forgeplan_lsp.lsp.convert import APPLY_EDIT
from forgeplan_lsp.lsp.requests import Request, missing_root, read_request, sole_argument
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.lsp.workspace_edits import is_inline, unpack_change
from forgeplan_lsp.lsp.writer import EditorWriter, StartingWriter
from forgeplan_lsp.operations.edit_flow import PlannedEdit, run_edit
from forgeplan_lsp.operations.json_parameters import read_parameters
from forgeplan_lsp.operations.markup import Call
from forgeplan_lsp.operations.operation import Operation, Read, Write
from forgeplan_lsp.operations.parameters import ArtifactParameters, Json, find
from forgeplan_lsp.store.disk.project import Project
from forgeplan_lsp.store.disk.snapshot import Snapshot

UNDO = "forgeplan.undo"
_OPERATIONS = {operation.command: operation for operation in list_operations("editor")}


async def _perform(operation: Operation, request: Request) -> Any:
    takes_id = "id" in operation.parameters.declared()
    arguments = read_parameters(operation.parameters, request.with_id() if takes_id else request.given)
    if isinstance(operation, Read):
        return await request.session.answer(operation, request.opened, arguments)
    writer = EditorWriter(request.session, request.opened)
    result = await operation.run(writer, arguments)
    if not _is_dry_run(request.given):
        writer.show_outcome(operation, result)
    return result


def _is_dry_run(given: Json) -> bool:
    """A dry run shows no message, so that a client can use it to validate input while the user types."""
    return given.get("dry_run") is True


async def _start_workspace(operation: Write[Any, Any], session: Session, root: Path, given: Json) -> Any:
    """Creates the first artifacts and their workspace directly on disk."""
    arguments = read_parameters(
        operation.parameters, {key: value for key, value in given.items() if key != "uri"}
    )
    writer = StartingWriter(session.client, Project(root, datetime.now(UTC)))
    await writer.catch_up()
    result = await operation.run(writer, arguments)
    if result["written"]:
        opened = session.discovery.open(root)
        await session.disk.sweep(opened)
        EditorWriter(session, opened, writer.confirmed).show_outcome(operation, result)
    return result


async def _apply_edit(request: Request) -> Json:
    writer = EditorWriter(request.session, request.opened)
    change = unpack_change(request.opened.project, request.given.get("files", []))
    if is_inline(change, request.path):
        return {"applied": await writer.offer(change)}
    title = str(request.given.get("title", "Apply the fix"))
    await run_edit(writer, lambda _: Proposal("", change, f"Done: {title}.", title=title))
    request.session.publisher.schedule(request.opened)
    return {"applied": True}


class _UndoWriter(EditorWriter):
    def _remember(self, plan: PlannedEdit) -> None:
        """Keeps nothing, so that the next Undo reverses the edit before."""


async def _undo(request: Request) -> Json:
    """Reverses the edit whose key is `edit`. Without a key, it names the last edit and asks first."""
    session, past_edits, named = request.session, request.opened.past_edits, request.given.get("edit")
    key = str(named or next(reversed(past_edits), ""))
    if key not in past_edits:
        raise Refusal("There is no edit to several files to undo.", "Use git to restore older text.")
    edit = past_edits[key]

    def planner(snapshot: Snapshot) -> Proposal:
        caution = "" if named else "The files get back the text and the names that they had before."
        return plan_undo(snapshot.workspace, edit)._replace(caution=caution)

    writer = _UndoWriter(session, request.opened)
    plan = await run_edit(writer, planner)
    past_edits.pop(key, None)
    session.publisher.schedule(request.opened)
    if not (writer.has_shown_outcome or writer.unsaved):
        session.client.show(plan.proposal.outcome)
    writer.show_warnings([*plan.warnings, *writer.warnings])
    return {"applied": True}


async def _open_result(request: Request) -> None:
    artifact = find(request.workspace, read_parameters(ArtifactParameters, request.with_id()).id)
    EditorWriter(request.session, request.opened).show_result(artifact.path, f"Open {artifact.path}.")


async def _ask_then_run(ask: Callable[[Request], Awaitable[Call | None]], request: Request) -> Any:
    call = await ask(request)
    if call is None:
        return None
    return await _HANDLERS[call.command](
        Request(request.session, request.opened, request.path, call.argument)
    )


_HANDLERS: dict[str, Callable[[Request], Awaitable[Any]]] = {
    **{command: partial(_perform, operation) for command, operation in _OPERATIONS.items()},
    APPLY_EDIT: _apply_edit,
    UNDO: _undo,
    OPEN_RESULT: _open_result,
    CHOOSE: partial(_ask_then_run, choices.choose_from_menu),
    TAKE_STEP: partial(_ask_then_run, choices.choose_for_step),
    RENUMBER: partial(_perform, _OPERATIONS["forgeplan.rename"]),
}


async def _execute(session: Session, command: str, *arguments: Any) -> Any:
    operation = _OPERATIONS.get(command)
    given: Json = {}
    try:
        given = sole_argument(arguments)
        if (
            isinstance(operation, Write)
            and operation.starts_workspace
            and (root := await missing_root(session, given))
        ):
            return await _start_workspace(operation, session, root, given)
        return await _HANDLERS[command](await read_request(session, given))
    except Cancelled:
        return None
    except Refusal as refusal:
        if not (isinstance(operation, Read) or _is_dry_run(given)):
            session.client.show(f"{refusal} {refusal.next_action}", types.MessageType.Error)
        return refusal.as_json()


def register_commands(server: LanguageServer, session: Session) -> None:
    def register(command: str) -> None:
        @server.command(command)
        async def run(*arguments: Any) -> Any:
            return await _execute(session, command, *arguments)

    for command in _HANDLERS:
        register(command)

    @server.command(SHOW_MESSAGE)
    async def show_message(*arguments: Any) -> None:
        for argument in arguments:
            if isinstance(argument, dict):
                session.client.show(str(argument.get("message", "")))
