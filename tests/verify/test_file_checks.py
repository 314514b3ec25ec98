"""Which files a check matches, and what it finds in them."""

import json
import os
import subprocess

import pytest

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.file_checks import evaluate_file_check
from forgeplan_lsp.features.verify.loading.committed_sources import CommittedSources
from forgeplan_lsp.features.verify.loading.working_tree import list_files
from forgeplan_lsp.store import programs
from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.git.repository import repository_of
from tests.editor_client import COMMAND
from tests.histories import branched, commit, git
from tests.support import needs_symlinks, posix_only
from tests.workspaces import cli, encoded, pack, write


@pytest.fixture
def project(tmp_path):
    return branched(tmp_path / "project", {})


def put(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(encoded(content))


def verified(folder, **check):
    write(folder, pack("EVID-001", checks=json.dumps([check])))
    return cli(folder, "verify", "--json").json["packs"][0]["checks"][0]


def outcome(folder, **check):
    return verified(folder, **check)["result"]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ({"file": "src/a.py"}, ("pass", "src/a.py", None)),
        ({"file": "src"}, ("pass", "src/a.py", None)),
        ({"file": "src\\a.py"}, ("pass", "src/a.py", None)),
        ({"file": "src/c.py"}, ("fail", None, None)),
        ({"file": "src/**/*.py", "contains": "import pg"}, ("pass", "src/db/b.py", 2)),
        ({"file": "src/*.py", "contains": "import pg"}, ("fail", "src/a.py", None)),
        ({"file": "src/**", "lacks": "import  pg"}, ("fail", "src/db/b.py", 2)),
        ({"file": "src/**", "lacks": "IMPORT"}, ("pass", None, None)),
        ({"file": "src/**", "lacks": "imp.rt"}, ("pass", None, None)),
        ({"file": "lib/**", "lacks": "import"}, ("fail", None, None)),
        ({"file": "src/a.py", "contains": "var "}, ("pass", "src/a.py", 2)),
        ({"file": "src/a.py", "contains": " able"}, ("fail", "src/a.py", None)),
        ({"file": "**/*.md", "contains": "only in the pack"}, ("fail", None, None)),
        ({"file": ".forgeplan/evidence/*.md"}, ("pass", ".forgeplan/evidence/EVID-001.md", None)),
    ],
)
def test_results_name_the_file_and_line(project, check, expected):
    put(
        project,
        {"src/a.py": "variable\nvar\n", "src/db/b.py": "x\nimport\n\t pg\n", "src-old/c.py": "IMPORT"},
    )
    found = verified(project, **check)
    assert (found["result"], found.get("file"), found.get("line")) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_result(project, encoding, line_end):
    put(project, {"a.txt": line_end.join(["one", "", "café", "noir"]).encode(encoding)})
    found = verified(project, file="a.txt", lacks="café noir")
    assert (found["result"], found["line"]) == ("fail", 3)


def test_a_legacy_encoding_is_searched_only_for_ascii_text(project):
    put(project, {"a.txt": "café noir".encode("latin-1")})
    assert [outcome(project, file="a.txt", lacks=text) for text in ("noir", "café")] == ["fail", "unknown"]


def test_ignored_deleted_and_outside_files_never_match(project):
    put(project, {".gitignore": ".env\n", ".env": "KEY", "gone.py": "KEY", "../beside.txt": "KEY"})
    commit(project)
    (project / "gone.py").unlink()
    for file in (".env", "gone.py", "*", "../beside.txt", str(project.parent / "beside.txt"), ".git/config"):
        found = verified(project, file=file, contains="KEY" if file == "*" else "e")
        assert found["result"] == "fail"
        assert file == "*" or "file" not in found


@needs_symlinks
def test_a_link_matches_only_if_its_target_would(project):
    put(project, {".gitignore": ".env\n", ".env": "KEY", "real": "KEY", "dir/a": "", "../out/a": "KEY"})
    commit(project)
    (project / "dir/a").unlink()
    (project / "dir").rmdir()
    links = {"inside": "real", "ignored": ".env", "outside": "../out/a", "dir": "../out", "loop": "loop"}
    for name, target in links.items():
        (project / name).symlink_to(target)
    names = ("inside", "ignored", "outside", "dir/a", "loop")
    assert [name for name in names if outcome(project, file=name) == "pass"] == ["inside"]


