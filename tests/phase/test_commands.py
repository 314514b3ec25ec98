import os
import re

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from forgeplan_lsp.engine.syntax.phase_state import append_phase, opening_state, read_state
from tests.support import needs_symlinks, posix_only
from tests.workspaces import NOW, artifact, cli, in_memory, snapshot, write

STATE = "state/PRD-001.yaml"
# Format version 1, as Forgeplan writes it. Every later release must still open this, whole.
VERSION_1 = """\
artifact_id: PRD-001
workflow_type: greenfield
current_phase: test
advanced_at: 2026-04-26T11:00:00.123456789Z
history:
- to: shape
  at: 2026-04-20T09:12:31.796776Z
- from: shape
  to: test
  at: 2026-04-26T11:00:00.123456789Z
  reason: Тесты зелёные
  by: a newer tool
schema_version: 1
later_key: [1, 2]
"""


def advance(folder, to="done", *more, name="PRD-001"):
    return cli(folder, "phase", "advance", name, "--to", to, "--json", *more)


def stored(folder, path=STATE):
    return yaml.load((folder / ".forgeplan" / path).read_bytes(), yaml.BaseLoader)


def test_a_first_advance_opens_the_history(tmp_path):
    write(tmp_path, artifact("PRD-001"))
    assert cli(tmp_path, "phase", "show", "PRD-001", "--json").json["current_phase"] == "unknown"
    result = advance(tmp_path, "Code", "--reason", "no", name="prd-1").json
    assert (result["artifact_id"], result["current_phase"], result["history_entries"]) == (
        "PRD-001",
        "code",
        2,
    )
    assert "test" in result["_next_action"]
    at = result["advanced_at"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", at)
    assert stored(tmp_path) == {
        "artifact_id": "PRD-001",
        "workflow_type": "greenfield",
        "current_phase": "code",
        "advanced_at": at,
        "history": [{"to": "shape", "at": at}, {"from": "shape", "to": "code", "at": at, "reason": "no"}],
        "schema_version": "1",
    }
    before = snapshot(tmp_path)
    assert "already at code" in advance(tmp_path, "code").json["_next_action"]
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.rstrip,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: f"---\n# ours\n{text}...\n".replace("schema_", "\n# the format\nschema_"),
        lambda text: re.sub(r"(?m)^(- |  )", r"    \1", text),
        lambda text: text.partition("\nschema_")[0],
        lambda text: text.partition("  by:")[0] + "  by: |\n    two\n    lines\n\n",
    ],
)
def test_history_keeps_its_text(tmp_path, saved):
    write(tmp_path, artifact("PRD-001") | {STATE: saved(VERSION_1)})
    before = stored(tmp_path)
    at = advance(tmp_path, "shape").json["advanced_at"]
    history = [*before["history"], {"from": "test", "to": "shape", "at": at}]
    assert stored(tmp_path) == before | {"current_phase": "shape", "advanced_at": at, "history": history}
    assert cli(tmp_path, "phase", "show", "PRD-001", "--json").json["history"] == history
    lines = iter((tmp_path / ".forgeplan" / STATE).read_bytes().decode().split("\n"))
    for line in saved(VERSION_1).split("\n"):
        assert line.startswith(("current_phase", "advanced_at")) or line in lines


@pytest.mark.parametrize(
    "text",
    ["current_phase: code", "current_phase: code\nhistory: []", '{"current_phase": "code", "history": null}'],
)
def test_a_state_with_no_history_yet(tmp_path, text):
    assert advance(write(tmp_path, artifact("PRD-001") | {STATE: text})).json["history_entries"] == 1
    assert stored(tmp_path)["history"][0]["from"] == "code"


@given(st.text(st.characters(codec="utf-8")))
@example(' no: "x"\r\n- to: done\n\x85\u2028\ufeff\0 # ')
@example("null")
@example("")
def test_a_reason_comes_back_exactly(reason):
    file = append_phase(
        opening_state(in_memory(artifact("PRD-001")).artifacts()[0], NOW, None), "code", NOW, reason
    )
    assert (
        read_state(file).history[-1]["reason"] == yaml.safe_load(file.raw)["history"][-1]["reason"] == reason
    )


def test_the_longest_reason(tmp_path):
    assert advance(write(tmp_path, artifact("PRD-001")), "code", "--reason", "я" * 2048).status == 0
    assert "4097 bytes" in advance(tmp_path, "done", "--reason", "я" * 2048 + ".").json["error"]


