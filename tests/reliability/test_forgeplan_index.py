"""Forgeplan's index follows our edits. FORGEPLAN_BINARY is the real program; some tests need it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from forgeplan_lsp.store import programs
from forgeplan_lsp.store.disk.index_update import Revision, plan_index_update
from tests.applying import apply_on_disk
from tests.editor_client import EDITING, Editor
from tests.support import posix_only, wait_for
from tests.workspaces import artifact, cli, from_disk, in_memory, pack, snapshot, write

pytestmark = posix_only
INDEX = {"lance/data": "rows"}
FILES = artifact("ADR-001", status="draft", tags="[maps]") | pack("EVID-001", "ADR-001")
ACTIVATE = ("activate", "ADR-001", "--force", "--json")
RECORDER = """#!{python}
import json, os, sys
if sys.argv[1] == "import":
    with open({log!r}, "a") as log:
        print(json.dumps([os.path.realpath(".forgeplan/lance"), json.load(open(sys.argv[2]))]), file=log)
sys.exit({status})
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a fake `forgeplan` on an otherwise empty PATH, and returns what it has imported."""
    folder, log = tmp_path / "bin", tmp_path / "imports"
    folder.mkdir()
    log.touch()
    monkeypatch.setenv("PATH", str(folder))

    def install(status=0):
        (folder / "forgeplan").write_text(RECORDER.format(python=sys.executable, log=str(log), status=status))
        (folder / "forgeplan").chmod(0o755)
        return lambda: [it for it in map(json.loads, log.read_text().splitlines()) if it[1]["artifacts"]]

    return install


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", FILES | INDEX)


def test_the_row_and_its_links_are_imported_into_the_real_index(project, install):
    imports = install()
    assert cli(project, *ACTIVATE).json["written"]
    [(index, payload)] = imports()
    assert index == str((project / ".forgeplan/lance").resolve())
    assert [(it["id"], it["status"], it["tags"]) for it in payload["artifacts"]] == [
        ("ADR-001", "active", ["maps"])
    ]
    assert payload["relations"] == [{"source": "EVID-001", "target": "ADR-001", "relation": "informs"}]


def test_retiring_an_artifact_does_not_replace_its_row():
    before, after = (in_memory(artifact("ADR-001", status=status)) for status in ("active", "deprecated"))
    revision = Revision(*before.artifacts(), *after.artifacts())
    assert plan_index_update(after, [revision]) == ([], [], [], {"ADR-001": "deprecated"})


@pytest.mark.parametrize("obstacle", ["not on PATH", "`forgeplan import` failed", "Restricted Mode"])
def test_an_edit_that_would_be_undone_is_refused_beforehand(project, install, monkeypatch, obstacle):
    if obstacle != "not on PATH":
        install(status=1)
    monkeypatch.setattr(programs, "_trusted", obstacle != "Restricted Mode")
    before = snapshot(project)
    assert obstacle in cli(project, *ACTIVATE).json["error"]
    assert snapshot(project) == before
    assert cli(project, "phase", "advance", "ADR-001", "--to", "code").status == 0


@pytest.mark.parametrize("marker", ["lance/CURRENT.json", "lance/artifacts.legacy-backup.lance"])
def test_the_newer_layout_is_left_alone(project, install, marker):
    imports = install()
    result = cli(write(project, {marker: ""}), *ACTIVATE).json
    assert result["written"] and not any("index" in it for it in result["warnings"])
    assert imports() == []


def test_the_editor_imports_what_it_saves_and_not_what_others_write(project, install):
    imports, path = install(), "adrs/ADR-001.md"
    with Editor(project) as editor:
        editor.open(path)
        editor.settle()
        write(project, pack("EVID-001", "ADR-001", status="deprecated"))
        text = FILES[path].replace("draft", "active")
        editor.change(path, text)
        editor.settle()
        assert imports() == []
        write(project, {path: text})
        editor.report_on_disk(path, "evidence/EVID-001.md")
        editor.settle()
        editor.process.stdin.close()  # an update that has begun outlives the editor
        editor.process.wait()
    assert [[row["id"] for row in payload["artifacts"]] for _, payload in imports()] == [["ADR-001"]]


def test_an_edit_that_the_editor_applies_is_imported(project, install):
    imports = install()
    with Editor(project, capabilities=EDITING) as editor:
        editor.on_edit = apply_on_disk
        editor.command("activate", id="ADR-001", force=True)
        assert editor.sent("workspace/applyEdit")
        [(_, payload)] = wait_for(imports)
    assert [(row["id"], row["status"]) for row in payload["artifacts"]] == [("ADR-001", "active")]


def test_a_rename_with_f2_is_imported_once_it_is_on_disk(project, install):
    imports = install()
    with Editor(project, capabilities=EDITING) as editor:
        edit = editor.ask(
            "rename", "adrs/ADR-001.md", position={"line": 1, "character": 6}, newName="ADR-009"
        )
        assert imports() == []
        apply_on_disk(edit)
        link = {"source": "EVID-001", "target": "ADR-009", "relation": "informs"}
        wait_for(lambda: any(link in payload["relations"] for _, payload in imports()))
    ids = {row["id"] for _, payload in imports() for row in payload["artifacts"]}
    assert "ADR-009" in ids and "ADR-001" not in ids


@pytest.fixture
def forgeplan(tmp_path, monkeypatch):
    """Runs the real program in a workspace that it made and indexed itself."""
    if not (binary := os.environ.get("FORGEPLAN_BINARY")):
        pytest.skip("FORGEPLAN_BINARY does not name a Forgeplan binary")
    monkeypatch.setenv("PATH", f"{Path(binary).parent}{os.pathsep}{os.environ['PATH']}")

    def run(*arguments):
        return subprocess.run([binary, *arguments], cwd=tmp_path, check=True, capture_output=True).stdout

    run("init", "-y")
    for kind, title in [("adr", "Tiles"), ("adr", "Routing"), ("note", "Ideas"), ("evidence", "Trial")]:
        run("new", kind, title)
    run("link", "EVID-001", "ADR-001", "--relation", "informs")
    run("tag", "ADR-001", "maps")
    return run


def frontmatter(folder):
    return {
        it.id: (it.status, it.tags, it.valid_until, sorted((link.target, link.relation) for link in it.links))
        for it in from_disk(folder).artifacts()
    }


@pytest.mark.parametrize(
    "edits",
    [
        ["activate ADR-001 --force"],
        ["activate ADR-001 --force", "deprecate ADR-001 --reason Unused"],
        ["deprecate ADR-001 --reason Rejected"],
        ["activate ADR-001 --force", "supersede ADR-001 --by ADR-002"],
        ["renew ADR-001 --until 2099-01-01 --reason Checked"],
        ["link ADR-001 ADR-002 --relation depends_on"],
        ["unlink EVID-001 ADR-001"],
        ["new evidence Retrial --link informs:ADR-001", "supersede EVID-001 --by EVID-002"],
        ["rename ADR-001 ADR-009"],
    ],
    ids=lambda edits: edits[-1],
)
def test_the_real_binary_leaves_our_edits_in_place(tmp_path, forgeplan, edits):
    for edit in edits:
        assert cli(tmp_path, *edit.split(), "--json").json["written"]
    ours = frontmatter(tmp_path)
    assert {it["id"] for it in json.loads(forgeplan("list", "--json"))} == set(ours)
    for name in ours.keys() - {"NOTE-001"}:  # it rewrites both ends of a link from its index
        forgeplan("link", "NOTE-001", name, "--relation", "informs")
    assert frontmatter(tmp_path) | {"NOTE-001": None} == ours | {"NOTE-001": None}


CHECKS = """checks:
- test: tests/a.py::test_x[1-2]*
- file: "**/*.json"
  contains: '"strict": true'
