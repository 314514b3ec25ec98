"""Conflicts between an open tab and a change on disk, and between a request and another writer."""

import shutil

import pytest
from filelock import FileLock

from tests.editor_client import BARE, NEVER_POLLING, Editor, ErrorReply
from tests.support import needs_symlinks
from tests.workspaces import artifact, cli, pack, snapshot, write

PROB, EVID = "problems/PROB-001.md", "evidence/EVID-001.md"
FILES = artifact("PROB-001") | pack("EVID-001", "PROB-001")
TRUSTED, UNPROVEN = "high_trust_exploit", "unproven_explore"
ID_LINE = {"start": {"line": 1, "character": 0}, "end": {"line": 1, "character": 0}}


@pytest.fixture
def editor(tmp_path):
    with Editor(write(tmp_path, FILES), NEVER_POLLING) as editor:
        editor.open(PROB)
        editor.open(EVID)
        editor.wait_for(PROB, TRUSTED)
        yield editor


def actions(editor, path, where=ID_LINE):
    return editor.ask("codeAction", path, range=where, context={"diagnostics": []})


def test_an_unedited_tab_is_ignored_after_its_file_is_deleted(editor):
    (editor.folder / ".forgeplan" / EVID).unlink()
    editor.report_on_disk(EVID)
    editor.wait_for(PROB, UNPROVEN)
    editor.wait(lambda: editor.codes(EVID) == [])
    assert "no longer on disk" in editor.command("fpfCheck", uri=editor.uri(EVID))["error"]
    editor.change(EVID, FILES[EVID] + "An edit brings it back.")
    editor.wait_for(PROB, TRUSTED)


def test_renaming_an_open_file_creates_no_duplicate(editor):
    (editor.folder / ".forgeplan" / PROB).rename(editor.folder / ".forgeplan/problems/new.md")
    assert editor.command("fpfCheck", id="PROB-001")["problems"] == []


def test_a_tab_that_has_not_been_reloaded_follows_the_disk_and_is_offered_no_edit(editor):
    write(editor.folder, pack("EVID-001", "PROB-001", body="- Verdict: refutes"))
    editor.report_on_disk(EVID)
    editor.wait_for(PROB, UNPROVEN)
    assert actions(editor, EVID) == []


def test_an_editor_can_say_that_a_tab_with_no_file_has_no_edits(editor):
    [(path, text)] = pack("EVID-002", "PROB-001", verdict="refutes").items()
    editor.open(path, text)
    editor.wait_for(PROB, UNPROVEN)
    editor.settle()
    version = max(it.get("version") or 0 for it in editor.sent("textDocument/publishDiagnostics"))
    editor.notify("forgeplan/unedited", uri=editor.uri(path), version=version)
    editor.wait_for(PROB, TRUSTED)


def test_a_restored_folder_is_read_again(tmp_path):
    # Without this, the server reads a recently changed file again whatever its metadata says.
    a_minute_later = "import time; now = time.time_ns; time.time_ns = lambda: now() + 60 * 10**9"
    *python, program = NEVER_POLLING
    with Editor(write(tmp_path, FILES), [*python, f"{a_minute_later}\n{program}"]) as editor:
        editor.open(PROB)
        editor.command("fpfCheck", id="PROB-001")
        folder = editor.folder / ".forgeplan/evidence"
        aside = folder.rename(editor.folder / "aside")
        write(editor.folder, pack("EVID-001", "PROB-001", verdict="refutes"))
        assert editor.command("fpfCheck", id="PROB-001")["artifact"]["r_eff"] == 0
        shutil.rmtree(folder)
        aside.rename(folder)
        assert editor.command("fpfCheck", id="PROB-001")["artifact"]["r_eff"] == 1


def test_an_edit_that_changes_no_row_is_announced(editor):
    editor.notify("forgeplan/subscribe")
    editor.wait(lambda: editor.sent("forgeplan/changed"))
    editor.received.clear()
    editor.change(EVID, FILES[EVID] + "More.")
    editor.wait(lambda: editor.sent("forgeplan/changed"))
    assert editor.sent("forgeplan/overview") == []


def test_workspaces_are_found_at_any_depth(tmp_path):
    for folder in ("", "packages/app", "node_modules/other", "tests/fixtures/broken"):
        write(tmp_path / folder, artifact("PROB-001"))
    with Editor(tmp_path, NEVER_POLLING) as editor:
        editor.notify("forgeplan/subscribe")
        editor.request("forgeplan/ready")
        assert sorted(editor.rows) == [
            editor.uri(PROB),
            editor.uri(tmp_path / "packages/app/.forgeplan" / PROB),
        ]
        assert editor.command("fpfRules")["count"] == 7


