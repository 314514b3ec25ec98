"""What the server sends for the side bar, the trust map and the prompts."""

import pytest

from tests.editor_client import Editor
from tests.histories import branched, commit
from tests.workspaces import artifact, pack, path_of, write

GOVERNS_SRC = "## Affected Files\n\n- `src/*.py`\n"


def put_sources(folder, *names, text=""):
    (folder / "src").mkdir()
    for name in names:
        (folder / "src" / name).write_text(text)


def test_the_branch_report_has_removed_artifacts_and_only_new_warnings(tmp_path):
    files = artifact("ADR-001", title="Cache") | artifact("PROB-001", "references ADR-001")
    files |= artifact("PROB-002", "references ADR-404") | artifact("NOTE-001", title="Renamed later")
    renamed = {path_of("NOTE-001"): None} | artifact("NOTE-002", title="Renamed later")
    commit(branched(tmp_path, files), {path_of("ADR-001"): None} | renamed)
    with Editor(tmp_path) as editor:
        report = editor.command("changes")
    assert report["removed"] == [{"id": "ADR-001", "title": "Cache", "path": path_of("ADR-001")}]
    [warning] = report["warnings_added"]
    assert warning["path"] == path_of("PROB-001") and "ADR-001" in warning["message"]


def test_the_map_of_a_pack_has_what_depends_on_it(tmp_path):
    files = artifact("RFC-001") | pack("EVID-001", "RFC-001", verdict="weakens")
    files |= artifact("PRD-001", "refines RFC-001") | pack("EVID-002", "PRD-001")
    files |= artifact("PRD-002", "refines RFC-001") | pack("EVID-003", "PRD-002", verdict="refutes")
    files |= artifact("PRD-003", "references RFC-001")
    with Editor(write(tmp_path, files)) as editor:
        found = editor.request("forgeplan/trustMap", uri=editor.uri(path_of("EVID-001")))
    assert [(row["id"], row["through"], row["limiting"]) for row in found["dependents"]] == [
        ("RFC-001", None, True),
        ("PRD-001", "RFC-001", True),
        ("PRD-002", "RFC-001", False),
    ]


def test_a_deleted_file_is_not_governed(tmp_path):
    put_sources(tmp_path, "kept.py", "gone.py")
    with Editor(branched(tmp_path, artifact("ADR-001", body=GOVERNS_SRC))) as editor:
        assert editor.command("governed", id="ADR-001")["patterns"][0]["count"] == 2
        (tmp_path / "src/gone.py").unlink()
        [pattern] = editor.command("governed", id="ADR-001")["patterns"]
    assert (pattern["count"], pattern["files"]) == (1, ["src/kept.py"])


def test_unsaved_text_replaces_the_saved_citations(tmp_path):
    put_sources(tmp_path, "a.py", text="# ADR-001\n")
    with Editor(write(tmp_path, artifact("ADR-001") | artifact("ADR-002"))) as editor:
        for text, cited in ((None, ["ADR-001"]), ("\n# ADR-002\n", ["ADR-002"]), ("", [])):
            [file] = editor.command("decisions", paths=["src/a.py"], text=text)["files"]
            assert [row["id"] for row in file["decisions"]] == cited


@pytest.mark.parametrize(
    ("command", "argument", "is_refused"),
    [
        ("renew", {"until": "soon", "reason": "Checked"}, True),
        ("renew", {"until": "2099-01-01", "reason": "Checked"}, False),
        ("rename", {"new_id": "ADR-002"}, True),
        ("phaseAdvance", {"to": "code", "reason": "Started"}, False),
    ],
)
def test_a_dry_run_shows_no_message(tmp_path, command, argument, is_refused):
    with Editor(write(tmp_path, artifact("ADR-001") | artifact("ADR-002"))) as editor:
        result = editor.command(command, id="ADR-001", dry_run=True, **argument)
        editor.settle()
        assert ("error" in result) == is_refused
        assert editor.sent("window/showMessage") == []
