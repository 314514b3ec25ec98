"""Keys, shared ids, supersedes links, cycles, and the summaries of retired artifacts and packs."""

import pytest

from tests.editor_client import Editor
from tests.workspaces import artifact, check, cli, pack, path_of, problems, snapshot, write

CACHE, EXPORT = f"adr-cache-k{'1' * 32}", f"adr-export-k{'2' * 32}"


def keyed(key, **keys):
    return {f"adrs/{key}.md": artifact("ADR-001", slug=key, **keys)[path_of("ADR-001")]}


SHARING = keyed(CACHE) | keyed(EXPORT)


def shown(files, name):
    return {it.code: it for it in problems(files, path_of(name))}


def lint(folder):
    return [(it["code"], it["message"]) for it in cli(folder, "lint", "--json").json]


def test_a_slug_in_a_second_block_identifies_the_artifact():
    files = artifact("ADR-001", body="\n---\ntitle: not: yaml\nslug: 'adr-cache'\n---\n# Cache")
    files |= pack("EVID-001", "adr-cache", level=2) | {"state/adr-cache.yaml": "current_phase: test"}
    result = check(files, "adr-cache")
    assert (result["artifact"]["r_eff"], result["phase"]) == (0.9, "test")


def test_artifacts_with_keys_may_share_a_number(tmp_path):
    write(tmp_path, SHARING | pack("EVID-001", CACHE))
    assert not {"duplicate-id", "file-name"} & {code for code, message in lint(tmp_path) if "adr" in message}
    scores = [
        cli(tmp_path, "fpf", "check", key, "--json").json["artifact"]["r_eff"] for key in (CACHE, EXPORT)
    ]
    assert scores == [1, 0]
    error = cli(tmp_path, "fpf", "check", "ADR-001").err
    assert CACHE in error and EXPORT in error
    assert cli(tmp_path, "next", EXPORT, "--json").json["steps"][0]["informs"] == [EXPORT]
    assert cli(tmp_path, "phase", "advance", EXPORT, "--to", "code").status == 0
    assert f"canonical_key: {EXPORT}\n" in (tmp_path / f".forgeplan/state/{EXPORT}.yaml").read_text()
    assert cli(tmp_path, "phase", "show", CACHE, "--json").json["current_phase"] == "unknown"


def test_a_shared_id_resolves_to_neither_artifact():
    files = SHARING | pack("EVID-001", "ADR-001") | {"state/ADR-001.yaml": "current_phase: test"}
    result = check(files, CACHE)
    assert (result["artifact"]["r_eff"], result["phase"]) == (0, "unknown")
    assert [it["code"] for it in result["problems"]] == ["ambiguous-state"]
    fixes = shown(files, "EVID-001")["ambiguous-link"].fixes
    assert [fix.change.files[0].edits[0].text for fix in fixes] == [CACHE, EXPORT]


def test_new_evidence_links_by_key_and_gets_one(tmp_path):
    with Editor(write(tmp_path, SHARING)) as editor:
        made = editor.command("addEvidence", uri=editor.uri(f"adrs/{EXPORT}.md"))
    text = snapshot(tmp_path)[f".forgeplan/{made['path']}"].decode()
    assert f"target: {EXPORT}\n" in text
    assert f"slug: {made['path'].removeprefix('evidence/').removesuffix('.md')}\n" in text


def test_two_files_with_one_slug():
    files = artifact("ADR-001", slug="adr-x") | artifact("ADR-002", slug="ADR-X")
    assert "adr-x is also the slug of adrs/ADR-002.md" in shown(files, "ADR-001")["duplicate-id"].message


def test_a_path_selects_one_of_two_duplicates(tmp_path):
    write(tmp_path, artifact("ADR-001") | {"adrs/twin.md": "---\nid: ADR-001\ntitle: Twin\n---\n"})
    assert "adrs/ADR-001.md, adrs/twin.md" in cli(tmp_path, "fpf", "check", "ADR-001").err
    for path in ("adrs/twin.md", ".forgeplan/adrs/twin.md", tmp_path / ".forgeplan/adrs/twin.md"):
        assert cli(tmp_path, "fpf", "check", path, "--json").json["title"] == "Twin"


@pytest.mark.parametrize(
    "files",
    [
        artifact("PRD-001", "supersedes PRD-003", status="superseded") | artifact("PRD-003"),
        artifact("PRD-001", status="superseded") | artifact("PRD-003", "supersedes PRD-001"),
        artifact("PRD-001", "supersedes PRD-002", status="superseded")
        | artifact("PRD-002", status="superseded")
        | artifact("PRD-003", "supersedes PRD-002"),
    ],
)
def test_the_summary_of_a_retired_artifact_shows_its_successor(tmp_path, files):
    files = files | pack("EVID-001", "PRD-001") | artifact("RFC-001", "refines PRD-001")
    result = check(files, "PRD-001")
    assert (result["retired"], result["successor"]) == (True, "PRD-003")
    assert (
        result["summary"]
        == result["winning_rule"]["message"]
        == "PRD-001 is superseded. Its successor is PRD-003."
    )
    assert "build on" not in cli(write(tmp_path, files), "fpf", "check", "PRD-001").out
    problem = shown(files, "RFC-001")["rests-on-retired"]
    assert (problem.severity, problem.fixes[0].title) == ("information", "Change to 'PRD-003'")
    assert not {"supersedes-unretired", "rests-on-retired"} & {
        *shown(files, "PRD-003"),
        *shown(files, "EVID-001"),
    }


def test_supersedes_with_neither_end_retired():
    assert "supersedes-unretired" in shown(
        artifact("PRD-001") | artifact("PRD-002", "supersedes PRD-001"), "PRD-002"
    )


def test_a_cycle_is_reported_once_with_its_path(tmp_path):
    files = artifact("ADR-001", "refines ADR-004", "refines ADR-002") | artifact(
        "ADR-002", "based_on ADR-003"
    )
    files |= (
        artifact("ADR-003", "depends_on ADR-001")
        | artifact("ADR-004")
        | artifact("ADR-005", "refines ADR-001")
    )
    [message] = [message for code, message in lint(write(tmp_path, files)) if code == "dependency-cycle"]
    assert "ADR-001 → ADR-002 → ADR-003 → ADR-001" in message


@pytest.mark.parametrize(
    ("files", "r_eff", "result", "link"),
    [
        (
            pack("EVID-001", verdict="weakens") | pack("EVID-002", "EVID-001"),
            1,
            "weakens, CL3 (score 0.50)",
            "EVID-002 links to EVID-001 with 'informs'",
        ),
        (
            artifact("EVID-001", "supersedes EVID-002", body="verdict: supports\ncongruence_level: 3")
            | pack("EVID-002", status="superseded"),
            0,
            "supports, CL3 (score 1.00)",
            "EVID-001 links to EVID-002 with 'supersedes'",
        ),
    ],
)
def test_the_summary_of_a_pack_shows_its_result(tmp_path, files, r_eff, result, link):
    checked = check(files, "EVID-001")
    assert checked["artifact"]["r_eff"] == r_eff
    assert result in checked["summary"] and link in checked["limit"]
    verdict = problems(files, path_of("EVID-001"))[0].message
    assert verdict.startswith(checked["summary"]) and link in verdict
    assert "Add evidence" not in cli(write(tmp_path, files), "next", "EVID-001").out
