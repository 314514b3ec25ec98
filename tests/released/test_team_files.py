"""Templates, policies and waivers give the results that the release gave."""

import re
import shutil
from pathlib import Path

import pytest

from tests.histories import branched, commit
from tests.workspaces import artifact, cli, from_disk, pack, write

STORED = Path(__file__).parent / "stored"
POLICIES = {"config.yaml": (STORED / "policies/config.yaml").read_text(encoding="utf-8")}


def created(folder, kind):
    shutil.copytree(STORED / "templates", folder / ".forgeplan/templates")
    assert cli(folder, "new", kind, "Use queues").status == 0
    [made] = from_disk(folder).artifacts()
    return made


def test_a_template_fills_its_slots_and_adds_its_keys(tmp_path):
    made = created(tmp_path, "adr")
    assert (made.id, made.status) == ("ADR-001", "draft")
    assert 'depth: deep\ntags: [storage, "équipe"]\n' in made.text.value
    assert re.sub(r"\d{4}-\d\d-\d\d", "DAY", made.body).strip() == (
        "# ADR-001: Use queues\n\nProposed on DAY. {owner} is not a slot.\n\n## Options We Rejected"
    )


def test_a_template_without_frontmatter_or_a_title_gets_both(tmp_path):
    assert created(tmp_path, "evidence").body.strip() == (
        "# EVID-001: Use queues\n\n## Structured Fields\n\nverdict:\ncongruence_level: 3\n\n"
        "## Rig for Use queues"
    )


def test_policies_find_the_same_violations(tmp_path):
    tested = "verdict: supports\ncongruence_level: 3\nevidence_type: test\n\nIt passed.\n"
    write(tmp_path, POLICIES | pack("EVID-001", "SPEC-002", body=tested))
    write(tmp_path, artifact("SPEC-001", tags="[security]") | artifact("SPEC-002", tags="[security]"))
    write(tmp_path, artifact("SPEC-003", status="draft"))
    write(tmp_path, artifact("SPEC-004", status="deprecated", tags="[security]"))
    found = cli(tmp_path, "lint", "--json").json
    violations = [it for it in found if it["code"] in ("needs_a_test", "no_drafts")]
    assert [(it["severity"], it["message"]) for it in violations] == [
        ("error", "SPEC-001 needs a test in the same context."),
        ("warning", "SPEC-003 is still a draft."),
    ]


def specifications(tags):
    names = {"SPEC-001": "specs/SPEC-001.md", "SPEC-002": "specs/SPEC-002 sign in.md"}
    return {path: f"---\nid: {name}\nstatus: active\ntags: {tags}\n---\n" for name, path in names.items()}


@pytest.mark.parametrize(
    ("message", "blocked"),
    [
        ("by-id", ["SPEC-002"]),
        ("by-several-ids", []),
        ("by-quoted-path", ["SPEC-001"]),
        ("squashed", ["SPEC-001"]),
        ("without-a-reason", ["SPEC-001", "SPEC-002"]),
    ],
)
def test_a_waiver_accepts_the_same_findings(tmp_path, message, blocked):
    branched(tmp_path, POLICIES | specifications("[]"))
    commit(
        tmp_path,
        specifications("[security]"),
        (STORED / f"waivers/{message}.txt").read_text(encoding="utf-8"),
    )
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--json")
    errors = [it["message"] for it in run.json if it["severity"] == "error"]
    assert [re.search(r"SPEC-\d+", error)[0] for error in errors] == blocked
    assert run.status == bool(blocked)
