"""The hover on an artifact's header, and the plain reasons that it shares with `fpf check`."""

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.features.verdict.diagnostic import VerdictSettings, diagnose_verdict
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
        (DEEP_DRAFT, "still a hypothesis", 5, False, 1),
        (DEEP_DRAFT, "still a hypothesis", 5, True, 0),
        (DEEP_DRAFT, "still a hypothesis", 14, True, 1),
        (TRUSTED, "trusted enough", 1, True, 0),
        (TRUSTED, "trusted enough", 5, True, 1),
    ],
)
def test_the_message_is_left_out_only_under_its_diagnostic(files, message, column, shown_in_hover, count):
    assert card(files, column=column, shown_in_hover=shown_in_hover).count(message) == count


@pytest.mark.parametrize(("preset", "marks"), [("standard", "✓✓✗✗✗✗✗"), ("forgeplan-cli", "✓✗✗✗✗")])
def test_every_rule_has_one_line_after_the_summary(preset, marks):
    summary, rules, *_ = card(DEEP_DRAFT, preset=preset).split("\n\n")
    assert len(summary.splitlines()) == 3
    assert "".join(line[0] for line in rules.splitlines()) == marks


def test_people_see_the_adjusted_threshold_and_json_keeps_its_reason(tmp_path):
    assert "high_trust_exploit needs R_eff 0.76" in card(DEEP_DRAFT)
    assert "needs R_eff 0.76" in cli(write(tmp_path, DEEP_DRAFT), "fpf", "check", PRD).out
    reasons = {rule["name"]: rule["reason"] for rule in check(DEEP_DRAFT, PRD)["unmatched"]}
    assert reasons["high_trust_exploit"] == "r_eff (0.00) < exploit_reff (0.66)"


@pytest.mark.parametrize(
    ("condition", "explanation"),
    [
        ("when: {status: active}", "needs status active (it is draft)"),
        ("when: {links_missing: [rfc]}", "has no linked rfc"),
        ("when: {link_count: '>= 2'}", "needs at least 2 links"),
        (
            "when: {days_until_expiry: '< 30'}",
            "needs fewer than 30 days until expiry (it has no expiry date)",
        ),
        ("condition: {not: {field: r_eff, op: lt, value: 0.5}}", "needs R_eff 0.50 or more (it is 0.00)"),
        ("condition: {has_evidence: {verdict: supports}}", "needs an unexpired pack (supports)"),
        (
            "condition: {not: {all: [*draft, *deep]}}",
            "needs status other than draft or depth other than deep",
        ),
        (
            "condition: {not: {any: [*draft, *deep]}}",
            "needs status other than draft and depth other than deep",
        ),
        ("condition: {any: [{not: *draft}, *deep]}", "has depth deep"),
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
    assert card(files, "EVID-001").splitlines()[0].endswith("R_eff 0.00, because the claim failed this test.")


def test_a_link_penalty_names_its_link():
    files = TRUSTED | artifact("RFC-001", f"based_on {PRD}") | artifact("ADR-001", "based_on RFC-001")
    files |= pack("EVID-002", "RFC-001", "ADR-001")
    assert "the based_on link from RFC-001 to PRD-001, which subtracts 0.10" in card(files, "RFC-001")
    assert "0.20 in total, such as the based_on link from ADR-001 to RFC-001" in card(files, "ADR-001")


@pytest.mark.parametrize("shown_in_hover", [False, True])
def test_a_verdict_above_the_hover_has_no_related_places(shown_in_hover):
    workspace = in_memory(artifact(PRD) | pack("EVID-001", PRD, verdict="refutes"))
    settings = VerdictSettings(shown_in_hover=shown_in_hover)
    [verdict] = diagnose_verdict(workspace, workspace.files[path_of(PRD)], settings, with_related=True)
    assert [place.file.id for place in verdict.related] == ([] if shown_in_hover else ["EVID-001"])
