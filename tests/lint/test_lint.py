import os
import re
from itertools import cycle
from urllib.parse import unquote

import pytest
from sarif_pydantic import Sarif

from tests.editor_client import Editor
from tests.support import WINDOWS
from tests.workspaces import artifact, cli, from_disk, pack, snapshot, write

SEVERITIES = (None, "error", "warning", "information", "hint")
AWKWARD = "100%0A\n::error::x\r\x1b[2J, [a](b)"
AWKWARD_PATH = "problems/PROB-001 a,b%é.md" if WINDOWS else "problems/PROB-001 a,b::c%\n\x1b.md"
AWKWARD_FILES = {
    "config.yaml": "fpf:\n  rules:\n  - name: 'a,b::c'\n    action: EXPLORE\n    when: {kind: problem}\n"
    '    message: "100%0A\\n::error::x\\r\\e[2J, [a](b)"\n',
    AWKWARD_PATH: "---\nid: PROB-001\nstatus: active\n---\n\x1b[2J TODO\n",
}


def test_it_shows_what_the_editor_shows(tmp_path, copy_large):
    folder = copy_large(tmp_path)
    paths = list(from_disk(folder).files)
    linted = [
        (it["file"], it["line"], it["code"], it["severity"]) for it in cli(folder, "lint", "--json").json
    ]
    assert len(linted) > 200
    with Editor(folder) as editor:
        for path in paths:
            editor.open(path)
        editor.settle()
        # The editor checks the paths under Affected Files in the background.
        editor.wait(lambda: sum(len(editor.shown(path)) for path in paths) >= len(linted))
        shown = [
            (f".forgeplan/{path}", it["range"]["start"]["line"] + 1, it["code"], SEVERITIES[it["severity"]])
            for path in paths
            for it in editor.shown(path)
        ]
    assert sorted(linted) == sorted(shown)


def test_exit_status_and_silencing(tmp_path):
    write(tmp_path, artifact("PROB-001"))
    assert (cli(tmp_path, "lint").status, cli(tmp_path, "lint", "--fail-on", "warning").status) == (0, 1)
    write(tmp_path, {"config.yaml": "fpf: {diagnostics: {unproven_explore: error}}"})
    assert cli(tmp_path, "lint").status == 1
    write(tmp_path, artifact("PROB-001", body="<!-- forgeplan-lsp: verdict=off -->"))
    assert cli(tmp_path, "lint", "--format", "json") == (0, "[]\n", "")


def test_text_shows_the_source_line(tmp_path):
    out = cli(write(tmp_path, artifact("NOTE-001", body="Я🙂 TODO")), "lint").out
    assert ".forgeplan/notes/NOTE-001.md:5:4: information [no-placeholders]" in out
    assert "    5 | Я🙂 TODO\n      |     ^^^^\n" in out


@pytest.mark.parametrize("style", ["text", "json", "github", "sarif"])
def test_no_control_character_gets_through(tmp_path, style):
    out = cli(write(tmp_path, AWKWARD_FILES), "lint", "--format", style).out
    assert "[2J" in out
    assert not re.search(r"[\x1b\r]|\n\s*::error", out)


def test_github_annotations_decode_to_the_message_on_one_line(tmp_path):
    verdict, _ = cli(write(tmp_path, AWKWARD_FILES), "lint", "--format", "github").out.splitlines()
    _, command, message = verdict.split("::", 2)
    properties = dict(part.split("=") for part in command.removeprefix("warning ").split(","))
    assert (unquote(properties["title"]), properties["line"]) == ("a,b::c", "2")
    assert "100%0A ::error::x \\x1b[2J, [a](b)" in unquote(message)


def test_sarif_loads_in_another_library(tmp_path):
    sarif = Sarif.model_validate(cli(write(tmp_path, AWKWARD_FILES), "lint", "--format", "sarif").json)
    verdict, todo = sarif.runs[0].results
    assert (sarif.version, verdict.rule_id, todo.level.value) == ("2.1.0", "a,b::c", "note")
    assert AWKWARD in re.sub(r"\\([][])", r"\1", verdict.message.text)
    place = todo.locations[0].physical_location
    assert (unquote(place.artifact_location.uri), place.region.start_line) == (
        f".forgeplan/{AWKWARD_PATH}",
        5,
    )


def test_fix_keeps_every_other_byte(tmp_path):
    untidy = "\ufeff---\r\nid: EVID-001 # x\ntitle: a: b\r\n---\r\n- Verdict: weakens; см. лог\r\nCL: 3\n \t"
    write(tmp_path, {"evidence/EVID-001.md": untidy} | pack("EVID-002", body="verdict:"))
    file = tmp_path / ".forgeplan/evidence/EVID-001.md"
    file.chmod(0o640)
    before, mode = snapshot(tmp_path), file.stat().st_mode
    assert cli(tmp_path, "lint", "--fix").out.endswith("Fixed 1 file.\n")
    tidy = '\ufeff---\r\nid: EVID-001 # x\ntitle: "a: b"\r\n---\r\n'
    tidy += "\r\nverdict: weakens\r\ncongruence_level: 3\r\n\r\n- Note on verdict: см. лог\r\n \t"
    assert snapshot(tmp_path) == before | {".forgeplan/evidence/EVID-001.md": tidy.encode()}
    assert file.stat().st_mode == mode


def test_fixing_a_large_workspace_changes_no_score_and_is_done_in_one_run(tmp_path, copy_large):
    def scores():
        return [it["artifact"] for it in cli(tmp_path, "fpf", "check", "--all", "--json").json]

    copy_large(tmp_path)
    before = scores()
    forms = cycle([r"- **\1**: `\2`", r"| \1 | \2 |", r"* \1: \2 (rechecked)"])
    for path in sorted(tmp_path.glob(".forgeplan/evidence/*.md")):
        path.write_text(re.sub(r"(?m)^(verdict|congruence_level): (\w+)$", next(forms), path.read_text()))
    untidy = snapshot(tmp_path)
    assert scores() == before
    remaining = cli(tmp_path, "lint", "--fix", "--json").json
    tidied = snapshot(tmp_path)
    assert tidied != untidy
    assert "evidence-field-form" not in {it["code"] for it in remaining}
    assert cli(tmp_path, "lint", "--fix", "--json").json == remaining
    assert (snapshot(tmp_path), scores()) == (tidied, before)


@pytest.mark.skipif(WINDOWS or os.geteuid() != 0, reason="only root can take a file over")
def test_what_root_writes_stays_the_users(tmp_path):
    write(tmp_path, pack("EVID-001", body="- Verdict: weakens"))
    for path in tmp_path.rglob("*"):
        os.chown(path, 1234, 4321)
    assert cli(tmp_path, "lint", "--fix").out.endswith("Fixed 1 file.\n")
    assert cli(tmp_path, "phase", "advance", "EVID-001", "--to", "done").status == 0
    assert {(path.stat().st_uid, path.stat().st_gid) for path in tmp_path.rglob("*")} == {(1234, 4321)}


def test_a_file_that_cannot_be_written_does_not_stop_the_other_fixes(tmp_path):
    write(tmp_path, pack("EVID-001", body="- Verdict: weakens") | pack("EVID-002", body="- Verdict: weakens"))
    read_only = tmp_path / ".forgeplan/evidence/EVID-001.md"
    read_only.chmod(0o444)
    before = read_only.read_bytes()
    result = cli(tmp_path, "lint", "--fix")
    assert result.out.endswith("Fixed 1 file.\n")
    assert result.err.count("Not fixed: evidence/EVID-001.md") == 1
    assert read_only.read_bytes() == before
