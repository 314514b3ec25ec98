import subprocess

import pytest

from tests.workspaces import artifact, cli, pack, snapshot, write


def git(folder, *arguments):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def project(tmp_path):
    """Committed, in a folder below the top of its repository."""
    files = artifact("PROB-001", "refines PROB-002", body="TODO") | artifact("PROB-002")
    write(tmp_path / "app", files | pack("EVID-001", "PROB-001") | pack("EVID-002", "PROB-002"))
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    return tmp_path / "app"


def since(project, ref="HEAD"):
    before = snapshot(project.parent)
    found = cli(project, "lint", "--json", "--since", ref).json
    assert snapshot(project.parent) == before
    return found


def moves(found):
    return {it["id"]: (it["after"]["bucket"], it["causes"]) for it in found if it["code"] == "verdict-moved"}


def test_an_edit_moves_files_that_it_did_not_touch(project):
    write(project, pack("EVID-002", "PROB-002", verdict="refutes"))
    git(project, "commit", "-am", "Refute")
    assert moves(since(project, "HEAD~1")) == dict.fromkeys(
        ("EVID-002", "PROB-001", "PROB-002"), ("EXPLORE", ["EVID-002 edited"])
    )
    assert (
        "PROB-001: EXPLOIT 1.00 -> EXPLORE 0.00. Changed: EVID-002"
        in cli(project, "lint", "--since", "@~").out
    )


def test_a_rename_and_shifted_lines_are_not_news(project):
    write(project, artifact("PROB-001", "refines PROB-002", body="\nA line.\nTODO"))
    git(project, "mv", ".forgeplan/problems/PROB-001.md", ".forgeplan/problems/PROB-001-new.md")
    assert since(project) == []


def test_a_deletion(project):
    git(project, "rm", ".forgeplan/evidence/EVID-002.md")
    assert moves(since(project)) == dict.fromkeys(("PROB-001", "PROB-002"), ("EXPLORE", ["EVID-002 deleted"]))
    git(project, "rm", ".forgeplan/problems/PROB-002.md")
    assert [(it["file"], it["code"]) for it in since(project)] == [
        (".forgeplan/problems/PROB-001.md", "broken-link"),
    ]


@pytest.mark.parametrize("ref", ["nonsense", "--output=x", "", "HEAD:app"])
def test_a_bad_ref(project, ref):
    run = cli(project, "lint", f"--since={ref}")
    assert (run.status, run.out) == (1, "")
    assert f"Cannot read the git ref '{ref}'" in run.err
