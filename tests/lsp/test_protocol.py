"""The server as a process: documents, the disk, settings, commands and bad input."""

import shutil
import signal

import pytest

from tests.editor_client import NEVER_POLLING, WATCHING, Editor, ErrorReply, uri_of
from tests.support import needs_symlinks, posix_only
from tests.workspaces import artifact, cli, pack, snapshot, write

PROB, EVID = "problems/PROB-001.md", "evidence/EVID-001.md"
FILES = artifact("PROB-001") | pack("EVID-001", "PROB-001")
REFUTING = pack("EVID-001", "PROB-001", verdict="refutes")
TRUSTED, UNPROVEN = "high_trust_exploit", "unproven_explore"


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


@pytest.fixture
def editor(tmp_path):
    capabilities = {"workspace": WATCHING | {"configuration": True}, "window": {"workDoneProgress": True}}
    with Editor(write(tmp_path / "é (x)", FILES), capabilities=capabilities) as editor:
        editor.open(PROB)
        editor.wait_for(PROB, TRUSTED)
        yield editor


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 9), ("utf-16", 5), ("utf-32", 4)])
def test_columns_and_edits_in_each_encoding(tmp_path, encoding, width):
    write(tmp_path, artifact("PROB-001", body="a\fb\u2028c\r\nЯ🙂ё TODO"))
    with Editor(tmp_path, capabilities={"general": {"positionEncodings": [encoding]}}) as editor:
        editor.open(PROB)
        assert editor.wait_for(PROB, "no-placeholders")["range"] == span(5, width, width + 4)
        editor.change(PROB, "FIXME", span(5, width, 99))
        editor.settle()
        assert editor.wait_for(PROB, "no-placeholders")["range"] == span(5, width, width + 5)


def test_closing_without_saving_restores_the_saved_text(editor):
    editor.open(EVID, REFUTING[EVID])
    editor.wait_for(PROB, UNPROVEN)
    editor.close(EVID)
    editor.wait_for(PROB, TRUSTED)
    editor.wait(lambda: editor.codes(EVID) == [])


def test_changes_reported_by_the_client_are_read(tmp_path):
    with Editor(write(tmp_path, FILES), NEVER_POLLING, {"workspace": WATCHING}) as editor:
        editor.open(PROB)
        editor.wait_for(PROB, TRUSTED)
        shutil.move(tmp_path / ".forgeplan/evidence", tmp_path / "away")
        editor.report_on_disk("evidence")
        editor.wait_for(PROB, UNPROVEN)
    [registered] = editor.sent("client/registerCapability")
    assert registered["registrations"][0]["registerOptions"]["watchers"] == [
        {"globPattern": "**/.forgeplan/**"}
    ]


def test_changes_on_disk_are_noticed_without_a_client_watcher(tmp_path):
    with Editor(write(tmp_path, FILES)) as editor:
        editor.open(PROB)
        editor.wait_for(PROB, TRUSTED)
        write(tmp_path, REFUTING | {"notes/broken.md": "---\nid: [\n---\n"})
        editor.wait_for(PROB, UNPROVEN)
        editor.wait_for("notes/broken.md", "invalid-frontmatter")
        (tmp_path / ".forgeplan/notes/broken.md").unlink()
        editor.wait(lambda: editor.codes("notes/broken.md") == [])


def test_a_workspace_created_after_the_start_is_found(tmp_path):
    with Editor(tmp_path) as editor:
        editor.notify("forgeplan/subscribe")
        editor.settle()
        write(tmp_path, FILES)
        editor.wait(lambda: len(editor.rows) == 2)


def test_a_file_belongs_to_the_nearest_workspace(editor):
    nested = write(editor.folder / "packages/inner", artifact("PROB-001")) / ".forgeplan" / PROB
    editor.open(nested)
    editor.wait_for(nested, UNPROVEN)
    assert editor.codes(PROB) == [TRUSTED]
    assert editor.command("fpfCheck", uri=editor.uri(nested))["artifact"]["r_eff"] == 0
    assert "Several" in editor.command("fpfCheck", id="PROB-001")["error"]


@needs_symlinks
def test_two_spellings_of_one_folder_are_one_workspace(editor, tmp_path):
    (tmp_path / "link").symlink_to(editor.folder)
    editor.open(tmp_path / "link/.forgeplan" / EVID, REFUTING[EVID])
    editor.wait_for(PROB, UNPROVEN)


def test_files_outside_a_workspace_are_ignored(editor):
    others = [editor.folder / "README.md", "prds/README.md", "trash/PRD-001.md", "specs/other.yaml"]
    for path in others:
        editor.open(path, "---\nid: [\n")
        assert editor.ask("hover", path, position={"line": 1, "character": 1}) is None
    editor.settle()
    assert list(editor.diagnostics) == [editor.uri(PROB)]


