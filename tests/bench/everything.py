"""The parts that time every request and operation, on a copy of a real or a large workspace."""

import shutil
from collections.abc import Callable
from typing import NamedTuple

from tests.bench import editor_requests, operations
from tests.bench.samples import add_sample_files
from tests.bench.subjects import copy_real_workspace, list_decisions
from tests.histories import branched, commit


class Interface(NamedTuple):
    title: str
    measure: Callable
    real_sample: int | None  # how many decisions it takes by default. None: all
    large_sample: int


INTERFACES = {
    "requests": Interface("Editor requests", editor_requests.time_requests, None, 10),
    "mcp": Interface("MCP tools", operations.time_tools, None, 3),
    "lsp": Interface("Editor commands", operations.time_editor_commands, None, 3),
    "cli": Interface("The command line", operations.time_commands, 8, 2),
}


def on_real_workspace(name, options, folders, rounds):
    smallest, interface = folders[min(folders)], INTERFACES[name]
    copy = smallest.with_name(f"real-{name}")
    folder = copy_real_workspace(copy) or shutil.copytree(smallest, copy)
    _run(interface, folder, options.decisions or interface.real_sample, rounds)


def on_large_workspace(name, options, folders, _rounds):
    largest, interface = folders[max(folders)], INTERFACES[name]
    folder = shutil.copytree(largest, largest.with_name(f"large-{name}"))
    _run(interface, folder, options.decisions or interface.large_sample, rounds=1)


def _prepare(folder):
    # With an index, edits would need the Forgeplan binary.
    shutil.rmtree(folder / ".forgeplan/lance", ignore_errors=True)
    decisions = list_decisions(folder)
    add_sample_files(folder, cited=decisions[0].id)
    if (folder / ".git").is_dir():
        commit(folder)
    else:
        (folder / ".git").unlink(missing_ok=True)  # a worktree's link leads to the original repository
        branched(folder, {})
    return decisions


def _run(interface, folder, count, rounds):
    decisions = _prepare(folder)
    title = f"{interface.title} in {folder.name}, which has {len(decisions):,} decisions"
    interface.measure(folder, decisions, count, rounds).show(title)