- {file: app.py, lacks: 1.10}
- file: app.py
  lacks: |
    from 'pg'
    # é
"""


def add_checked_pack(folder, checks):
    body = "## Structured Fields\n\nverdict: supports\ncongruence_level: 3\nevidence_type: test\n"
    [path] = folder.glob(".forgeplan/evidence/*.md")
    header = path.read_text().split("---\n")[1]
    path.write_text(f"---\n{header}{checks}---\n\n{body}", encoding="utf-8")


def test_the_real_binary_keeps_checks_through_its_own_edits(tmp_path, forgeplan):
    def declared():
        [found] = from_disk(tmp_path).packs_with_checks()
        return found.checks, found.declared.checked_at, found.declared.checked_commit

    add_checked_pack(tmp_path, f"{CHECKS}checked_at: 2026-05-01\nchecked_commit: {'0a' * 20}\n")
    cli(tmp_path, "lint", "--fix")  # quotes 1.10
    ours = declared()
    assert [check.lacks for check in ours[0]] == ["", "", "1.10", "from 'pg'\n# é"]
    edits = ("tag EVID-001 maps", "link EVID-001 ADR-002 --relation informs", "activate EVID-001 --force")
    for edit in (*edits, "update EVID-001 --depth deep", "unlink EVID-001 ADR-002", "reindex"):
        forgeplan(*edit.split())
        assert (edit, declared()) == (edit, ours)
    forgeplan("update", "EVID-001", "--title", "Retrial")  # the exception in docs/evidence.md
    assert from_disk(tmp_path).packs_with_checks() == []


def test_the_real_binary_scores_a_recorded_failure_and_its_recovery_as_we_do(tmp_path, forgeplan):
    add_checked_pack(tmp_path, "checks:\n- {file: app.py, lacks: 'verdict: refutes'}\n")
    forgeplan("activate", "EVID-001", "--force")
    for source, r_eff in [("verdict: refutes", 0.1), ("fixed", 1)]:
        (tmp_path / "app.py").write_text(source)
        assert cli(tmp_path, "verify", "--record", "--json").json["written"]
        forgeplan("tag", "EVID-001", f"score-{r_eff}")  # rewrites the file from its index
        ours = cli(tmp_path, "fpf", "check", "ADR-001", "--json").json["artifact"]["r_eff"]
        assert ours == json.loads(forgeplan("score", "ADR-001", "--json"))["r_eff"] == r_eff


def test_the_real_binary_keeps_a_stale_artifact_stale(tmp_path, forgeplan):
    forgeplan("update", "EVID-001", "--status", "stale")
    assert cli(tmp_path, "unlink", "EVID-001", "ADR-001").status == 0
    forgeplan("link", "NOTE-001", "EVID-001", "--relation", "informs")
    assert frontmatter(tmp_path)["EVID-001"] == ("stale", (), None, [])


def test_an_artifact_that_the_real_index_lacks_can_be_retired_and_renamed(tmp_path, forgeplan):
    write(tmp_path, artifact("RFC-001", status="active") | artifact("RFC-002"))
    for edit in ("deprecate RFC-001 --reason Unused", "rename RFC-002 RFC-003"):
        result = cli(tmp_path, *edit.split(), "--json").json
        assert result["written"] and not any("index" in warning for warning in result["warnings"])
