"""Measures `verify` on large test reports."""

import json
import os
import subprocess
from statistics import median

from tests.bench.sessions import table
from tests.editor_client import COMMAND
from tests.junit_xml import case, suite
from tests.workspaces import artifact, pack, write

_SIZES = (25_000, 100_000, 400_000)
_TESTS_PER_MODULE = 100  # each module has one check
_CHECKS_PER_PACK = 10
_PATTERNS = (
    "tests/test_module{module}.py::test_case{first}_works",
    "tests/test_module{module}.py::test_case*",
    "tests.test_module{module}::*",
    "*case{first}_*",
    "*module{module}::test_*7_works",
)


def reports(folders, rounds):
    scratch, rows = next(iter(folders.values())).parent, []
    for size in _SIZES:
        folder = _workspace(scratch / f"reports-{size}", size)
        seconds = median(_cpu_seconds(folder) for _ in range(min(rounds, 3)))
        rows.append([f"{size:,}", f"{size // _TESTS_PER_MODULE:,}", seconds])
    table("`verify --junit`", ["Tests", "Checks", "CPU seconds"], rows)


def _workspace(folder, size):
    patterns = [
        _PATTERNS[module % len(_PATTERNS)].format(module=module, first=module * _TESTS_PER_MODULE)
        for module in range(size // _TESTS_PER_MODULE)
    ]
    files = artifact("PRD-001")
    for number, start in enumerate(range(0, len(patterns), _CHECKS_PER_PACK), 1):
        checks = [{"test": pattern} for pattern in patterns[start : start + _CHECKS_PER_PACK]]
        files |= pack(f"EVID-{number:03}", "PRD-001", checks=json.dumps(checks))
    tests = (f"tests.test_module{n // _TESTS_PER_MODULE}::test_case{n}_works" for n in range(size))
    (write(folder, files) / "junit.xml").write_text(suite("pytest", *map(case, tests)))
    return folder


def _cpu_seconds(folder):
    before = os.times()
    command = [*COMMAND, "verify", "--junit", "junit.xml", "--json"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    assert {verified["result"] for verified in json.loads(done.stdout)["packs"]} == {"pass"}
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system