def test_a_state_named_after_the_slug(tmp_path):
    write(tmp_path, artifact("PRD-001", slug="prd-pay") | {"state/prd-pay.yaml": VERSION_1})
    assert advance(tmp_path).json["history_entries"] == 3
    assert os.listdir(tmp_path / ".forgeplan/state") == ["prd-pay.yaml"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config.yaml": "phase: {enabled: false}"}, "phase.enabled is false"),
        ({"config.yaml": "phase: [unfinished"}, "config.yaml is invalid"),
        ({"prds/twin.md": "---\nid: PRD-001\n---\n"}, "more than one file"),
        ({"prds/PRD-001.md": "---\nid: ../../escape\nslug: PRD-001\n---\n"}, "not safe as a file name"),
        ({STATE: ""}, "is empty"),
        ({STATE: VERSION_1[:150] + "\n<<<<<<< HEAD\n"}, "merge conflict"),
        ({STATE: VERSION_1.encode("cp1251")}, "not UTF-8"),
        ({STATE: VERSION_1.replace("version: 1", "version: 2")}, "schema_version '2'"),
        ({STATE: VERSION_1 + "history: []\n"}, "repeats the key"),
        ({STATE: VERSION_1 + "#" * (2**20 - len(VERSION_1.encode()))}, "would exceed 1 MiB"),
        ({STATE: VERSION_1.partition("  at: 2026-04-26")[0]}, "cut off"),
        ({STATE: VERSION_1.partition("123456789Z\n  reason")[0]}, "cut off"),
        ({STATE: VERSION_1.partition("- from")[0]}, "cut off"),
        ({STATE: VERSION_1.partition("лёные")[0]}, "cut off"),
        ({STATE: VERSION_1.replace("history", "histroy")}, "'histroy', which should be 'history'"),
        ({STATE: VERSION_1.replace("history", "log")}, "'log', which should be 'history'"),
        ({STATE: VERSION_1.replace("PRD-001", "PRD-002")}, "belongs to another artifact, 'PRD-002'"),
        ({"state": "a file"}, "not writable"),
    ],
)
def test_refusals_change_nothing(tmp_path, files, cause):
    before = snapshot(write(tmp_path, artifact("PRD-001") | files))
    run = advance(tmp_path)
    assert (run.status, snapshot(tmp_path)) == (1, before)
    assert cause in run.json["error"]


@pytest.mark.parametrize("path", [STATE, "state", ".lock"])
@needs_symlinks
def test_symlinks_are_refused(tmp_path, path):
    link = write(tmp_path, artifact("PRD-001") | {STATE: VERSION_1, ".lock": ""}) / ".forgeplan" / path
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    before = snapshot(tmp_path)
    assert "is a symlink" in advance(tmp_path).json["error"]
    assert snapshot(tmp_path) == before


@posix_only
def test_an_unwritable_folder(tmp_path):
    (write(tmp_path, artifact("PRD-001") | {STATE: VERSION_1}) / ".forgeplan/state").chmod(0o555)
    assert "state is not writable" in advance(tmp_path).json["error"]
    assert len(stored(tmp_path)["history"]) == 2


def test_a_read_only_state_file(tmp_path):
    (write(tmp_path, artifact("PRD-001") | {STATE: VERSION_1}) / ".forgeplan" / STATE).chmod(0o444)
    assert "is read-only" in advance(tmp_path).json["error"]
    assert len(stored(tmp_path)["history"]) == 2


@pytest.mark.parametrize(
    "history",
    [": # keep", ":\n  # keep", ": [] # keep", ":  ~  # keep", ": [ # keep\n]", ":\n  # keep\n  []"],
)
def test_comments_in_an_empty_history_stay(tmp_path, history):
    write(
        tmp_path, artifact("PRD-001") | {STATE: f"current_phase: code\nhistory{history}\nschema_version: 1\n"}
    )
    assert advance(tmp_path).json["history_entries"] == 1
    assert "# keep\n" in (tmp_path / ".forgeplan" / STATE).read_text()


@needs_symlinks
def test_a_state_folder_that_cannot_be_read_is_not_called_normal(tmp_path):
    (write(tmp_path, artifact("PRD-001")) / ".forgeplan/state").symlink_to("state")
    assert "state folder state cannot be read" in cli(tmp_path, "phase", "show", "PRD-001").err
    assert "unreadable-state" in cli(tmp_path, "lint").out


def test_an_advance_says_what_the_phase_was(tmp_path):
    write(tmp_path, artifact("PRD-001") | {STATE: VERSION_1})
    assert advance(tmp_path).json["previous_phase"] == "test"
    assert "(previous phase: done)" in cli(tmp_path, "phase", "advance", "PRD-001", "--to", "code").out


@pytest.mark.parametrize("files", [{}, {STATE: VERSION_1}])
def test_a_dry_run_shows_the_advance_and_writes_nothing(tmp_path, files):
    before = snapshot(write(tmp_path, artifact("PRD-001") | files))
    result = advance(tmp_path, "done", "--dry-run").json
    assert (result["current_phase"], result["changed"], result["written"]) == ("done", True, False)
    assert "+current_phase: done\n" in result["diff"]
    assert "is at phase" not in cli(tmp_path, "phase", "advance", "PRD-001", "--to", "done", "--dry-run").out
    assert snapshot(tmp_path) == before
    assert not (tmp_path / ".forgeplan/.lock").exists()
