"""Lists the names that other programs can use: flags, JSON keys, tools, commands, settings and codes.

`python -m tests.released.survey` prints them. surface.txt contains those that a release documented.
Other names may change.
"""

import asyncio
import json
import os
import re
import tempfile
from contextlib import redirect_stdout, suppress
from io import StringIO
from pathlib import Path

from mcp import Client, StdioServerParameters

from forgeplan_lsp.cli.main import main
from tests.editor_client import COMMAND, Editor
from tests.support import REPO, copy_example
from tests.workspaces import cli

QUERIES = (
    "fpf check PRD-001",
    "fpf check PRD-404",
    "fpf check --all",
    "fpf rules",
    "fpf rules --summary",
    "phase show RFC-001",
    "phase advance RFC-001 --to done --reason why",
    "next",
    "next PRD-001",
    "lint",
)


def surface(folder):
    found = [*_flags(), *_editor(folder), *asyncio.run(_tools(folder)), *_extension(), *_codes()]
    for query in QUERIES:
        found += _keys(f"json {query}: ", cli(folder, *query.split(), "--json").json)
    return sorted(set(found))


def _help(words):
    with redirect_stdout(StringIO()) as text, suppress(SystemExit):
        main([*words, "--help"])
    return text.getvalue()


def _flags(*words):
    text = _help(words)
    for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M):
        yield " ".join(["flag", *words, flag])
    for command in re.findall(r"^    (\w+)\b", text, re.M):
        yield from _flags(*words, command)


def _keys(prefix, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(prefix, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from _keys(f"{prefix}{key}.", item)


def _editor(folder):
    with Editor(folder) as editor:
        commands = editor.initialized["capabilities"]["executeCommandProvider"]["commands"]
        yield from (f"editor command {name}" for name in commands)
        editor.notify("forgeplan/subscribe")
        editor.wait(lambda: editor.rows)
        yield from _keys("overview ", editor.sent("forgeplan/overview"))
        [subject] = Path(folder).glob(".forgeplan/rfcs/RFC-001*")
        yield from _keys("trust map ", editor.request("forgeplan/trustMap", uri=subject.as_uri()))
        yield from _keys("add evidence ", editor.command("addEvidence", id="ADR-001"))


async def _tools(folder):
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=folder, env=dict(os.environ)
    )
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
    return [f"tool {tool.name} {name}" for tool in tools for name in tool.input_schema["properties"]]


def _extension():
    contributed = json.loads((REPO / "client-vscode/package.json").read_text())["contributes"]
    yield from (f"palette command {it['command']}" for it in contributed["commands"])
    yield from (f"color {it['id']}" for it in contributed["colors"])
    for group in contributed["configuration"]:
        for name, setting in group["properties"].items():
            yield from (f"setting {name} {json.dumps(it)}" for it in setting.get("enum", [setting["type"]]))


def _codes():
    """Reads the codes from the docs, which test_docs.py compares with the code."""
    page = (REPO / "docs/diagnostics.md").read_text()
    return (f"code {code}" for code in re.findall(r"^\| `([\w-]+)` \| \S+ \| [^|]+ \| [^|]+ \|$", page, re.M))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("\n".join(surface(copy_example(scratch))))
