"""The operations as MCP tools, over stdio."""

import asyncio
import gc
import json
import os
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from io import BufferedWriter, TextIOWrapper
from pathlib import Path
from typing import Any

import anyio
import mcp.types as types
from mcp import MCPError
from mcp.server import Server
from mcp.server.stdio import stdio_server
from pydantic import TypeAdapter

from forgeplan_lsp import __version__, standard_output
from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.vocabulary import (
    CONFIG_PATH,
    DEPENDENCY_PENALTIES,
    DEPTHS,
    ID_PREFIXES,
    RELATIONS,
    STATUSES,
    TYPE_PENALTIES,
    VERDICT_SCORES,
    describe_unknown_name,
)
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.operations.json_parameters import parameters_schema, read_parameters
from forgeplan_lsp.operations.operation import Limit, Operation, Read, Writer
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.store.disk.project import Project

_WORKSPACES_KEPT = 8
_LONGEST_WARNING = 600
_OMITTED = {"omitted": {"type": "object", "additionalProperties": {"type": "integer"}}}
# Added to any result that shows a score, while a file cannot be read.
_UNREADABLE = {
    key: {"type": "array", "items": {"type": "string"}} for key in ("warnings", "unreadable_files")
}
_TOOLS = {operation.tool: operation for operation in list_operations("mcp")}
# An agent reads the instructions and the tool list in every session, so what tools share is said once, here.
_INSTRUCTIONS = f"""\
Forgeplan keeps decisions as Markdown artifacts in .forgeplan/. An evidence pack records one result. \
An artifact's R_eff (0 to 1) is the lowest score of its evidence and dependencies. Rules give it an action: \
EXPLORE (not proven), INVESTIGATE (partly trusted) or EXPLOIT (trusted).

The loop (tool names start with forgeplan_):
1. Before you edit code, call decisions, then fpf_check on what you will build on.
2. EXPLORE: call next, and add evidence. INVESTIGATE: call reason, write hypotheses, and test them. \
EXPLOIT: call review, then activate.
3. Run each test yourself. Call new with kind evidence, link ["informs:ID"] and the result.
4. Call verify after code edits, lint after others, and changes before you push.
Call search for an unknown id, and before you create an artifact.
Record only results that you obtained. Never edit or unlink weak evidence to raise a score: \
fix the cause, add a new pack, and supersede the old one.

id: an id such as PRD-001, a slug or a file path. workspace: your worktree, if the server runs elsewhere. \
dry_run: preview, and write nothing. \
In a result, `moved` lists score changes, `omitted` counts what was cut, \
and `_next_action` says what to do. Its `forgeplan-lsp X` is the tool X.

kind: {", ".join(ID_PREFIXES)}
status: {", ".join(STATUSES)}
depth: {", ".join(DEPTHS)}
relation: {", ".join(DEPENDENCY_PENALTIES)} (the source's score depends on the target); \
{", ".join(name for name in RELATIONS if name not in DEPENDENCY_PENALTIES)}
Lines in a pack's body:
verdict: {", ".join(VERDICT_SCORES)}
congruence_level: 3 (same context), 2 (similar), 1 (different), 0 (opposed)
evidence_type: {", ".join(TYPE_PENALTIES)}"""


