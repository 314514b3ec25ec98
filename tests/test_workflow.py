import subprocess

from tests.support import REPO, require_tool


def test_the_workflow_is_valid():
    workflows = list(REPO.glob(".github/workflows/*.yml"))
    assert workflows
    run = subprocess.run([require_tool("actionlint"), *workflows], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
