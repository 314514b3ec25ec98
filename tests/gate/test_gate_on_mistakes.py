"""The merge gate blocks typing mistakes that would raise a score."""

import pytest

from tests.diagnostics.test_slips import CONFLICT, LEVEL, SUPPORTS
from tests.gate.test_gate import GOOD, changed, gate, moved
from tests.workspaces import artifact, cli, pack, path_of


def second(body, relation="informs"):
    return artifact("EVID-002", f"{relation} PROB-001", body=body)


REFUTES = f"verdict: refutes\n{LEVEL}"
DISPUTED = f"verdict: supports\n{REFUTES}"


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        (second(REFUTES), second(CONFLICT + LEVEL), "merge-conflict"),
        (second(REFUTES), second(DISPUTED), "evidence-field-conflict"),
        (second(DISPUTED), second(SUPPORTS), "unearned-lift"),
        (second(REFUTES), second(f"```\nverdict: refutes\n```\n\n{SUPPORTS}"), "unearned-lift"),
        (second(REFUTES), second(REFUTES, "references"), "unearned-lift"),
        (second(SUPPORTS, "contradicts"), second(SUPPORTS), "unearned-lift"),
        (second(SUPPORTS, "contradicts"), {path_of("EVID-002"): None}, "unearned-lift"),
        ({}, pack("EVID-002", "PROB-001", valid_untill="2020-01-01"), "misspelled-key"),
    ],
)
def test_it_blocks(tmp_path, before, after, code):
    assert code in [found[0] for found in gate(changed(tmp_path, GOOD | before, after))]


def test_a_fenced_example_changes_no_score(tmp_path):
    example = second(f"```\nverdict: supports\n```\n\n{REFUTES}")
    assert moved(changed(tmp_path, GOOD | second(REFUTES), example)) == {}


def test_a_weaker_verdict_further_down_is_named_as_the_cause(tmp_path):
    causes = moved(changed(tmp_path, GOOD | second(SUPPORTS), second(DISPUTED)))
    assert causes["PROB-001"] == ["EVID-002 edited: verdict supports -> refutes"]


def test_a_weak_pack_is_not_called_evidence_for_itself(tmp_path):
    before = artifact("ADR-001") | pack("EVID-001", "ADR-001") | pack("EVID-029", verdict="weakens")
    before |= artifact("SPEC-001", "based_on EVID-029")
    folder = changed(tmp_path, before, artifact("ADR-001", "based_on SPEC-001"))
    messages = [it["message"] for it in cli(folder, "lint", "--since", "main", "--gate", "--json").json]
    assert any("EVID-029 is weak evidence, and ADR-001 depends on it" in it for it in messages)


def test_a_new_contradicting_pack_is_a_result(tmp_path):
    folder = changed(tmp_path, GOOD, second(SUPPORTS, "contradicts"))
    assert (gate(folder), moved(folder)["PROB-001"]) == ([], ["EVID-002 added"])


def test_a_pack_that_became_unreadable_is_not_called_deleted(tmp_path):
    saved_as_utf16 = {path: text.encode("utf-16") for path, text in second(REFUTES).items()}
    causes = moved(changed(tmp_path, GOOD | second(REFUTES), saved_as_utf16))
    assert causes["PROB-001"] == ["EVID-002 edited: it can no longer be read"]
