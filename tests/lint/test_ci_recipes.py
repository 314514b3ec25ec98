"""The workflow and the pre-commit hook that docs/ci.md gives to users."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.histories import branched, commit, git
from tests.support import REPO, posix_only, require_tool
from tests.test_docs import yaml_blocks
from tests.workspaces import artifact, cli, pack

WORKFLOW = yaml_blocks("ci.md")[0]
HOOKS = yaml.safe_load((REPO / ".pre-commit-hooks.yaml").read_text())


def run(folder, *command, **variables):
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)


def test_the_workflow_is_valid():
    done = subprocess.run([require_tool("actionlint"), "-"], input=WORKFLOW, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@posix_only
def test_the_workflow_judges_one_entry_of_a_merge_queue(tmp_path):
    workflow = yaml.load(WORKFLOW, yaml.BaseLoader)
    job = workflow["jobs"]["forgeplan"]
    assert workflow["on"] == ["pull_request", "merge_group"]
    assert job["env"]["BASE"].startswith("${{ github.event.merge_group.base_sha || ")

    branched(tmp_path, artifact("PRD-001") | pack("EVID-001", "PRD-001", verdict="refutes"))
    ahead_in_the_queue = commit(tmp_path, artifact("NOTE-001"))
    commit(tmp_path, pack("EVID-001", "PRD-001"))
    done = run(tmp_path, "bash", "-c", job["steps"][2]["run"], BASE=ahead_in_the_queue, GITHUB_BASE_REF="")
    assert (done.returncode, "title=unearned-lift" in done.stdout) == (1, True)


def test_the_hook_does_not_depend_on_the_staged_files():
    """pre-commit leaves deleted files out of those."""
    assert [hook.get("always_run") for hook in HOOKS] == [True]


@pytest.mark.skipif(not shutil.which("pre-commit"), reason="pre-commit is not on PATH")
def test_the_hook_checks_a_commit_that_only_deletes(tmp_path):
    hook = HOOKS[0] | {"language": "system", "args": ["--since", "HEAD", "--fail-on", "warning"]}
    config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})
    (tmp_path / ".pre-commit-config.yaml").write_text(config)
    branched(tmp_path, artifact("PRD-001", "refines PRD-002") | artifact("PRD-002"))
    git(tmp_path, "rm", ".forgeplan/prds/PRD-002.md")
    done = run(tmp_path, "pre-commit", "run", PRE_COMMIT_HOME=str(tmp_path / ".git/hook-cache"))
    assert (done.returncode, "broken-link" in done.stdout) == (1, True)


def test_the_documented_hook_checks_a_clean_checkout(tmp_path):
    """That is what `pre-commit run --all-files` does in CI."""
    [hook] = yaml.safe_load(yaml_blocks("ci.md")[-1])["repos"][0]["hooks"]
    [text] = artifact("PRD-001").values()
    branched(tmp_path, {"prds/a.md": text, "prds/b.md": text})
    done = cli(tmp_path, *HOOKS[0]["entry"].split()[1:], *hook.get("args", []))
    assert (done.status, "duplicate-id" in done.out) == (1, True)
