"""The MCP server as a real process, driven by the SDK's client."""

import asyncio
import json
import re

import pytest
from mcp import Client, MCPError, StdioServerParameters

from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES
from forgeplan_lsp.engine.vocabulary import BUCKETS, DEPTHS, ID_PREFIXES, PHASES, RELATIONS, STATUSES
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.operations.operation import Read
from tests.cli.test_mcp_typescript import EDITS
from tests.editor_client import COMMAND, Editor
from tests.support import copy_example
from tests.workspaces import artifact, cli, pack, write

TOOL_LIST_CHARACTERS = 10_000  # as compact JSON, without output schemas
INSTRUCTIONS_CHARACTERS = 2000  # some clients cut off longer instructions
# A tool, its arguments, the editor's command and the command line.
QUERIES = [
    ("forgeplan_fpf_rules", {"action": "explore"}, "fpfRules", "fpf rules --action explore"),
    ("forgeplan_fpf_check", {"id": "prd-1"}, "fpfCheck", "fpf check prd-1"),
    ("forgeplan_fpf_check", {"id": "PRD-404"}, "fpfCheck", "fpf check PRD-404"),
    ("forgeplan_next", {"id": "PRD-001"}, "next", "next PRD-001"),
    ("forgeplan_next", {}, "next", "next"),
    ("forgeplan_phase", {"id": "RFC-001"}, "phase", "phase show RFC-001"),
    ("forgeplan_list", {"kind": "prd"}, "list", "list --kind prd"),
    ("forgeplan_score", {"id": "PRD-001"}, "score", "score PRD-001"),
    ("forgeplan_search", {"query": "offline maps"}, "search", "search offline maps"),
    ("forgeplan_reason", {"id": "PRD-001"}, "reason", "reason PRD-001"),
    ("forgeplan_review", {"id": "PRD-002"}, "review", "review PRD-002"),
    ("forgeplan_new", {"kind": "adr", "title": "X", "dry_run": True}, "new", "new adr X --dry-run"),
    ("forgeplan_verify", {"ids": ["PRD-002"]}, "verify", "verify PRD-002"),
    ("forgeplan_activate", {"id": "ADR-001"}, "activate", "activate ADR-001"),
]


def converse(folder, script):
    async def run():
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=folder)
        async with Client(server) as client:
            return await script(client)

    return asyncio.run(run())


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    answer = json.loads(result.content[0].text)
    assert result.is_error == (answer.get("ok") is False)
    assert result.structured_content == (None if result.is_error else answer)
    return answer


def test_the_three_front_ends_agree(example, tmp_path):
    move = {"id": "PRD-001", "to": "adi", "reason": "причина\n"}

    async def script(client):
        tools = (await client.list_tools()).tools
        answers = [await call(client, tool, **arguments) for tool, arguments, _, _ in QUERIES]
        return tools, answers, await call(client, "forgeplan_phase_advance", **move)

    tools, answers, advanced = converse(example, script)
    readers = {it.name.removeprefix("forgeplan_") for it in tools if it.annotations.read_only_hint}
    assert len(tools) == len(list_operations("mcp"))
    assert readers == {it.name for it in list_operations("mcp") if isinstance(it, Read)}
    assert readers.isdisjoint(EDITS)
    assert readers >= {
        *("fpf_check", "fpf_rules", "phase", "next", "list", "review", "lint"),
        *("history", "forecast", "changes", "decisions", "drift"),
    }
    assert all("workspace" in it.input_schema["properties"] for it in tools)

    for_editor, for_cli = copy_example(tmp_path / "editor"), copy_example(tmp_path / "cli")
    with Editor(for_editor) as editor:
        for answer, (_, arguments, command, line) in zip(answers, QUERIES, strict=True):
            assert (
                answer == editor.command(command, **arguments) == cli(for_cli, *line.split(), "--json").json
            )
        in_editor = editor.command("phaseAdvance", **move)
    on_line = cli(
        for_cli, "phase", "advance", "PRD-001", "--to", "adi", "--reason", move["reason"], "--json"
    ).json
    timeless = {"advanced_at": None, "diff": None}
    assert advanced | timeless == in_editor | timeless == on_line | timeless
    assert cli(example, "phase", "show", "PRD-001", "--json").json["history"][-1]["reason"] == move["reason"]