def test_the_hover_is_plain_for_a_client_without_markdown(editor):
    contents = editor.ask("hover", PROB, position={"line": 1, "character": 1})["contents"]
    assert contents["kind"] == "plaintext"
    assert "\nMatched      ✓ high_trust_exploit wins" in contents["value"]


def test_settings_apply_at_once(editor):
    editor.settings = {
        "verdicts": {"scope": "workspace", "severity": {"exploit": "error"}},
        "codeLens": {"enabled": False},
    }
    editor.notify("workspace/didChangeConfiguration", settings=None)
    assert editor.wait_for(EVID, TRUSTED)["severity"] == editor.shown(PROB)[0]["severity"] == 1
    assert editor.ask("codeLens", PROB) == []
    pushed = {"forgeplan": {"verdicts": {"severity": {"exploit": "off"}}}}
    editor.notify("workspace/didChangeConfiguration", settings=pushed)
    editor.wait(lambda: editor.codes(PROB) == editor.codes(EVID) == [])


def test_the_scan_reports_progress(editor):
    editor.wait(lambda: "end" in [params["value"]["kind"] for params in editor.sent("$/progress")])
    assert editor.sent("$/progress")[0]["value"]["kind"] == "begin"


def test_the_overview_sends_only_what_changes(editor):
    editor.notify("forgeplan/subscribe")
    editor.wait(lambda: len(editor.rows) == 2)
    editor.command("phaseAdvance", uri=editor.uri(PROB), to="code")
    editor.wait(lambda: editor.rows[editor.uri(PROB)]["phase"] == "code")
    assert [row["id"] for row in editor.sent("forgeplan/overview")[-1]["changed"]] == ["PROB-001"]
    (editor.folder / ".forgeplan" / EVID).unlink()
    editor.report_on_disk(EVID)
    editor.wait(lambda: [row["bucket"] for row in editor.rows.values()] == ["EXPLORE"])


def test_the_trust_map_marks_the_limiting_path(example):
    with Editor(example) as editor:
        [prd] = example.glob(".forgeplan/prds/PRD-001*")
        found = editor.request("forgeplan/trustMap", uri=uri_of(prd))
    ids = {node["uri"]: node["id"] for node in found["nodes"]}
    path = [(ids[edge["from"]], ids[edge["to"]]) for edge in found["edges"] if edge["limiting"]]
    assert path == [("PRD-001", "RFC-001"), ("RFC-001", "EVID-002")]


def test_a_failure_states_its_cause_and_the_server_continues(editor):
    write(editor.folder, {"state/PROB-001.yaml": "history: [oops"})
    before = snapshot(editor.folder)
    assert "Similar ids: PROB-001" in editor.command("fpfCheck", id="PROB-002")["error"]
    assert editor.command("phaseAdvance", id="PROB-001", to="done")["ok"] is False
    assert "state/PROB-001.yaml is not valid YAML" in editor.messages[-1]
    editor.wait_for(PROB, "unreadable-state")
    assert snapshot(editor.folder) == before
    assert (
        editor.command("fpfCheck", id="PROB-001")
        == cli(editor.folder, "fpf", "check", "PROB-001", "--json").json
    )


@pytest.mark.parametrize(
    "arguments",
    [
        None,
        ["PROB-001"],
        [{"id": "PROB-001", "to": "done"}, 2],
        [{"id": 1, "to": "done"}],
        [{"id": "PROB-001", "to": None}],
        [{"id": "PROB-001", "to": "done", "jsonrpc": "2.0"}],
        [{"id": "PROB-001", "to": "done", "reason": "\ud800"}],
        [{"id": "\ud800\0", "to": "done"}],
        [{"uri": "untitled:1", "to": "done"}],
        [{"uri": ["x"], "to": "done"}],
        [{"uri": "file://[", "to": "done"}],
    ],
)
def test_wrong_command_arguments_get_a_failure(editor, arguments):
    result = editor.request("workspace/executeCommand", command="forgeplan.phaseAdvance", arguments=arguments)
    assert sorted(result) == ["_next_action", "error", "ok"]
    assert not (editor.folder / ".forgeplan/state").exists()


def test_malformed_requests_get_an_error(unforked, tmp_path):
    editor = Editor(write(tmp_path, FILES))
    try:
        for method in ("textDocument/hover", "no/suchMethod", "workspace/executeCommand"):
            with pytest.raises(ErrorReply):
                editor.request(method, command="forgeplan.nothing")
        assert editor.command("phase", id="PROB-001")["current_phase"] == "unknown"
    finally:
        editor.process.kill()
        editor.process.communicate()


@pytest.mark.parametrize("way", ["exit", "closed input", pytest.param("interrupt", marks=posix_only)])
def test_the_process_ends(unforked, editor, way):
    if way == "exit":
        editor.write({"id": 99, "method": "shutdown"})
        editor.reply(99)
        editor.write({"method": "exit"})
    elif way == "interrupt":
        editor.process.send_signal(signal.SIGINT)
    else:
        editor.process.stdin.close()
    assert editor.process.wait(20) == (130 if way == "interrupt" else 0)
