"""Edits and offered steps say beforehand what the merge gate then says."""

import pytest

from tests.histories import branched, commit, git
from tests.lsp.test_editing import bulb, editor_on
from tests.workspaces import artifact, cli, pack, path_of, write

FIELDS = "verdict: supports\ncongruence_level: 3\n"
MEASURED = f"{FIELDS}\nThe load test ran for 10 minutes and lost none of its requests.\n"
CITING = f"{MEASURED}\nThis repeats EVID-002 after the fix.\n"
REFUTED = artifact("PRD-001") | artifact("PRD-002") | pack("EVID-002", "PRD-001", verdict="refutes")
SUPERSEDE = "supersede EVID-002 --by EVID-003"


def gate_warnings(folder, command):
    result = cli(folder, *command.split(), "--dry-run", "--json").json
    return [warning for warning in result["warnings"] if "merge gate" in warning]


def passes_after(folder, command):
    assert cli(folder, *command.split()).status == 0
    return cli(folder, "lint", "--since", "main", "--gate").status == 0


@pytest.mark.parametrize(
    ("in_base", "on_branch", "command", "passes"),
    [
        (pack("EVID-001", "PRD-002", body=MEASURED), {}, "supersede EVID-002 --by EVID-001", False),
        (pack("EVID-003", "PRD-002", body=MEASURED), {}, SUPERSEDE, False),
        ({}, pack("EVID-003", body=MEASURED), SUPERSEDE, True),
        ({}, pack("EVID-003", body=FIELDS), SUPERSEDE, False),
        (pack("EVID-003", body=MEASURED), {}, "link EVID-003 PRD-002 --relation informs", False),
        ({}, pack("EVID-003", body=MEASURED), "link EVID-003 PRD-002 --relation informs", True),
        (pack("EVID-003", "PRD-001"), {}, "unlink EVID-002 PRD-001", False),
        (pack("EVID-003", "PRD-001"), {}, "deprecate EVID-002 --reason Old", False),
        (pack("EVID-003", "PRD-002"), {}, "link PRD-002 PRD-001 --relation refines", False),
    ],
)
def test_an_edit_warns_exactly_when_the_gate_then_fails(tmp_path, in_base, on_branch, command, passes):
    write(branched(tmp_path, REFUTED | in_base), on_branch)
    assert (not gate_warnings(tmp_path, command)) == passes
    assert passes_after(tmp_path, command) == passes


def test_the_editor_warns_in_its_confirmation(tmp_path):
    branched(tmp_path, REFUTED | pack("EVID-001", "PRD-002", body=MEASURED))
    asked = []
    with editor_on(tmp_path, {}) as editor:
        editor.on_confirmation = asked.append
        editor.command("supersede", id="EVID-002", by="EVID-001")
    assert "The merge gate would reject this (unearned-lift: PRD-001)" in asked[0]


def test_an_edit_warns_without_git(tmp_path):
    write(tmp_path, REFUTED | pack("EVID-001", "PRD-002", body=MEASURED))
    [warning] = gate_warnings(tmp_path, "supersede EVID-002 --by EVID-001")
    assert "unearned-lift: PRD-001" in warning


@pytest.mark.parametrize(
    ("body", "missing"),
    [(CITING, None), (MEASURED, "does not cite"), (f"{FIELDS}\n## EVID-002\n", "what was measured")],
)
def test_an_offered_successor_passes_the_gate_or_says_what_is_missing(tmp_path, body, missing):
    commit(branched(tmp_path, REFUTED), pack("EVID-003", "PRD-001", body=body))
    git(tmp_path, "branch", "--force", "main")
    [step] = cli(tmp_path, "next", "PRD-001", "--json").json["steps"]
    with editor_on(tmp_path, {}) as editor:
        [offer] = [it for it in bulb(editor, path_of("EVID-002"), "EVID-002") if "by EVID-003" in it]
    if missing:
        assert "by" not in step and missing in step["shortcomings"]["EVID-003"] and missing in offer
    else:
        assert (step["by"], step["shortcomings"]) == ("EVID-003", {}) and "gate" not in offer
    assert passes_after(tmp_path, SUPERSEDE) == (missing is None)


def test_changing_a_link_with_a_penalty_passes_the_gate(tmp_path):
    files = artifact("PRD-001", "based_on RFC-001", depth="critical") | artifact("ADR-001")
    files |= artifact("RFC-001", "informs ADR-001") | pack("EVID-001", "PRD-001", "RFC-001", "ADR-001")
    command = "link PRD-001 RFC-001 --relation depends_on --replace"
    assert not gate_warnings(branched(tmp_path, files), command)
    assert passes_after(tmp_path, command)


@pytest.mark.parametrize(("body", "is_ready"), [(FIELDS, False), (MEASURED, True)])
def test_review_applies_the_test_of_content(tmp_path, body, is_ready):
    write(branched(tmp_path, REFUTED), pack("EVID-003", "PRD-002", body=body, status="draft"))
    assert cli(tmp_path, "review", "EVID-003", "--json").json["can_activate"] == is_ready
    assert (cli(tmp_path, "lint", "--since", "main", "--gate").status == 0) == is_ready
