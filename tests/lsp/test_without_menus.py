"""Editors that cannot show a question, such as Helix, and document versions in edits."""

from tests.editor_client import EDITING, Editor
from tests.histories import branched, commit
from tests.lsp.test_editing import PRD, bulb, editor_on, position, take
from tests.workspaces import artifact, from_disk, pack, write

NO_MENUS = EDITING | {"window": {"showMessage": None}}


def test_every_choice_of_a_menu_is_in_the_list(tmp_path):
    files = artifact("PRD-001", depth="deep", body="# Title\n") | artifact("PRD-002") | artifact("PRD-003")
    with editor_on(tmp_path, files) as editor:
        choices = []
        editor.on_question = choices.extend
        menus = {title: it for title, it in bulb(editor, PRD, "Title").items() if title.endswith("…")}
        for menu in menus.values():
            take(editor, menu)
    assert list(menus) == ["Supersede by…", "Other phase…", "Silence…"]

    with editor_on(tmp_path, files, NO_MENUS) as editor:
        actions = bulb(editor, PRD, "Title")
        assert [it for it in choices if not {it, f"Supersede by {it}"} & set(actions)] == []
        assert [title for title in actions if title.endswith("…")] == []
        assert take(editor, actions["Move phase to audit"])["current_phase"] == "audit"
        assert take(editor, actions["Supersede by PRD-002"])["written"]
        assert editor.sent("window/showMessageRequest") == []
    assert from_disk(tmp_path).graph[PRD].status == "superseded"


def test_every_fix_is_in_the_list(tmp_path):
    names = [f"RFC-00{number}" for number in range(1, 10)]
    links = ", ".join(f"{{target: {name}, relation: refnes}}" for name in names)
    files = {PRD: f"---\nid: PRD-001\nlinks: [{links}]\n---\n"}
    with editor_on(tmp_path, files) as editor:
        fixes = []
        editor.on_question = fixes.extend
        take(editor, bulb(editor, PRD, "RFC-001")["Other fix…"])
    with editor_on(tmp_path, files, NO_MENUS) as editor:
        editor.open(PRD)
        editor.settle()
        at = position(editor, PRD, "RFC-001")
        found = editor.ask("codeAction", PRD, range={"start": at, "end": at}, context={"diagnostics": []})
    assert [action["title"] for action in found[: len(fixes)]] == fixes != []


def test_a_renumbering_states_its_effect_instead_of_asking(tmp_path):
    twin = "prds/PRD-001-b.md"
    branched(tmp_path, artifact("PRD-001") | pack("EVID-001", "PRD-001"))
    commit(tmp_path, {twin: "---\nid: PRD-001\nstatus: active\n---\n"})
    with editor_on(tmp_path, {}, NO_MENUS) as editor:
        [(title, action)] = [it for it in bulb(editor, twin, "id").items() if it[0].startswith("Renumber")]
        assert title.startswith("Renumber this file to PRD-002. ") and "1 artifact to a lower bucket" in title
        assert take(editor, action)["written"]
        assert editor.sent("window/showMessageRequest") == []
    assert from_disk(tmp_path).graph["prds/PRD-002-b.md"].id == "PRD-002"


def test_a_question_that_the_editor_rejects_is_explained(tmp_path):
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001", verdict="refutes")
    with editor_on(tmp_path, files | pack("EVID-002", title="On EVID-001"), NO_MENUS) as editor:
        editor.on_question = None
        refusal = editor.command("takeStep", **editor.command("next")["changes"][0])
    assert "code actions" in refusal["_next_action"]


def test_edits_include_the_document_version(tmp_path):
    files = artifact("PRD-001", status="actve") | artifact("PRD-002", status="draft")
    with Editor(write(tmp_path, files), capabilities=EDITING) as editor:
        editor.open(PRD)
        fix = next(it for title, it in bulb(editor, PRD, "actve").items() if "'active'" in title)
        editor.change(PRD, "---\nid: PRD-001\nstatus: draft\n---\n")
        for name in ("PRD-001", "PRD-002"):
            editor.command("activate", id=name, force=True)
        edits = [fix["edit"], *(it["edit"] for it in editor.sent("workspace/applyEdit"))]
    versions = [step["textDocument"]["version"] for edit in edits for step in edit["documentChanges"]]
    assert versions == [2, 3, None]
