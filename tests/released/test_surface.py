"""The names that a release documented, and the files that it stored, keep working."""

import shutil
from pathlib import Path

from tests.released.survey import surface
from tests.workspaces import cli, snapshot

HERE = Path(__file__).parent


def test_no_documented_name_is_gone(example):
    released = (HERE / "surface.txt").read_text().splitlines()
    assert sorted(set(released) - set(surface(example))) == []


def test_a_released_state_file_opens_whole_and_is_only_added_to(tmp_path):
    shutil.copytree(HERE / "stored", tmp_path / ".forgeplan")
    before = snapshot(tmp_path)[".forgeplan/state/PRD-001.yaml"].decode()
    history = cli(tmp_path, "phase", "show", "PRD-001", "--json").json["history"]
    assert [(entry["to"], entry.get("reason")) for entry in history] == [
        ("shape", None),
        ("code", 'Agreed: "ship" 🙂\nпотом'),
        ("audit", None),
    ]
    assert cli(tmp_path, "phase", "advance", "PRD-001", "--to", "done").status == 0
    entries = before.partition("history:")[2].partition("schema_version")[0]
    assert entries in snapshot(tmp_path)[".forgeplan/state/PRD-001.yaml"].decode()


def test_a_released_config_and_its_silencing_comments_mean_the_same(tmp_path):
    shutil.copytree(HERE / "stored", tmp_path / ".forgeplan")
    found = {(it["code"], it["severity"]) for it in cli(tmp_path, "lint", "--json").json}
    assert {("in_audit", "warning"), ("prd-goals-exist", "hint")} <= found
    assert not {"prd-related", "rule-without-when", "invalid-silencing"} & {code for code, _ in found}
