"""The Windows package, and the tests of everything below the editor, on its own Python."""

import json
import re
import shutil
import sys

import pytest

from tests.packages.wine import add_test_libraries, windows
from tests.support import REPO

pytestmark = [
    pytest.mark.xdist_group("packages"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs Wine"),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with windows(tmp_path_factory.mktemp("wine") / "prefix") as run:
        yield run


@pytest.fixture(scope="module")
def bundled(run, package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    copy = shutil.copytree(package("win32-x64")[1] / "bundled", folder / "café bundled")
    add_test_libraries(copy / "python/Lib/site-packages", folder / "libraries")
    return copy


def test_the_command_passes_on_its_arguments_and_its_status(run, bundled, example):
    command, title = bundled / "bin/forgeplan-lsp.exe", 'Каталог & 100% of "%PATH%"'
    status, output = run(command, "new", "prd", title, "--json", cwd=example)
    assert status == 0, output
    assert f"# PRD-003: {title}" in json.loads(output)["diff"]
    assert run(command, "fpf", "check", "NONE-1", cwd=example)[0] == 1


NEED_MORE_THAN_PYTHON = {"browser", "neovim", "packages", "vscode"}
GROUPS = sorted({path.parent.name for path in REPO.glob("tests/*/test_*.py")} - NEED_MORE_THAN_PYTHON)


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_of_tests(run, bundled, group):
    # UTF-8 mode is for the tests' own files. The processes that they start do not inherit it.
    options = ("-q", "-p", "no:cacheprovider", "--hypothesis-profile", "brief", "--tb=short")
    status, output = run(
        bundled / "python/python.exe", "-X", "utf8", "-m", "pytest", *options, f"tests/{group}"
    )
    assert status == 0, output
    assert re.search(r"\d+ passed", output), output
