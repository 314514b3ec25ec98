"""The hover on an artifact's header, and the plain reasons that it shares with `fpf check`."""

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.verdict.diagnostic import VerdictSettings, diagnose_open_file
from forgeplan_lsp.features.verdict.hover import build_hover
from forgeplan_lsp.lsp.settings import Settings
from forgeplan_lsp.operations.markup import Markup
from tests.workspaces import artifact, check, cli, in_memory, pack, path_of, write

PRD = "PRD-001"
DEEP_DRAFT = artifact(PRD, status="draft", depth="deep")
TRUSTED = artifact(PRD) | pack("EVID-001", PRD)


def card(files, name=PRD, column=5, preset=None, **settings):
    workspace = in_memory(files, preset=preset)
    file = workspace.files[path_of(name)]
    plain = Markup(False, lambda *_: "")
    text, _ = finish(build_hover(workspace, file, file.id_span.start + column, plain, Settings(**settings)))
    return text


@pytest.mark.parametrize(
    ("files", "message", "column", "shown_in_hover", "count"),
    [
        (DEEP_DRAFT, "narrow the scope", 5, False, 1),
        (DEEP_DRAFT, "narrow the scope", 5, True, 0),
        (DEEP_DRAFT, "narrow the scope", 14, True, 1),
        (TRUSTED, "You can build on it", 1, True, 0),
        (TRUSTED, "You can build on it", 5, True, 1),
    ],
)
def test_the_message_is_left_out_only_under_its_diagnostic(files, message, column, shown_in_hover, count):
    assert card(files, column=column, shown_in_hover=shown_in_hover).count(message) == count


@pytest.mark.parametrize(("preset", "marks"), [("standard", "✓✓·····"), ("forgeplan-cli", "✓····")])
def test_every_rule_has_one_line_after_the_summary(preset, marks):
    summary, rules, *_ = card(DEEP_DRAFT, preset=preset).split("\n\n")
    assert len(summary.splitlines()) == 4
    assert "".join(line[13] for line in rules.splitlines()) == marks
    assert [line[:13].strip() for line in rules.splitlines() if line[0] != " "] == ["Matched", "Not matched"]


def test_people_see_the_adjusted_threshold_and_json_keeps_its_reason(tmp_path):
    assert "high_trust_exploit: trust is 0.00, and this depth needs 0.76" in card(DEEP_DRAFT)
    assert "this depth needs 0.76" in cli(write(tmp_path, DEEP_DRAFT), "fpf", "check", PRD).out
    reasons = {rule["name"]: rule["reason"] for rule in check(DEEP_DRAFT, PRD)["unmatched"]}
    assert reasons["high_trust_exploit"] == "r_eff (0.00) < exploit_reff (0.66)"


@pytest.mark.parametrize(
    ("condition", "explanation"),
    [
        ("when: {status: active}", "its status is draft, not active"),
        ("condition: {field: status, op: ne, value: draft}", "its status is draft, which the rule excludes"),
        ("condition: {field: r_eff, op: ge, value: 0.5}", "trust is 0.00, and the rule starts at 0.50"),
        ("when: {links_missing: [rfc]}", "it has no linked rfc"),
        ("when: {link_count: '>= 2'}", "it has 0 links"),
        (
            "when: {days_until_expiry: '< 30'}",
            "it has no expiry date",
        ),
        ("condition: {not: {field: r_eff, op: lt, value: 0.5}}", "trust is 0.00, below 0.50"),
        ("condition: {has_evidence: {verdict: supports}}", "it has no unexpired pack (supports)"),
        (
            "condition: {not: {all: [*draft, *deep]}}",
            "its status is draft and its depth is deep",
        ),
        (
            "condition: {not: {any: [*draft, *deep]}}",
            "its status is draft",
        ),
        ("condition: {any: [{not: *draft}, *deep]}", "it has depth deep"),
        ("when: {depth: critical, status: active}", "cannot match at depth deep"),
    ],
)
def test_a_custom_rule_is_explained(condition, explanation):
    anchors = (
        "a: &draft {field: status, op: eq, value: draft}\nb: &deep {field: depth, op: eq, value: deep}\n"
    )
    config = f"{anchors}fpf:\n  rules:\n  - name: mine\n    action: EXPLORE\n    {condition}\n"
    assert check(DEEP_DRAFT | {"config.yaml": config}, PRD)["rules"][0]["explanation"] == explanation


@pytest.mark.parametrize("command", ["fpf check --all --kind evidence", "list"])
def test_a_table_shows_a_pack_by_its_own_result(tmp_path, command):
    files = TRUSTED | pack("EVID-002", "EVID-001", verdict="refutes")
    assert check(files, "EVID-002")["winning_rule"]["action"] == "EXPLOIT"
    lines = cli(write(tmp_path, files), *command.split()).out.splitlines()
    (row,) = [line for line in lines if line.startswith("EVID-002")]
    assert "refutes" in row and "EXPLOIT" not in row


