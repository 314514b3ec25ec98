"""Measures how time grows with the size of a workspace, and of one worst-case file."""

import asyncio
import subprocess
from collections import defaultdict
from functools import partial
from statistics import median

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.store.disk.project import Project
from tests.bench.layouts import connected
from tests.bench.sessions import milliseconds, table
from tests.editor_client import COMMAND
from tests.reliability.awkward_inputs import awkward_inputs
from tests.workspaces import NOW, problems

_COMMANDS = ("lint", "fpf check --all", "fpf check --all --json", "next")


def commands(folders, rounds):
    graphs = {
        size: connected(folder.with_name(f"connected-{size}"), size) for size, folder in folders.items()
    }
    rows = []
    for shape, workspaces in (("repeated", folders), ("one graph", graphs)):
        for command in _COMMANDS:
            times = [seconds(command, folder, min(rounds, 3)) for folder in workspaces.values()]
            rows.append([f"`{command}`", shape, *times])
    table("Commands, seconds", ["", "Shape", *(f"{size} files" for size in folders)], rows)


def seconds(command, folder, rounds):
    def run():
        done = subprocess.run(
            [*COMMAND, *command.split()], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert not done.stderr, done.stderr

    return median(milliseconds(run) for _ in range(rounds)) / 1000


def previews(folders, rounds):
    """Dry runs in a warm workspace. At every size each touches the same: one copy of the corpus."""
    operations, rows = {it.name: it for it in list_operations("cli")}, defaultdict(list)
    for folder in folders.values():
        project = Project(folder / ".forgeplan", NOW)
        finish(project.sync())
        live = [it for it in project.workspace.artifacts() if it.status == "active" and it.kind == "prd"]
        old, new = live[0].path, live[1].path
        for name, arguments in {
            "new": {"kind": "evidence", "title": "Trial", "link": [f"informs:{old}"]},
            "link": {"id": old, "target": new, "relation": "depends_on"},
            "supersede": {"id": old, "by": new},
            "rename": {"id": old, "new_id": "PRD-888888"},
        }.items():
            wanted = operations[name].parameters(**arguments, dry_run=True)
            dry_run = partial(operations[name].run, Writer(project, foresee_consequences), wanted)
            rows[name].append(
                median(milliseconds(lambda run=dry_run: asyncio.run(run())) for _ in range(2 * rounds))
            )
    table(
        "A preview, ms",
        ["", *(f"{size} files" for size in folders)],
        [[f"`{name}`", *it] for name, it in rows.items()],
    )


def awkward(_folders, _rounds):
    def cost(files):
        return min(milliseconds(lambda: [problems(files, path) for path in files]) for _ in range(2))

    pairs = zip(awkward_inputs(250_000), awkward_inputs(1_000_000), strict=True)
    rows = [[name, cost(small), cost(large)] for (name, small), (_, large) in pairs]
    header = ["Shape", "A quarter of the limit", "Near the limit", "Ratio (4 is linear)"]
    table("Every diagnostic of two awkward files, ms", header, [[*it, it[2] / it[1]] for it in rows])
