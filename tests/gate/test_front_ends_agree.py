"""The command line, MCP and the editor give the same gate result, on real git histories."""

import json
from collections import Counter
from functools import partial, reduce
from operator import or_

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import event, given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from forgeplan_lsp.engine.severities import LEVELS
from tests.editor_client import COMMAND, Editor, uri_of
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, path_of, write

DECISIONS = ["PRD-001", "RFC-001", "ADR-001"]
PACKS = ["EVID-001", "EVID-002"]
CODES = [
    *("broken-link", "unknown-relation", "invalid-frontmatter", "invalid-config", "self-link"),
    *("prd-goals-exist", "affected-path-missing", "verdict", "unearned-lift", "trust-lost", "id-collision"),
]
POLICY = {"name": "no-drafts", "condition": {"field": "status", "op": "eq", "value": "draft"}}
INVALID_CONFIG = {"config.yaml": "fpf: [\n"}
LINKED = artifact("PRD-001", "references ADR-001") | artifact("ADR-001") | pack("EVID-001", "PRD-001")


def config(severities, policies=()):
    return {"config.yaml": json.dumps({"fpf": {"diagnostics": severities, "policies": policies}}, indent=1)}


def merged(parts):
    return reduce(or_, parts, {})


def decision(name):
    relations = st.sampled_from(["depends_on", "references", "infroms"])
    links = st.lists(st.builds("{} {}".format, relations, st.sampled_from(DECISIONS)), max_size=2)
    bodies = ["", "<!-- forgeplan-lsp: broken-link=error -->\n", "## Affected Files\n\n- src/gone.py\n"]
    return st.builds(
        lambda links, **keys: artifact(name, *links, **keys),
        links,
        body=st.sampled_from(bodies),
        status=st.sampled_from(["active", "active", "draft", "deprecated"]),
    )


def evidence(name):
    verdicts = st.sampled_from(["supports", "weakens", "refutes"])
    return st.builds(partial(pack, name), st.sampled_from(DECISIONS), verdict=verdicts)


levels = st.sampled_from(["error", "error", *LEVELS])
policies = st.lists(levels.map(lambda level: POLICY | {"severity": level}), max_size=1)
configs = st.builds(config, st.fixed_dictionaries({}, optional=dict.fromkeys(CODES, levels)), policies)
bases = st.tuples(configs, *map(decision, DECISIONS), *map(evidence, PACKS)).map(merged)
paths = st.sampled_from(DECISIONS + PACKS).map(path_of)
edits = st.one_of(
    paths.map(lambda path: {path: None}),
    st.sampled_from([*DECISIONS, "ADR-002"]).flatmap(decision),
    st.sampled_from([*PACKS, "EVID-003"]).flatmap(evidence),
    paths.map(lambda path: {path: "---\nid: [\n---\n"}),
    configs | st.just(INVALID_CONFIG),
)
messages = st.sampled_from(["Edit", *(f"Edit\n\nForgeplan-Accept: {it} Agreed" for it in PACKS)])


@pytest.fixture(scope="module")
def front_ends(tmp_path_factory):
    """Asks all three about a repository. One language server and one MCP server answer every example."""
    home = tmp_path_factory.mktemp("servers")
    mcp_server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=home)
    with (
        Editor(home) as editor,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(mcp_server)) as agent,
    ):

        def ask(folder):
            arguments = {"since": "main", "workspace": str(folder)}
            return (
                cli(folder, "lint", "--since", "main", "--gate", "--json"),
                portal.call(agent.call_tool, "forgeplan_changes", arguments).structured_content,
                editor.command("changes", since="main", uri=uri_of(folder / ".forgeplan/config.yaml")),
            )

        yield ask


def agreed_blockers(command_line, agent, editor):
    """Asserts that the three results agree, and returns the codes that block."""
    errors = Counter(
        (it["code"], it["file"].removeprefix(".forgeplan/"), it["line"])
        for it in command_line.json
        if it["severity"] == "error"
    )
    blocking = [group for group in editor["groups"] if group["blocks"]]
    shown = Counter((group["code"], it["path"], it["line"]) for group in blocking for it in group["affected"])
    assert shown == errors
    assert (command_line.status, editor["passes"]) == ((1, False) if errors else (0, True))
    # MCP shortens the list to eight groups with two artifacts each.
    shortened = [group | {"affected": group["affected"][:2]} for group in editor["groups"][:8]]
    omitted = agent.pop("omitted", {})
    assert omitted.get("warnings_added", 0) == len(editor["warnings_added"][8:])
    assert agent == editor | {"groups": shortened} | {
        key: editor[key][:8] for key in ("warnings_added", "removed")
    }
    return {code for code, _, _ in errors}


@settings(max_examples=max(30, settings().max_examples // 5))
@given(
    base=bases,
    committed=st.lists(edits, max_size=3).map(merged),
    message=messages,
    uncommitted=st.lists(edits, max_size=1).map(merged),
    on_main=st.just({}) | decision("ADR-002"),
)
def test_random_edits_and_severities(
    front_ends, tmp_path_factory, base, committed, message, uncommitted, on_main
):
    folder = branched(tmp_path_factory.mktemp("history"), base)
    if on_main:
        git(folder, "switch", "main")
        commit(folder, on_main)
        git(folder, "switch", "work")
    commit(folder, committed, message)
    for path, text in uncommitted.items():
        (folder / ".forgeplan" / path).unlink(missing_ok=True)
        write(folder, {path: text} if text else {})
    for outcome in agreed_blockers(*front_ends(folder)) or ["passes"]:
        event(outcome)


@pytest.mark.parametrize(
    ("base", "edit", "blockers"),
    [
        (config({"broken-link": "error"}), {path_of("ADR-001"): None}, {"broken-link"}),
        (config({}), {path_of("ADR-001"): None}, set()),
        (config({"prd-goals-exist": "error"}), artifact("PRD-002"), {"prd-goals-exist"}),
        (config({}), INVALID_CONFIG, {"invalid-config"}),
        (config({"invalid-config": "off"}), INVALID_CONFIG, {"invalid-config"}),
        (INVALID_CONFIG, {path_of("EVID-001"): None}, {"invalid-config"}),
        (INVALID_CONFIG, config({}), set()),
    ],
    ids=[
        "a linked file is deleted, and broken links are errors",
        "a linked file is deleted, with the default severity",
        "a content check is raised to an error",
        "the config becomes invalid",
        "the config becomes invalid, and the base silences that",
        "the config was already invalid",
        "the config is fixed",
    ],
)
def test_what_blocks_in_all_three(front_ends, tmp_path, base, edit, blockers):
    commit(branched(tmp_path, LINKED | base), edit)
    assert agreed_blockers(*front_ends(tmp_path)) == blockers
