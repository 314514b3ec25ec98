"""The gate, history and drift in checkouts that are not plain, and across a move of the workspace."""

import os
import re
import shlex

import pytest

from tests.histories import branched, commit, git
from tests.support import needs_symlinks
from tests.workspaces import artifact, cli, pack, snapshot, write

ADR = artifact("ADR-001", body="## Affected Files\n\n- src/**\n")
REFUTED = ADR | pack("EVID-001", "ADR-001", verdict="refutes")
FLIPPED = pack("EVID-001", "ADR-001")
LOCAL = ("-c", "protocol.file.allow=always")


def gate(project, ref="main"):
    return cli(project, "lint", "--since", ref, "--gate")


def assert_blocked(run):
    assert run.status == 1
    assert "EVID-001 edited: verdict refutes -> supports" in run.out


def follow_advice(project, refused):
    assert (refused.status, refused.out) == (1, "")
    git(project, *LOCAL, *shlex.split(re.search("`git (.*?)`", refused.err)[1]))


def flipped_clone(tmp_path, *options):
    origin = branched(tmp_path / "origin", REFUTED)
    commit(origin, FLIPPED)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", *options, origin.as_uri(), "clone")
    return tmp_path / "clone"


def test_a_partial_clone_fetches_nothing_and_says_how_to_fix_it(tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    clone = flipped_clone(tmp_path, "--filter=blob:none")
    before = snapshot(clone)
    assert "partial clone" in cli(clone, "history", "ADR-001").err
    refused = gate(clone, "origin/main")
    assert snapshot(clone) == before
    follow_advice(clone, refused)
    assert_blocked(gate(clone, "origin/main"))


@pytest.mark.parametrize("kept", ["evidence", "adrs"])
def test_a_sparse_checkout_of_part_of_the_workspace_is_refused(tmp_path, kept):
    clone = flipped_clone(tmp_path)
    git(clone, "sparse-checkout", "set", "--cone", f".forgeplan/{kept}")
    assert "sparse checkout" in cli(clone, "drift").err
    follow_advice(clone, gate(clone, "origin/main"))
    assert_blocked(gate(clone, "origin/main"))


@pytest.fixture(params=[".forgeplan", ".forgeplan/evidence"])
def with_submodule(request, tmp_path):
    """The branch records a commit of the submodule that flips a verdict."""
    project, inner = write(tmp_path / "app", REFUTED), tmp_path / "inner"
    (project / request.param).rename(inner)
    git(inner, "init", "-b", "main")
    commit(inner)
    git(project, "init", "-b", "main")
    git(project, *LOCAL, "submodule", "add", inner, request.param)
    commit(project)
    git(project, "switch", "-c", "work")
    commit(write(project, FLIPPED) / request.param)
    commit(project)
    return project, project / request.param


def test_a_submodule_is_compared_with_the_commit_that_the_base_records(with_submodule):
    project, _ = with_submodule
    assert_blocked(gate(project))
    assert gate(project, "HEAD").status == 0
    assert "is a submodule" in cli(project, "drift").err


def test_a_submodule_at_another_commit_is_refused(with_submodule):
    project, submodule = with_submodule
    git(submodule, "checkout", "HEAD~")
    follow_advice(project, gate(project))
    assert_blocked(gate(project))


def test_a_submodule_that_is_not_checked_out_is_refused(with_submodule):
    project, _ = with_submodule
    git(project, "submodule", "deinit", "--all")
    follow_advice(project, gate(project))
    assert_blocked(gate(project))


def test_history_with_a_submodule_is_complete_or_refused(with_submodule):
    project, submodule = with_submodule
    run = cli(project, "history", "ADR-001", "--json")
    if submodule.name == ".forgeplan":
        assert [it["r_eff"] for it in run.json["points"]] == [0, 1]
    else:
        assert "is a submodule" in run.out + run.err


def test_a_squash_is_recognised_in_a_sha256_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    commit(branched(tmp_path, ADR), pack("EVID-010", "ADR-001"))
    git(tmp_path, "switch", "main")
    git(tmp_path, "merge", "--squash", "work")
    commit(tmp_path, message="Squashed")
    git(tmp_path, "switch", "work")
    assert len(commit(tmp_path, pack("EVID-010", "ADR-001", title="Reworded"))) == 64
    assert gate(tmp_path).status == 0


@pytest.mark.parametrize("places", [["app"], ["app", "apps/web"], ["app", "."]])
@pytest.mark.parametrize("is_committed", [True, False])
def test_history_and_drift_follow_a_moved_workspace(tmp_path, places, is_committed):
    def answers(project):
        return [cli(project, *it.split(), "--json").json for it in ("history ADR-001", "drift")]

    project = branched(tmp_path, REFUTED, date="2026-01-01")
    (project / "src").mkdir()
    (project / "src/a.py").touch()
    commit(project, FLIPPED, date="2026-01-02")
    history, drift = answers(project)
    assert (len(history["points"]), drift["count"]) == (2, 1)
    for place in places:
        commit(tmp_path)
        (tmp_path / place).mkdir(parents=True, exist_ok=True)
        git(tmp_path, "mv", project / ".forgeplan", tmp_path / place / ".forgeplan")
        project = tmp_path / place
    if is_committed:
        commit(project, pack("EVID-001", "ADR-001", notes="Rewritten as it moved. " * 50))
    assert answers(project) == [history, drift]


def test_an_artifact_taken_from_another_workspace_does_not_bring_its_history(tmp_path):
    write(tmp_path / "other", ADR | artifact("PRD-001"))
    branched(tmp_path, REFUTED, date="2026-01-01")
    git(tmp_path, "mv", "other/.forgeplan/prds", ".forgeplan/prds")
    commit(tmp_path, date="2026-01-02")
    for name, day in (("ADR-001", "2026-01-01"), ("PRD-001", "2026-01-02")):
        assert [it["date"] for it in cli(tmp_path, "history", name, "--json").json["points"]] == [day]


@needs_symlinks
@pytest.mark.parametrize(
    ("path", "target"),
    [("evidence", "../outside"), ("evidence/EVID-001.md", "../outside.md"), ("evidence/EVID-001.md", ".env")],
)
def test_a_link_that_the_disk_would_refuse_is_not_read_from_a_commit(tmp_path, path, target):
    project = write(tmp_path / "app", ADR | FLIPPED)
    link = project / ".forgeplan" / path
    link.rename(project / target)
    link.symlink_to(project / target)
    branched(project, {})
    assert cli(project, "lint", "--since", "main", "--json").json == []
    link.unlink()
    (project / target).rename(link)
    assert "ADR-001: EXPLORE 0.00 -> EXPLOIT 1.00" in cli(project, "lint", "--since", "main").out


def second_name(monkeypatch, alias, folder):
    """Gives the folder another path that is not a link, as macOS or a bind mount does. Git sees the first."""
    if alias.exists():  # this file system already ignores the difference
        return
    alias.parent.mkdir(exist_ok=True)
    alias.symlink_to(folder)
    lstat = os.lstat

    def lstat_through_alias(path, **options):
        return lstat(folder if os.fspath(path) == str(alias) else path, **options)

    monkeypatch.setattr(os, "lstat", lstat_through_alias)


def with_unearned_lift(top, project):
    write(project, artifact("PROB-001") | pack("EVID-001", "PROB-001", verdict="weakens"))
    git(top, "init", "-b", "main")
    commit(top)
    write(project, pack("EVID-001", "PROB-001"))


@needs_symlinks
@pytest.mark.parametrize(
    ("named", "opened", "below"),
    [
        ("Proj", "proj", ""),
        ("Proj", "proj", "app"),
        ("Proj/App", "Proj/app", ""),
        ("Proj/caf\u00e9", "Proj/cafe\u0301", "app"),
        ("Proj", "mnt/work", "app"),
        ("Proj/app", "Proj/mnt/work", ""),
    ],
    ids=["case", "case above", "case of a subfolder", "normalization", "a mount", "a mount inside"],
)
def test_a_workspace_under_another_path_is_compared_with_its_base(
    tmp_path, monkeypatch, named, opened, below
):
    with_unearned_lift(tmp_path / "Proj", tmp_path / named / below)
    second_name(monkeypatch, tmp_path / opened, tmp_path / named)
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--workspace", tmp_path / opened / below)
    assert run.status == 1 and "unearned-lift" in run.out


def test_a_workspace_that_is_not_in_gits_working_tree_is_refused(tmp_path):
    project, elsewhere = tmp_path / "project", tmp_path / "elsewhere"
    with_unearned_lift(project, project)
    elsewhere.mkdir()
    git(project, "config", "core.worktree", str(elsewhere))
    run = cli(project, "lint", "--since", "main", "--gate")
    assert run.status != 0 and "cannot be placed" in run.err
