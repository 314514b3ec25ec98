import json
import shlex
import sys

import pytest

from tests.histories import commit, git
from tests.workspaces import artifact, cli, pack, snapshot, write

REFUTED = "EVID-002 edited: verdict supports -> refutes"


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


def test_an_edit_changes_scores_in_files_that_it_did_not_touch(project):
    write(project, pack("EVID-002", "PROB-002", verdict="refutes"))
    git(project, "commit", "-am", "Refute")
    assert moves(since(project, "HEAD~1")) == dict.fromkeys(
        ("EVID-002", "PROB-001", "PROB-002"), ("EXPLORE", [REFUTED])
    )
    assert (
        "PROB-001: EXPLOIT 1.00 -> EXPLORE 0.00. Cause: EVID-002" in cli(project, "lint", "--since", "@~").out
    )


def test_a_rename_and_shifted_lines_are_not_reported(project):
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


def news(project):
    return [(it["file"].rpartition("/")[2], it["code"]) for it in since(project)]


def break_a_link(project):
    """Returns what is new about that."""
    write(project, artifact("PROB-002", "informs PRD-009"))
    return [("PROB-002.md", "broken-link")]


def report_of_hook(git_dir, command):
    """Installs a pre-commit hook, and returns a way to read what it found."""
    report, hook = git_dir / "report.json", git_dir / "hooks/pre-commit"
    line = command.format(lint=f"{shlex.quote(sys.executable)} -m forgeplan_lsp lint --json --since HEAD")
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{line} > {shlex.quote(str(report))}\nexit 0\n")
    hook.chmod(0o755)
    return lambda: [(it["file"].rpartition("/")[2], it["code"]) for it in json.loads(report.read_text())]


@pytest.mark.parametrize(
    ("folder", "command"), [(".", "{lint}"), ("app", "{lint} --workspace app"), ("app", "cd app && {lint}")]
)
@pytest.mark.parametrize("options", [[], ["--work-tree=."]])
def test_a_hook_in_a_linked_worktree(project, tmp_path_factory, folder, command, options):
    linked = tmp_path_factory.mktemp("linked")
    git(project, "worktree", "add", "--detach", linked)
    if folder == ".":
        git(linked, "mv", "app/.forgeplan", ".")
        commit(linked)
    found = report_of_hook(project.parent / ".git", command)
    expected = break_a_link(linked / folder)
    git(linked, *options, "commit", "-am", "Break")
    assert found() == expected


@pytest.mark.parametrize("git_dir", [".git", "store.git"])
def test_a_repository_named_by_relative_variables(project, monkeypatch, git_dir):
    (project.parent / ".git").rename(project.parent / git_dir)
    monkeypatch.setenv("GIT_DIR", f"../{git_dir}")
    monkeypatch.setenv("GIT_WORK_TREE", "..")
    expected = break_a_link(project)
    assert news(project) == expected


