"""Which requirements a decision has, and which of them its evidence mentions or covers."""

import random
import shutil
from pathlib import Path

import pytest

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.requirements.coverage import compute_coverage, count_requirements
from tests.gate.test_gate import changed
from tests.junit_xml import case, suite
from tests.workspaces import artifact, cli, in_memory, pack, path_of, problems, write

CASE = Path(__file__).parents[3] / "shared/cases/requirements"
FIELDS = "verdict: supports\ncongruence_level: 3\n\n"
RULE = """fpf:
  rules:
  - {name: done, action: EXPLOIT, priority: 1, condition: {field: open_requirement_count, op: le, value: 1}}
  - {name: rest, action: EXPLORE, priority: 2, condition: {field: open_requirement_count, op: gt, value: 1}}
"""


def prd(name, count):
    items = "".join(f"- FR-{number:03}: It works.\n" for number in range(1, count + 1))
    return artifact(name, body=f"# Title\n\n## Functional Requirements\n\n{items}")


def cover(files, name="PRD-001"):
    workspace = in_memory(files)
    return compute_coverage(workspace, workspace.graph[path_of(name)])


def read_states(folder, name="PRD-001"):
    return [row["state"] for row in cli(folder, "requirements", name, "--json").json["requirements"]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- [x] **FR-001**: One. \n- FR-1: Again.", [("FR-001", "One.")]),
        ("| ID | Text |\n|---|---|\n| NFR-2 | Must | Two |", [("NFR-2", "Must | Two")]),
        (
            "### AC-3 — Три\n\n1. INV-4. Four\n\nFR-A1 Five",
            [("AC-3", "Три"), ("INV-4", "Four"), ("FR-A1", "Five")],
        ),
        (
            "- ✅ FR\u20111: One\n\n### 3.1 FR-2 Two\n\n- [FR-3](#a) Three",
            [("FR-1", "One"), ("FR-2", "Two"), ("FR-3", "Three")],
        ),
        (
            "It is what\nFR-2 of PRD-099 says.\n\nFR-1 must hold\nFR-3 must too",
            [("FR-1", "must hold"), ("FR-3", "must too")],
        ),
        ("-\xa0FR-1:\xa0One", [("FR-1", "One")]),
        ("- FR-1: One\n  - FR-1.2: Part", [("FR-1", "One"), ("FR-1.2", "Part")]),
        ("```\nFR-1: a\n```\n\n<!--\n- FR-2: b\n-->\n\nSee FR-3.\n\n- FR-4..FR-6 come later", []),
    ],
)
def test_a_requirement_starts_its_line(body, expected, line_end):
    files = {path: text.replace("\n", line_end) for path, text in artifact("PRD-001", body=body).items()}
    assert [(it.requirement.id, it.requirement.text) for it in cover(files)] == expected


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("FR-1 and `FR-003` held.", [1, 3]),
        ("FR-001..003, FR-5", [1, 2, 3, 5]),
        ("`FR-1`–`FR-3`, FR\u20115", [1, 2, 3, 5]),
        ("FR-001, 002, 004 held. FR-5, 003.5 ms", [1, 2, 4, 5]),
        ("Moved from FR-1 to FR-5. FR-2—4 times", [1, 2, 5]),
        ("FR-2 through FR-4", [2, 3, 4]),
        ("FR-2–FR-3 and FR-1/5", [1, 2, 3, 5]),
        ("FR-1 to 5 users, FR-2 - 4 times", [1, 2]),
        ("FR-4..FR-999999999999", [4, 5]),
        ("NFR-1, XFR-2, FR-3.1, FR-44", []),
        ("```\nFR-1\n```\n\n<!-- FR-2 -->", []),
        ("PRD-001/FR-1, but PRD-018 FR-2, FR-3 and FR-4", [1]),
        ("PRD-018 FR-1 PRD-001 FR-2", [2]),
        ("FR-1 and FR-5 of PRD-018", []),
        ("FR-1 (PRD-018). FR-2 in PRD-001.", [2]),
        ("PRD-018\xa0FR-1, PRD-001\xa0FR-2", [2]),
        ("PRD-009's FR-1 held.", []),
        ("[PRD-018](../prds/PRD-018.md) FR-5", []),
        ("| PRD-018 | FR-1 |", []),
        ("## PRD-018\n\n| FR-1 | ok |\n| FR-5 | ok |\n\n## PRD-001\n\n| FR-2 | ok |", [2]),
        ("For PRD-018:\n\n- FR-1 held", []),
        ("- PRD-018\n  - FR-1 held\n- PRD-001\n  - FR-2 held", [2]),
        ("PRD-018 FR-1 held.\nFR-5 held too.", [5]),
        ("FR-1 closes the gap in ADR-003, at PRD-level.", [1]),
    ],
)
def test_a_mention_counts_only_for_its_own_decision(text, cited):
    files = prd("PRD-001", 5) | prd("PRD-018", 4) | pack("EVID-001", "PRD-001", body=FIELDS + text)
    assert [it.requirement.key.number for it in cover(files) if it.state == "cited"] == cited


