"""Fuzzes the readers with atheris, one after another. A failing input is saved under .run/fuzz."""

import argparse
import subprocess
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["forgeplan_lsp"]):
    from tests.fuzz.targets import TARGETS

BY_NAME = {target.__name__: target for target in TARGETS}

parser = argparse.ArgumentParser(prog="make fuzz ARGS=", description=__doc__)
parser.add_argument("--only", choices=BY_NAME)
parser.add_argument("--seconds", type=int, default=240, help="for each reader")
arguments = parser.parse_args()

if arguments.only is None:
    # atheris ends its process, so each reader has its own.
    commands = ([sys.executable, "-m", "tests.fuzz", "--only", name, *sys.argv[1:]] for name in BY_NAME)
    sys.exit(any([subprocess.run(command).returncode for command in commands]))  # noqa: C419

target, folder = BY_NAME[arguments.only], Path(".run/fuzz", arguments.only)
folder.mkdir(parents=True, exist_ok=True)
(folder / "seed").write_bytes(TARGETS[target].encode())
options = [f"-max_total_time={arguments.seconds}", "-timeout=5", f"-artifact_prefix={folder}-"]
atheris.Setup([sys.argv[0], str(folder), *options], target)
atheris.Fuzz()