def test_a_repository_inside_the_one_that_the_environment_names(project, monkeypatch):
    expected = break_a_link(project)
    git(project, "init")
    commit(project)
    monkeypatch.setenv("GIT_DIR", str(project.parent / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(project.parent))
    assert expected[0] not in news(project)


def test_before_the_first_commit_everything_is_new(tmp_path):
    project = write(tmp_path / "app", artifact("PROB-001", "refines PROB-009"))
    git(project, "init")
    assert since(project) == since(project, "@") == cli(project, "lint", "--json").json
    for ref in ("nonsense", "HEAD~1"):
        assert "Cannot read the git ref" in cli(project, "lint", "--since", ref).err


def link(path, place, target=None):
    path.rename(place)
    path.symlink_to(target or place)


@pytest.mark.parametrize(
    ("path", "target"),
    [
        (".forgeplan", "../moved"),
        (".forgeplan", None),
        (".forgeplan/evidence", "../../moved"),
        (".forgeplan/evidence", None),
        (".forgeplan/evidence/EVID-002.md", "../../../moved.md"),
    ],
)
def test_a_link_within_the_repository_is_read_as_it_was(project, path, target):
    link(project / path, project.parent / f"moved{(project / path).suffix}", target)
    commit(project.parent)
    assert since(project) == []
    write(project, pack("EVID-002", "PROB-002", verdict="refutes"))
    assert moves(since(project))["PROB-001"] == ("EXPLORE", [REFUTED])


def test_a_link_that_git_does_not_track(project):
    (project / ".forgeplan").rename(project / "plans")
    commit(project)
    (project / ".forgeplan").symlink_to("plans")
    expected = break_a_link(project)
    assert news(project) == expected


def test_a_link_that_led_elsewhere_or_in_a_circle(project):
    evidence = project / ".forgeplan/evidence"
    evidence.rename(project / "packs")
    evidence.symlink_to("evidence")
    commit(project)
    evidence.unlink()
    evidence.symlink_to("../packs")
    assert moves(since(project))["PROB-002"] == ("EXPLOIT", ["EVID-002 added"])


def test_a_workspace_linked_out_of_the_repository_is_taken_as_it_is(project, tmp_path_factory):
    link(project / ".forgeplan", tmp_path_factory.mktemp("outside") / "moved")
    commit(project)
    write(project, pack("EVID-002", "PROB-002", verdict="refutes"))
    assert since(project) == []


def test_both_sides_have_the_phases_of_today(project):
    rule = "{name: finished, action: EXPLOIT, condition: {field: phase, op: eq, value: done}}"
    write(project, {"config.yaml": f"fpf:\n  rules:\n    - {rule}\n"})
    cli(project, "phase", "advance", "PROB-001", "--to", "code")
    cli(project, "phase", "advance", "PROB-002", "--to", "done")
    commit(project)
    cli(project, "phase", "advance", "PROB-001", "--to", "done")
    (project / ".forgeplan/state/PROB-002.yaml").unlink()
    assert since(project) == []


def stated_in(words):
    return artifact("PRD-001", body=f"## Problem\n\n{'word ' * words}\n")


def expiring(day):
    return pack("EVID-003", "PROB-001", valid_until=f"2026-06-{day:02}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (stated_in(3), stated_in(4)),
        (stated_in(1), stated_in(2)),
        (expiring(9), expiring(2)),
        (expiring(9), expiring(1)),
        ({"config.yaml": "fpf: {preset: x}"}, {"config.yaml": "\n\nfpf: {preset: x}"}),
    ],
)
def test_a_changed_number_is_not_reported(project, old, new):
    def lint(*options):
        return cli(project, "lint", "--json", "--as-of", "2026-06-01", *options).json

    commit(write(project, old))
    messages = {it["message"] for it in lint()}
    write(project, new)
    assert messages != {it["message"] for it in lint()}
    assert lint("--since", "HEAD") == []


@pytest.mark.parametrize(("old", "new"), [("PRD-009", "PRD-008"), ("9", "8"), ("map", "maps")])
def test_a_broken_link_to_another_name_is_reported(project, old, new):
    commit(write(project, artifact("PROB-002", f"informs {old}")))
    write(project, artifact("PROB-002", f"informs {new}"))
    assert news(project) == [("PROB-002.md", "broken-link")]


def slugged(file, slug, *links, name="PROB-007"):
    (text,) = artifact(name, *links, slug=slug).values()
    return {f"problems/{file}.md": text}


def test_artifacts_that_share_an_id_are_told_apart_by_slug(project):
    files = slugged("a", "first", "informs PRD-009") | slugged("b", "second") | pack("EVID-003", "second")
    commit(write(project, files))
    write(project, slugged("b", "first", "informs PRD-009") | slugged("a", "second"))
    assert moves(since(project)) == {}
    write(project, slugged("b", "first") | slugged("a", "second", "informs PRD-009"))
    assert ("a.md", "broken-link") in news(project)


@pytest.mark.parametrize(("slug", "name"), [("first", "PROB-008"), ("renamed", "PROB-007")])
def test_one_name_is_enough_to_match_an_artifact(project, slug, name):
    commit(write(project, slugged("a", "first", "informs PRD-009")))
    write(project, slugged("a", slug, "informs PRD-009", name=name))
    assert ("a.md", "broken-link") not in news(project)