def test_an_id_that_two_linked_decisions_define_counts_for_neither():
    files = prd("PRD-001", 2) | prd("PRD-002", 1)
    files |= pack("EVID-001", "PRD-001", "PRD-002", body=FIELDS + "FR-1..FR-2")
    assert [it.state for it in cover(files) + cover(files, "PRD-002")] == ["open", "cited", "open"]


@pytest.mark.skipif(not CASE.is_dir(), reason="The shared cases are absent")
def test_the_shared_case(tmp_path):
    shutil.copytree(CASE, tmp_path, dirs_exist_ok=True)
    assert read_states(tmp_path) == ["cited", "open", "cited", "cited", "open"]
    assert read_states(tmp_path, "PRD-002") == ["open", "open"]


def test_the_command_and_the_report_give_the_counts(tmp_path):
    write(tmp_path, prd("PRD-001", 2) | pack("EVID-001", "PRD-001", body=FIELDS + "FR-1 held."))
    result = cli(tmp_path, "requirements", "PRD-001", "--json").json
    assert result["counts"] == {"failing": 0, "checked": 0, "cited": 1, "open": 1}
    evidence = [{"id": "EVID-001", "verdict": "supports", "line": 11, "quote": "FR-1 held."}]
    row = {"id": "FR-001", "line": 9, "text": "It works.", "state": "cited", "evidence": evidence}
    assert result["requirements"][0] == row
    cli(tmp_path, "report", "--out", tmp_path / "site")
    assert any("Requirements: 1 cited, 1 open" in it.read_text() for it in tmp_path.glob("site/*.html"))


@pytest.mark.parametrize(
    ("covers", "marked"),
    [
        ("[FR-2, PRD-002/FR-1, 'FR-2..FR-3']", []),
        ("PRD-001 FR-1, FR-2", []),
        ("[FR-2, FR-9]", ["FR-9"]),
        ("FR-2..FR-9", ["FR-2..FR-9"]),
        ("FR-1", ["FR-1"]),
        ("PRD-018 FR-1", ["FR-1"]),
        ("FR-2, FR3", ["FR-2, FR3"]),
        ("{FR-2: a}", ["covers"]),
    ],
)
def test_covers_must_name_a_requirement_of_a_linked_decision(covers, marked):
    files = prd("PRD-001", 3) | prd("PRD-002", 1) | prd("PRD-018", 1)
    files |= pack("EVID-001", "PRD-001", "PRD-002", checks=f"\n- test: a\n  covers: {covers}")
    path = path_of("EVID-001")
    assert [
        files[path][slice(*it.span)] for it in problems(files, path) if it.code == "invalid-check"
    ] == marked


def test_only_the_check_that_failed_makes_its_requirement_fail(tmp_path):
    checks = "\n- {file: a.txt, contains: one, covers: FR-1}\n- {file: a.txt, contains: two, covers: FR-2}"
    write(tmp_path, prd("PRD-001", 3) | pack("EVID-001", "PRD-001", checks=checks))
    assert read_states(tmp_path) == ["cited", "cited", "open"]
    for source, expected in [
        ("one two", "checked checked"),
        ("one", "cited failing"),
        ("one two", "checked checked"),
    ]:
        (tmp_path / "a.txt").write_text(source)
        cli(tmp_path, "verify", "--record")
        assert read_states(tmp_path) == [*expected.split(), "open"]


def test_covers_goes_from_new_evidence_to_its_retest_and_follows_a_rename(tmp_path):
    write(tmp_path, prd("PRD-001", 2))
    report = tmp_path / "report.xml"
    report.write_text(suite("tiles", case("load", "<failure/>")))
    new = ("new", "evidence", "Tiles", "--link", "informs:PRD-001", "--test", "load", "--junit", report)
    assert "'FR-9' is not a requirement" in cli(tmp_path, *new, "--covers", "FR-9").err
    assert cli(tmp_path, *new, "--covers", "PRD-001 FR-2").status == 0
    assert read_states(tmp_path) == ["open", "failing"]
    report.write_text(suite("tiles", case("load")))
    cli(tmp_path, "verify", "--record", "--junit", report)
    assert read_states(tmp_path) == ["open", "checked"]
    cli(tmp_path, "rename", "PRD-001", "PRD-007")
    assert read_states(tmp_path, "PRD-007") == ["open", "checked"]


def test_the_gate_allows_adding_covers_and_names_a_reworded_requirement(tmp_path):
    checks = "\n- file: .forgeplan/prds/*.md\n  contains: Title"
    base = prd("PRD-001", 3) | pack("EVID-001", "PRD-001", checks=checks)
    later = {
        path: text.replace("2: It works.", "2: It works\n  fast.") for path, text in prd("PRD-001", 3).items()
    }
    changed(tmp_path, base, later | pack("EVID-001", "PRD-001", checks=f"{checks}\n  covers: FR-1"))
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--json")
    (finding,) = [entry for entry in run.json if entry.get("causes")]
    assert (run.status, finding["code"]) == (0, "decision-changed")
    assert "The change affects FR-002." in finding["message"]


