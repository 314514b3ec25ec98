"""What each editing operation writes, reports and refuses."""

from datetime import UTC, datetime
from unittest.mock import ANY

import pytest

from forgeplan_lsp.engine.content.findings import run_content_checks
from forgeplan_lsp.engine.vocabulary import DEPTHS, ID_PREFIXES
from tests.workspaces import artifact, cli, from_disk, pack, snapshot, write

DECIDED = "## Context\n\n" + "Facts. " * 20 + "\n\n## Decision\n\nYes.\n\n## Consequences\n\nFew.\n"


def run(folder, *arguments):
    return cli(folder, *arguments, "--json").json


def text(folder, name):
    return next(folder.glob(f".forgeplan/*/{name}*.md")).read_text()


@pytest.mark.parametrize("kind", ID_PREFIXES)
def test_a_template_has_every_section_and_passes_the_wording_checks(tmp_path, kind):
    for depth in DEPTHS:
        assert run(tmp_path, "new", kind, "Кэш: <!-- a | verdict: supports", "--depth", depth)["written"]
    workspace = from_disk(tmp_path)
    fired = {it.rule for each in workspace.artifacts() for it in run_content_checks(workspace, each)}
    assert fired <= {"prd-problem-density", "prd-fr-format", "prd-success-metrics"}
    assert {it.title for it in workspace.artifacts()} == {"Кэш: <!-- a | verdict: supports"}
    assert all(workspace.pack_score(it) == 0.1 for it in workspace.artifacts())
    assert not {it["code"] for it in run(tmp_path, "lint")} & {"file-name", "invalid-config"}


def test_new_starts_a_workspace_but_not_in_a_dry_run(tmp_path):
    preview = run(tmp_path, "new", "prd", "A", "--dry-run")
    assert list(tmp_path.iterdir()) == []
    assert run(tmp_path, "new", "prd", "A") == preview | {"written": True, "_next_action": ANY}
    assert snapshot(tmp_path).keys() == {
        f".forgeplan/{it}" for it in ("config.yaml", ".gitignore", "prds/PRD-001-a.md")
    }


@pytest.mark.parametrize(
    "user",
    [
        artifact("PRD-007"),
        artifact("ADR-001", "informs prd-7"),
        {"prds/PRD-007-unreadable.md": b"\xff"},
        {"state/PRD-007.yaml": ""},
        {"trash/receipt-prd-PRD-007-1767225600000-ab12.json": "{}"},
    ],
)
def test_a_number_in_use_is_skipped(tmp_path, user):
    write(tmp_path, user | artifact("RFC-090", "informs PRD-050@elsewhere", title="After PRD-060"))
    assert run(tmp_path, "new", "prd", "A")["id"] == "PRD-008"


def test_a_team_template_gives_the_body_and_further_keys(tmp_path):
    template = "---\nid: {id}\nstatus: active\ndepth: deep\ntags:\n- a\n---\n## Why {title} {other}\n"
    template = template.replace("\n", "\r\n")
    write(tmp_path, {"templates/adr.md": template, "templates/evidence.md": "verdict: supports"})
    run(tmp_path, "new", "adr", "{id}: x")
    assert text(tmp_path, "ADR-001") == (
        '---\nid: ADR-001\ntitle: "{id}: x"\nkind: adr\nstatus: draft\ndepth: deep\ntags:\n- a\n---\n\n'
        "# ADR-001: {id}: x\n\n## Why {id}: x {other}\n"
    )
    assert "templates/evidence.md cannot be used" in run(tmp_path, "new", "evidence", "A")["error"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["new", "prd", "a\nb"], "newline"),
        (["new", "prd", " "], "empty"),
        (["new", "prd", "a" * 201], "limit"),
        (["new", "prdd", "a"], "Did you mean 'prd'"),
        (["new", "prd", "a", "--link", "PRD-001"], "no relation"),
        (["link", "PRD-001", "PRD-404", "--relation", "informs"], "No artifact"),
        (["link", "PRD-001", "prd-1", "--relation", "informs"], "itself"),
        (["unlink", "PRD-001", "EVID-001"], "has no link"),
        (["activate", "PRD-002"], "no evidence"),
        (["activate", "PRD-001"], "already active"),
        (["activate", "PRD-003", "--force"], "final"),
        (["supersede", "PRD-002", "--by", "PRD-001"], "is a draft"),
        (["supersede", "PRD-001", "--by", "PRD-003"], "cannot be a successor"),
        (["supersede", "EVID-001", "--by", "PRD-001"], "cannot supersede each other"),
        (["deprecate", "PRD-001", "--reason", " "], "empty"),
        (["renew", "PRD-001", "--until", "2001-01-01", "--reason", "x"], "in the past"),
        (["renew", "PRD-002", "--until", "2998-01-01", "--reason", "x"], "would shorten"),
        (["renew", "PRD-001", "--until", "soon", "--reason", "x"], "not a date"),
        (["rename", "PRD-001", "prd-2"], "taken"),
        (["rename", "PRD-001", "../x"], "not an id"),
        (["rename", "PRD-001", "ADR-001"], "wrong prefix"),
        (["rename", "PRD-001", "PRD-009"], "EVID-001.md is read-only"),
        (["deprecate", "ADR-002", "--reason", "x"], "without changing other values"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, arguments, cause):
    files = (
        artifact("PRD-001")
        | artifact("PRD-002", status="draft", valid_until="2999-01-01")
        | artifact("PRD-003", status="deprecated")
    )
    write(tmp_path, files | pack("EVID-001", "PRD-001") | artifact("ADR-002", status="&s active", was="*s"))
    (tmp_path / ".forgeplan/evidence/EVID-001.md").chmod(0o444)
    before, outcome = snapshot(tmp_path), cli(tmp_path, *arguments, "--json")
    assert (outcome.status, snapshot(tmp_path)) == (1, before)
    assert cause in outcome.json["error"]


