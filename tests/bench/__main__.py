"""The benchmark. docs/performance.md gives its method and its figures."""

import argparse
import compileall
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import get_args

from forgeplan_lsp.features.table import list_operations
from forgeplan_lsp.operations.operation import FrontEnd
from tests.bench import beside_code, editing, everything, growth, layouts, reports, reviewing, shapes, targets
from tests.bench.samples import require_samples
from tests.support import CORPUS, REPO

arguments = argparse.Namespace()  # filled in below
PARTS = {
    "targets": partial(targets.targets, arguments),
    **{name: partial(everything.on_real_workspace, name, arguments) for name in everything.INTERFACES},
    **{f"large-{it}": partial(everything.on_large_workspace, it, arguments) for it in everything.INTERFACES},
    "marksman": editing.against_marksman,
    "latency": editing.latency,
    "chain": editing.long_chain,
    "busy": editing.under_load,
    "checkout": editing.checkout,
    "memory": editing.endurance,
    "commands": growth.commands,
    "check": shapes.one_check,
    "rest": shapes.at_rest,
    **{name: partial(shapes.one_shape, name) for name in shapes.SHAPES},
    "gate": reviewing.gate,
    "history": reviewing.history,
    "report": reviewing.report,
    "code": beside_code.beside_code,
    "reports": reports.reports,
    "awkward": growth.awkward,
}

parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--sizes", nargs="+", type=int, default=[331, 3310, 9930], help="multiples of 331")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument(
    "--decisions",
    type=lambda text: sys.maxsize if text == "all" else int(text),
    metavar="N|all",
    help="the most cited, then a seeded sample. Default: all, but a sample for the parts cli and large-*",
)
parser.add_argument("--forgeplan", type=os.path.abspath, metavar="PATH", help="a release build of Forgeplan")
parser.parse_args(namespace=arguments)

require_samples(it for front_end in get_args(FrontEnd) for it in list_operations(front_end))
compileall.compile_dir(REPO / "server", quiet=1)  # as installing would
print("Workspace:", "the reference corpus" if CORPUS.is_dir() else "generated")
with tempfile.TemporaryDirectory() as scratch:
    folders = {size: layouts.repeated(Path(scratch, str(size)), size) for size in arguments.sizes}
    for part in arguments.only:
        PARTS[part](folders, arguments.rounds)
