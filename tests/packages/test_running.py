"""This machine's package, as the terminal, an editor and an agent use it."""

import asyncio
import json
import os
import shutil
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from targets import this_target

from tests.editor_client import Editor

pytestmark = pytest.mark.xdist_group("packages")


@pytest.fixture(scope="module")
def command(package):
    """In a read-only folder with a space and an accent in its name."""
    _, extension = package(this_target().name)
    modes = {path: path.stat().st_mode for path in extension.rglob("*")}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    yield shutil.which("forgeplan-lsp", path=extension / "bundled/bin")
    for path, mode in modes.items():
        path.chmod(mode)
    assert set(extension.rglob("*")) == modes.keys()  # root could have written there all the same


def test_the_command_does_not_depend_on_its_environment(command, example):
    (example / "yaml.py").write_text("raise SystemExit('the workspace was imported')")
    system = {name: os.environ[name] for name in ["SYSTEMROOT"] if sys.platform == "win32"}
    environment = system | {"PYTHONPATH": str(example), "PYTHONHOME": str(example), "PATH": ""}
    title = "Café & 100% of $HOME"
    made = subprocess.check_output([command, "new", "prd", title, "--json"], cwd=example, env=environment)
    assert title in json.loads(made)["diff"]


@pytest.mark.skipif(sys.platform == "win32", reason="users do not link to programs there")
def test_the_command_may_be_linked_to(command, tmp_path):
    (tmp_path / "link").symlink_to(command)
    assert b"forgeplan-lsp" in subprocess.check_output([tmp_path / "link", "--version"])


def test_it_can_search(command, example):
    found = subprocess.check_output([command, "search", "prd-1", "--json"], cwd=example)
    assert json.loads(found)["results"][0]["id"] == "PRD-001"


def test_it_serves_an_editor(command, example):
    with Editor(example, [command, "serve"]) as editor:
        [prd] = example.glob(".forgeplan/prds/PRD-001*")
        editor.open(prd)
        editor.wait_for(prd, "low_trust_explore")
        assert editor.command("phaseAdvance", id="PRD-001", to="done")["changed"]
        editor.request("shutdown")
        editor.notify("exit")
        assert editor.process.wait(20) == 0


def test_it_serves_an_agent(command, example):
    async def ask():
        server = StdioServerParameters(command=command, args=["mcp", "--workspace", str(example)])
        async with Client(server) as client:
            return await client.call_tool("forgeplan_fpf_check", {"id": "PRD-001"})

    assert asyncio.run(ask()).structured_content["winning_rule"]["name"] == "low_trust_explore"