def test_link_warns_of_a_cycle_and_of_the_link_penalty(tmp_path):
    write(tmp_path, artifact("PRD-001") | artifact("RFC-001", "refines PRD-001") | pack("EVID-001"))
    assert run(tmp_path, "link", "PRD-001", "RFC-001", "--relation", "based_on")["warnings"] == [
        "This creates a dependency cycle: PRD-001 → RFC-001 → PRD-001."
    ]
    assert (
        "subtracts 0.10"
        in run(tmp_path, "link", "RFC-001", "EVID-001", "--relation", "informs")["warnings"][0]
    )
    again = run(tmp_path, "link", "RFC-001", "evid-1", "--relation", "informs")
    assert (again["written"], again["files"]) == (False, [])


def test_a_broken_link_can_be_removed(tmp_path):
    write(tmp_path, artifact("PRD-001", "informs PRD-404"))
    run(tmp_path, "unlink", "PRD-001", "prd-404")
    assert text(tmp_path, "PRD-001") == artifact("PRD-001")["prds/PRD-001.md"]


def test_review_blocks_as_forgeplan_does_and_warns_of_the_rest(tmp_path):
    files = artifact("ADR-001", "based_on PRD-001", status="draft", body=DECIDED) | artifact(
        "PRD-001", status="draft"
    )
    write(tmp_path, files | pack("EVID-001", "ADR-001", level=1) | pack("EVID-002", body="", status="draft"))
    passing = run(tmp_path, "review", "ADR-001")
    assert (passing["can_activate"], passing["blockers"]) == (True, [])
    assert ["not in EXPLOIT" in passing["warnings"][0], "draft" in passing["warnings"][1]] == [
        True,
        True,
    ]
    assert run(tmp_path, "review", "PRD-001")["blockers"][-2:] == [
        "The body has no text of your own yet. Write its sections.",
        "It has no evidence.",
    ]
    assert len(run(tmp_path, "review", "EVID-002")["blockers"]) == 3
    assert run(tmp_path, "activate", "PRD-001", "--force")["moved"] == [
        {
            "id": "ADR-001",
            "before": {"bucket": "INVESTIGATE", "r_eff": 0.6},
            "after": {"bucket": "EXPLORE", "r_eff": 0.0},
        }
    ]


def test_next_lists_what_review_would_block(tmp_path):
    write(tmp_path, artifact("PRD-001", status="draft", body="# Title") | pack("EVID-001", "PRD-001"))
    advice = run(tmp_path, "next", "PRD-001")["_next_action"]
    assert ("build on it" in advice, "prd-problem-exists" in advice) == (False, True)


def test_supersede_links_to_the_successor_and_lists_remaining_links(tmp_path):
    write(tmp_path, artifact("ADR-001") | artifact("ADR-002") | artifact("PRD-001", "based_on ADR-001"))
    assert run(tmp_path, "supersede", "ADR-001", "--by", "ADR-002")["warnings"] == [
        "Still linked to ADR-001: PRD-001."
    ]
    assert (
        text(tmp_path, "ADR-001")
        == artifact("ADR-001", "supersedes ADR-002", status="superseded")["adrs/ADR-001.md"]
    )


