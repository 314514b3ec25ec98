"""The project's own build and workflows, and the workflows in its docs."""

import re
import subprocess
import tomllib

import yaml
from packaging.requirements import Requirement

from tests.support import REPO, require_tool
from tests.test_docs import PAGES, yaml_blocks

FIRST_ON_NODE_24 = {
    "checkout": 5,
    "deploy-pages": 5,
    "setup-node": 5,
    "setup-python": 6,
    "upload-artifact": 6,
    "upload-pages-artifact": 5,
}


def test_the_workflow_is_valid():
    workflows = list(REPO.glob(".github/workflows/*.yml"))
    assert workflows
    run = subprocess.run([require_tool("actionlint"), *workflows], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_every_action_runs_on_node_24():
    text = "".join(file.read_text(encoding="utf-8") for file in [*PAGES, *REPO.glob(".github/workflows/*")])
    used = re.findall(r"uses: actions/([\w-]+)@v(\d+)", text)
    assert used
    assert [name for name, major in used if int(major) < FIRST_ON_NODE_24[name]] == []


def test_the_report_workflow_is_valid_and_keeps_its_schedule_on():
    [text] = (block for block in yaml_blocks("report.md") if "schedule:" in block)
    done = subprocess.run([require_tool("actionlint"), "-"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert yaml.safe_load(text)["permissions"]["actions"] == "write"
    assert "gh workflow enable" in text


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
