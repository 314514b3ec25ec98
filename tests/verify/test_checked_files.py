"""The checks that a source file is under, and the files that a pack without checks cites."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.features.authoring.new.pack_results import plan_add_file_checks
from forgeplan_lsp.features.verify.loading.cited_files import select_checkable
from forgeplan_lsp.store.disk.sources import Sources
from tests.editor_client import Editor, uri_of
from tests.gate.test_checks import FIELDS, NO_PG, PROVEN, STRICT, checked
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, path_of, write

CITED = (
    "Read `src/a.py:12`, `src/b.py`, `src/never.py`, `src`, `out.log` and `../x`.\n\n```\n`src/c.py`\n```\n"
)
SOURCES = {f"../src/{name}.py": "" for name in "abc"} | {"../.gitignore": "*.log\n", "../out.log": ""}
CITING = artifact("SPEC-001") | SOURCES | pack("EVID-001", "SPEC-001", body=FIELDS + CITED)


def test_decisions_lists_the_checks_of_a_file(tmp_path):
    retired = checked(NO_PG, name="EVID-002", status="deprecated")
    write(tmp_path, PROVEN | retired | checked(STRICT, NO_PG, {"test": "tests/test_a.py::test_*"}))
    files = cli(tmp_path, "decisions", "src/new.ts", "tests/test_a.py", "README.md", "--json").json["files"]
    assert [file.get("check_count") for file in files] == [1, 1, None]
    (row,) = files[0]["checks"]
    assert (row["id"], row["check"], row["evidence_for"]) == ("EVID-001", NO_PG, ["SPEC-001"])
    assert "src/** lacks 'import pg'" in cli(tmp_path, "decisions", "src/new.ts").out


def test_verify_notes_cited_files_that_are_gone(tmp_path):
    assert cli(write(tmp_path, CITING), "verify", "--json").json["notes"] == []
    commit(branched(tmp_path, {}), {"../src/a.py": None, "../src/c.py": None, "../out.log": None})
    run = cli(tmp_path, "verify", "--json")
    assert [(note["id"], note["gone"]) for note in run.json["notes"]] == [("EVID-001", ["src/a.py"])]
    assert run.status == 0
    assert "src/a.py" in cli(tmp_path, "verify", "SPEC-001").out


def test_a_code_action_turns_cited_files_into_checks(tmp_path):
    uri = uri_of(branched(tmp_path, CITING) / ".forgeplan" / path_of("EVID-001"))
    start = {"line": 1, "character": 0}
    with Editor(tmp_path) as editor:
        editor.request("forgeplan/ready")
        actions = editor.request(
            "textDocument/codeAction",
            textDocument={"uri": uri},
            range={"start": start, "end": start},
            context={"diagnostics": []},
        )
    (action,) = (action for action in actions if action["title"] == "Add checks for 2 cited files")
    assert repr('checks:\n- file: "src/a.py"\n- file: "src/b.py"\n') in repr(action["edit"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_cited_files_are_followed_through_links_and_submodules(tmp_path):
    branched(tmp_path, CITING)
    (tmp_path / "lib").mkdir()
    commit(branched(tmp_path / "lib", {}), {"../inner.py": ""})
    git(tmp_path, "add", "lib")
    (tmp_path / "listed").symlink_to("src/c.py")
    (tmp_path / "ignored").symlink_to("out.log")
    cited = ["src/a.py", "listed", "lib/inner.py", "ignored", "out.log"]
    assert select_checkable(Sources(tmp_path / ".forgeplan"), cited) == cited[:3]


@given(
    paths=st.lists(st.text("ab/.#:'[]@é1", min_size=1).map("x{}".format), min_size=1, max_size=3),
    line_end=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_adding_checks_changes_nothing_else(paths, line_end, mark):
    path = path_of("EVID-001")
    before = (mark + CITING[path].replace("\n", line_end)).encode()
    after = plan_add_file_checks(parse_file(path, before), paths).files[0].after
    assert [check.file for check in parse_file(path, after).checks] == paths
    kept = (line for line in after.splitlines(True) if not line.startswith((b"checks:", b"- file:")))
    assert b"".join(kept) == before
