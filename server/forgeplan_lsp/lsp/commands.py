"""workspace/executeCommand: the operations, and what code actions and lenses call."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from forgeplan_lsp.editor.actions import ADD_EVIDENCE, ADVANCE
from forgeplan_lsp.editor.lenses import SHOW_MESSAGE
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.evidence import evidence_fields
from forgeplan_lsp.engine.reading import role_of
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import Edit, Span, quote
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.lsp.convert import APPLY_EDIT, View, digest
from forgeplan_lsp.lsp.served import Served, identity, path_of
from forgeplan_lsp.lsp.session import Session
from forgeplan_lsp.operations import next_steps, phases, verdicts
from forgeplan_lsp.operations.parameters import (
    AdvanceParameters,
    ArtifactParameters,
    Json,
    NextParameters,
    RulesParameters,
    find,
)
from forgeplan_lsp.operations.waiting import off_loop
from forgeplan_lsp.store.locate import find_root, require_root, roots_near
from forgeplan_lsp.store.writes import create_evidence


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

    def artifact(self) -> Artifact:
        return find(self.workspace, ArtifactParameters.read(self.with_id()).id)


async def _check(request: _Request) -> Json:
    return verdicts.check(request.workspace, request.artifact())


async def _rules(request: _Request) -> Json:
    return verdicts.rules(request.workspace, RulesParameters.read(request.given))


async def _phase(request: _Request) -> Json:
    return phases.phase(request.workspace, request.artifact())


async def _next(request: _Request) -> Json:
    if NextParameters.read(request.with_id()).id is None:
        return await request.session.scheduler.run(next_steps.for_workspace(request.workspace))
    return next_steps.for_artifact(request.workspace, request.artifact())


async def _advance(request: _Request) -> Json:
    wanted = AdvanceParameters.read(request.with_id())
    write = phases.prepare_advance(request.served.project, wanted)
    artifact = find(request.workspace, wanted.id)
    result = await off_loop(write)
    request.session.take_in(request.served, *request.workspace.state_paths(artifact))
    moved = f"{artifact.id} is now at phase {result['current_phase']}; it was at {result['previous_phase']}. "
    news = moved if result["changed"] else ""
    request.session.client.show(news + result["_next_action"])
    return result


async def _add_evidence(request: _Request) -> Json:
    served, client, target = request.served, request.session.client, request.artifact()
    taken = list(request.workspace.graph.names_from("evid-"))
    with_key = any(artifact.key for artifact in request.workspace.graph.artifacts.values())
    name, path = await off_loop(partial(create_evidence, served.project.root, target, taken, with_key))
    request.session.take_in(served, path)
    pack = served.project.shown(path)
    if isinstance(pack, Artifact) and client.can("window", "show_document", "support"):
        view, blank = View(client, served, pack), evidence_fields(pack).attempts["verdict"].span.end
        params = types.ShowDocumentParams(view.uri, take_focus=True, selection=view.range(Span(blank, blank)))
        client.server.window_show_document(params)
    else:
        client.show(f"Created {path}. Fill in its verdict and congruence level.")
    return {"id": name, "path": path}


async def _apply_edit(request: _Request) -> Json:
    project, client = request.served.project, request.session.client
    file = project.shown(request.path)
    if file is None or project.is_outdated(request.path) or digest(file) != request.given.get("digest"):
        raise Refusal("The file has changed since that fix was offered.", "Ask for the fixes again.")
    edits = (Edit(Span(start, end), text) for start, end, text in request.given["edits"])
    params = types.ApplyWorkspaceEditParams(View(client, request.served, file).edit(edits))
    return {"applied": (await client.server.workspace_apply_edit_async(params)).applied}


_COMMANDS: dict[str, Callable[[_Request], Awaitable[Json]]] = {
    "forgeplan.fpfCheck": _check,
    "forgeplan.fpfRules": _rules,
    "forgeplan.phase": _phase,
    "forgeplan.next": _next,
    ADVANCE: _advance,
    ADD_EVIDENCE: _add_evidence,
    APPLY_EDIT: _apply_edit,
}


def register_commands(server: LanguageServer, session: Session) -> None:
    def register(name: str) -> None:
        @server.command(name)
        async def run(*arguments: Any) -> Json:
            try:
                return await _COMMANDS[name](await _request(session, arguments))
            except Refusal as refusal:
                if name in (ADVANCE, ADD_EVIDENCE, APPLY_EDIT):
                    session.client.show(f"{refusal} {refusal.next_action}", types.MessageType.Error)
                return refusal.as_json()

    for name in _COMMANDS:
        register(name)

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
