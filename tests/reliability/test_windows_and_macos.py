"""Names that ignore case, files that are held open, and the console's code page."""

import json
import os
import subprocess
import unicodedata

import pytest

from forgeplan_lsp.store.disk import files as disk
from forgeplan_lsp.store.disk import spelling
from tests.editor_client import COMMAND, NEVER_POLLING, Editor
from tests.support import WINDOWS
from tests.workspaces import artifact, cli, snapshot, write

OLD, NEW = "prds/PRD-001-café.md", "prds/prd-001-CAFÉ.md"
[TEXT] = artifact("PRD-001").values()
only_on_windows = pytest.mark.skipif(not WINDOWS, reason="elsewhere an open file can be replaced")


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, {OLD: TEXT})


@pytest.fixture
def caseless(folder):
    if not (folder / ".forgeplan" / NEW).exists():
        pytest.skip("this disk tells cases apart")
    return folder


def expect_one_artifact(editor, path):
    editor.settle()
    assert "duplicate-id" not in editor.codes(path)
    assert editor.command("phaseAdvance", id="PRD-001", to="code")["changed"]


def rename_case(folder):
    # In two steps, as git does it.
    root = folder / ".forgeplan"
    (root / OLD).rename(root / "aside").rename(root / NEW)


@pytest.mark.parametrize("events", [(), (OLD, NEW), (NEW, OLD), (NEW,)])
@pytest.mark.parametrize("typed", ["", "Unsaved."])
def test_renaming_only_the_case_of_an_open_file(caseless, events, typed):
    with Editor(caseless, NEVER_POLLING if events else COMMAND) as editor:
        editor.notify("forgeplan/subscribe")
        editor.open(OLD)
        editor.change(OLD, TEXT + typed)
        editor.wait(lambda: editor.rows)
        rename_case(caseless)
        editor.report_on_disk(*events)
        editor.wait(lambda: list(editor.rows) == [editor.uri(NEW)])
        expect_one_artifact(editor, OLD)
        assert "unproven_explore" in editor.codes(OLD)


@pytest.mark.parametrize("path", [NEW, OLD.upper()])
def test_a_file_that_is_opened_under_another_case(caseless, path):
    with Editor(caseless) as editor:
        editor.open(path, f"{TEXT}Unsaved.")
        editor.wait_for(path, "unproven_explore")
        expect_one_artifact(editor, path)


def test_on_a_case_sensitive_disk_two_spellings_are_two_files(folder):
    if (folder / ".forgeplan" / NEW).exists():
        pytest.skip("this disk ignores case")
    with Editor(folder, NEVER_POLLING) as editor:
        editor.open(OLD)
        editor.wait_for(OLD, "unproven_explore")
        write(folder, {NEW: TEXT})
        editor.report_on_disk(NEW)
        editor.wait_for(OLD, "duplicate-id")


def test_a_decomposed_name_is_found_as_the_disk_spells_it(tmp_path, monkeypatch):
    decomposed, real_lstat = unicodedata.normalize("NFD", OLD), os.lstat
    root = write(tmp_path, {decomposed: TEXT}) / ".forgeplan"
    with monkeypatch.context() as as_on_macos:
        as_on_macos.setattr(os, "lstat", lambda path: real_lstat(unicodedata.normalize("NFD", str(path))))
        assert spelling.spell_as_listed(root, OLD) == decomposed


@only_on_windows
def test_a_write_waits_for_a_reader(folder, monkeypatch):
    held = (folder / ".forgeplan" / OLD).open()
    monkeypatch.setattr(disk.time, "sleep", lambda _: held.close())  # the reader finishes during the wait
    assert cli(folder, "rename", "PRD-001", "PRD-002").err == ""
    assert cli(folder, "fpf", "check", "PRD-002").status == 0


@only_on_windows
def test_a_file_that_stays_open_is_reported(folder, monkeypatch):
    monkeypatch.setattr(disk, "_WRITE_RETRY_SECONDS", 0.05)
    before = snapshot(folder)
    with (folder / ".forgeplan" / OLD).open():
        refusal = cli(folder, "deprecate", "PRD-001", "--reason", "Over").err
    assert "PRD-001-café.md: Another program has it open" in refusal
    assert "permission" not in refusal
    assert snapshot(folder) == before


def test_redirected_output_is_utf_8(tmp_path):
    path = "prds/PRD-001-каталог-café.md"
    write(tmp_path, {path: TEXT})

    def printed(*options):
        return subprocess.run([*COMMAND, "lint", *options], cwd=tmp_path, capture_output=True).stdout.decode()

    assert f"file=.forgeplan/{path}," in printed("--format", "github")
    assert f".forgeplan/{path}" in json.dumps(json.loads(printed("--json")), ensure_ascii=False)
