"""The project's own build and workflows, and the workflows in its docs."""

import re
import subprocess
import tomllib

from packaging.requirements import Requirement

from tests.support import REPO, require_tool


def test_the_workflow_is_valid():
    workflows = list(REPO.glob(".github/workflows/*.yml"))
    assert workflows
    run = subprocess.run([require_tool("actionlint"), *workflows], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_make_finds_the_virtual_environment_on_windows():
    command = [require_tool("make"), "--dry-run", "--always-make", "bench", "OS=Windows_NT"]
    printed = subprocess.run(command, cwd=REPO, capture_output=True, text=True).stdout
    assert set(re.findall(r"\.venv/(\w+)/", printed)) == {"Scripts"}


def test_an_install_on_an_intel_mac_takes_a_cryptography_that_has_a_wheel():
    project = tomllib.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [cap] = (
        it for it in map(Requirement, project["optional-dependencies"]["mcp"]) if it.name == "cryptography"
    )
    assert cap.marker.evaluate({"sys_platform": "darwin", "platform_machine": "x86_64"})
    assert not cap.marker.evaluate({"sys_platform": "darwin", "platform_machine": "arm64"})
    assert list(cap.specifier.filter(["48.0.1", "49.0.0"])) == ["48.0.1"]
