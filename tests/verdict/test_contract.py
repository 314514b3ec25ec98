"""The documented results of `fpf check` and of the two rule presets."""

import pytest

from forgeplan_lsp.engine.refusal import Refusal
from tests.workspaces import artifact, check, pack


def scoring(r_eff):
    """Return a config in which one supporting CL1 test scores exactly `r_eff`."""
    return {"config.yaml": f"fpf: {{cl_penalties: {{cl1: {1 - r_eff:.9f}}}}}"}


def judged(r_eff, files=None, preset=None, **keys):
    files = (
        scoring(r_eff) | artifact("PRD-042", **keys) | pack("EVID-001", "PRD-042", level=1) | (files or {})
    )
    return check(files, "prd-42", preset=preset)


def reasons(result):
    return {rule["name"]: rule["reason"] for rule in result["unmatched"]}


def test_the_deep_draft_at_0_28():
    result = judged(0.28, status="draft", depth="deep")
    assert result["artifact"] == {
        "id": "PRD-042", "kind": "prd", "status": "draft", "depth": "deep", "r_eff": 0.28,
    }  # fmt: skip
    assert "0.28, below 0.33" in result["winning_rule"].pop("message")
    assert result["winning_rule"] == {"name": "low_trust_explore", "priority": 10, "action": "EXPLORE"}
    assert result["matched"] == [
        result["winning_rule"],
        {"name": "draft_needs_adi", "priority": 50, "action": "INVESTIGATE"},
    ]
    assert len(result["unmatched"]) == 5
    assert reasons(result)["high_trust_exploit"] == "r_eff (0.28) < exploit_reff (0.66)"
    assert result["thresholds"] == {
        "explore_reff": 0.33, "investigate_reff": 0.66, "exploit_reff": 0.66,
        "depth_adjustment": "+0.10 for deep",
    }  # fmt: skip
    score = result["score"]
    assert (score["link_count"], score["reliability"], score["limited_by"]) == (1, 0.439, ["EVID-001"])
    assert {"rule": "prd-goals-exist", "severity": "MUST"}.items() <= result["findings"][1].items()


@pytest.mark.parametrize(
    ("r_eff", "status", "depth", "winner"),
    [
        (0.70, "active", "tactical", "high_trust_exploit"),
        (0.70, "active", "critical", "near_exploit_investigate"),
        (0.76, "active", "deep", "high_trust_exploit"),
        (0.86, "draft", "critical", "high_trust_exploit"),
        (0.75, "draft", "deep", "draft_needs_adi"),
        (0.33, "draft", "standard", "partial_trust_investigate"),
        (0.32, "active", "standard", "unproven_explore"),
        (1.00, "stale", "standard", "stale_investigate"),
        (0.10, "stale", "standard", "stale_investigate"),
    ],
)
def test_the_standard_preset(r_eff, status, depth, winner):
    assert judged(r_eff, status=status, depth=depth)["winning_rule"]["name"] == winner


def test_a_reason_shows_the_depth_adjustment_when_it_decides():
    reason = reasons(judged(0.7, depth="deep"))["high_trust_exploit"]
    assert reason == "r_eff (0.70) < exploit_reff (0.66) + 0.10 for deep"


def test_the_phase_is_a_field():
    state = {"state/PRD-042.yaml": "current_phase: code"}
    assert (
        judged(0.5, state, status="draft", depth="deep")["winning_rule"]["name"]
        == "partial_trust_investigate"
    )


@pytest.mark.parametrize(
    ("r_eff", "status", "winner"),
    [
        (0, "draft", "blind-spot"),
        (0.4, "active", "weak-evidence"),
        (0.6, "draft", "medium-quality"),
        (0.3, "draft", None),
    ],
)
def test_the_forgeplan_cli_preset(r_eff, status, winner):
    rule = judged(r_eff, preset="forgeplan-cli", status=status)["winning_rule"]
    assert (rule and rule["name"]) == winner


@pytest.mark.parametrize(
    ("valid_until", "stale"),
    [("2026-06-01", False), ("2026-05-31", True), ("2026-06-01T01:00:00+03:00", True), ("null", False)],
)
def test_valid_until_includes_its_day(valid_until, stale):
    assert (judged(1, valid_until=valid_until)["winning_rule"]["name"] == "stale_investigate") == stale


def test_an_unknown_id_suggests_similar_ids():
    files = artifact("PRD-042") | artifact("PRD-024") | artifact("ADR-900")
    with pytest.raises(Refusal, match="Similar ids: PRD-042, PRD-024"):
        check(files, "PRD-043")


def test_checking_an_unreadable_file_reports_the_cause():
    with pytest.raises(Refusal, match="never closed"):
        check({"prds/PRD-001-x.md": "---\nid: PRD-001\n"}, "PRD-1")
