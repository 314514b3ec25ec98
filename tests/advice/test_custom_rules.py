"""Advice and bucket names under rules that do not follow R_eff."""

import pytest

from forgeplan_lsp.features.advice.answers import find_waiting_pack
from tests.lsp.test_editing import editor_on
from tests.requirements.test_states import FIELDS, prd
from tests.verdict.test_verdict_card import card
from tests.workspaces import cli, from_disk, pack, write

OPEN = "{field: open_requirement_count, op: gt, value: 0}"
ACTIVE = "{field: status, op: eq, value: active}"
UNCHECKED = "{field: checked_evidence_count, op: eq, value: 0}"
SUPPORTED = prd("PRD-001", 3) | pack("EVID-001", "PRD-001", body=FIELDS + "FR-001 held.")


def rule(condition, action="INVESTIGATE"):
    own = f"{{name: own, priority: 5, action: {action}, condition: {condition}}}"
    return {"config.yaml": f"fpf: {{extend: true, rules: [{own}]}}"}


def test_next_names_the_open_requirements_and_its_step_reaches_exploit(tmp_path):
    files = SUPPORTED | rule(OPEN)
    (step,) = cli(write(tmp_path, files), "next", "PRD-001", "--json").json["steps"]
    assert (step["requirements"], step["bucket"]) == (["FR-002", "FR-003"], "EXPLOIT")
    assert "Add evidence for FR-002, FR-003 of PRD-001 → EXPLOIT" in card(files)
    write(tmp_path, pack("EVID-002", "PRD-001", body=FIELDS + " ".join(step["requirements"])))
    assert cli(tmp_path, "next", "PRD-001", "--json").json["bucket"] == "EXPLOIT"


@pytest.mark.parametrize(
    ("condition", "is_out_of_reach"),
    [
        (UNCHECKED, False),
        ("{not: {has_evidence: {evidence_type: [benchmark]}}}", False),
        ("{field: evidence_count, op: lt, value: 9}", False),
        (f"{{all: [{ACTIVE}, {UNCHECKED}]}}", False),
        (f"{{any: [{OPEN}, {UNCHECKED}]}}", False),
        (f"{{any: [{ACTIVE}, {OPEN}]}}", True),
        (ACTIVE, True),
    ],
)
def test_evidence_is_ruled_out_only_when_that_is_known(tmp_path, condition, is_out_of_reach):
    files = SUPPORTED | rule(condition)
    obstacle = cli(write(tmp_path, files), "next", "PRD-001", "--json").json["obstacle"]
    assert ("cannot raise" in obstacle, "cannot raise" in card(files)) == (is_out_of_reach, is_out_of_reach)


@pytest.mark.parametrize(
    ("action", "result", "name"),
    [
        ("INVESTIGATE", "refutes", "Needs investigation"),
        ("INVESTIGATE", "weakens", "Partly trusted"),
        ("INVESTIGATE", "supports", "Needs investigation"),
        ("EXPLOIT", "refutes", "Allowed by the rules"),
        ("EXPLOIT", "supports", "Trusted"),
        ("EXPLORE", "refutes", "Not proven"),
        ("EXPLORE", "supports", "Needs more work"),
    ],
)
def test_the_score_never_contradicts_the_name_of_the_bucket(tmp_path, action, result, name):
    files = prd("PRD-001", 1) | pack("EVID-001", "PRD-001", verdict=result) | rule(ACTIVE, action)
    assert f"\n{name}. " in card(files)
    assert f"({name.lower()})" in cli(write(tmp_path, files), "fpf", "check", "PRD-001").out
    cli(tmp_path, "report", "--out", tmp_path / "site")
    assert f'"badge {action}">{name}<' in (tmp_path / "site/index.html").read_text(encoding="utf-8")


def test_the_step_for_open_requirements_opens_a_draft_that_names_them(tmp_path):
    files = SUPPORTED | rule(OPEN)
    with editor_on(tmp_path, files) as editor:
        (step,) = editor.command("next", id="PRD-001")["steps"]
        assert [editor.command("takeStep", **step)["created"] for _ in "12"] == [True, False]
    workspace = from_disk(tmp_path)
    [draft], [decision] = workspace.graph.resolve("EVID-002"), workspace.graph.resolve("PRD-001")
    assert draft.title == "Evidence for PRD-001 FR-002, FR-003"
    assert draft.text.value.endswith("## Requirement\n\nPRD-001 FR-002, PRD-001 FR-003\n")
    assert find_waiting_pack(workspace, decision, ["FR-003"]) is draft
    assert find_waiting_pack(workspace, decision, ["FR-001", "FR-003"]) is None
