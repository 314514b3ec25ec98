"""Tests the predictions of `next` by applying its steps to real files and reloading them."""

import re
import shutil
from itertools import count

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.features.advice.commands import next_steps
from forgeplan_lsp.operations.parameters import find
from tests.workspaces import artifact, cli, from_disk, in_memory, pack, write

_numbers = count(5000)


def perform(folder, step):
    """Perform a step as an author would, using only its JSON."""
    target = folder / ".forgeplan" / step["path"]
    text = target.read_text()

    def set_key(key, value):
        target.write_text(re.sub(rf"(?m)^{key}:.*", f"{key}: {value}", text, count=1))

    if "by" in step:
        assert cli(folder, "supersede", step["path"], "--by", step["by"]).status == 0
        return
    if "informs" in step:
        write(folder, pack(f"EVID-{next(_numbers)}", *step["informs"], status="draft"))
    match step["kind"]:
        case "supersede-evidence":
            set_key("status", "superseded")
        case "review":
            set_key("status", "active")
        case "refresh":
            set_key("valid_until", step["valid_until"])
            target.write_text(target.read_text().replace("status: stale", "status: active", 1))
        case "complete-evidence":
            lines = "".join(f"{key}: {value}\n" for key, value in step["assumes"].items())
            target.write_text(text.replace("\n---\n", f"\n---\n{lines}", 1))
        case "unlink":
            target.write_text(re.sub(rf"- target: {step['unlink']}\n  relation: .*\n", "", text))
        case "change-link":
            change = ("link", step["path"], step["link"], "--relation", step["relation"], "--replace")
            assert cli(folder, *change).status == 0
        case "advance-phase":
            assert cli(folder, "phase", "advance", step["target"], "--to", step["to"]).status == 0


def score_and_bucket(workspace, path):
    verdict = judge(workspace, workspace.graph[path])
    return verdict.trust.r_eff, verdict.bucket


def test_predicted_scores_are_reached_in_a_large_workspace(tmp_path, copy_large):
    original, copy = copy_large(tmp_path / "original"), copy_large(tmp_path / "copy")
    workspace = from_disk(original)
    weak = [it for it in workspace.artifacts() if not it.retired and judge(workspace, it).bucket != "EXPLOIT"]
    reached = 0
    for subject in weak:
        result = finish(next_steps.advise_artifact(workspace, subject))
        assert result["steps"] or result["obstacle"]
        if not result["steps"]:
            continue
        for step in result["steps"]:
            perform(copy, step)
        assert score_and_bucket(from_disk(copy), subject.path) == (step["r_eff"], step["bucket"]), subject.id
        assert result["reaches_exploit"] == (step["bucket"] == "EXPLOIT")
        reached += result["reaches_exploit"]
        if any("by" in step for step in result["steps"]):
            shutil.copytree(original, copy, dirs_exist_ok=True)
        for added in copy.glob(".forgeplan/evidence/EVID-5???.md"):
            added.unlink()
        for step in result["steps"]:
            shutil.copyfile(original / ".forgeplan" / step["path"], copy / ".forgeplan" / step["path"])
    assert reached > len(weak) / 2


def test_predicted_lifts_match_the_applied_changes(tmp_path, copy_large):
    workspace = from_disk(copy_large(tmp_path / "original"))
    changes = finish(next_steps.advise_workspace(workspace))["changes"]
    ranks = ["EXPLORE", "INVESTIGATE", "EXPLOIT"]
    assert len(changes) == 5
    assert [it["lifts"] for it in changes] == sorted((it["lifts"] for it in changes), reverse=True)
    for number, change in enumerate(changes):
        copy = copy_large(tmp_path / str(number))
        perform(copy, change)
        after = from_disk(copy)
        lifted = [
            it.id
            for it in workspace.artifacts()
            if it.is_decision
            and not after.graph[it.path].retired
            and ranks.index(score_and_bucket(after, it.path)[1])
            > ranks.index(score_and_bucket(workspace, it.path)[1])
        ]
        assert [it["id"] for it in change["lifted"]] == lifted


