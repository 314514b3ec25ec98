from tests.histories import commit, git
from tests.workspaces import artifact, cli, from_disk, pack, snapshot, write


def test_mentions_are_renamed_and_code_blocks_are_not(tmp_path):
    renamed = "PRD-001, prd-1, `PRD-001`, _PRD-001_, PRD-001-based, [it](../prds/PRD-001-maps.md)"
    kept = "PRD-0010 XPRD-001 PRD-001@other prd-001-maps feat/prd-001-x PRD-001/002"
    kept += " https://example.org/PRD-001\n```\nPRD-001\n```\n"
    files = {
        "prds/PRD-001-maps.md": "---\nid: PRD-001\nslug: prd-001-maps\ntitle: Maps\n---\n# PRD-001: Maps\n"
    }
    files |= artifact(
        "RFC-001", "refines prd-001-maps", "informs 'prd-1'", prd="PRD-001", body=f"{renamed}\n{kept}"
    )
    write(tmp_path, files)
    cli(tmp_path, "phase", "advance", "PRD-001", "--to", "code", "--reason", "PRD-001 began")
    (tmp_path / "main.py").write_text("# PRD-001, and PRD-001 again; not PRD-0012\n")
    git(tmp_path, "init", "-q")
    result = cli(tmp_path, "rename", "PRD-001", "prd-42", "--json").json

    now = {path: raw.decode() for path, raw in snapshot(tmp_path / ".forgeplan").items()}
    assert (
        now["prds/PRD-042-maps.md"]
        == "---\nid: PRD-042\nslug: prd-001-maps\ntitle: Maps\n---\n# PRD-042: Maps\n"
    )
    body = "PRD-042, PRD-042, `PRD-042`, _PRD-042_, PRD-042-based, [it](../prds/PRD-042-maps.md)"
    expected = artifact(
        "RFC-001", "refines prd-001-maps", "informs 'PRD-042'", prd="PRD-042", body=f"{body}\n{kept}"
    )
    assert now["rfcs/RFC-001.md"] == expected["rfcs/RFC-001.md"]
    assert (
        cli(tmp_path, "phase", "show", "PRD-042", "--json").json["history"][-1]["reason"] == "PRD-001 began"
    )
    assert len(now) == 3
    warnings = " ".join(result["warnings"])
    assert "PRD-001 was not changed in a code block: .forgeplan/rfcs/RFC-001.md:14." in warnings
    assert "PRD-001 was not changed in a range or shorthand: .forgeplan/rfcs/RFC-001.md:12." in warnings
    assert "PRD-001 was not changed in a file that is not an artifact: main.py:1." in warnings


def test_a_file_named_after_a_title_that_changes_follows_it(tmp_path):
    cli(tmp_path, "new", "prd", "Maps")
    cli(tmp_path, "new", "evidence", "Trial of PRD-001")
    write(tmp_path, artifact("ADR-001", body="[x](../evidence/EVID-001-trial-of-prd-001.md)"))
    cli(tmp_path, "rename", "PRD-001", "PRD-002")
    graph = from_disk(tmp_path).graph
    assert graph.resolve("EVID-001")[0].path == "evidence/EVID-001-trial-of-prd-002.md"
    assert graph.resolve("ADR-001")[0].body == "[x](../evidence/EVID-001-trial-of-prd-002.md)"


def test_after_a_collision_only_the_links_that_came_with_the_file_move(tmp_path):
    [twin] = artifact("PRD-002", body="# PRD-002").values()
    git(tmp_path, "init", "-q", "-b", "main")
    commit(tmp_path, artifact("PRD-001"))
    git(tmp_path, "switch", "-qc", "theirs")
    commit(tmp_path, {"prds/PRD-002-theirs.md": twin} | pack("EVID-001", "PRD-002"))
    commit(tmp_path, pack("EVID-002", "PRD-002"))
    git(tmp_path, "switch", "-q", "main")
    commit(tmp_path, {"prds/PRD-002-ours.md": twin} | pack("EVID-003", "PRD-002"))
    git(tmp_path, "merge", "-q", "--no-edit", "theirs")
    commit(tmp_path, pack("EVID-004", "PRD-002"))

    assert "more than one file" in cli(tmp_path, "rename", "PRD-002", "PRD-003").err
    result = cli(tmp_path, "rename", ".forgeplan/prds/PRD-002-theirs.md", "PRD-003", "--json").json
    graph = from_disk(tmp_path).graph
    assert sorted(graph.neighbours("prds/PRD-003-theirs.md")) == [
        "evidence/EVID-001.md",
        "evidence/EVID-002.md",
    ]
    assert graph["prds/PRD-002-ours.md"].raw.decode() == twin
    assert result["warnings"][0].endswith("evidence/EVID-003.md:5, .forgeplan/evidence/EVID-004.md:5.")


def test_without_git_no_link_of_a_shared_id_moves(tmp_path):
    write(
        tmp_path,
        artifact("PRD-001") | {"prds/other.md": "---\nid: PRD-001\n---\n"} | pack("EVID-001", "PRD-001"),
    )
    result = cli(tmp_path, "rename", "prds/other.md", "PRD-002", "--json").json
    assert (result["files"], "EVID-001.md:5" in result["warnings"][0]) == (
        [{"path": "prds/other.md", "action": "edit"}],
        True,
    )
