"""Measures how time grows with the size of a workspace, and of one worst-case file."""

from functools import partial
from statistics import median

from tests.bench.interfaces import run_command
from tests.bench.layouts import connected
from tests.bench.sessions import milliseconds, table
from tests.reliability.awkward_inputs import awkward_inputs
from tests.workspaces import problems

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
    run = partial(run_command, folder, *command.split())
    return median(milliseconds(run) for _ in range(rounds)) / 1000


def awkward(_folders, _rounds):
    def cost(files):
        return min(milliseconds(lambda: [problems(files, path) for path in files]) for _ in range(2))

    pairs = zip(awkward_inputs(250_000), awkward_inputs(1_000_000), strict=True)
    rows = [[name, cost(small), cost(large)] for (name, small), (_, large) in pairs]
    header = ["Shape", "A quarter of the limit", "Near the limit", "Ratio (4 is linear)"]
    table("Every diagnostic of two awkward files, ms", header, [[*it, it[2] / it[1]] for it in rows])
