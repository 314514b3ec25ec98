"""A command loads and parses only what it needs."""

import subprocess
import sys

import pytest

from forgeplan_lsp.cli.arguments import parse
from forgeplan_lsp.engine.refusal import UsageError
from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml
from forgeplan_lsp.features.table import find_command, list_operations
from forgeplan_lsp.features.verdict.diagnostic import VerdictSettings, diagnose_open_file
from forgeplan_lsp.operations.formatter import ONLY_JSON
from tests.workspaces import artifact, in_memory, pack, write

SLOW_TO_IMPORT = {
    "asyncio",
    "jinja2",
    "lsprotocol",
    "markdown_it",
    "mcp",
    "pydantic",
    "rich.console",
    "sqlite3",
}
LIST_MODULES = (
    "import atexit, sys; from forgeplan_lsp.cli.main import main; "
    "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); sys.exit(main())"
)


@pytest.mark.parametrize(
    "command", ["--version", "fpf check PRD-001", "list", "phase advance PRD-001 --to code", "lint"]
)
def test_a_frequent_command_imports_no_slow_library(tmp_path, command):
    write(tmp_path, artifact("PRD-001") | pack("EVID-001", "PRD-001") | {"config.yaml": "version: 1\n"})
    done = subprocess.run(
        [sys.executable, "-c", LIST_MODULES, *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    modules = set(done.stderr.split())
    assert "forgeplan_lsp.cli.arguments" in modules
    assert modules & SLOW_TO_IMPORT == set()


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("lnit", "Unknown command 'lnit'. Did you mean 'lint'?"),
        ("fpf chekc", "Unknown command 'fpf chekc'. Did you mean 'fpf check'?"),
        ("check PRD-001", "Unknown command 'check'. Did you mean 'fpf check'?"),
        ("phase", "The command is incomplete. Use one of: phase show, phase advance."),
    ],
)
def test_a_wrong_command_gets_a_suggestion(written, message):
    with pytest.raises(UsageError) as error:
        parse(written.split())
    assert str(error.value) == message


def test_each_command_is_found_by_its_first_word_and_has_a_formatter():
    for operation in list_operations("cli"):
        assert operation in find_command((operation.words or operation.name).split()[0])
        assert operation.output is not ONLY_JSON


def test_diagnostics_do_not_parse_the_frontmatter_again():
    files = {}
    for number in range(1, 11):
        files |= artifact(f"PRD-{number:03}") | pack(f"EVID-{number:03}", f"PRD-{number:03}")
    workspace = in_memory(files)
    before = parse_yaml.cache_info().misses
    for file in workspace.artifacts():
        assert diagnose_open_file(workspace, file, VerdictSettings())
    assert parse_yaml.cache_info().misses == before