def test_tables_lead_with_decisions(tmp_path):
    write(tmp_path, TRUSTED)
    assert "EVID-001" not in cli(tmp_path, "fpf", "check", "--all").out
    assert PRD in cli(tmp_path, "list", "--limit", "1").out
    assert cli(tmp_path, "list", "--json").json["artifacts"][0]["id"] == "EVID-001"


@pytest.mark.parametrize("status", ["draft", "active"])
def test_a_failed_test_is_not_called_unproven(status):
    files = artifact(PRD) | pack("EVID-001", PRD, verdict="refutes", status=status)
    assert card(files, "EVID-001").count("EXPLORE: The claim failed this test.") == 1


def test_a_trusted_decision_shows_nothing_that_reads_as_a_fault():
    _, rules, *_ = card(TRUSTED).split("\n\n")
    assert [line[15:] for line in rules.splitlines()] == [
        "high_trust_exploit wins: it has trust 0.66 or more",
        "low_trust_explore: its status is active, not draft",
        "stale_investigate: it is not stale and no evidence has expired",
        "unproven_explore: trust is 1.00, not below 0.33",
        "draft_needs_adi: cannot match at depth standard",
        "partial_trust_investigate: trust is 1.00, not below 0.66",
        "near_exploit_investigate: cannot match at depth standard",
    ]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_promised_score_lists_every_step(count):
    files, names = artifact(PRD), [f"EVID-00{number + 1}" for number in range(count)]
    for name in names:
        files |= pack(name, PRD, verdict="refutes")
    before_promise, _ = card(files).split("→ EXPLOIT 1.00")
    for name in names:
        assert f"Add follow-up evidence for {name}, then supersede it" in before_promise


@pytest.mark.parametrize("preset", ["standard", "forgeplan-cli"])
@pytest.mark.parametrize("result", ["supports", "weakens", "refutes"])
def test_a_pack_is_never_called_trusted_or_proven(tmp_path, preset, result):
    files = artifact(PRD) | pack("EVID-001", PRD, verdict=result)
    printed = cli(write(tmp_path, files), "fpf", "check", "EVID-001", "--preset", preset).out
    for text in (card(files, "EVID-001", preset=preset), printed.split("Matched")[0]):
        assert "trusted" not in text.lower() and "not proven" not in text.lower()


@pytest.mark.parametrize("title", ["", "title: Maps\n"])
def test_the_verdict_is_alone_on_the_id_line(title):
    workspace = in_memory({"prds/PRD-001-old.md": f"---\nid: PRD-001\n{title}---\nNo heading.\n"})
    file = workspace.files["prds/PRD-001-old.md"]
    verdict, *others = diagnose_open_file(workspace, file, VerdictSettings())
    assert verdict.span == file.id_span and len(others) > 3
    assert [problem.code for problem in others if problem.span.touches(file.id_span)] == []


def test_a_trusted_decision_names_the_requirements_without_evidence():
    files = artifact(PRD, body="- FR-001 Download a region.\n- FR-002 Delete a region.\n")
    files |= pack("EVID-001", PRD)
    files[path_of("EVID-001")] += "\nFR-001 held on every trip.\n"
    _, _, advice, progress, *_ = card(files).splitlines()
    assert advice.startswith("Next: add evidence for the requirements that lack it")
    assert progress == "Requirements: 1 cited, 1 open (no evidence for FR-002) · Phase: not set"


def test_a_trusted_decision_with_missing_sections_has_something_to_fix():
    assert "Next: add the missing sections (Problem, " in card(TRUSTED)
    assert "Next: nothing to fix" in card(artifact("PROB-001") | pack("EVID-001", "PROB-001"), "PROB-001")


def test_a_link_penalty_names_its_link():
    files = TRUSTED | artifact("RFC-001", f"based_on {PRD}") | artifact("ADR-001", "based_on RFC-001")
    files |= pack("EVID-002", "RFC-001", "ADR-001")
    assert "the based_on link from RFC-001 to PRD-001, which subtracts 0.10" in card(files, "RFC-001")
    assert "0.20 in total, such as the based_on link from ADR-001 to RFC-001" in card(files, "ADR-001")


@pytest.mark.parametrize("shown_in_hover", [False, True])
def test_a_verdict_above_the_hover_has_no_related_places(shown_in_hover):
    workspace = in_memory(artifact(PRD) | pack("EVID-001", PRD, verdict="refutes"))
    settings = VerdictSettings(shown_in_hover=shown_in_hover)
    verdict, *_ = diagnose_open_file(workspace, workspace.files[path_of(PRD)], settings)
    assert [place.file.id for place in verdict.related] == ([] if shown_in_hover else ["EVID-001"])
