"""A rename is whole or not made at all, and only the Undo command reverses it."""

from shutil import copytree

import pytest

from tests.applying import apply_on_disk
from tests.editor_client import EDITING, Editor, path_of
from tests.lsp.test_editing import PRD, editor_on, position
from tests.workspaces import artifact, cli, pack, snapshot, write

PACK = "evidence/EVID-001.md"
FILES = artifact("PRD-001", body="# Title\n") | artifact("PRD-002") | pack("EVID-001", "PRD-001")


def following_disk(folder, files=FILES):
    """A client with the options that VS Code sends."""
    capabilities = EDITING | {"window": {"workDoneProgress": True}}
    options = {"followsDisk": True, "saveFiles": True, "placeList": True}
    return Editor(write(folder, files), capabilities=capabilities, options=options)


def rename(editor, name="PRD-009"):
    return editor.ask("rename", PRD, position=position(editor, PRD, "PRD-001"), newName=name)


def with_history(folder, files=FILES):
    cli(write(folder, files), "phase", "advance", "PRD-001", "--to", "code")
    return folder


def test_typing_in_an_id_after_a_renumbering_writes_nothing(tmp_path):
    twin = "prds/PRD-001-b.md"
    with editor_on(with_history(tmp_path), {twin: FILES[PRD]}) as editor:
        assert editor.command("rename", id=twin, new_id="PRD-009")["written"]
        before = snapshot(tmp_path)
        editor.open(PRD)
        editor.change(PRD, FILES[PRD].replace("id: PRD-001", "id: PRD-00"))
        editor.idle(1)
    assert snapshot(tmp_path) == before


def test_a_plain_client_gets_the_whole_rename_as_one_edit(tmp_path):
    project = with_history(tmp_path / "project")
    reference = copytree(project, tmp_path / "reference")
    before = snapshot(project)
    with editor_on(project, {}) as editor:
        edit = rename(editor)
        assert (snapshot(project), editor.messages) == (before, [])
    apply_on_disk(edit)
    cli(reference, "rename", "PRD-001", "PRD-009")
    assert snapshot(project) == snapshot(reference)


def test_a_plain_client_can_undo_a_rename_with_the_command(tmp_path):
    before = snapshot(with_history(tmp_path))
    with editor_on(tmp_path, {}) as editor:
        apply_on_disk(rename(editor))
        assert editor.command("undo") == {"applied": True}
        assert "no edit" in editor.command("undo")["error"]
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "as_stored",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.replace("\n", "\r\n", 2)],
    ids=["plain", "BOM and CRLF", "mixed line endings"],
)
def test_a_rename_goes_to_disk_and_undo_restores_every_byte(tmp_path, as_stored):
    with_history(tmp_path)
    (tmp_path / ".forgeplan" / PACK).write_bytes(as_stored(FILES[PACK]).encode())
    before = snapshot(tmp_path)
    with following_disk(tmp_path, {}) as editor:
        editor.open(PACK, FILES[PACK])
        assert rename(editor, "PRD-12345") == {"changes": {}}
        assert cli(tmp_path, "phase", "show", "PRD-12345", "--json").json["current_phase"] == "code"
        [written] = editor.sent("forgeplan/written")
        assert path_of(written["moves"][0]["to"]).name == "PRD-12345.md"
        assert "Rename PRD-001 to PRD-12345: writing 3 files" in str(editor.sent("$/progress"))
        assert editor.command("undo", **written["undo"]) == {"applied": True}
        assert editor.sent("workspace/applyEdit") == []
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("later", "changed"),
    [
        (lambda editor: write(editor.folder, pack("EVID-001", "PRD-009", level=1)), PACK),
        (lambda editor: editor.open(PACK, FILES[PACK].replace("PRD-001", "PRD-009") + "typed"), PACK),
        (lambda editor: write(editor.folder, pack("EVID-002", "PRD-009")), "EVID-002"),
        (lambda editor: write(editor.folder, {"prds/other.md": FILES[PRD]}), "other.md"),
        (lambda editor: editor.command("phaseAdvance", id="PRD-009", to="code"), "state/PRD-009.yaml"),
    ],
    ids=["saved", "unsaved", "new link", "old id taken", "new history"],
)
def test_undo_refuses_what_it_could_only_half_reverse(tmp_path, later, changed):
    with following_disk(tmp_path) as editor:
        rename(editor)
        later(editor)
        before = snapshot(tmp_path)
        assert changed in editor.command("undo")["error"]
    assert snapshot(tmp_path) == before


def test_the_button_undoes_its_own_edit(tmp_path):
    with following_disk(tmp_path) as editor:
        rename(editor)
        editor.command("rename", id="PRD-002", new_id="PRD-020")
        editor.command("undo", **editor.sent("forgeplan/written")[0]["undo"])
    assert sorted(path.stem for path in tmp_path.glob(".forgeplan/prds/*")) == ["PRD-001", "PRD-020"]


def test_nothing_is_written_if_unsaved_text_could_not_be_saved(tmp_path):
    with following_disk(tmp_path) as editor:
        before = snapshot(tmp_path)
        editor.open(PACK, FILES[PACK] + "typed")
        assert f"unsaved text in {PACK}" in editor.command("rename", id="PRD-001", new_id="PRD-009")["error"]
        assert editor.sent("forgeplan/save") == [{"uris": [editor.uri(PACK)]}]
    assert snapshot(tmp_path) == before


def test_the_question_is_short_and_counts_the_files(tmp_path):
    files, asked = dict(FILES), []
    for number in range(100, 168):
        files |= artifact(f"NOTE-{number}", body="See PRD-001.\n\n```\nPRD-001\n```\n")
    with following_disk(tmp_path, files) as editor:
        before, editor.on_confirmation = snapshot(tmp_path), asked.append
        rename(editor)
    [question] = asked
    assert "This changes 70 files. PRD-001 stays on 68 lines" in question
    assert len(question) < 200
    assert snapshot(tmp_path) == before