@posix_only
def test_a_fifo_is_not_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert outcome(tmp_path, file="pipe", lacks="x") == "fail"


@posix_only
def test_a_file_name_matches_in_an_ascii_locale(project):
    put(write(project, pack("EVID-001", checks="[{file: café.py, contains: x}]")), {"café.py": "x"})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "verify", "--json"], cwd=project, env=os.environ | locale, capture_output=True, check=True
    )
    assert json.loads(done.stdout)["packs"][0]["result"] == "pass"


def test_files_are_found_without_a_repository(tmp_path):
    put(tmp_path, {"src/a.py": "x"})
    assert outcome(tmp_path, file="src/*.py", contains="x") == "pass"


def test_a_file_that_was_not_read_is_never_a_pass(project):
    put(project, {"src/a": bytes(limits.CHECKED_FILE_BYTES + 1), "src/b": "found"})
    assert outcome(project, file="src/*", lacks="other") == "unknown"
    assert outcome(project, file="src/*", contains="other") == "unknown"
    assert outcome(project, file="src/*", lacks="found") == "fail"
    assert outcome(project, file="src/*", contains="found") == "pass"


@pytest.mark.parametrize("limit", ["CHECKED_FILES", "CHECKED_BYTES"])
def test_too_many_files_or_bytes_are_unknown(project, monkeypatch, limit):
    put(project, {f"src/{name}": "word" for name in "abc"})
    monkeypatch.setattr(limits, limit, 2)
    assert outcome(project, file="src/*", lacks="x") == "unknown"
    assert outcome(project, file="src/*") == "pass"


def test_a_file_outside_a_sparse_checkout_exists_but_is_not_searched(project):
    put(project, {"src/a": "text"})
    commit(project)
    git(project, "sparse-checkout", "set", ".forgeplan")
    assert (outcome(project, file="src/a"), outcome(project, file="src/a", lacks="x")) == ("pass", "unknown")


def test_a_submodule_is_searched_only_while_it_is_checked_out(project):
    library = project / "lib"
    put(project, {"lib/a.py": "bad", "b.py": "good"})
    git(library, "init")
    commit(library)
    commit(project)
    assert verified(project, file="**/*.py", lacks="bad")["file"] == "lib/a.py"
    library.rename(project.parent / "moved")
    library.mkdir()
    assert outcome(project, file="**/*.py", lacks="bad") == outcome(project, file="lib/a.py") == "unknown"
    assert outcome(project, file="*.py", lacks="bad") == "pass"


def test_without_git_the_ignored_files_are_not_known(project, monkeypatch):
    put(project, {"a.py": "x"})
    monkeypatch.setattr(programs, "find_program", lambda name: None)
    assert outcome(project, file="a.py") == "unknown"


@pytest.mark.parametrize("has_git", [True, False])
def test_no_folder_is_left_out_because_of_its_name(tmp_path, has_git):
    project = branched(tmp_path / "project", {}) if has_git else tmp_path
    names = ["vendor", "target", "node_modules", "build", ".github", "venv", "fixtures", "__pycache__"]
    put(project, {f"src/{name}/a.py": f"in {name}" for name in names})
    for name in names:
        assert verified(project, file="**/*.py", lacks=f"in {name}")["file"] == f"src/{name}/a.py"
    check = Check(file="src/**/*.py")
    assert evaluate_file_check(check, list_files(Sources(project / ".forgeplan"))).matched == len(names)
    if has_git:
        commit(project)
        assert evaluate_file_check(check, CommittedSources(repository_of(project), "HEAD")).matched == len(
            names
        )


@pytest.mark.parametrize("pattern", ["*.{ts, tsx}", "*.{ tsx , ts }", "*.{js, t{s, sx} }", "{a, b}.tsx"])
def test_spaces_around_a_choice_are_ignored(project, pattern):
    put(project, {"a.ts": "good", "b.tsx": "bad"})
    assert verified(project, file=pattern, lacks="bad")["file"] == "b.tsx"


def test_other_spaces_are_part_of_a_name(project):
    put(project, {"{{ name }}/a, b.ts": ""})
    assert outcome(project, file="{{ name }}/a, b.{ts, tsx}") == "pass"
