"""The checks of evidence packs in an editor: diagnostics on save, their fix, and help with writing them."""

from datetime import UTC, datetime
from unittest.mock import Mock

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.verification.declared import ITEM_KEYS
from forgeplan_lsp.lsp.check_watch import CheckWatch
from forgeplan_lsp.store.disk.project import Project
from tests.applying import apply_on_disk
from tests.editor_client import COMMAND, EDITING, NEVER_POLLING, Editor, uri_of
from tests.histories import branched
from tests.lsp.test_editing import position, take
from tests.support import wait_for
from tests.workspaces import artifact, from_disk, in_memory, pack, snapshot, write

PACK, ADR, SOURCE = "evidence/EVID-001.md", "adrs/ADR-001.md", "src/tiles.py"
CONTAINS = "\n- file: src/tiles.py\n  contains: MAX_ZOOM = 14"
GOOD, BROKEN = "import os\n\nMAX_ZOOM = 14\n", "import os\n\nMAX_ZOOM = 15\n"
REPORTS = {"config.yaml": "fpf:\n  test_reports: [junit.xml]\n"}
JUNIT = """<testsuite name="unit">
<testcase classname="cache" name="evicts"/>
<testcase classname="cache" name="keeps: it's #1"><failure/></testcase>
</testsuite>"""


def editor_with(folder, checks=CONTAINS, source=GOOD, more=None, command=NEVER_POLLING, **keys):
    (folder / "src").mkdir()
    (folder / SOURCE).write_bytes(source.encode())
    files = artifact("ADR-001", body="# Tiles\n") | pack("EVID-001", "ADR-001", checks=checks, **keys)
    editor = Editor(branched(folder, files | (more or {})), command, EDITING)
    editor.on_edit = apply_on_disk
    return editor


def save(editor, path, text):
    (editor.folder / path).write_bytes(text.encode())
    editor.notify("textDocument/didSave", textDocument={"uri": uri_of(editor.folder / path)})


def failures(editor):
    """By the path in the workspace or, for a source file, in the project."""
    found = {}
    for uri, shown in editor.diagnostics.items():
        if failed := [it for it in shown if it["code"] == "check-failed"]:
            found[uri.partition(f"/{editor.folder.name}/")[2].removeprefix(".forgeplan/")] = failed
    return found


def wait_for_failures(editor, *paths):
    editor.wait(lambda: failures(editor).keys() == set(paths))
    return failures(editor)


def lens(editor):
    return next(it for it in editor.ask("codeLens", PACK) if it["command"]["title"].endswith("Verify"))


def wait_for_lens(editor, text):
    editor.request("forgeplan/ready")
    wait_for(lambda: text in lens(editor)["command"]["title"], 20)


def line_of(place):
    return place["range"]["start"]["line"] + 1


