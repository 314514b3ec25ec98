"""The operations as MCP tools, over stdio."""

import asyncio
import json
import os
from datetime import UTC, datetime
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import anyio
import mcp.types as types
from mcp import MCPError
from mcp.server import Server
from mcp.server.stdio import stdio_server
from pydantic import TypeAdapter

from forgeplan_lsp import __version__, standard_output
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.vocabulary import unknown_name
from forgeplan_lsp.operations.operation import Operation, Read, Writer
from forgeplan_lsp.operations.table import offered_by

_WORKSPACES_KEPT = 8
_WORKSPACE = {
    "type": "string",
    "description": "A folder in the project, such as your git worktree. Default: where the server runs.",
}
# Added to any result that shows a score, while a file cannot be read.
_UNREADABLE = {
    key: {"type": "array", "items": {"type": "string"}} for key in ("warnings", "unreadable_files")
}
_TOOLS = {operation.tool: operation for operation in offered_by("mcp")}


def serve(start: Path, preset: str | None, as_of: datetime | None) -> int:
    projects: dict[Path, Project] = {}

    def current(operation: Operation, folder: Any) -> Project:
        if not isinstance(folder, str | None) or "\0" in (folder or ""):
            raise Refusal("`workspace` must be the path of a folder.", "Pass a path, or omit the parameter.")
        root = operation.root(start / os.path.expanduser(folder or "")).resolve()
        now = as_of or datetime.now(UTC)
        project = projects.pop(root, None) or Project(root, now, preset)
        projects[root] = project  # last, as the most recently used
        if len(projects) > _WORKSPACES_KEPT:
            del projects[next(iter(projects))]
        project.boundary.recheck_links()
        finish(project.sync())
        project.set_time(now)
        return project

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_as_tool(operation) for operation in _TOOLS.values()])

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in _TOOLS:
            raise MCPError(types.INVALID_PARAMS, unknown_name("tool", call.name, _TOOLS))
        try:
            operation, given = _TOOLS[call.name], dict(call.arguments or {})
            project = current(operation, given.pop("workspace", None))
            params = operation.parameters.read(given)
            if isinstance(operation, Read):
                result = finish(operation.answer(project.snapshot(), params))
            else:
                result = await operation.run(Writer(project), params)
            return _answer(operation.abridged(result) if operation.abridged else result)
        except Refusal as refusal:
            return _answer(refusal.as_json(), failed=True)

    async def converse() -> None:
        server: Server[Any] = Server(
            "forgeplan-lsp", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
        )
        stdout = TextIOWrapper(standard_output.claim(), encoding="utf-8", newline="\n")
        async with stdio_server(stdout=anyio.wrap_file(stdout)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(converse())
    return 0


def _as_tool(operation: Operation) -> types.Tool:
    input_schema = operation.parameters.model_json_schema()
    input_schema["properties"]["workspace"] = _WORKSPACE
    output_schema: dict[str, Any] = {"type": "object"} | TypeAdapter(operation.result).json_schema()
    output_schema["properties"] = _UNREADABLE | output_schema.get("properties", {})
    hints = types.ToolAnnotations(
        read_only_hint=isinstance(operation, Read),
        destructive_hint=not (isinstance(operation, Read) or operation.only_adds),
        idempotent_hint=isinstance(operation, Read) or operation.repeatable,
        open_world_hint=False,
    )
    return types.Tool(
        name=operation.tool,
        description=operation.guidance,
        input_schema=input_schema,
        output_schema=output_schema,
        annotations=hints,
    )


def _answer(result: object, failed: bool = False) -> types.CallToolResult:
    # Replace what is not valid UTF-8, such as some file names, so that the answer can be sent.
    text = json.dumps(result, ensure_ascii=False).encode(errors="replace").decode()
    # Clients check structured content against the output schema, which a refusal does not fit.
    structured = None if failed else json.loads(text)
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=structured, is_error=failed
    )
