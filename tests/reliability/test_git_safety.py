"""A repository cannot make the tool run a program, and git settings do not change results."""

import os
import shutil

import pytest

from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.programs import find_program
from tests.editor_client import Editor
from tests.histories import branched, commit, git
from tests.support import needs_symlinks, posix_only, require_tool
from tests.workspaces import artifact, cli, pack, write

ADR = artifact("ADR-001", body="## Affected Files\n\n- src/**\n")
QUESTIONS = (
    "lint --since main --gate --json",
    "lint --since main --format markdown",
    "history ADR-001 --json",
    "drift --json",
    "rename .forgeplan/prds/PRD-002-theirs.md PRD-003 --dry-run --json",
)


def busy(top, folder="app"):
    """A history with a merge, changed code, a flipped verdict and two files that share an id."""
    project, [twin] = top / folder, artifact("PRD-002").values()
    write(project, ADR | pack("EVID-001", "ADR-001", verdict="refutes"))
    git(top, "init", "-b", "main")
    commit(project, message="Début", date="2026-01-01")
    git(top, "switch", "-c", "theirs")
    theirs = {"prds/PRD-002-theirs.md": twin} | pack("EVID-002", "PRD-002")
    commit(project, theirs | pack("EVID-001", "ADR-001", verdict="weakens"), date="2026-01-02")
    git(top, "switch", "main")
    commit(project, {"prds/PRD-002-ours.md": twin}, date="2026-01-03")
    git(top, "merge", "--no-edit", "theirs", date="2026-01-04")
    git(top, "switch", "-c", "work")
    (top / "src").mkdir()
    (top / "src/a.py").write_text("# PRD-002\n")
    commit(project, pack("EVID-001", "ADR-001"), date="2026-01-05")
    return project


def answers(project):
    return [cli(project, *question.split()) for question in QUESTIONS]


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def naming_programs(program):
    return f"""
[core]
  fsmonitor = {program}
  pager = {program}
[filter "Any.name"]
  clean = {program}
  smudge = {program}
  required = true
[filter "long"]
  process = {program}
[diff]
  external = {program}
[diff "any"]
  textconv = {program}
  command = {program}
[remote "origin"]
  url = .
  promisor = true
  uploadpack = {program}
"""


ATTRIBUTES = "* filter=Any.name diff=any\n*.py filter=long\n"


def pose_as_repository(folder, config):
    for name in ("objects", "refs"):
        (folder / name).mkdir()
        (folder / name / "keep").touch()
    (folder / "HEAD").write_text("1" * 40 + "\n")
    (folder / "config").write_text("[core]\n  repositoryformatversion = 0\n" + config)


@posix_only
@pytest.mark.parametrize("folder", ["app", "app/.forgeplan"])
@pytest.mark.parametrize("worktree", ["", "  bare = false\n  worktree = .\n", "  worktree = ..\n"])
def test_committed_files_are_not_treated_as_a_repository(tmp_path, folder, worktree):
    project, trace = busy(tmp_path / "clone"), tmp_path / "trace"
    expected = answers(project)
    program = script(tmp_path / "program", f": > '{trace}'")
    pose_as_repository(tmp_path / "clone" / folder, worktree + naming_programs(program))
    commit(tmp_path / "clone")
    assert answers(project) == expected
    assert not trace.exists()


@pytest.mark.parametrize("git_folder", [None, ".git"])
def test_such_files_alone_are_not_a_repository(tmp_path, git_folder):
    require_tool("git")
    pose_as_repository(write(tmp_path, ADR), "  bare = false\n  worktree = .\n")
    if git_folder:
        (tmp_path / git_folder).mkdir()
        (tmp_path / git_folder / "HEAD").touch()
    cause = "git cannot read this project: not a git" if git_folder else "not in a git repository"
    assert cause in cli(tmp_path, "history", "ADR-001").err


