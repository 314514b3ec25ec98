import pytest

from tests.editor_client import Editor
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, path_of, write

ADR = path_of("ADR-001")
SOURCE = "# UTF-8, note-1, ADR-999 and ADR-002@other\n# 🙂 See ADR-3, and adr-004.\n"


def governing(name, *patterns, **keys):
    return artifact(name, body="## Affected Files\n\n" + "".join(f"- {it}\n" for it in patterns), **keys)


def put(project, path, text):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_bytes(text.encode())


@pytest.fixture
def project(tmp_path):
    files = governing("ADR-001", "src/**", "gone/old.py") | governing("ADR-002", "`src/db/x.py`, `a.py`")
    files |= artifact("ADR-003", "supersedes ADR-004", status="superseded") | artifact(
        "ADR-004", title="Cache"
    )
    put(tmp_path, "src/db/a.py", SOURCE)
    put(tmp_path, "src/blob.bin", "ADR-004\0")
    put(tmp_path, "src/out/built.py", "ADR-004")
    put(tmp_path, ".gitignore", "out/\n")
    return branched(tmp_path, files | artifact("NOTE-001") | pack("EVID-001", "ADR-001"), date="2026-01-01")


def test_specific_decisions_come_first_and_retired_ones_last(project):
    there, new = cli(project / "src", "decisions", "db/a.py", "new.py", "--json").json["files"]
    assert [(it["id"], it["via"], it["line"], it["successor"]) for it in there["decisions"]] == [
        ("ADR-002", "affected-files", 7, None),
        ("ADR-001", "affected-files", 7, None),
        ("ADR-004", "cited", 2, None),
        ("ADR-003", "cited", 2, "ADR-004"),
    ]
    assert (new["path"], [it["id"] for it in new["decisions"]]) == ("src/new.py", ["ADR-001"])
    assert "outside the repository" in cli(project, "decisions", "../x.py").err


def test_drift_counts_commits_since_the_newest_evidence(project):
    def drift():
        return [
            (it["id"], it["commits"], it["since"]) for it in cli(project, "drift", "--json").json["artifacts"]
        ]

    assert drift() == []
    for path in ("src/b.py", "src/c.py", "elsewhere.py"):
        put(project, path, "x")
        commit(project)
    git(project, "mv", ".forgeplan/evidence/EVID-001.md", ".forgeplan/evidence/EVID-001-moved.md")
    commit(project)
    assert drift() == [("ADR-001", 2, "2026-01-01")]
    write(project, pack("EVID-002", "ADR-001", title="Again"))
    assert drift() == []
    commit(project)
    assert drift() == []


def test_the_report_lists_the_decisions_whose_code_changed(project):
    put(project, "src/b.py", "x")
    commit(project)
    put(project, "other.py", "# ADR-004")
    report = cli(project, "lint", "--since", "main", "--format", "markdown").out
    assert report.partition("the changed code</summary>\n\n")[2].splitlines()[:-2] == [
        "- **ADR-001**  (EXPLOIT 1.00): src/b.py",
        "- **ADR-004** Cache (EXPLORE 0.00): other.py",
    ]


def at(line, character):
    return {"position": {"line": line, "character": character}}


def test_an_id_in_a_source_file_has_a_hover_and_a_definition(project):
    source = project / "src/db/a.py"
    with Editor(project) as editor:
        editor.request("forgeplan/ready")
        editor.open(source)
        assert [editor.ask("hover", source, **at(0, column)) for column in (4, 11, 19, 31)] == [None] * 4
        start = {"line": 0, "character": 0}
        editor.change(source, "\n", {"start": start, "end": start})
        hover = editor.ask("hover", source, **at(2, 10))
        assert "Its successor is ADR-004" in hover["contents"]["value"]
        assert hover["range"]["start"] == {"line": 2, "character": 9}
        assert [it["uri"] for it in editor.ask("definition", source, **at(2, 22))] == [
            editor.uri(path_of("ADR-004"))
        ]
        assert editor.diagnostics == {}
        editor.notify(
            "workspace/didChangeConfiguration", settings={"forgeplan": {"code": {"enabled": False}}}
        )
        editor.settle()
        assert editor.ask("hover", source, **at(2, 10)) is None


def test_affected_paths_have_links_and_completion_and_references_include_code(project):
    with Editor(project) as editor:
        editor.open(ADR)
        editor.wait_for(ADR, "affected-path-missing")
        assert [it["range"]["start"]["line"] for it in editor.shown(ADR) if it["code"].startswith("aff")] == [
            7
        ]
        assert [it["target"] for it in editor.ask("documentLink", ADR)] == [(project / "src").as_uri()]
        assert [it["label"] for it in editor.ask("completion", ADR, **at(6, 6))["items"]] == [
            "blob.bin",
            "db/",
        ]
        found = editor.ask(
            "references", path_of("ADR-004"), **at(1, 5), context={"includeDeclaration": False}
        )
        assert [it["uri"] for it in found] == [
            editor.uri(path_of("ADR-003")),
            (project / "src/db/a.py").as_uri(),
        ]
        put(project, "gone/old.py", "")
        editor.wait(lambda: "affected-path-missing" not in editor.codes(ADR))
