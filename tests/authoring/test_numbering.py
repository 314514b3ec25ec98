"""An id number is never reused, and every title gives a valid file name."""

import shutil

import pytest

from forgeplan_lsp.features.authoring.new.drafts import plan_template
from forgeplan_lsp.store.git.used_names import list_used_names
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, from_disk, write


def new_id(folder):
    return cli(folder, "new", "adr", "Next", "--json", "--dry-run").json["id"]


@pytest.fixture
def project(tmp_path):
    return branched(tmp_path / "project", artifact("ADR-001"))


def test_a_deleted_number_is_not_reused(project):
    commit(project, artifact("ADR-002"))
    commit(project, {"adrs/ADR-002.md": None})
    assert new_id(project) == "ADR-003"


@pytest.mark.parametrize(
    "path", ["archive/ADR-007-old.md", "archive/adrs/adr-7.md", "adrs/archive/2025-ADR-007.md"]
)
def test_an_archived_number_is_not_reused_without_git(tmp_path, path):
    file = write(tmp_path, artifact("ADR-001")) / ".forgeplan" / path
    file.parent.mkdir(parents=True)
    file.touch()
    assert new_id(tmp_path) == "ADR-008"


def test_a_number_on_another_branch_is_not_reused(project, tmp_path):
    commit(project, artifact("ADR-004"))
    git(project, "switch", "main")
    assert new_id(project) == "ADR-005"
    git(project, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", project.as_uri(), "clone")
    project.rename(tmp_path / "gone")
    assert new_id(tmp_path / "clone") == "ADR-005"
    shutil.rmtree(tmp_path / "clone/.forgeplan")
    assert new_id(tmp_path / "clone") == "ADR-005"


def test_an_uncommitted_number_in_another_worktree_is_not_reused(project, tmp_path):
    git(project, "worktree", "add", tmp_path / "other", "main")
    write(tmp_path / "other", artifact("ADR-002"))
    assert new_id(project) == "ADR-003"
    write(project, artifact("ADR-003"))
    assert new_id(tmp_path / "other") == "ADR-004"


def test_renaming_to_a_number_of_another_worktree_warns(project, tmp_path):
    def warnings(name):
        return cli(project, "rename", "ADR-001", name, "--json", "--dry-run").json["warnings"]

    git(project, "worktree", "add", tmp_path / "other", "main")
    write(tmp_path / "other", artifact("ADR-002"))
    assert "another worktree" in warnings("ADR-002")[0]
    assert warnings("ADR-003") == []


def test_another_workspace_of_the_repository_has_its_own_numbers(project):
    write(project / "app", artifact("ADR-050"))
    commit(project)
    assert (new_id(project), new_id(project / "app")) == ("ADR-002", "ADR-051")


@pytest.mark.parametrize(
    ("name", "expected"), [("idea", "ADR-004"), ("ADR-003-x", "ADR-004"), ("ADR-002-x", "ADR-002")]
)
def test_an_empty_file_gets_an_unused_number(project, name, expected):
    commit(project, artifact("ADR-003"))
    git(project, "switch", "main")
    workspace = from_disk(write(project, {f"adrs/{name}.md": ""}))
    assert (
        plan_template(
            workspace, workspace.files[f"adrs/{name}.md"], list_used_names(project / ".forgeplan")
        ).id
        == expected
    )


@pytest.mark.parametrize(
    ("title", "name"),
    [("CI/CD ../x", "ADR-001-ci-cd-x"), ("Кэш tiles", "ADR-001-tiles"), ("Кэш", "ADR-001-untitled")],
)
def test_a_file_is_named_as_forgeplan_names_it(tmp_path, title, name):
    cli(tmp_path, "new", "adr", title)
    assert from_disk(tmp_path).graph[f"adrs/{name}.md"].title == title
