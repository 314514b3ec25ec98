"""Symbolic links that come with a clone, and paths that name a file of another workspace."""

import pytest

from tests.histories import branched, commit, git
from tests.support import needs_symlinks
from tests.workspaces import artifact, cli, pack, snapshot, write

SECRET = "hunter2"
FILES = artifact("PRD-001") | pack("EVID-001", "PRD-001")


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "home"
    (folder / "notes").mkdir(parents=True)
    for name in ("secret.md", "prd.md", "config.yaml", "notes/secret.md"):
        (folder / name).write_text(f"{SECRET}: [\n")
    return folder


def clone_with_link(tmp_path, path, target):
    origin = branched(tmp_path / "origin", FILES)
    link = origin / ".forgeplan" / path
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(target)
    commit(origin)
    git(tmp_path, "clone", "origin", "clone")
    return tmp_path / "clone"


@needs_symlinks
@pytest.mark.parametrize(
    ("path", "target"),
    [("notes/a.md", "secret.md"), ("config.yaml", "config.yaml"), ("notes", "notes")],
)
def test_a_committed_link_out_of_the_repository_is_not_read(tmp_path, outside, path, target):
    linted = cli(clone_with_link(tmp_path, path, outside / target), "lint")
    assert linted.status == 1 and "outside the repository" in linted.out
    assert SECRET not in linted.out + linted.err


@needs_symlinks
@pytest.mark.parametrize(("path", "target"), [("templates/prd.md", "secret.md"), ("templates", ".")])
def test_a_committed_link_out_of_the_repository_is_not_used_as_a_template(tmp_path, outside, path, target):
    refused = cli(clone_with_link(tmp_path, path, outside / target), "new", "prd", "Maps")
    assert refused.status == 1 and "outside the repository" in refused.err


@needs_symlinks
def test_nothing_is_written_through_a_committed_link_out_of_the_repository(tmp_path, outside):
    before = snapshot(outside)
    assert cli(clone_with_link(tmp_path, "notes", outside / "notes"), "new", "note", "Idea").status == 1
    assert snapshot(outside) == before


@needs_symlinks
@pytest.mark.parametrize("target", ["../../.git/config", "../../.env"])
def test_a_link_to_the_clones_own_secrets_is_not_read(tmp_path, target):
    clone = clone_with_link(tmp_path, "templates/prd.md", target)
    (clone / ".env").write_text(SECRET)
    refused = cli(clone, "new", "prd", "Maps")
    assert refused.status == 1 and "symbolic link" in refused.err


@needs_symlinks
def test_a_workspace_link_works_if_the_user_made_it_and_not_if_it_was_cloned(tmp_path, outside):
    origin = tmp_path / "origin"
    origin.mkdir()
    git(origin, "init")
    (origin / ".forgeplan").symlink_to(outside)
    commit(origin)
    git(tmp_path, "clone", "origin", "clone")
    clone, before = tmp_path / "clone", snapshot(outside)
    assert SECRET not in cli(clone, "lint").out
    assert cli(clone, "new", "note", "Idea").status == 1
    assert snapshot(outside) == before and not (outside / ".lock").exists()

    git(clone, "rm", "--cached", ".forgeplan")
    (outside / "config.yaml").unlink()
    assert cli(clone, "new", "note", "Idea", "--json").json["written"]


@pytest.mark.parametrize(
    "written", ["{other}/.forgeplan/prds/PRD-001.md", "../other/.forgeplan/prds/PRD-001.md"]
)
def test_a_file_of_another_workspace_is_refused(tmp_path, written):
    here, other = write(tmp_path / "here", FILES), write(tmp_path / "other", FILES)
    before = snapshot(tmp_path)
    refused = cli(here, "deprecate", written.format(other=other), "--reason", "x")
    assert "is not in the workspace" in refused.err
    assert cli(here, "link", "EVID-001", written.format(other=other), "--relation", "supports").status == 1
    assert (
        cli(other, "deprecate", ".forgeplan/prds/PRD-001.md", "--reason", "x", "--workspace", here).status
        == 1
    )
    assert cli(here, "deprecate", "/nowhere/prds/PRD-001.md", "--reason", "x").status == 1
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("start", "written"),
    [
        (".", "prds/PRD-001.md"),
        (".", ".forgeplan/prds/PRD-001.md"),
        (".", ".forgeplan\\prds\\PRD-001.md"),
        (".", "{here}/.forgeplan/prds/PRD-001.md"),
        (".forgeplan/prds", "PRD-001.md"),
        (".forgeplan/evidence", "../prds/PRD-001.md"),
    ],
)
def test_a_file_of_this_workspace_is_found(tmp_path, start, written):
    folder = write(tmp_path, FILES) / start
    checked = cli(folder, "fpf", "check", written.format(here=tmp_path), "--json")
    assert checked.json["artifact"]["id"] == "PRD-001"
