"""An agent follows Forgeplan's documented loop over MCP, and each answer names the next tool."""

import re

from tests.cli.test_mcp import call, converse
from tests.workspaces import artifact, path_of, write

DECISION = """\
# ADR-001: Cache tiles on disk

## Context

Maps must open without a network.

## Decision

We keep tiles in a local cache.

## Consequences

The app needs more storage.
"""
HYPOTHESES = """
## Hypotheses

- HYP-1: The cache needs no network.
  - Prediction: Its code imports no HTTP client.
"""
CHECKS = "checks:\n- {file: cache.py, lacks: import http, covers: [HYP-1]}\nlinks:"


def list_named_commands(answer):
    return re.findall(r"`forgeplan-lsp (\w+)", answer["_next_action"])


def test_the_loop_leads_through_every_bucket_to_an_active_decision_with_checked_evidence(tmp_path):
    write(tmp_path, artifact("ADR-001", title="Cache tiles on disk", status="draft", body=DECISION))
    (tmp_path / "cache.py").write_text("import pathlib\n")
    decision = tmp_path / ".forgeplan" / path_of("ADR-001")

    async def script(client):
        async def use(tool, **arguments):
            answer = await call(client, f"forgeplan_{tool}", **arguments)
            assert "error" not in answer, answer
            return answer

        async def check(bucket):
            answer = await use("fpf_check", id="ADR-001")
            assert answer["winning_rule"]["action"] == bucket
            return answer

        async def record(title, verdict, body):
            made = await use("new", kind="evidence", title=title, verdict=verdict, level=3, body=body)
            await use("link", id=made["id"], target="ADR-001", relation="informs")
            return made["id"]

        assert [row["id"] for row in (await use("list"))["artifacts"]] == ["ADR-001"]
        assert "search" in list_named_commands(await call(client, "forgeplan_fpf_check", id="tile-cache"))
        assert (await use("search", query="tile-cache"))["results"][0]["id"] == "ADR-001"

        await check("EXPLORE")
        weak = await record("Flight mode trial", "weakens", "Two of ten maps asked for the network.")

        assert list_named_commands(await check("INVESTIGATE"))[0] == "reason"
        reasoning = await use("reason", id="ADR-001")
        assert reasoning["question"] == "We keep tiles in a local cache."
        assert [it["quote"] for it in reasoning["doubts"]] == ["Two of ten maps asked for the network."]
        decision.write_text(decision.read_text() + HYPOTHESES)
        reasoning = await use("reason", id="ADR-001")
        assert [it["id"] for it in reasoning["untested"]] == ["HYP-1"]
        assert list_named_commands(reasoning) == ["new"]

        strong = await record("No HTTP client", "supports", f"The client that {weak} found is removed.")
        [file] = tmp_path.glob(f".forgeplan/evidence/{strong}*")
        file.write_text(file.read_text().replace("links:", CHECKS, 1))
        await use("verify", record=True)
        await use("supersede", id=weak, by=strong)
        reasoning = await use("reason", id="ADR-001")
        assert (reasoning["doubts"], reasoning["untested"]) == ([], [])

        assert list_named_commands(await check("EXPLOIT")) == ["review", "activate"]
        await use("review", id="ADR-001")
        await use("activate", id="ADR-001")
        assert (await check("EXPLOIT"))["artifact"]["status"] == "active"
        assert (await use("requirements", id="ADR-001"))["counts"]["checked"] == 1
        score = await use("score", id="ADR-001")
        assert [(it["id"], it["score"], it["checked"]) for it in score["evidence"]] == [(strong, 1, True)]

    converse(tmp_path, script)
