"""The steps of an edit in a client that has only standard LSP: confirm, refuse if stale, apply."""

import pytest

from forgeplan_lsp.features.authoring.commands import rename as authoring
from forgeplan_lsp.features.authoring.loading import Blame
from tests.editor_client import Editor
from tests.lsp.test_editing import PRD, bulb, editor_on, position, take
from tests.workspaces import artifact, cli, pack, snapshot, write

FILES = artifact("PRD-001", body="# Title\n") | artifact("PRD-002") | pack("EVID-001", "PRD-001")


def phase(folder, name):
    return cli(folder, "phase", "show", name, "--json").json["current_phase"]


def test_a_phase_move_from_the_light_bulb_or_a_lens_does_not_overwrite_another(tmp_path):
    with editor_on(tmp_path, FILES) as editor:
        offers = [bulb(editor, PRD, "Title")["Advance phase to shape"], editor.ask("codeLens", PRD)[-1]]
        cli(tmp_path, "phase", "advance", "PRD-001", "--to", "audit")
        for offer in offers:
            assert "is now audit, but unknown was expected" in take(editor, offer)["error"]
    assert phase(tmp_path, "PRD-001") == "audit"


def test_superseding_from_the_light_bulb_asks_first(tmp_path):
    with editor_on(tmp_path, FILES) as editor:
        before, asked = snapshot(tmp_path), []
        editor.on_question, editor.on_confirmation = lambda titles: titles[0], asked.append
        assert take(editor, bulb(editor, PRD, "Title")["Supersede by…"]) is None
    assert [it.partition("?")[0] for it in asked] == ["Supersede PRD-001 by PRD-002"]
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("meanwhile", "error"),
    [
        (artifact("PRD-001", body="Rewritten"), "has changed since"),
        (artifact("RFC-001", "based_on PRD-001"), "different effect"),
    ],
)
def test_a_plan_that_became_stale_during_the_question_is_refused(tmp_path, meanwhile, error):
    with editor_on(tmp_path, FILES) as editor:
        editor.on_confirmation = lambda question: write(tmp_path, meanwhile)
        assert error in editor.command("deprecate", id="PRD-001", reason="Unused")["error"]
        assert editor.sent("workspace/applyEdit") == []


def test_an_unrelated_change_during_the_question_does_not_stop_the_edit(tmp_path):
    with editor_on(tmp_path, FILES) as editor:
        editor.on_confirmation = lambda question: write(tmp_path, artifact("NOTE-001"))
        assert editor.command("deprecate", id="PRD-001", reason="Unused")["written"]


def test_an_edit_that_is_not_saved_is_not_reported_as_done(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001", status="draft")) as editor:
        editor.on_edit = lambda edit: True
        assert editor.command("activate", id="PRD-001", force=True)["unsaved"] == [PRD]
        [message] = editor.messages
    assert f"Save {PRD}" in message and "active" not in message


def test_a_rename_is_planned_once(tmp_path, monkeypatch):
    plans = []
    monkeypatch.setattr(authoring, "Blame", lambda root: plans.append(root) or Blame(root))
    assert cli(write(tmp_path, FILES), "rename", "PRD-001", "PRD-009").status == 0
    assert len(plans) == 1


def test_a_state_file_is_reported_while_no_artifact_uses_it(tmp_path):
    state = "state/PRD-002.yaml"
    cli(write(tmp_path, FILES), "phase", "advance", "PRD-002", "--to", "code")
    assert "orphaned-state" not in cli(tmp_path, "lint", "--json").out
    with editor_on(tmp_path, {}) as editor:
        editor.request("forgeplan/ready")
        (tmp_path / ".forgeplan/prds/PRD-002.md").unlink()
        editor.wait_for(state, "orphaned-state")
        assert "orphaned-state" in cli(tmp_path, "lint", "--json").out
        write(tmp_path, FILES)
        editor.wait(lambda: not editor.codes(state))


def test_a_reason_that_is_not_recorded_is_given_back(tmp_path):
    cli(write(tmp_path, FILES), "phase", "advance", "PRD-001", "--to", "code", "--reason", "First")
    with editor_on(tmp_path, {}) as editor:
        move = {"id": "PRD-001", "to": "code", "expected_phase": "unknown"}
        assert editor.command("phaseAdvance", **move, reason="First")["warnings"] == []
        editor.command("phaseAdvance", **move, reason="From the second window")
        assert "not recorded" in editor.messages[-1] and "From the second window" in editor.messages[-1]


def test_a_corrupt_state_file_is_never_shown_as_no_phase(tmp_path):
    condition = "{field: phase, op: eq, value: unknown}"
    rule = f"{{name: late, priority: 1, action: EXPLORE, message: Late, condition: {condition}}}"
    files = FILES | {"state/PRD-001.yaml": "[", "config.yaml": f"fpf:\n  rules:\n  - {rule}\n"}
    with editor_on(tmp_path, files) as editor:
        editor.notify("forgeplan/subscribe")
        editor.open(PRD)
        editor.request("forgeplan/ready")
        card = str(editor.ask("hover", PRD, position=position(editor, PRD, "PRD-001")))
        pack_path = "evidence/EVID-001.md"
        brief = str(editor.ask("hover", pack_path, position=position(editor, pack_path, "PRD-001")))
        assert "phase unreadable" in editor.ask("codeLens", PRD)[0]["command"]["title"]
        assert editor.rows[editor.uri(PRD)]["phase"] == "unreadable"
    assert "phase unreadable" in brief
    assert "state file cannot be read" in card and "no phase" not in card.lower()
    for command in (["list"], ["fpf", "check", "PRD-001"], ["fpf", "check", "--all"]):
        assert " unreadable" in cli(tmp_path, *command).out


@pytest.mark.parametrize(
    ("command", "argument", "button"),
    [
        ("deprecate", {"reason": "Not needed."}, "Deprecate"),
        ("link", {"target": "PRD-002", "relation": "refines"}, "Link"),
        ("addEvidence", {}, "Add"),
    ],
)
def test_the_button_that_confirms_an_edit_names_it(tmp_path, command, argument, button):
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001") | artifact("PRD-002")
    with Editor(write(tmp_path, files)) as editor:
        editor.command(command, id="PRD-001", **argument)
        [question] = editor.sent("window/showMessageRequest")
    assert [action["title"] for action in question["actions"]] == [button, "Cancel"]
