"""The MCP server, driven by the TypeScript SDK's client, which checks each result against its schema."""

import json
import subprocess
from pathlib import Path

import pytest

from forgeplan_lsp.features.table import list_operations
from tests.editor_client import COMMAND
from tests.histories import branched, commit
from tests.support import REPO, copy_example, require_tool
from tests.workspaces import artifact, pack, snapshot, write

READS = [
    *((tool, {"id": name}) for tool in ("fpf_check", "phase", "next") for name in ("PRD-001", "EVID-002")),
    *((tool, {"id": name}) for tool in ("history", "review", "lint") for name in ("RFC-001", "NOTE-001")),
    *((tool, {}) for tool in ("fpf_rules", "next", "list", "lint", "drift")),
    ("fpf_rules", {"summary": True}),
    ("fpf_rules", {"name": "unproven_explore"}),
    *((tool, {"id": "PRD-001"}) for tool in ("score", "reason")),
    ("search", {"query": "tiles"}),
    ("forecast", {"days": 3000}),
    ("changes", {"since": "main"}),
    ("decisions", {"paths": ["src/tiles.py", "README.md"]}),
]
EDITS = {
    "phase_advance": {"id": "PRD-001", "to": "done"},
    "new": {"kind": "adr", "title": "Use raster tiles"},
    "link": {"id": "NOTE-001", "target": "PRD-002", "relation": "informs"},
    "unlink": {"id": "EVID-001", "target": "ADR-001"},
    "activate": {"id": "PRD-001", "force": True},
    "renew": {"id": "EVID-003", "until": "2099-01-01", "reason": "Measured again"},
    "supersede": {"id": "EVID-002", "by": "EVID-003"},
    "deprecate": {"id": "ADR-001", "reason": "No longer used"},
    "rename": {"id": "RFC-001", "new_id": "RFC-009"},
    "import": {"folder": "adr"},
    "verify": {"record": True},
}


def editable_example(folder):
    """The example, with something for each of the edits to change."""
    checked = pack("EVID-008", "NOTE-001", checks="[{file: notes.txt}]")
    (write(copy_example(folder), checked) / "notes.txt").touch()
    (folder / "adr").mkdir()
    (folder / "adr/0040-use-redis.md").write_text("# Use Redis\n\n## Decision\n\nUse it.\n")
    return folder


@pytest.fixture
def example(tmp_path):
    return editable_example(tmp_path / "project")


def converse(folder, calls):
    node = require_tool("node")
    if not (REPO / "client-vscode/node_modules/@modelcontextprotocol/sdk").is_dir():
        pytest.skip("`npm ci` has not been run in client-vscode")
    given = {
        "command": COMMAND[0],
        "args": [*COMMAND[1:], "mcp"],
        "calls": [{"name": f"forgeplan_{tool}", "arguments": arguments} for tool, arguments in calls],
    }
    script = Path(__file__).with_name("mcp_client.mjs")
    done = subprocess.run([node, script], input=json.dumps(given).encode(), cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    answer = json.loads(done.stdout)
    return {tool["name"].removeprefix("forgeplan_"): tool for tool in answer["tools"]}, answer["results"]


def successes(results):
    assert [it["content"] for it in results if it.get("isError")] == []
    return [it["structuredContent"] for it in results]


def test_every_tools_refusal_reaches_the_client(example):
    tools, _ = converse(example, [])
    _, results = converse(
        example, [(tool, {"workspace": 1}) for tool in tools] + [("phase", {"id": "PRD-404"})]
    )
    assert [(it["isError"], "structuredContent" in it) for it in results] == [(True, False)] * (
        len(tools) + 1
    )
    refusal = json.loads(results[-1]["content"][0]["text"])
    assert ("PRD-404" in refusal["error"], bool(refusal["_next_action"])) == (True, True)


def test_every_tools_result_fits_its_schema(example):
    governing = artifact("ADR-002", body="## Affected Files\n\n- `src/**`\n")
    (example / "src").mkdir()
    (example / "src/tiles.py").write_text("# ADR-001\n")
    branched(example, governing, date="2026-01-01")
    (example / "src/tiles.py").write_text("# ADR-002\n")
    expiring = pack("EVID-009", "ADR-002", valid_until="2030-01-01")
    commit(
        example,
        expiring | {"rfcs/RFC-002.md": "---\nid: [\n---\n", "prds/PRD-003.md": "---\nid: PRD-003\n---\n"},
    )
    calls = [*READS, *EDITS.items(), *[("phase_advance", {"id": "PRD-001", "to": "adi"})] * 2]
    listed = {tool for tool, _ in calls}
    for operation in list_operations("mcp"):  # a tool that needs more than an id must be listed above
        if operation.name not in listed:
            calls.append(
                (operation.name, {"id": "PRD-002"} if "id" in operation.parameters.declared() else {})
            )
    tools, results = converse(example, calls)
    for (tool, _), result in zip(calls, successes(results), strict=True):
        assert "unreadable_files" not in result.keys() - tools[tool]["outputSchema"]["properties"].keys()
    assert {tool for tool, _ in calls} == {name for name, tool in tools.items() if tool["outputSchema"]}


def test_an_abridged_result_fits_its_schema(tmp_path):
    for number in range(1, 30):
        write(tmp_path, artifact("ADR-001") | artifact(f"PRD-{number:03}", "based_on ADR-001"))
    _, results = converse(tmp_path, [("rename", {"id": "ADR-001", "new_id": "ADR-002"})])
    assert successes(results)[0]["omitted"]["files"] == 20


def test_no_dry_run_claims_that_something_was_done(example, tmp_path):
    before = snapshot(example)
    tools, previews = converse(example, [(tool, given | {"dry_run": True}) for tool, given in EDITS.items()])
    assert set(EDITS) == {
        name for name, tool in tools.items() if "dry_run" in tool["inputSchema"]["properties"]
    }
    assert snapshot(example) == before

    _, writes = converse(editable_example(tmp_path / "written"), EDITS.items())
    for preview, written in zip(successes(previews), successes(writes), strict=True):
        assert (preview["written"], written["written"]) == (False, True)
        assert written["_next_action"] not in preview["_next_action"]
        assert "dry" in preview["_next_action"].lower()
