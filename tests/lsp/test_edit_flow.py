"""The steps of an edit in a client that has only standard LSP: confirm, refuse if stale, apply."""

import pytest

from forgeplan_lsp.git.provenance import Provenance
from forgeplan_lsp.operations import authoring
from tests.lsp.test_editing import PRD, bulb, editor_on, take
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
    monkeypatch.setattr(authoring, "Provenance", lambda root: plans.append(root) or Provenance(root))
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
