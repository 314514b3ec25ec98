"""Forgeplan's provenance fields in verify, activate and the gate."""

import pytest

from tests.gate.test_checks import BROKEN, findings
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, write

RESULT = "verdict: supports\ncongruence_level: 3\nevidence_type: test\n\nAll 40 tests passed.\n\n"
FALSE = ("main", "work", "src/other.py")


def claiming(base, result, paths, **keys):
    fields = f"base_sha: {base}  # before\nresult_sha: {result}\nchanged_paths: {paths}\n"
    return pack("EVID-001", "SPEC-001", body=(RESULT + fields).replace("\n", "\r\n"), **keys)


@pytest.fixture
def folder(tmp_path):
    """`work` changes src/a.py and src/é.py. `main` then changes src/other.py."""
    branched(tmp_path, artifact("SPEC-001") | {"../src/other.py": ""})
    git(tmp_path, "switch", "main")
    commit(tmp_path, {"../src/other.py": "1"})
    git(tmp_path, "switch", "work")
    commit(tmp_path, {"../src/a.py": "", "../src/é.py": ""})
    return tmp_path


@pytest.mark.parametrize(
    ("fields", "result"),
    [
        (("main", "work", "src/a.py, `src/é.py`"), "pass"),
        (("main", "work", ".\\src"), "pass"),
        (FALSE, "fail"),
        (("main", "work", "src/a"), "fail"),
        (("work", "work", "src/a.py"), "fail"),
        (("main", "", "src/a.py"), "fail"),
        (("main", "work", ","), "fail"),
        (("0123abc", "work", "src/a.py"), "unknown"),
        (("main", "--output=written", "src/a.py"), "unknown"),
    ],
)
def test_verify(folder, fields, result):
    run = cli(write(folder, claiming(*fields)), "verify", "SPEC-001", "--json")
    assert [pack["result"] for pack in run.json["packs"]] == [result]
    assert (run.status, run.json["warnings"]) == (result == "fail", [])
    assert bool(run.json["files"]) == (result == "fail")
    assert not (folder / "written").exists()


def test_blank_fields_claim_nothing(folder):
    assert cli(write(folder, claiming("", "", "")), "verify", "--json").json["packs"] == []


@pytest.mark.parametrize(
    ("mode", "fields", "activates", "warns"),
    [
        ("", FALSE, True, True),
        ("off", FALSE, True, False),
        ("block", FALSE, False, True),
        ("blok", FALSE, False, True),
        ("block", ("main", "work", "src/a.py"), True, False),
        ("block", ("0123abc", "work", "src/a.py"), True, True),
    ],
)
def test_activate(folder, mode, fields, activates, warns):
    config = {"config.yaml": f"integrity:\n  evidence_provenance_gate: {mode}\n"}
    run = cli(write(folder, config | claiming(*fields, status="draft")), "activate", "EVID-001")
    assert (run.status == 0, "provenance" in run.out + run.err) == (activates, warns)
    if mode == "block" and not activates:
        assert not cli(folder, "review", "EVID-001", "--json").json["can_activate"]
        assert cli(folder, "activate", "EVID-001", "--force").status == 0


def test_the_gate_blocks_only_a_new_false_claim(folder):
    git(folder, "tag", "done")
    commit(folder, claiming("done~1", "done", "src/other.py"))
    assert findings(folder) == {BROKEN}
    git(folder, "branch", "-f", "main")
    commit(folder, claiming("done~1", "done", "src/other.py", title="Renamed"))
    assert findings(folder) == set()
