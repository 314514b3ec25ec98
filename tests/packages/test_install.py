"""Installed outside the checkout, as a user would install it. Needs a package index."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.editor_client import Editor
from tests.lint.test_since import git
from tests.support import REPO, posix_only


@posix_only
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_and_checks(tmp_path, example, source):
    clone = tmp_path / "clone"
    shutil.copytree(REPO / "server", clone / "server", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPO / name, clone)
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, clone], check=True)
        [package] = tmp_path.glob("*.whl")
    else:
        for step in (["init"], ["add", "."], ["commit", "-m", "Release"]):
            git(clone, *step)
        package = f"git+{clone.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", package], check=True)
    shutil.rmtree(clone)

    program = tmp_path / "env/bin/forgeplan-lsp"
    checked = subprocess.check_output([program, "fpf", "check", "PRD-001", "--json"], cwd=example)
    assert json.loads(checked)["winning_rule"]["name"] == "low_trust_explore"
    with Editor(example, [program, "--stdio"]) as editor:
        [prd] = example.glob(".forgeplan/prds/PRD-001*")
        editor.open(prd)
        editor.wait_for(prd, "low_trust_explore")
    without_extra = subprocess.run([program, "mcp"], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert without_extra.returncode == 1
    assert "forgeplan-lsp[mcp]" in without_extra.stderr
