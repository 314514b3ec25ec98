"""Measures the gate and history, compared with the plain commands that they build on."""

import os
import shutil
from pathlib import Path

from tests.bench.growth import seconds
from tests.bench.layouts import EVIDENCE, evidence_text
from tests.bench.sessions import table
from tests.histories import branched, commit

_COMMITS = 1040


def gate(folders, rounds):
    size = max(folders)
    folder = branched(shutil.copytree(folders[size], folders[size].with_name("gate")), {})
    packs = sorted(folder.glob(".forgeplan/evidence/*.md"))
    for pack in packs[:: len(packs) // 20]:
        pack.write_text(pack.read_text().replace("status: active", "status: superseded", 1))
    commit(folder, {EVIDENCE: evidence_text(True)})
    plain, gated = (seconds(it, folder, min(rounds, 3)) for it in ("lint", "lint --since main --gate"))
    header = ["Files", "`lint`", "`lint --since main --gate`", "Ratio (at most 2)"]
    table("The gate, with 21 packs edited, seconds", header, [[size, plain, gated, gated / plain]])


def history(folders, rounds):
    """On the clone that BENCH_REPOSITORY names, or else on a made-up history."""
    if "BENCH_REPOSITORY" in os.environ:
        folder, name = Path(os.environ["BENCH_REPOSITORY"]), "ADR-003"
    else:
        smallest = folders[min(folders)]
        folder, name = branched(shutil.copytree(smallest, smallest.with_name("history")), {}), "PRD-999999"
        for number in range(_COMMITS):
            commit(folder, {EVIDENCE: f"{evidence_text(number // 50 % 2)}{number}"})
    plain, past = (seconds(it, folder, rounds) for it in ("fpf check --all", f"history {name}"))
    table(
        "History, seconds",
        ["`fpf check --all`", "`history`", "Ratio (at most 5)"],
        [[plain, past, past / plain]],
    )


def report(folders, rounds):
    """Each size gets as many commits as it has tens of files. BENCH_REPOSITORY adds a real clone."""
    repositories = {}
    for size, source in folders.items():
        folder = branched(shutil.copytree(source, source.with_name(f"report-{size}")), {})
        for number in range(size // 10):
            commit(folder, {EVIDENCE: f"{evidence_text(number % 2)}{number}"})
        repositories[f"{size} files, {size // 10} commits"] = folder
    if "BENCH_REPOSITORY" in os.environ:
        repositories["BENCH_REPOSITORY"] = Path(os.environ["BENCH_REPOSITORY"])
    commands = "lint", f"report --out {folders[min(folders)].with_name('site')}"
    rows = []
    for name, folder in repositories.items():
        plain, site = (seconds(command, folder, min(rounds, 3)) for command in commands)
        rows.append([name, plain, site, site / plain])
    table("The report with history, seconds", ["", "`lint`", "`report`", "Ratio (at most 5)"], rows)