def test_each_call_sees_the_files_of_its_workspace_as_they_are(tmp_path):
    main, worktree = (write(tmp_path / name, artifact("PRD-001")) for name in ("main", "worktree"))

    async def script(client):
        async def r_eff(**where):
            return (await call(client, "forgeplan_fpf_check", id="PRD-001", **where))["artifact"]["r_eff"]

        seen = [await r_eff(workspace=str(worktree))]
        for level in (2, 1):
            write(worktree, pack("EVID-001", "PRD-001", level=level))
            seen.append(await r_eff(workspace=str(worktree)))
        failures = [
            await call(client, "forgeplan_phase", **wrong) for wrong in ({}, {"workspace": "nowhere"})
        ]
        return [*seen, await r_eff()], failures

    seen, failures = converse(main, script)
    assert seen == [0, 0.9, 0.6, 0]
    assert [sorted(it) for it in failures] == [["_next_action", "error", "ok"]] * 2


def test_the_instructions_and_the_tool_list_are_short_and_complete(example):
    async def script(client):
        return client.instructions, (await client.list_tools()).tools

    instructions, tools = converse(example, script)
    listed = [tool.model_dump(by_alias=True, exclude_none=True, exclude={"output_schema"}) for tool in tools]
    assert len(json.dumps(listed, separators=(",", ":"))) <= TOOL_LIST_CHARACTERS
    assert len(instructions) <= INSTRUCTIONS_CHARACTERS

    legal = {*ID_PREFIXES, *STATUSES, *DEPTHS, *RELATIONS, *BUCKETS}
    legal |= {*FIELD_VALUES["verdict"], *FIELD_VALUES["congruence_level"], *FIELD_VALUES["evidence_type"]}
    assert legal - set(re.findall(r"\w+", instructions)) == set()
    schemas = {tool.name.removeprefix("forgeplan_"): tool.input_schema for tool in tools}
    assert set(re.findall(r"[Cc]all (\w+)", instructions)) <= set(schemas)
    assert schemas["phase_advance"]["required"] == ["id", "to"]
    assert schemas["phase_advance"]["properties"]["to"]["enum"] == list(PHASES)
    assert schemas["list"]["properties"]["limit"] == {"type": "integer", "default": 50}
    assert schemas["list"]["properties"]["kind"] == {"type": "string"}


def test_an_unknown_tool_is_a_protocol_error(example):
    async def script(client):
        with pytest.raises(MCPError) as failure:
            await client.call_tool("forgeplan_nxt", {})
        return failure.value.error

    error = converse(example, script)
    assert (error.code, "forgeplan_next" in error.message) == (-32602, True)


def test_results_stay_small(tmp_path):
    files = artifact("ADR-001")
    for number in range(1, 300):
        files |= artifact(f"PRD-{number:03}", "based_on ADR-001") | pack(
            f"EVID-{number:03}", f"PRD-{number:03}"
        )

    async def script(client):
        renamed = await call(client, "forgeplan_rename", id="ADR-001", new_id="ADR-002")
        lifted = await call(client, "forgeplan_link", id="EVID-001", target="ADR-002", relation="informs")
        return renamed, lifted, await call(client, "forgeplan_lint")

    renamed, lifted, linted = results = converse(write(tmp_path, files), script)
    assert max(len(json.dumps(result)) for result in results) < 5000
    assert (renamed["written"], len(renamed["files"]) + renamed["omitted"]["files"]) == (True, 300)
    assert len(lifted["moved"]) + lifted["omitted"]["moved"] == 300
    assert linted["by_code"]["prd-goals-exist"] == 299
