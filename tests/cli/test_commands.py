import os
import subprocess

import pytest

from forgeplan_lsp import __version__
from tests.editor_client import COMMAND
from tests.support import posix_only
from tests.workspaces import artifact, cli, write


def test_check_reads_well_from_any_folder_below(example):
    run = cli(example / ".forgeplan/prds", "fpf", "check", "prd-1")
    assert (run.status, run.err) == (0, "")
    for expected in ("0.00, below 0.33", "PRD-001 -> RFC-001 -> EVID-002", "Not matched"):
        assert expected in run.out


def test_the_example_has_every_bucket_and_filters_combine(example):
    every = cli(example, "fpf", "check", "--all", "--json").json
    assert {it["winning_rule"]["action"] for it in every} == {"EXPLORE", "INVESTIGATE", "EXPLOIT"}
    run = cli(example, "fpf", "check", "--all", "--status", "Active", "--kind", "rfc", "--action", "explore")
    assert [line.split()[0] for line in run.out.splitlines() if line] == ["ID", "RFC-001", "1"]
    assert run.out.endswith("1 decision: 1 EXPLORE, 0 INVESTIGATE, 0 EXPLOIT.\n")


def test_the_filters_of_rules(example):
    def rules(*filters):
        return cli(example, "fpf", "rules", "--json", *filters).json

    assert [it["priority"] for it in rules()["rules"]] == sorted(it["priority"] for it in rules()["rules"])
    assert rules("--action", "explore", "--source", "default", "--summary") == {
        "source_in_use": "config",
        "count": 2,
        "rules": [
            {"name": "low_trust_explore", "priority": 10, "action": "EXPLORE"},
            {"name": "unproven_explore", "priority": 40, "action": "EXPLORE"},
        ],
    }
    [own] = rules("--source", "config")["rules"]
    assert sorted(own) == ["action", "condition", "message", "name", "priority", "source"]
    assert {"field": "kind", "op": "eq", "value": "prd"} in own["condition"]["all"]
    assert rules("--name", own["name"], "--action", "exploit")["count"] == 0
    assert "Did you mean 'stale_investigate'" in rules("--name", "stale_investgate")["error"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("fpf check PRD-009", 1, "Similar ids"),
        ("fpf check PRD-001 --workspace nowhere", 1, "does not exist"),
        ("fpf check PRD-001 --workspace ..", 1, "no .forgeplan folder"),
        ("phase advance PRD-001 --to dne", 1, "'done'"),
        ("phase advance PRD-001", 2, "--to"),
        ("fpf check", 2, "required"),
        ("fpf check PRD-001 --kind prd", 2, "--kind needs --all"),
        ("next --as-of 03/04/2026", 2, "2026-06-01"),
    ],
)
def test_failures(example, arguments, status, cause):
    plain, as_json = cli(example, *arguments.split()), cli(example, *arguments.split(), "--json")
    assert (plain.status, plain.out, as_json.status, as_json.err) == (status, "", status, "")
    assert cause in plain.err
    assert cause in as_json.json["error"]
    assert as_json.json["ok"] is False and as_json.json["_next_action"]


def test_as_of(tmp_path):
    write(tmp_path, artifact("PROB-001", valid_until="2026-03-01"))
    assert "stale or has expired" not in cli(tmp_path, "fpf", "check", "PROB-1", "--as-of", "2026-03-01").out
    assert "stale or has expired" in cli(tmp_path, "fpf", "check", "PROB-1", "--as-of", "2026-03-02").out


def test_version():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == f"forgeplan-lsp {__version__}\n"


@posix_only
def test_colour_only_on_a_terminal_and_never_from_a_title(tmp_path):
    write(tmp_path, artifact("PROB-001", title='"\\e[2J\\e]0;x\\a[red]"'))
    command, environment = [*COMMAND, "fpf", "check", "--all"], {"TERM": "xterm", "COLUMNS": "200"}
    assert b"\x1b" not in subprocess.check_output(command, cwd=tmp_path, env=environment)
    ours, theirs = os.openpty()
    subprocess.run(command, cwd=tmp_path, env=environment, stdout=theirs, stderr=theirs, check=True)
    shown = b""
    while b"1 decision" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"\x1b[1;33mEXPLORE" in shown
    assert rb"\x1b[2J\x1b]0;x\x07[red]" in shown
