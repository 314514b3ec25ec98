"""The operations as MCP tools, over stdio."""

import asyncio
import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import mcp.types as types
from mcp import MCPError
from mcp.server import Server
from mcp.server.stdio import stdio_server

from forgeplan_lsp import __version__
from forgeplan_lsp.engine.jobs import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.vocabulary import unknown_name
from forgeplan_lsp.operations import next_steps, phases, verdicts
from forgeplan_lsp.operations.parameters import (
    AdvanceParameters,
    ArtifactParameters,
    Json,
    NextParameters,
    Parameters,
    RulesParameters,
    find,
)
from forgeplan_lsp.operations.waiting import off_loop
from forgeplan_lsp.store.locate import require_root
from forgeplan_lsp.store.project import Project

_WORKSPACES_KEPT = 8
_WORKSPACE = {
    "type": "string",
    "description": "A folder in the project, such as your git worktree. Default: where the server runs.",
}


class _Tool(NamedTuple):
    parameters: type[Parameters]
    run: Callable[[Project, Any], Json | Callable[[Event], Json]]  # a function is a write, still to be done
    description: str
    read_only: bool = True


_TOOLS = {
    "forgeplan_fpf_check": _Tool(
        ArtifactParameters,
        lambda project, it: verdicts.check(project.workspace, find(project.workspace, it.id)),
        "Judge one artifact: its trust score (R_eff) and what limits it, the winning rule with its advice "
        "(EXPLORE, INVESTIGATE or EXPLOIT), why other rules did not match, and faults in its file. "
        "Call it before you build on an artifact, and after you edit one or its evidence.",
    ),
    "forgeplan_fpf_rules": _Tool(
        RulesParameters,
        lambda project, it: verdicts.rules(project.workspace, it),
        "List the rules in force, in priority order, with their conditions. "
        "Call it to understand a verdict, or before you edit the rules in .forgeplan/config.yaml.",
    ),
    "forgeplan_phase": _Tool(
        ArtifactParameters,
        lambda project, it: phases.phase(project.workspace, find(project.workspace, it.id)),
        "Read an artifact's advisory phase and its history. Call it when you take up work on one. "
        "The phase `unknown` is normal, and means that none has been recorded.",
    ),
    "forgeplan_phase_advance": _Tool(
        AdvanceParameters,
        phases.prepare_advance,
        "Record that work on an artifact has moved to another phase. Call it once the work has moved: "
        "it appends to a history that cannot be edited. It changes neither the status nor the score.",
        read_only=False,
    ),
    "forgeplan_next": _Tool(
        NextParameters,
        lambda project, it: (
            finish(next_steps.for_workspace(project.workspace))
            if it.id is None
            else next_steps.for_artifact(project.workspace, find(project.workspace, it.id))
        ),
        "Call it to learn your next action. With an id: the ordered steps that would take that artifact to "
        "EXPLOIT, each with the score that follows. With none: the changes that would lift the most "
        "artifacts. Record only results that you really obtained, and never edit a refuting verdict away.",
    ),
}


def serve(start: Path, preset: str | None, as_of: datetime | None) -> int:
    projects: dict[Path, Project] = {}

    def current(folder: Any) -> Project:
        if not isinstance(folder, str | None) or "\0" in (folder or ""):
            raise Refusal("workspace must be a folder's path.", "Pass a path, or leave it out.")
        root, now = (
            require_root(start / os.path.expanduser(folder or "")).resolve(),
            as_of or datetime.now(UTC),
        )
        project = projects[root] = projects.pop(root) if root in projects else Project(root, now, preset)
        if len(projects) > _WORKSPACES_KEPT:
            del projects[next(iter(projects))]
        finish(project.sync())
        project.workspace.set_time(now)
        return project

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name, tool) for name, tool in _TOOLS.items()])

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in _TOOLS:
            raise MCPError(types.INVALID_PARAMS, unknown_name("tool", call.name, _TOOLS))
        try:
            tool, given = _TOOLS[call.name], dict(call.arguments or {})
            project = current(given.pop("workspace", None))
            result = tool.run(project, tool.parameters.read(given))
            return _answer(await off_loop(result) if callable(result) else result)
        except Refusal as refusal:
            return _answer(refusal.as_json(), failed=True)

    async def converse() -> None:
        server: Server[Any] = Server(
            "forgeplan-lsp", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(converse())
    return 0


def _described(name: str, tool: _Tool) -> types.Tool:
    schema = tool.parameters.model_json_schema()
    schema["properties"]["workspace"] = _WORKSPACE
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=False, idempotent_hint=True, open_world_hint=False
    )
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=hints)


def _answer(result: Json, failed: bool = False) -> types.CallToolResult:
    # A file name that is not UTF-8 must not keep the answer from being sent.
    text = json.dumps(result, ensure_ascii=False).encode(errors="replace").decode()
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=json.loads(text), is_error=failed
    )