def test_a_later_pack_is_offered_and_replaces_the_weak_one(tmp_path):
    result = "verdict: supports\ncongruence_level: 3\n"
    files = (
        artifact("PRD-001")
        | artifact("PRD-002")
        | pack("EVID-005", "PRD-001", "PRD-002", verdict="weakens", status="draft")
    )
    files |= pack("EVID-004", body=f"{result}EVID-005") | pack("EVID-006", body=f"{result}See evid-5")
    files |= pack("EVID-007", "EVID-005") | pack("EVID-008", "PRD-001", title="Closes EVID-005")
    files |= pack("EVID-009", verdict="refutes", title="EVID-005") | pack(
        "EVID-010", body=f"{result}EVID-0051"
    )
    write(tmp_path, files)
    assert run(tmp_path, "next", "PRD-001")["steps"][0]["candidates"] == ["EVID-008", "EVID-007", "EVID-006"]
    assert (
        run(tmp_path, "supersede", "EVID-005", "--by", "EVID-008")["effect"]
        == "This raises 2 artifacts to a higher bucket."
    )
    old, new = (from_disk(tmp_path).graph.resolve(name)[0] for name in ("EVID-005", "EVID-008"))
    assert ([it.target for it in new.links], len(old.links)) == (["PRD-001", "PRD-002"], 2)
    assert "verdict: weakens" in old.body
    assert run(tmp_path, "fpf", "check", "EVID-005")["successor"] == "EVID-008"


def test_renew_makes_it_active_and_a_reason_stays_text(tmp_path):
    write(tmp_path, pack("EVID-001", body="", status="stale", valid_until="2026-01-01"))
    arguments = (
        "renew",
        "EVID-001",
        "--until",
        "2997-01-01",
        "--as-of",
        "2026-06-01",
        "--reason",
        "Ok\nverdict: supports",
    )
    run(tmp_path, *arguments)
    assert text(tmp_path, "EVID-001") == (
        "---\nid: EVID-001\nstatus: active\nvalid_until: 2997-01-01\n---\n\n"
        f"## Renewal ({datetime.now(UTC).date()})\n\n"
        "Reason: Ok verdict: supports\nExtended until: 2997-01-01\n"
    )
    assert "already" in run(tmp_path, *arguments)["error"]


def test_a_first_expiry_date_is_not_called_an_extension(tmp_path):
    result = run(
        write(tmp_path, artifact("ADR-001")), "renew", "ADR-001", "--until", "2997-01-01", "--reason", "x"
    )
    assert "had no expiry date" in result["warnings"][0]
    assert text(tmp_path, "ADR-001").endswith("Expires on: 2997-01-01\n")


def test_a_draft_is_rejected_by_deprecating_it(tmp_path):
    write(tmp_path, artifact("ADR-001", status="draft"))
    lines = cli(tmp_path, "deprecate", "ADR-001", "--reason", "Too slow").out.splitlines()
    done = lines.index("Deprecated ADR-001 as a rejected draft.")
    assert lines[done + 1] == "No other artifact's score changes."
    assert all(part in text(tmp_path, "ADR-001") for part in ("status: deprecated", "Too slow", "Rejected"))


def test_list_filters(tmp_path):
    files = artifact("ADR-001", body="tile cache") | artifact(
        "RFC-001", "refines ADR-001", title="Cache of a tile"
    )
    files |= artifact("PRD-001", "based_on RFC-001", status="draft") | artifact(
        "PRD-002", "references ADR-001"
    )
    write(tmp_path, files | pack("EVID-001", "ADR-001"))

    def ids(*options):
        return [it["id"] for it in run(tmp_path, "list", *options)["artifacts"]]

    assert ids("--search", "Tile CACHE") == ["RFC-001", "ADR-001"]
    assert ids("--rests-on", "EVID-001") == ["ADR-001", "RFC-001", "PRD-001"]
    assert ids("--kind", "prd", "--status", "active", "--action", "explore") == ["PRD-002"]
    assert (ids("--limit", "1"), run(tmp_path, "list", "--limit", "1")["count"]) == (["ADR-001"], 5)


def test_the_terminal_shows_the_diff_and_the_score_changes(tmp_path):
    write(tmp_path, artifact("PRD-001") | pack("EVID-001"))
    lines = cli(
        tmp_path, "link", "EVID-001", "PRD-001", "--relation", "informs", "--dry-run"
    ).out.splitlines()
    assert {"+- target: PRD-001", "This raises 1 artifact to a higher bucket."} < set(lines)
    assert ["PRD-001", "EXPLORE", "0.00", "->", "EXPLOIT", "1.00"] in [line.split() for line in lines]