@posix_only
def test_no_program_from_the_real_config_is_run(tmp_path):
    top, trace = tmp_path / "clone", tmp_path / "trace"
    project = busy(top)
    expected = answers(project)
    with (top / ".git/config").open("a") as config:
        config.write(naming_programs(script(tmp_path / "program", f": > '{trace}'")))
    (top / ".git/info/attributes").write_text(ATTRIBUTES)
    for file in (top / "src/a.py", *project.rglob("*.md")):
        os.utime(file, (1, 1))  # so that git has to read it again
    assert answers(project) == expected
    assert not trace.exists()


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    project = busy(tmp_path_factory.mktemp("settings"))
    return project, answers(project)


def test_the_compared_results_are_not_empty(answered):
    gate, report, history, drift, rename = answered[1]
    assert "unearned-lift" in gate.out
    assert "src/a.py" in report.out
    assert [it["r_eff"] for it in history.json["points"]] == [0, 0.5, 1]
    assert [it["commits"] for it in drift.json["artifacts"]] == [1]
    assert "evidence/EVID-002.md" in [it["path"] for it in rename.json["files"]]
    assert "a.py" in rename.out


@pytest.mark.parametrize(
    "settings",
    [
        "log.diffMerges=off",
        "submodule.recurse=true",
        "i18n.logOutputEncoding=UTF-16",
        "blame.ignoreRevsFile=missing",
        "diff.orderFile=missing",
        "log.showRoot=false log.follow=true diff.relative=true diff.renames=copies format.pretty=oneline",
        "color.ui=always grep.lineNumber=true grep.column=true status.branch=true core.abbrev=4",
    ],
)
def test_a_setting_changes_no_answer(answered, settings, tmp_path, monkeypatch):
    for setting in settings.split():
        git(tmp_path, "config", "--file", ".gitconfig", *setting.split("="))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert answers(answered[0]) == answered[1]


@pytest.mark.parametrize("variable", ["GIT_LITERAL_PATHSPECS", "GIT_ICASE_PATHSPECS"])
def test_a_variable_changes_no_answer(answered, variable, monkeypatch):
    monkeypatch.setenv(variable, "1")
    assert answers(answered[0]) == answered[1]


@posix_only
def test_an_old_git_is_reported(tmp_path, monkeypatch):
    project = branched(tmp_path / "app", ADR)
    script(tmp_path / "git", "echo git version 2.25.1")
    monkeypatch.setenv("PATH", str(tmp_path))
    error = cli(project, "drift").err
    assert "git 2.25 is too old" in error
    assert "Install git 2.30 or later" in error


@posix_only
@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_no_program_is_taken_from_the_current_folder(tmp_path, monkeypatch, entry):
    real, project = shutil.which("git"), branched(tmp_path, ADR)
    (project / "bin").mkdir()
    script(project / entry / "git", "exit 1")
    monkeypatch.setenv("PATH", entry + os.pathsep + os.environ["PATH"])
    monkeypatch.chdir(project)
    assert find_program("git") == real
    assert cli(project, "drift").status == 0


@posix_only
@pytest.mark.parametrize("trusted", [True, False])
def test_git_is_run_only_in_a_trusted_workspace(tmp_path, trusted):
    project, trace = busy(tmp_path / "clone"), tmp_path / "trace"
    script(tmp_path / "git", f": > '{trace}'\nexec '{shutil.which('git')}' \"$@\"")
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    with Editor(project, options={"trusted": trusted}, env=environment) as editor:
        editor.open("adrs/ADR-001.md")
        for name, argument in (("changes", {}), ("drift", {}), ("history", {"id": "ADR-001"})):
            assert ("Restricted Mode" in str(editor.command(name, **argument))) != trusted
        assert editor.command("governed", id="ADR-001")["patterns"][0]["files"] == ["src/a.py"]
    assert trace.exists() == trusted


@needs_symlinks
def test_source_files_behind_a_link_out_of_the_repository_are_not_read(tmp_path):
    project = branched(tmp_path / "clone", ADR)
    for file in (tmp_path / "secret.py", project / "own.py"):
        file.write_text("# ADR-001")
    links = {"file.py": "../secret.py", "up": "..", "settings": ".git/config", "inside.py": "own.py"}
    for name, target in links.items():
        (project / name).symlink_to(target)
    paths = ("file.py", "up/secret.py", "settings", "inside.py")
    assert [Sources(project / ".forgeplan").text(it).value for it in paths] == ["", "", "", "# ADR-001"]