@pytest.mark.parametrize(
    ("items", "new_result", "affected"),
    [
        ("- AC-1: In 900 ms.\n- AC-2: Offline.", "", "AC-1"),
        ("- AC-1: In 200 ms.\n- ~~AC-2~~: Offline.", "", "AC-2"),
        ("- AC-1: Offline.\n- AC-2: In 200 ms.", "", None),
        ("- AC-1: In 900 ms.\n- AC-2: Offline.", "AC-2 held.", "AC-1"),
        ("- AC-1: In 900 ms.\n- AC-2: Offline.", "AC-1 held.", None),
    ],
)
def test_a_requirement_in_any_section_needs_a_result_for_its_new_words(tmp_path, items, new_result, affected):
    def decision(text):
        return artifact("PRD-001", status="active", body=f"# Title\n\n## Acceptance\n\n{text}\n")

    base = decision("- AC-1: In 200 ms.\n- AC-2: Offline.") | pack(
        "EVID-001", "PRD-001", body=FIELDS + "AC-1 held."
    )
    added = pack("EVID-002", "PRD-001", body=FIELDS + new_result) if new_result else {}
    found = cli(
        changed(tmp_path, base, decision(items) | added), "lint", "--since", "main", "--gate", "--json"
    ).json
    messages = [entry["message"] for entry in found if entry["code"] == "decision-changed"]
    assert [f"affects {affected}." in message for message in messages] == [True] * bool(affected)


def test_edits_report_every_verdict_that_the_rule_field_changes():
    chance, names = random.Random(1), ["PRD-001", "PRD-002", "PRD-003"]
    texts = ["FR-1..FR-3", "FR-2", "PRD-002 FR-1, FR-2", "As for PRD-003, FR-1..FR-3 held", "Nothing"]
    files = {"config.yaml": RULE}
    workspace, ratings = in_memory(files), {}
    for _ in range(400):
        linked = chance.sample(names, chance.randint(1, 2))
        evidence = pack(f"EVID-00{chance.randint(1, 2)}", *linked, body=FIELDS + chance.choice(texts))
        ((path, text),) = chance.choice([evidence, prd(chance.choice(names), chance.randint(0, 3))]).items()
        files[path] = text
        touched = workspace.put(path, parse_file(path, text.encode()))
        ratings |= {it: rate(workspace, workspace.graph[it]) for it in touched}
        afresh = in_memory(files)
        assert ratings == {it.path: rate(afresh, it) for it in afresh.artifacts()}


def test_a_pack_counts_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MENTIONED_REQUIREMENTS", 3)
    workspace = in_memory(prd("PRD-001", 5) | pack("EVID-001", "PRD-001", body=FIELDS + "FR-1..FR-5"))
    assert count_requirements(workspace, workspace.graph[path_of("PRD-001")])["open"] == 2


def test_the_latest_recorded_result_of_each_check_decides(tmp_path):
    checks = "\n- {test: one, covers: FR-1}\n- {test: two, covers: FR-2}"
    write(tmp_path, prd("PRD-001", 2) | pack("EVID-001", "PRD-001", checks=checks))
    report, failure = tmp_path / "report.xml", "<failure/>"
    for cases, expected in [
        ([case("one"), case("two", failure)], "cited failing"),
        ([case("one", failure), case("two")], "failing cited"),
        ([case("one", "<skipped/>"), case("two", failure)], "failing failing"),
        ([case("one"), case("two", failure)], "cited failing"),
    ]:
        report.write_text(suite("tiles", *cases))
        cli(tmp_path, "verify", "--record", "--junit", report)
        assert read_states(tmp_path) == expected.split()
        assert cli(tmp_path, "verify", "--record", "--junit", report, "--json").json["files"] == []


@pytest.mark.parametrize(
    ("covers", "expected"),
    [
        ("[FR-1..FR-9]", "cited cited"),
        ("[FR-1..FR-9, FR-2]", "cited checked"),
        ("FR-1, FR3", "cited open"),
        ("[FR-1, FR-9]", "checked open"),
    ],
)
def test_an_invalid_covers_entry_checks_nothing_and_keeps_the_score(tmp_path, covers, expected):
    checks = f"\n- file: a.txt\n  contains: one\n  covers: {covers}"
    write(tmp_path, prd("PRD-001", 2) | pack("EVID-001", "PRD-001", checks=checks))
    (tmp_path / "a.txt").write_text("one")
    run = cli(tmp_path, "verify", "--record")
    assert "makes no requirement checked" in run.out + run.err
    assert read_states(tmp_path) == expected.split()
    assert cli(tmp_path, "next", "PRD-001", "--json").json["r_eff"] == 1