def fixes(editor, uri, diagnostic):
    context = {"diagnostics": [diagnostic]}
    return editor.request(
        "textDocument/codeAction", textDocument={"uri": uri}, range=diagnostic["range"], context=context
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_save_that_breaks_a_check_is_reported_once_in_each_file_until_it_is_fixed(tmp_path, line_end):
    with editor_with(tmp_path) as editor:
        wait_for_lens(editor, "1 check passes")
        before = snapshot(tmp_path / ".forgeplan")
        save(editor, SOURCE, BROKEN.replace("\n", line_end))
        found = wait_for_failures(editor, SOURCE, PACK, ADR)
        [in_source], [in_pack], [in_decision] = found[SOURCE], found[PACK], found[ADR]
        assert [line_of(it) for it in (in_source, in_pack, in_decision)] == [3, 5, 5]
        assert all(word in in_source["message"] for word in ("EVID-001", "line 5", "ADR-001"))
        assert all(word in in_pack["message"] for word in (SOURCE, "line 3", "ADR-001"))
        assert all(word in in_decision["message"] for word in ("EVID-001", "line 5", SOURCE, "line 3"))
        places = [it["location"] for it in in_decision["relatedInformation"]]
        assert [(it["uri"], line_of(it)) for it in places] == [
            (editor.uri(PACK), 5),
            (uri_of(tmp_path / SOURCE), 3),
        ]
        wait_for_lens(editor, "1 check fails")
        save(editor, SOURCE, GOOD)
        wait_for_failures(editor)
        assert snapshot(tmp_path / ".forgeplan") == before


def test_the_lens_counts_the_checks_that_were_not_evaluated(tmp_path):
    with editor_with(tmp_path, CONTAINS + "\n- test: evicts\n- test: keeps") as editor:
        wait_for_lens(editor, "1 check passes, 2 not verified ·")


@pytest.mark.parametrize("path", [SOURCE, PACK, ADR])
def test_the_fix_shows_what_would_fall_and_records_the_failure_without_a_test_report(tmp_path, path):
    with editor_with(tmp_path, CONTAINS + "\n- test: evicts", BROKEN, REPORTS) as editor:
        [diagnostic] = wait_for_failures(editor, SOURCE, PACK, ADR)[path]
        uri = uri_of(tmp_path / path) if path == SOURCE else editor.uri(path)
        [fix] = [it for it in fixes(editor, uri, diagnostic) if it["title"].startswith("Record")]
        assert "lowers" in fix["title"]
        before, asked = snapshot(tmp_path / ".forgeplan"), []
        editor.on_confirmation = asked.append
        assert take(editor, fix) is None
        assert "ADR-001: EXPLOIT 1.00 → INVESTIGATE 0.10" in asked[0]
        assert snapshot(tmp_path / ".forgeplan") == before
        editor.on_confirmation = lambda question: True
        assert take(editor, fix)["written"]
        wait_for_failures(editor)
    assert "Failed Checks" in from_disk(tmp_path).graph[PACK].body


def test_the_fix_records_nothing_once_the_file_is_right_again(tmp_path):
    with editor_with(tmp_path, source=BROKEN) as editor:
        [diagnostic] = wait_for_failures(editor, SOURCE, PACK, ADR)[SOURCE]
        [fix] = fixes(editor, uri_of(tmp_path / SOURCE), diagnostic)
        (tmp_path / SOURCE).write_text(GOOD)
        assert "No file check" in take(editor, fix)["error"]


def test_a_new_file_can_break_a_pattern(tmp_path):
    with editor_with(tmp_path, "\n- file: src/**/*.py\n  lacks: import pg") as editor:
        wait_for_lens(editor, "1 check passes")
        save(editor, "src/db.py", "import os\nimport  pg\n")
        [diagnostic] = wait_for_failures(editor, "src/db.py", PACK, ADR)["src/db.py"]
        assert line_of(diagnostic) == 2


def test_text_that_leaves_one_of_several_files_is_reported_in_that_file(tmp_path):
    with editor_with(tmp_path, "\n- file: src/*.py\n  contains: MAX_ZOOM = 14") as editor:
        wait_for_lens(editor, "1 check passes")
        save(editor, "src/other.py", "")
        save(editor, SOURCE, "")
        wait_for_failures(editor, SOURCE, PACK, ADR)


def test_the_diagnostics_follow_unsaved_edits_of_the_pack(tmp_path):
    with editor_with(tmp_path) as editor:
        text = (tmp_path / ".forgeplan" / PACK).read_text()
        editor.open(PACK, text.replace("= 14", "= 13"))
        wait_for_failures(editor, SOURCE, PACK, ADR)
        editor.change(PACK, text.replace("= 14", "= 13").replace("checks:", "\n\nchecks:"))
        editor.wait(lambda: "line 7" in failures(editor)[SOURCE][0]["message"])
        editor.change(PACK, text.replace("src/tiles.py", "src/gone.py"))
        wait_for_failures(editor, PACK, ADR)
        editor.change(PACK, text.replace("= 14", "= 13"))
        wait_for_failures(editor, SOURCE, PACK, ADR)
        editor.change(PACK, text.replace(CONTAINS, ""))
        wait_for_failures(editor)


@pytest.mark.parametrize(
    "keys",
    [
        {"verdict": "refutes"},
        {"valid_until": "2020-01-01"},
        {"body": "verdict: supports\ncongruence_level: 3\n\n<!-- forgeplan-lsp: check-failed=off -->\n"},
    ],
)
def test_a_pack_that_gives_no_support_or_silences_the_code_is_not_reported(tmp_path, keys):
    with editor_with(tmp_path, source=BROKEN, **keys) as editor:
        wait_for_lens(editor, "1 check fails")
        editor.request("forgeplan/ready")
        assert failures(editor) == {}


def test_a_change_that_no_one_reports_is_found(tmp_path):
    with editor_with(tmp_path, command=COMMAND) as editor:
        wait_for_lens(editor, "1 check passes")
        (tmp_path / SOURCE).unlink()
        editor.wait(lambda: failures(editor).keys() == {PACK, ADR}, timeout=120)


@pytest.mark.parametrize(("keys", "is_evaluated"), [({}, False), ({"checks": CONTAINS}, True)])
def test_only_a_file_check_makes_a_save_start_an_evaluation(tmp_path, keys, is_evaluated):
    write(tmp_path, artifact("ADR-001") | pack("EVID-001", "ADR-001", **keys))
    project = Project(tmp_path / ".forgeplan", datetime.now(UTC))
    finish(project.sync())
    scheduler = Mock(spawn=Mock(side_effect=lambda work: work.close()))
    watch = CheckWatch(project, scheduler, on_change=Mock())
    watch.update({PACK, ADR})
    watch.note_saved(tmp_path / SOURCE)
    assert scheduler.spawn.called == is_evaluated


def completed(editor, line):
    """The text of the last line of `checks` after each completion. `|` is the cursor."""
    before, _, after = line.partition("|")
    editor.change(PACK, f"---\nid: EVID-001\nchecks:\n{before}{after}\n---\n")
    *above, last = before.split("\n")
    found = editor.ask("completion", PACK, position={"line": 3 + len(above), "character": len(last)})
    edits = [item["textEdit"] for item in found["items"]]
    whole = last + after
    return [
        whole[: it["range"]["start"]["character"]] + it["newText"] + whole[it["range"]["end"]["character"] :]
        for it in edits
    ]


def test_keys_paths_and_test_names_are_completed(tmp_path):
    with editor_with(tmp_path, more=REPORTS) as editor:
        editor.open(PACK)
        editor.request("forgeplan/ready")
        assert completed(editor, "- test: |") == []
        (tmp_path / "junit.xml").write_text(JUNIT)
        assert completed(editor, "- |") == [f"- {key}: " for key in ITEM_KEYS]
        assert "  lacks: " in completed(editor, "- file: a\n  la|")
        assert completed(editor, "- file: s|") == ["- file: src/"]
        assert completed(editor, "- {file: 'src/t|', lacks: x}") == ["- {file: 'src/tiles.py', lacks: x}"]
        assert completed(editor, "- file: ../|") == completed(editor, "- file: a\n  contains: s|") == []
        assert completed(editor, "- test: EVI|") == ["- test: cache::evicts"]
        for line in ("- test: kee|", "- test: 'kee|'", '- test: "kee|ps"', "- {test: kee|}"):
            [written] = completed(editor, line)
            parsed = in_memory({PACK: f"---\nid: EVID-001\nchecks:\n{written}\n---\n"}).graph[PACK]
            assert [check.test for check in parsed.checks] == ["cache::keeps: it's #1"]


def test_a_check_has_a_hover_and_a_link(tmp_path):
    with editor_with(tmp_path) as editor:
        wait_for_lens(editor, "1 check passes")
        hover = editor.ask("hover", PACK, position=position(editor, PACK, "MAX_ZOOM"))["contents"]["value"]
        assert "Passes: src/tiles.py:3" in hover
        [link] = editor.ask("documentLink", PACK)
        assert (link["target"].lower(), line_of(link)) == (uri_of(tmp_path / SOURCE).lower(), 5)


def test_the_lens_shows_the_results_and_records_a_pass_which_makes_the_pack_checked(tmp_path):
    with editor_with(tmp_path, more=pack("EVID-002", "ADR-001")) as editor:
        editor.notify("forgeplan/subscribe")
        wait_for_lens(editor, "1 check passes · no recorded pass")
        asked = []
        editor.on_confirmation = lambda question: asked.append(question) or True
        assert take(editor, lens(editor))["written"]
        assert "EVID-001 passes" in asked[0]
        checked_at = from_disk(tmp_path).graph[PACK].declared.checked_at
        editor.wait(lambda: editor.rows[editor.uri(PACK)]["checked"])
        assert [editor.rows[editor.uri(it)]["basis"] for it in (PACK, "evidence/EVID-002.md", ADR)] == [
            f"checked {checked_at}",
            "stated",
            None,
        ]
        card = editor.ask("hover", ADR, position={"line": 1, "character": 5})["contents"]["value"]
        assert f"EVID-001 (checked {checked_at}), EVID-002 (stated)" in card
        assert f"1 of 2 packs checked, on {checked_at}" in card


def test_the_tests_of_the_configured_reports_are_listed(tmp_path):
    (tmp_path / "junit.xml").write_text(JUNIT)
    with editor_with(tmp_path, more=REPORTS) as editor:
        assert editor.command("reportedTests")["tests"] == [
            {"name": "cache::evicts", "status": "passed"},
            {"name": "cache::keeps: it's #1", "status": "failed"},
        ]


def test_a_key_check_has_a_hover_and_its_keys_are_completed(tmp_path):
    with editor_with(tmp_path, "\n- file: a.toml\n  key: zoom\n  at_most: 14") as editor:
        save(editor, "a.toml", "\nzoom = 15\n")
        assert line_of(wait_for_failures(editor, "a.toml", PACK, ADR)["a.toml"][0]) == 2
        place = {"line": 6, "character": 4}
        hover = editor.ask("hover", PACK, position=place)["contents"]["value"]
        assert "a.toml:2 sets zoom to 15, not at most 14." in hover
        offered = {item["label"] for item in editor.ask("completion", PACK, position=place)["items"]}
        assert offered >= {"lacks_pattern", "every", "equals", "at_most", "absent"}