class _LineOutput(anyio.AsyncFile[str]):
    """A line-buffered stream, which saves each answer a second trip to a worker thread."""

    def __init__(self, stream: BufferedWriter) -> None:
        super().__init__(TextIOWrapper(stream, encoding="utf-8", newline="\n", line_buffering=True))

    async def flush(self) -> None:
        """Does nothing: every message ends its line."""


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
        if operation.reads_only_config:
            project.refresh(CONFIG_PATH)
        else:
            finish(project.sync())
        project.set_time(now)
        return project

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_as_tool(operation) for operation in _TOOLS.values()])

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in _TOOLS:
            raise MCPError(types.INVALID_PARAMS, describe_unknown_name("tool", call.name, _TOOLS))
        try:
            operation, given = _TOOLS[call.name], dict(call.arguments or {})
            project = current(operation, given.pop("workspace", None))
            params = read_parameters(operation.parameters, given)
            if isinstance(operation, Read):
                _keep_score(project.workspace, getattr(params, "id", None))
                result = finish(operation.answer(project.snapshot(), params))
            else:
                result = await operation.run(Writer(project, foresee_consequences), params)
            return _answer(abridge(result, operation.agent_limits) if operation.agent_limits else result)
        except Refusal as refusal:
            return _answer(refusal.as_json(), failed=True)

    async def converse() -> None:
        server: Server[Any] = Server(
            "forgeplan-lsp",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server(stdout=_LineOutput(standard_output.claim())) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    gc.freeze()  # so that no collection has to go through the imported code
    asyncio.run(converse())
    return 0


def _keep_score(workspace: Workspace, name: str | None) -> None:
    """Scores the artifact and its dependencies here, because what a snapshot computes is lost with it."""
    for artifact in workspace.graph.resolve(name) if name else ():
        workspace.scorer.trust(artifact.path)


def _as_tool(operation: Operation) -> types.Tool:
    output_schema: dict[str, Any] = {"type": "object"} | TypeAdapter(operation.result).json_schema()
    output_schema["properties"] = _UNREADABLE | output_schema.get("properties", {})
    if operation.agent_limits:
        output_schema["properties"] |= _OMITTED
    return types.Tool(
        name=operation.tool,
        description=operation.guidance,
        input_schema=_input_schema(operation),
        output_schema=output_schema,
        annotations=_hints(operation),
    )


def _input_schema(operation: Operation) -> Json:
    full = parameters_schema(operation.parameters)
    properties = {name: _brief(schema) for name, schema in full["properties"].items()}
    required = {"required": full["required"]} if "required" in full else {}
    return {"type": "object", "properties": properties | {"workspace": {"type": "string"}}, **required}


def _brief(parameter: Json) -> Json:
    """Keeps a parameter's type, choices and any default that is not empty. The rest is for --help."""
    forms = [form for form in parameter.get("anyOf", [parameter]) if form.get("type") != "null"]
    forms = [{key: form[key] for key in ("type", "items", "enum") if key in form} for form in forms]
    default = {"default": parameter["default"]} if parameter.get("default") else {}
    return (forms[0] if len(forms) == 1 else {"anyOf": forms}) | default


def _hints(operation: Operation) -> types.ToolAnnotations:
    """Leaves out each hint that has MCP's default value, or that means nothing for a read-only tool."""
    if isinstance(operation, Read):
        return types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    return types.ToolAnnotations(
        destructive_hint=False if operation.only_adds else None,
        idempotent_hint=operation.repeatable or None,
        open_world_hint=False,
    )


def abridge(result: Json, limits: Iterable[Limit]) -> Json:
    """Returns the result within its limits. If anything is cut, `omitted` has a count for each limit."""
    short, omitted = result, Counter[str]()
    for limit in limits:
        short = _cut(short, limit.path, limit, omitted)
    if omitted.total():
        short = short | {"omitted": dict(omitted)}
    if "warnings" in result:
        short = short | {"warnings": [clip(warning, _LONGEST_WARNING) for warning in result["warnings"]]}
    return short


def _cut(row: Json, path: str, limit: Limit, omitted: Counter[str]) -> Json:
    key, _, inner_path = path.partition(".")
    if key not in row:
        return row
    value = row[key]
    if inner_path:
        return row | {key: [_cut(item, inner_path, limit, omitted) for item in value]}
    if isinstance(value, str):
        end = value.rfind("\n", 0, limit.most) + 1
        omitted[f"{key}_lines"] += value.count("\n", end)
        return row | {key: value[:end]}
    items = sorted(value, key=limit.rank) if limit.rank else value
    omitted[key] += len(items[limit.most :])
    return row | {key: items[: limit.most]}


def _answer(result: object, failed: bool = False) -> types.CallToolResult:
    # Replace what is not valid UTF-8, such as some file names, so that the answer can be sent.
    text = json.dumps(result, ensure_ascii=False).encode(errors="replace").decode()
    # Clients check structured content against the output schema, which a refusal does not fit.
    structured = None if failed else json.loads(text)
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=structured, is_error=failed
    )
