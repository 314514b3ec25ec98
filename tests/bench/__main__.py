"""The benchmark. docs/performance.md gives its method and its figures."""

import argparse
import compileall
import os
import tempfile
from functools import partial
from pathlib import Path

from tests.bench import beside_code, editing, growth, layouts, reports, reviewing, shapes, targets
from tests.support import CORPUS, REPO

PARTS = {
    "targets": lambda *shared: targets.targets(arguments, *shared),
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
    "preview": growth.previews,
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
parser.add_argument("--decisions", type=int, metavar="N", help="use only this many decisions")
parser.add_argument("--forgeplan", type=os.path.abspath, metavar="PATH", help="a release build of Forgeplan")
arguments = parser.parse_args()

compileall.compile_dir(REPO / "server", quiet=1)  # as installing would
print("Workspace:", "the reference corpus" if CORPUS.is_dir() else "generated")
with tempfile.TemporaryDirectory() as scratch:
    folders = {size: layouts.repeated(Path(scratch, str(size)), size) for size in arguments.sizes}
    for part in arguments.only:
        PARTS[part](folders, arguments.rounds)
