"""The editing operations, called from an editor."""

import pytest
from filelock import FileLock

from tests.applying import apply_on_disk
from tests.editor_client import EDITING, Editor, ErrorReply
from tests.workspaces import artifact, cli, from_disk, pack, snapshot, write

PRD = "prds/PRD-001.md"


def editor_on(folder, files, capabilities=EDITING):
    editor = Editor(write(folder, files), capabilities=capabilities)
    editor.on_edit = apply_on_disk
    return editor


def position(editor, path, text):
    before = (editor.folder / ".forgeplan" / path).read_text().partition(text)[0].split("\n")
    return {"line": len(before) - 1, "character": len(before[-1])}


def bulb(editor, path, text):
    editor.open(path)
    editor.settle()
    at = position(editor, path, text)
    found = editor.ask("codeAction", path, range={"start": at, "end": at}, context={"diagnostics": []})
    return {it["title"]: it for it in found if it["kind"] == "quickfix"}


def take(editor, action):
    if "edit" in action:
        return apply_on_disk(action["edit"])
    command = action["command"]
    return editor.request(
        "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
    )


def test_a_prd_with_only_a_title_gets_a_short_list_of_actions(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001", status="draft", depth="deep", body="# Title\n")) as editor:
        actions = bulb(editor, PRD, "Title")
        assert list(actions) == [
            "Add all 14 missing sections",
            "Add evidence for PRD-001. While blank, it changes 1 score (PRD-001: R_eff 0.00 → 0.10)",
            "Advance phase to shape",
            "Mark phase done",
            "Other phase…",
            "Silence…",
        ]
        editor.on_question = lambda titles: next(it for it in titles if it.endswith("audit"))
        assert take(editor, actions["Other phase…"])["current_phase"] == "audit"
        editor.on_question = lambda titles: None
        assert take(editor, actions["Silence…"]) is None
        take(editor, actions["Add all 14 missing sections"])
    assert "\n## Target Audience\n" in from_disk(tmp_path).graph[PRD].body


def test_a_fix_and_a_completion_show_the_effect_of_the_link(tmp_path):
    files = artifact("PRD-001", body="## Related\n\n| RFC-001 |\n") | pack("EVID-001", "PRD-001", level=2)
    files |= artifact("RFC-001") | pack("EVID-002", "RFC-001", verdict="weakens", level=2)
    with editor_on(tmp_path, files | artifact("RFC-002", status="deprecated")) as editor:
        assert list(bulb(editor, PRD, "RFC-001"))[:2] == [
            "Link to RFC-001 as 'references'",
            "Link to RFC-001 as 'based_on': lowers 1 artifact (PRD-001: R_eff 0.90 → 0.30, EXPLORE)",
        ]
        for rest, effect in (
            ("", "As based_on, this link lowers 1 artifact (PRD-001: R_eff 0.90 → 0.30"),
            ("\n  relation: refines", "This link lowers 1 artifact (PRD-001: R_eff 0.90 → 0.40"),
        ):
            editor.change(PRD, f"---\nid: PRD-001\nstatus: active\nlinks:\n- target: RF{rest}\n---\n")
            [item] = editor.ask("completion", PRD, position={"line": 4, "character": 12})["items"]
            assert "documentation" not in item
            assert editor.request("completionItem/resolve", **item)["documentation"].startswith(effect)


def test_a_selected_relation_shows_its_effect_unless_the_link_is_gone(tmp_path):
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001") | artifact("RFC-001")
    with editor_on(tmp_path, files) as editor:
        editor.open(PRD)
        editor.change(PRD, "---\nid: PRD-001\nstatus: active\nlinks:\n- target: RFC-001\n  relation:\n---\n")
        items = editor.ask("completion", PRD, position={"line": 5, "character": 11})["items"]
        by_label = {item["label"]: item for item in items}

        def effect(label):
            return editor.request("completionItem/resolve", **by_label[label]).get("documentation")

        lowers = "This link lowers 1 artifact (PRD-001: R_eff 1.00 → 0.00, EXPLORE)."
        assert (effect("refines"), effect("references")) == (lowers, "This link changes no score.")
        editor.change(PRD, "---\nid: PRD-001\n---\n")
        assert effect("refines") is None


def test_a_link_that_is_typed_in_full_still_shows_its_effect(tmp_path):
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001") | artifact("RFC-001")
    with editor_on(tmp_path, files) as editor:
        editor.open(PRD)
        editor.change(PRD, "---\nid: PRD-001\nlinks:\n- {target: RFC-001, relation: refines}\n---\n")
        [item] = editor.ask("completion", PRD, position={"line": 3, "character": 18})["items"]
        effect = editor.request("completionItem/resolve", **item)["documentation"]
        assert effect == "This link lowers 1 artifact (PRD-001: R_eff 1.00 → 0.00, EXPLORE)."


def test_a_link_to_a_pack_can_be_reversed(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001", "informs EVID-001") | pack("EVID-001", "PRD-002")) as editor:
        take(
            editor,
            bulb(editor, PRD, "EVID-001")[
                "Link from EVID-001 instead: changes 1 score (PRD-001: R_eff 0.90 → 1.00)"
            ],
        )
    assert cli(tmp_path, "fpf", "check", "PRD-001", "--json").json["artifact"]["r_eff"] == 1


def test_an_empty_file_is_offered_its_template(tmp_path):
    with editor_on(
        tmp_path, artifact("PRD-001") | {"prds/offline-maps.md": "", "prds/PRD-004.md": "\n"}
    ) as editor:
        take(editor, bulb(editor, "prds/offline-maps.md", "x")["Start PRD-005 from its template"])
        assert "Start PRD-004 from its template" in bulb(editor, "prds/PRD-004.md", "x")
        take(editor, bulb(editor, "prds/offline-maps.md", "# ")["Rename the file to PRD-005-offline-maps.md"])
    assert from_disk(tmp_path).graph["prds/PRD-005-offline-maps.md"].title == "Offline maps"


def test_a_double_click_makes_one_pack_and_opens_it_at_the_verdict(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001")) as editor:
        [step] = editor.command("next", id="PRD-001")["steps"]
        clicks = [
            editor.send("workspace/executeCommand", command="forgeplan.takeStep", arguments=[step])
            for _ in "12"
        ]
        assert sorted(editor.reply(click)["created"] for click in clicks) == [False, True]
        [file] = tmp_path.glob(".forgeplan/evidence/*")
        lines = {it["selection"]["end"]["line"] for it in editor.sent("window/showDocument")}
    assert [file.read_text().split("\n")[line] for line in lines] == ["verdict:"]


def test_a_step_asks_before_it_supersedes(tmp_path):
    files = (
        artifact("PRD-001")
        | pack("EVID-001", "PRD-001", verdict="refutes")
        | pack("EVID-002", title="On EVID-001")
    )
    asked = []
    with editor_on(tmp_path, files) as editor:
        editor.on_question = lambda titles: asked.extend(titles) or titles[0]
        assert editor.command("takeStep", **editor.command("next")["changes"][0])["written"]
    assert asked == [
        "Supersede EVID-001 by EVID-002, which cites it: "
        "raises 1 artifact (PRD-001: R_eff 0.00 → 1.00, EXPLOIT)",
        "Add follow-up evidence for EVID-001",
    ]


def test_a_choice_is_asked_again_if_its_effect_has_changed_meanwhile(tmp_path):
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001", verdict="refutes")
    asked = []

    def switch_branch_then_pick(titles):
        write(tmp_path, pack("EVID-002", title="On EVID-001", level=1))
        asked.append(titles[0].rpartition("→ ")[2])
        return titles[0]

    with editor_on(tmp_path, files | pack("EVID-002", title="On EVID-001")) as editor:
        editor.on_question = switch_branch_then_pick
        assert editor.command("takeStep", **editor.command("next")["changes"][0])["written"]
    assert asked == ["1.00, EXPLOIT)", "0.60, INVESTIGATE)"]


def test_an_edit_is_planned_for_the_unsaved_text_and_leaves_the_disk_alone(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001", status="draft")) as editor:
        before, edits = snapshot(tmp_path), []
        editor.on_edit = lambda edit: edits.append(edit) or True
        editor.open(PRD, "---\nid: PRD-001\n# unsaved\nstatus: draft\n---\n")
        assert editor.command("activate", id="PRD-001", force=True)["written"]
        [edit] = edits[0]["documentChanges"][0]["edits"]
        assert (edit["range"]["start"], edit["newText"]) == ({"line": 3, "character": 8}, "active")
        editor.change(PRD, "---\nid: [PRD-001\n---\n")
        assert "unsaved text" in editor.command("activate", id="PRD-001", force=True)["error"]
        editor.close(PRD)
        editor.on_edit = lambda edit: False
        assert "did not make" in editor.command("activate", id="PRD-001", force=True)["error"]
    assert snapshot(tmp_path) == before


def test_a_client_that_cannot_edit_gets_the_disk_unless_text_is_unsaved(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001") | artifact("PRD-002"), capabilities=None) as editor:
        assert editor.command("rename", id="PRD-002", new_id="PRD-003")["written"]
        editor.open(PRD, "---\nid: PRD-001\n---\nunsaved")
        assert "unsaved text" in editor.command("rename", id="PRD-001", new_id="PRD-004")["error"]
    assert sorted(from_disk(tmp_path).graph.artifacts) == [PRD, "prds/PRD-003.md"]


def test_rename_on_a_mention(tmp_path):
    with editor_on(
        tmp_path, artifact("PRD-001", body="As ADR-001 says") | artifact("ADR-001") | artifact("ADR-002")
    ) as editor:
        at = position(editor, PRD, "001 says")
        assert editor.ask("prepareRename", PRD, position=at)["start"] == position(editor, PRD, "ADR-001")
        assert editor.ask("prepareRename", PRD, position=position(editor, PRD, "ays")) is None
        with pytest.raises(ErrorReply, match="ADR-002 is taken"):
            editor.ask("rename", PRD, position=at, newName="ADR-002")
        apply_on_disk(editor.ask("rename", PRD, position=at, newName="ADR-003"))
    graph = from_disk(tmp_path).graph
    assert (graph[PRD].body, graph["adrs/ADR-003.md"].id) == ("As ADR-003 says", "ADR-003")


def test_a_duplicate_id_can_be_renumbered(tmp_path):
    with editor_on(
        tmp_path, artifact("PRD-001") | {"prds/PRD-001-b.md": "---\nid: PRD-001\n---\n"}
    ) as editor:
        take(editor, bulb(editor, "prds/PRD-001-b.md", "id")["Renumber this file to PRD-002…"])
    assert from_disk(tmp_path).graph["prds/PRD-002-b.md"].id == "PRD-002"


def test_new_in_a_folder_with_no_workspace(tmp_path):
    with Editor(tmp_path, capabilities=EDITING) as editor:
        assert editor.command("new", kind="prd", title="A")["id"] == "PRD-001"
        assert editor.command("list")["count"] == 1
        assert editor.sent("window/showDocument")[0]["uri"] == editor.uri("prds/PRD-001-a.md")


def test_a_held_lock_is_shown(tmp_path):
    with editor_on(tmp_path, artifact("PRD-001")) as editor:
        with FileLock(tmp_path / ".forgeplan/.lock"):
            click = editor.send(
                "workspace/executeCommand", command="forgeplan.addEvidence", arguments=[{"id": "PRD-001"}]
            )
            editor.wait(lambda: any(it.startswith("Waiting for another") for it in editor.messages))
        assert editor.reply(click)["created"]
