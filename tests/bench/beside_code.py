"""Measures the effect of a large repository around the workspace."""

import shutil
from collections import defaultdict
from statistics import median

from tests.bench.editing import one_sitting
from tests.bench.growth import seconds
from tests.bench.sessions import Ours, table
from tests.histories import branched

_FOLDERS, _FILES_EACH = 2500, 20


def beside_code(folders, rounds):
    alone = folders[min(folders)]
    beside = shutil.copytree(alone, alone.with_name("beside-code"))
    for number in range(_FOLDERS):
        folder = beside / f"crates/part{number // 50}/module{number}"
        folder.mkdir(parents=True)
        for name in range(_FILES_EACH):
            (folder / f"file{name}.rs").write_text(f"// See ADR-003. {number} {name}\n")
    branched(beside, {})
    samples = defaultdict(list)
    for _ in range(2 * rounds):
        for folder in (alone, beside):
            commands = ("fpf check ADR-003", "decisions crates/part0/module0/file0.rs")
            times = [1000 * seconds(command, folder, 1) for command in commands]
            samples[folder].append([*one_sitting(Ours, folder)[:2], *times])
    measures = ("Spawn to first verdict", "Edit to diagnostics", "`fpf check`", "`decisions`")
    rows = [
        [measure, *(median(it[index] for it in samples[folder]) for folder in (alone, beside))]
        for index, measure in enumerate(measures)
    ]
    table(
        f"At {min(folders)} files, ms", ["", "Alone", f"With {_FOLDERS * _FILES_EACH:,} source files"], rows
    )
