"""Compares the most frequent commands with those of the Forgeplan binary, on a real workspace."""

import os
import shutil
import subprocess
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from tests.bench.sessions import milliseconds, table
from tests.support import CORPUS

_PROGRAM = Path(sys.executable).with_name("forgeplan-lsp")
# Our command, theirs, and how many times faster ours must be.
_PAIRS = (
    ("fpf check {id}", "fpf check {id}", 2),  # each round takes the next decision
    ("fpf check ADR-003", "fpf check ADR-003", 2),  # it depends on a third of the files
    ("list", "list", 1),
    ("list --limit 1000", "list", None),  # theirs has no limit
    # They take turns, so every run records a move.
    ("phase advance ADR-003 --to code", "phase-advance ADR-003 --to test", 1),
    ("lint", "validate", 1),
)
_SETTINGS = "\nphase:\n  enabled: true\n"


def against_forgeplan(binary, folders, rounds):
    """On a copy of the clone that BENCH_REPOSITORY names, or else of the reference corpus."""
    source = Path(os.environ.get("BENCH_REPOSITORY", CORPUS / "forgeplan"))
    if not (binary and source.is_dir()):
        print("\nThe comparison with Forgeplan needs --forgeplan, and BENCH_REPOSITORY or the corpus.")
        return
    folder = shutil.copytree(source, folders[min(folders)].with_name("indexed"), symlinks=True)
    if not (folder / ".forgeplan/lance").is_dir():
        subprocess.run([binary, "reindex"], cwd=folder, capture_output=True, check=True)
    header = ["Command", "Ours", "Forgeplan", "Ratio", "Target"]
    table("Against Forgeplan, median ms", header, [_row(binary, folder, rounds, *pair) for pair in _PAIRS])
    with (folder / ".forgeplan/config.yaml").open("a") as config:
        config.write(_SETTINGS)
    rows = [_row(binary, folder, rounds, *pair) for pair in _PAIRS]
    table("The same, with settings in config.yaml to validate", header, rows)


def _row(binary, folder, rounds, ours, theirs, target):
    samples = []
    for name in islice(cycle(_decisions(folder)), 4 * rounds + 1):
        commands = [_PROGRAM, *ours.format(id=name).split()], [binary, *theirs.format(id=name).split()]
        samples.append([milliseconds(partial(_run, command, folder)) for command in commands])
    our_time, their_time = map(median, zip(*samples[1:], strict=True))  # the first round warms the caches
    ratio = their_time / our_time
    outcome = f"{target}×, {'met' if ratio >= target else 'MISSED'}" if target else ""
    return [f"`{ours.format(id='ID')}`", our_time, their_time, f"{ratio:.2f}×", outcome]


def _decisions(folder):
    files = [*folder.glob(".forgeplan/adrs/ADR-*.md"), *folder.glob(".forgeplan/rfcs/RFC-*.md")]
    return sorted(file.name[: len("ADR-001")] for file in files)


def _run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True)
    # `lint` and `validate` exit with 1 when they find problems.
    has_findings = done.returncode == 1 and done.stdout and command[-1] in ("lint", "validate")
    assert done.returncode == 0 or has_findings, done.stderr
