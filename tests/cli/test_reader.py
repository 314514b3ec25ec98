"""A command that reads only some files still sees every change that matters."""

from contextlib import asynccontextmanager

import pytest

from forgeplan_lsp.operations import operation
from forgeplan_lsp.store.disk import project
from tests.cli.test_mcp import call, converse
from tests.workspaces import artifact, cli, pack, write

[PRD], [NOTE] = artifact("PRD-001"), artifact("NOTE-001")
FILES = artifact("PRD-001") | artifact("NOTE-001") | artifact("RFC-001") | pack("EVID-001", "RFC-001")
ADVANCE = ("phase", "advance", "PRD-001", "--to", "code", "--json")
NO_CODE = """\
fpf:
  policies:
  - name: no_code
    condition: {all: [{field: phase, op: eq, value: code}, {field: r_eff, op: lt, value: 0.5}]}
    message: Too early.
"""
CODE_IS_TRUSTED = """\
fpf:
  rules:
  - name: coded
    priority: 1
    action: EXPLOIT
    message: Coded.
    condition: {field: phase, op: eq, value: code}
"""


@pytest.fixture
def parsed(monkeypatch):
    """The paths that are parsed. Timestamps are trusted at once, as those of old files are."""
    paths, parse = [], project.parse_file
    monkeypatch.setattr(project, "_SETTLING_NS", -1)
    monkeypatch.setattr(project, "parse_file", lambda path, *more: paths.append(path) or parse(path, *more))
    return paths


def before_the_lock(monkeypatch, action):
    real = operation.locked

    @asynccontextmanager
    async def locked(*arguments):
        action()
        async with real(*arguments):
            yield

    monkeypatch.setattr(operation, "locked", locked)


@pytest.mark.parametrize(
    ("command", "expected"),
    [(("fpf", "rules"), []), (("phase", "show", "PRD-001"), [PRD]), (ADVANCE, [PRD, "state/PRD-001.yaml"])],
)
def test_unrelated_files_are_not_parsed(tmp_path, parsed, command, expected):
    assert cli(write(tmp_path, FILES), *command).status == 0
    assert parsed == expected


@pytest.mark.parametrize("path", [NOTE, "prds/copy.md"])
@pytest.mark.parametrize("is_late", [False, True])
def test_an_advance_is_refused_when_another_file_takes_the_id(tmp_path, monkeypatch, parsed, path, is_late):
    write(tmp_path, FILES)
    if is_late:
        before_the_lock(monkeypatch, lambda: write(tmp_path, {path: FILES[PRD] + "Another.\n"}))
    else:
        write(tmp_path, {path: FILES[PRD]})
    assert "is used by more than one file" in cli(tmp_path, *ADVANCE).json["error"]
    assert not (tmp_path / ".forgeplan/state").exists()


def test_an_advance_is_refused_when_its_new_slug_belongs_to_an_unread_file(tmp_path, monkeypatch, parsed):
    state = "artifact_id: NOTE-001\ncurrent_phase: shape\n"
    write(tmp_path, FILES | artifact("NOTE-001", slug="shared") | {"state/shared.yaml": state})
    before_the_lock(monkeypatch, lambda: write(tmp_path, artifact("PRD-001", slug="shared")))
    assert "shared is used by more than one file" in cli(tmp_path, *ADVANCE).json["error"]


@pytest.mark.parametrize("is_late", [False, True])
def test_every_file_is_read_for_the_gate_when_a_verdict_moves(tmp_path, monkeypatch, parsed, is_late):
    write(tmp_path, FILES if is_late else FILES | {"config.yaml": CODE_IS_TRUSTED})
    before_the_lock(monkeypatch, lambda: write(tmp_path, {"config.yaml": CODE_IS_TRUSTED}))
    assert cli(tmp_path, *ADVANCE).json["written"]
    assert set(FILES) <= set(parsed)


@pytest.mark.parametrize(("verdict", "count"), [("supports", 0), ("refutes", 1)])
def test_a_policy_warning_counts_distant_evidence(tmp_path, parsed, verdict, count):
    files = FILES | artifact("PRD-001", "refines RFC-001") | pack("EVID-002", "PRD-001")
    write(tmp_path, files | pack("EVID-001", "RFC-001", verdict=verdict) | {"config.yaml": NO_CODE})
    warnings = cli(tmp_path, *ADVANCE).json["warnings"]
    assert sum("violates the policy no_code" in warning for warning in warnings) == count
    assert NOTE not in parsed


def test_mcp_answers_follow_each_saved_file(tmp_path):
    async def script(client):
        async def score():
            return (await call(client, "forgeplan_fpf_check", id="RFC-001"))["artifact"]["r_eff"]

        assert (await call(client, "forgeplan_fpf_rules"))["policies"] == []
        assert await score() == 1
        write(tmp_path, {"config.yaml": NO_CODE} | pack("EVID-001", "RFC-001", verdict="refutes"))
        assert [it["name"] for it in (await call(client, "forgeplan_fpf_rules"))["policies"]] == ["no_code"]
        assert await score() == 0
        (tmp_path / ".forgeplan/config.yaml").unlink()
        assert (await call(client, "forgeplan_fpf_rules"))["policies"] == []

    converse(write(tmp_path, FILES), script)
