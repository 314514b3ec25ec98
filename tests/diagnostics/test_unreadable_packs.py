"""Everything that shows a score says when a pack cannot be read."""

import json

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.verdict.lenses import build_artifact_lenses
from forgeplan_lsp.features.verdict.trust_map import build_trust_map
from forgeplan_lsp.features.verify.check_states import CheckStates
from tests.editor_client import Editor
from tests.histories import branched
from tests.workspaces import artifact, cli, in_memory, pack, path_of, write

ADR, BAD = path_of("ADR-001"), path_of("EVID-002")
REFUTING = pack("EVID-002", "ADR-001", verdict="refutes")[BAD]
READABLE = artifact("ADR-001") | pack("EVID-001", "ADR-001") | artifact("NOTE-001")
FILES = READABLE | {BAD: REFUTING.encode("utf-16")}
WARNING = f"Scores may be wrong, because 1 file cannot be read: {BAD}."


@pytest.mark.parametrize(
    "command",
    [
        "fpf check ADR-001",
        "list",
        "next",
        "next ADR-001",
        "decisions src/a.py",
        "drift",
        "history ADR-001",
        "forecast",
        "review ADR-001",
        "link NOTE-001 ADR-001 --relation informs --dry-run",
    ],
)
def test_each_command_says_so_once(tmp_path, command):
    branched(tmp_path, FILES)
    assert cli(tmp_path, *command.split()).out.count(WARNING) == 1
    result = cli(tmp_path, *command.split(), "--json").json
    assert (result["unreadable_files"], result["warnings"][-1]) == ([BAD], WARNING)


def test_a_conflict_in_the_frontmatter_counts_too(tmp_path):
    conflict = "<<<<<<< HEAD\nstatus: active\n=======\nstatus: draft\n>>>>>>> other"
    write(tmp_path, READABLE | {BAD: REFUTING.replace("status: active", conflict)})
    assert WARNING in cli(tmp_path, "fpf", "check", "--all").out
    assert WARNING in cli(tmp_path, "list").out


@pytest.mark.parametrize("command", ["fpf check ADR-001", "fpf check --all", "next ADR-001", "list"])
def test_a_misspelled_key_counts_too(tmp_path, command):
    write(tmp_path, READABLE | {BAD: REFUTING.replace("links:", "lnks:").replace("ADR-001", "ADR-009")})
    assert f"because a key is misspelled in 1 file: {BAD}." in cli(tmp_path, *command.split()).out


def test_the_editor_reports_a_misspelled_key_in_a_closed_file(tmp_path):
    with Editor(write(tmp_path, READABLE | {BAD: REFUTING.replace("links:", "lnks:")})) as editor:
        editor.wait_for(BAD, "misspelled-key")
        assert editor.codes(BAD) == ["misspelled-key"]


def test_the_lens_and_the_trust_map_say_so():
    workspace = in_memory(FILES)
    subject = workspace.graph[ADR]
    assert "Scores may be wrong" in [
        it.title for it in build_artifact_lenses(workspace, subject, CheckStates())
    ]
    assert finish(build_trust_map(workspace, subject, str))["warning"] == WARNING


def test_the_editor_says_so_until_the_pack_is_repaired(tmp_path):
    def mentions():
        hover = editor.ask("hover", ADR, position={"line": 1, "character": 1})
        listed = editor.command("list")
        return ["cannot be read" in json.dumps(it) for it in (hover, listed)]

    with Editor(write(tmp_path, FILES)) as editor:
        editor.open(ADR)
        editor.wait_for(BAD, "unreadable-file")
        assert mentions() == [True, True]
        write(tmp_path, {BAD: REFUTING})
        editor.report_on_disk(BAD)
        editor.wait(lambda: "unreadable-file" not in editor.codes(BAD))
        assert mentions() == [False, False]


def test_the_side_bar_is_told(tmp_path):
    def warnings():
        return [update["warning"] for update in editor.sent("forgeplan/overview")]

    with Editor(write(tmp_path, FILES)) as editor:
        editor.notify("forgeplan/subscribe")
        editor.wait(lambda: warnings()[-1:] == [WARNING])
        write(tmp_path, {BAD: REFUTING})
        editor.report_on_disk(BAD)
        editor.wait(lambda: warnings()[-1:] == [None])


@pytest.mark.parametrize("pack", [FILES[BAD], REFUTING.replace("links:", "lnks:")])
def test_checking_all_gives_the_same_warning_as_checking_one(tmp_path, pack):
    write(tmp_path, READABLE | {BAD: pack})
    one = cli(tmp_path, "fpf", "check", "ADR-001", "--json").json
    assert one["warnings"]
    assert one in cli(tmp_path, "fpf", "check", "--all", "--json").json