BY_PHASE = """fpf:
  rules:
    - {name: tested, action: EXPLOIT, condition: {field: phase, op: in, value: [audit, done]}}
    - {name: other, priority: 9, action: EXPLORE, when: {kind: prd}}"""
OUTRANKED_BY_PHASE = """fpf:
  rules:
    - {name: unstarted, priority: 1, action: EXPLORE, condition: {field: phase, op: eq, value: unknown}}
    - {name: other, priority: 9, action: EXPLOIT, when: {kind: prd}}"""


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        (artifact("PRD-001"), ["add-evidence PRD-001"]),
        (artifact("PRD-001", status="stale") | pack("EVID-001", "PRD-001"), ["review PRD-001"]),
        (artifact("PRD-001") | pack("EVID-001", "PRD-001", valid_until="2020-01-01"), ["refresh EVID-001"]),
        (artifact("PRD-001") | pack("EVID-001", "PRD-001", body=""), ["complete-evidence EVID-001"]),
        (
            artifact("PRD-001") | pack("EVID-001", "PRD-001", level=0, valid_until="2020-01-01"),
            ["supersede-evidence EVID-001"],
        ),
        (
            artifact("PRD-001", "refines RFC-001")
            | artifact("RFC-001")
            | pack("EVID-001", "RFC-001", verdict="refutes"),
            ["add-evidence PRD-001", "supersede-evidence EVID-001"],
        ),
        (
            artifact("PRD-001", "based_on EVID-002")
            | pack("EVID-001", status="superseded")
            | artifact("EVID-002", "supersedes EVID-001", body="verdict: supports\nCL: 3"),
            ["unlink EVID-002"],
        ),
        (artifact("PRD-001") | {"config.yaml": BY_PHASE}, ["advance-phase PRD-001"]),
        (artifact("PRD-001") | {"config.yaml": OUTRANKED_BY_PHASE}, ["advance-phase PRD-001"]),
    ],
)
def test_each_kind_of_step(tmp_path, files, steps):
    result = cli(write(tmp_path, files), "next", "PRD-001", "--json", "--as-of", "2026-06-01").json
    assert [f"{step['kind']} {step['target']}" for step in result["steps"]] == steps
    for step in result["steps"]:
        perform(tmp_path, step)
        assert score_and_bucket(from_disk(tmp_path), "prds/PRD-001.md") == (step["r_eff"], step["bucket"])
    assert step["bucket"] == "EXPLOIT"


def test_reports_when_evidence_cannot_reach_exploit():
    files = artifact("PRD-001", depth="critical") | pack("EVID-001", "PRD-001")
    workspace = in_memory(files | {"config.yaml": "fpf: {cl_penalties: {cl3: 0.2}}"})
    result = finish(next_steps.advise_artifact(workspace, find(workspace, "PRD-001")))
    assert (result["reaches_exploit"], result["steps"]) == (False, [])
    assert "needs trust 0.86 or more at depth critical (it is 0.80)" in result["obstacle"]


@pytest.mark.parametrize("length", [1, 40])
def test_no_step_targets_a_hypothetical_pack(tmp_path, length):
    files = {"config.yaml": "fpf: {cl_penalties: {cl3: 0.2}}"} | artifact(
        f"PRD-{length:03}", depth="critical"
    )
    for number in range(1, length):
        files |= artifact(f"PRD-{number:03}", f"refines PRD-{number + 1:03}", depth="critical")
    result = cli(write(tmp_path, files), "next", "PRD-001", "--json").json
    assert [step["title"] for step in result["steps"]] == ["Add evidence for PRD-001"] * (length == 1)
    assert "no evidence scores more than 0.80" in result["obstacle"]


def test_a_step_that_lifts_only_a_pack_is_not_ranked(tmp_path):
    files = (
        pack("EVID-001", valid_until="2020-01-01") | pack("EVID-002", "EVID-003") | pack("EVID-003", level=1)
    )
    assert cli(write(tmp_path, files), "next", "--json").json["changes"] == []