@needs_symlinks
@pytest.mark.parametrize("linked", [".forgeplan", ".forgeplan/evidence"])
def test_a_file_opened_by_its_real_path(tmp_path, linked):
    project = write(tmp_path / "project", FILES)
    (project / linked).symlink_to((project / linked).rename(tmp_path / "plans"))
    real = (project / ".forgeplan" / EVID).resolve()
    with Editor(project) as editor:
        editor.open(PROB)
        editor.open(real, FILES[EVID].replace("supports", "refutes"))
        editor.wait_for(real, UNPROVEN)
        editor.wait_for(PROB, UNPROVEN)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        (PROB, artifact("PROB-009")["problems/PROB-009.md"], "PROB-009"),
        (PROB, artifact("PROB-001", slug="x")[PROB], "PROB-001"),
        ("config.yaml", "phase: {enabled: false}", "PROB-001"),
    ],
)
def test_an_advance_does_not_use_unsaved_names_or_settings(editor, path, text, name):
    before = snapshot(editor.folder)
    editor.open(path, text)
    assert "unsaved edit" in editor.command("phaseAdvance", id=name, to="code")["error"]
    assert snapshot(editor.folder) == before


def test_an_advance_with_other_edits_unsaved(editor):
    editor.change(PROB, FILES[PROB] + "More.")
    assert editor.command("phaseAdvance", uri=editor.uri(PROB), to="code")["changed"]


def test_a_cancelled_advance_writes_nothing(editor):
    with FileLock(editor.folder / ".forgeplan/.lock"):
        arguments = [{"id": "PROB-001", "to": "code"}]
        waiting = editor.send(
            "workspace/executeCommand", command="forgeplan.phaseAdvance", arguments=arguments
        )
        editor.command("phase", id="PROB-001")
        editor.notify("$/cancelRequest", id=waiting)
        with pytest.raises(ErrorReply, match="-32800"):
            editor.reply(waiting)
    assert editor.command("phaseAdvance", id="PROB-001", to="done")["previous_phase"] == "unknown"
    assert editor.command("phaseAdvance", id="PROB-001", to="audit")["previous_phase"] == "done"
    editor.request("shutdown")
    editor.notify("exit")
    editor.process.wait(20)
    assert "code" not in (editor.folder / ".forgeplan/state/PROB-001.yaml").read_text()


def test_an_advance_does_not_silently_undo_another(editor):
    cli(editor.folder, "phase", "advance", "PROB-001", "--to", "done")
    refused = editor.command("phaseAdvance", id="PROB-001", to="code", expected_phase="unknown")
    assert "is now done, but unknown was expected" in refused["error"]
    editor.command("phaseAdvance", id="PROB-001", to="code")
    assert "from phase done" in editor.messages[-1]


@pytest.mark.parametrize("files", [{"config.yaml": "phase: {enabled: false}"}, {"state/PROB-001.yaml": "["}])
def test_no_advance_is_offered_that_would_be_refused(tmp_path, files):
    with Editor(write(tmp_path, FILES | files)) as editor:
        editor.notify("forgeplan/subscribe")
        editor.open(PROB)
        editor.request("forgeplan/ready")
        offers = [it["title"] for it in actions(editor, PROB)]
        offers += [it["command"]["title"] for it in editor.ask("codeLens", PROB)[1:]]
        assert [title for title in offers if "phase" in title or "Advance" in title] == []
        assert editor.rows[editor.uri(PROB)]["can_advance"] is False


def test_a_symbol_found_by_slug_includes_the_slug(editor):
    editor.change(PROB, artifact("PROB-001", slug="problem-slow-tiles")[PROB])
    assert [it["name"] for it in editor.request("workspace/symbol", query="slow-tiles")] == [
        "PROB-001 (problem-slow-tiles)"
    ]


def test_the_hover_comes_in_the_clients_first_format(tmp_path):
    capabilities = {"textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}}}
    with Editor(write(tmp_path, FILES), capabilities=capabilities) as editor:
        editor.open(PROB)
        editor.wait_for(PROB, TRUSTED)
        assert editor.ask("hover", PROB, position=ID_LINE["start"])["contents"]["kind"] == "plaintext"


def test_a_client_without_action_literals_gets_commands(tmp_path):
    with Editor(write(tmp_path, artifact("PROB-001", depth="dep")), capabilities=BARE) as editor:
        editor.open(PROB)
        where = editor.wait_for(PROB, "unknown-depth")["range"]
        found = actions(editor, PROB, where)
        assert all(isinstance(it["command"], str) for it in found)
        call = {key: found[0][key] for key in ("command", "arguments")}
        assert editor.request("workspace/executeCommand", **call) == {"applied": True}
        [asked] = editor.sent("workspace/applyEdit")
        assert asked["edit"]["changes"] == {editor.uri(PROB): [{"range": where, "newText": "deep"}]}
        editor.change(PROB, FILES[PROB])
        assert "has changed" in editor.request("workspace/executeCommand", **call)["error"]
