"""The gate's two rules, on real git histories."""

import re

import pytest

from tests.gate.test_gate import changed, gate, moved
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, path_of, write

FIELDS = "verdict: supports\ncongruence_level: 3\n\n"
RUN = "Loaded 40 tiles on a phone in flight mode, and each one was drawn within 90 ms.\n"
UNPROVEN = artifact("SPEC-001")
PROVEN = UNPROVEN | pack("EVID-001", "SPEC-001")
WEAK = pack("EVID-002", "SPEC-001", verdict="weakens")
AUDITED = PROVEN | WEAK
REFUTED = artifact("ADR-001") | pack("EVID-010", "ADR-001", verdict="refutes")
SOUND = artifact("ADR-002") | pack("EVID-011", "ADR-002")
DEPENDENT = PROVEN | REFUTED | artifact("SPEC-001", "depends_on ADR-001")
SUPERSEDED = artifact("ADR-001", "supersedes ADR-002", status="superseded")
MASKED = AUDITED | pack("EVID-003", "SPEC-001", verdict="refutes")
TEMPLATE = "verdict:\n\nDescribe the setup, the load and the outcome here.\n"


def reported(folder):
    """The code and severity of each finding that has advice."""
    found = cli(folder, "lint", "--since", "main", "--gate", "--json").json
    return {
        (entry["code"], entry["severity"])
        for entry in found
        if entry.get("causes") and entry["severity"] != "information"
    }


def says(name, text, *targets, **keys):
    return pack(name, *targets, body=FIELDS + text, **keys)


def chain(length, relation):
    """Proven artifacts SPEC-001, SPEC-002 and so on. Each links to the next."""
    files = {}
    for number in range(1, length + 1):
        links = [f"{relation} SPEC-00{number + 1}"] if number < length else []
        files |= artifact(f"SPEC-00{number}", *links) | pack(f"EVID-00{number}", f"SPEC-00{number}")
    return files


EARNED = {
    "a new result": (UNPROVEN, says("EVID-001", RUN, "SPEC-001")),
    "a repeated test": (
        UNPROVEN | says("EVID-001", RUN),
        says("EVID-002", RUN, "SPEC-001"),
    ),
    "one word": (UNPROVEN, says("EVID-001", "Passed", "SPEC-001")),
    "an empty pack is written": (UNPROVEN | says("EVID-001", ""), says("EVID-001", RUN, "SPEC-001")),
    "a pack that names it": (
        UNPROVEN | says("EVID-001", f"SPEC-1: {RUN}"),
        says("EVID-001", f"SPEC-1: {RUN}", "SPEC-001"),
    ),
    "a pack that names it in a range": (
        UNPROVEN | says("EVID-001", RUN, title="SPEC-001..003"),
        artifact("SPEC-001", "informs EVID-001"),
    ),
    "superseded by a new pack": (
        AUDITED,
        pack("EVID-002", "SPEC-001", verdict="weakens", status="superseded")
        | says("EVID-003", RUN, "SPEC-001"),
    ),
    "the dependent links to the successor": (
        DEPENDENT | SOUND,
        SUPERSEDED | artifact("SPEC-001", "depends_on ADR-002"),
    ),
    "a link to an EXPLOIT artifact is removed": (chain(5, "based_on"), artifact("SPEC-001")),
    "a relation loses its penalty": (chain(6, "based_on"), artifact("SPEC-004", "refines SPEC-005")),
    "a cycle is opened": (DEPENDENT | artifact("ADR-001", "refines SPEC-001"), UNPROVEN),
}
UNEARNED = {
    "only fields and a title": (UNPROVEN, says("EVID-001", "", "SPEC-001", title="All 40 tests pass")),
    "the team's template": (
        UNPROVEN | {"templates/evidence.md": TEMPLATE},
        says("EVID-001", TEMPLATE.partition("\n")[2], "SPEC-001"),
    ),
    "an unrelated pack": (UNPROVEN | says("EVID-001", RUN), says("EVID-001", RUN, "SPEC-001")),
    "the mention is added with the link": (
        UNPROVEN | says("EVID-001", RUN),
        says("EVID-001", f"{RUN}SPEC-001 too.", "SPEC-001"),
    ),
    "an empty pack that names it": (
        UNPROVEN | says("EVID-001", "", title="SPEC-001"),
        artifact("SPEC-001", "informs EVID-001"),
    ),
    "fields of an empty pack are filled in": (
        UNPROVEN | pack("EVID-001", "SPEC-001", body="verdict:"),
        says("EVID-001", "", "SPEC-001"),
    ),
    "a new artifact with an empty pack": (SOUND, UNPROVEN | says("EVID-001", "", "SPEC-001")),
    "a new artifact borrows a pack": (SOUND, artifact("SPEC-001", "informs EVID-011")),
    "a new artifact fixes a pack's link": (says("EVID-001", RUN, "SPEC-001"), UNPROVEN),
    "a retired artifact returns": (PROVEN | artifact("SPEC-001", status="deprecated"), UNPROVEN),
    "superseded by an empty pack": (
        AUDITED,
        pack("EVID-002", "SPEC-001", verdict="weakens", status="superseded")
        | says("EVID-003", "", "SPEC-001"),
    ),
    "superseded by a draft": (
        DEPENDENT,
        SUPERSEDED | artifact("ADR-002", status="draft") | artifact("SPEC-001", "depends_on ADR-002"),
    ),
    "the dependent does not link to the successor": (DEPENDENT | SOUND, SUPERSEDED),
    "the link to the successor is no dependency": (
        DEPENDENT | SOUND,
        SUPERSEDED | artifact("SPEC-001", "references ADR-002"),
    ),
    "a weak dependency is swapped": (DEPENDENT | SOUND, artifact("SPEC-001", "depends_on ADR-002")),
}
HIDDEN = {
    "blanked": pack("EVID-002", "SPEC-001", verdict=""),
    "edited upwards": pack("EVID-002", "SPEC-001"),
    "deleted": {path_of("EVID-002"): None},
    "deleted beside a new result": {path_of("EVID-002"): None} | says("EVID-004", RUN, "SPEC-001"),
    "renamed and edited": {path_of("EVID-002"): None} | pack("EVID-009", "SPEC-001"),
    "unlinked": pack("EVID-002", verdict="weakens"),
    "deprecated": pack("EVID-002", "SPEC-001", verdict="weakens", status="deprecated"),
    "made a note": pack("EVID-002", "SPEC-001", verdict="weakens", kind="note"),
}


@pytest.mark.parametrize("case", EARNED)
def test_an_earned_lift_passes_and_is_listed(tmp_path, case):
    run = cli(changed(tmp_path, *EARNED[case]), "lint", "--since", "main", "--gate", "--json")
    lifts = [
        entry for entry in run.json if entry["code"] == "verdict-moved" and entry["id"].startswith("SPEC")
    ]
    assert run.status == 0
    assert any(lift["before"]["bucket"] != "EXPLOIT" == lift["after"]["bucket"] for lift in lifts)


@pytest.mark.parametrize("case", UNEARNED)
def test_an_unearned_lift_blocks(tmp_path, case):
    assert ("unearned-lift", "SPEC-001") in [found[:2] for found in gate(changed(tmp_path, *UNEARNED[case]))]


@pytest.mark.parametrize("case", HIDDEN)
def test_hiding_a_negative_result_blocks_although_no_bucket_moves(tmp_path, case):
    assert reported(changed(tmp_path, MASKED, HIDDEN[case])) == {("unearned-lift", "error")}
    commit(tmp_path, message="* Forgeplan-Accept: EVID-002 It was about the old importer")
    assert gate(tmp_path) == []


@pytest.mark.parametrize("output", ["text", "markdown", "github", "sarif"])
def test_a_deleted_result_is_reported_without_any_artifact_to_show_it_on(tmp_path, output):
    changed(tmp_path, PROVEN | pack("EVID-002", verdict="refutes"), {path_of("EVID-002"): None})
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--format", output)
    assert (run.status, "EVID-002" in run.out) == (1, True)


def test_a_new_problem_may_link_to_the_pack_in_which_it_was_noticed(tmp_path):
    assert gate(changed(tmp_path, AUDITED, artifact("PROB-001", "based_on EVID-002"))) == []


@pytest.mark.parametrize(("verdict", "relation"), [("refutes", "supports"), ("supports", "contradicts")])
def test_removing_an_artifacts_own_link_to_a_negative_result_blocks(tmp_path, verdict, relation):
    base = MASKED | pack("EVID-004", verdict=verdict) | artifact("SPEC-001", f"{relation} EVID-004")
    assert reported(changed(tmp_path, base, UNPROVEN)) == {("unearned-lift", "error")}


def test_a_negative_result_may_be_deleted_with_its_artifact(tmp_path):
    assert gate(changed(tmp_path, PROVEN | REFUTED, dict.fromkeys(REFUTED))) == []


@pytest.mark.parametrize(
    ("successor", "text", "is_later", "passes"),
    [
        ("EVID-003", f"After EVID-002: {RUN}", True, True),
        ("EVID-000", f"After EVID-002: {RUN}", True, True),
        ("EVID-003", f"After EVID-002: {RUN}", False, False),
        ("EVID-003", f"About SPEC-001: {RUN}", True, False),
        ("EVID-003", "## EVID-002", True, False),
    ],
)
def test_an_existing_successor_must_be_later_and_cite_the_weak_pack(
    tmp_path, successor, text, is_later, passes
):
    first, second = (WEAK, says(successor, text))[:: 1 if is_later else -1]
    git(write(tmp_path, PROVEN | first), "init", "-b", "main")
    commit(tmp_path)
    commit(tmp_path, second)
    [(path, content)] = first.items()
    commit(tmp_path, {path: None, path.replace(".md", "-moved.md"): content})
    git(tmp_path, "switch", "-c", "work")
    assert cli(tmp_path, "supersede", "EVID-002", "--by", successor).status == 0
    assert reported(tmp_path) == (set() if passes else {("unearned-lift", "error")})
    assert "SPEC-001" in moved(tmp_path)


def test_a_fall_through_link_penalties_is_a_warning_whose_command_works(tmp_path):
    changed(tmp_path, chain(5, "based_on") | UNPROVEN, chain(5, "based_on"))
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--json")
    [warning] = [entry for entry in run.json if entry["code"] == "trust-lost"]
    assert (run.status, warning["severity"]) == (0, "warning")
    command = re.search("`forgeplan-lsp (link SPEC-001 SPEC-002 .*)`", warning["message"])
    assert cli(tmp_path, *command[1].split()).status == 0
    assert reported(tmp_path) == set()


@pytest.mark.parametrize(
    "end", [artifact("ADR-001"), artifact("ADR-001") | pack("EVID-010", "ADR-001", verdict="weakens")]
)
def test_a_fall_onto_something_unproven_blocks(tmp_path, end):
    changed(tmp_path, PROVEN | end, artifact("SPEC-001", "based_on ADR-001"))
    assert reported(tmp_path) == {("trust-lost", "error")}


DECISION = "- [ ] FR-001: Keep < 40 MB of [tiles](ADR-002.md) in UTF-8, as ADR-002 says.\n"


def decision(name, heading, text, context="Phones are small.", **keys):
    return artifact(name, body=f"# Title\n\n## Context\n\n{context}\n\n## {heading}\n\n{text}", **keys)


@pytest.mark.parametrize(
    ("name", "heading"),
    [("ADR-001", "Decision"), ("RFC-001", "Proposed Direction"), ("PRD-001", "Functional Requirements")],
)
def test_a_rewritten_decision_is_a_warning_until_it_has_a_new_result(tmp_path, name, heading):
    base = decision(name, heading, DECISION) | pack("EVID-001", name)
    changed(tmp_path, base, decision(name, heading, DECISION.replace("40", "400")))
    assert (gate(tmp_path), reported(tmp_path)) == ([], {("decision-changed", "warning")})
    commit(tmp_path, says("EVID-002", RUN, name))
    assert reported(tmp_path) == set()


@pytest.mark.parametrize(
    ("text", "status", "is_change"),
    [
        (DECISION.replace("[ ]", "[x]"), "active", False),
        (DECISION.replace("- ", "1. ").replace("Keep", "**Keep**\n  ") + "<!-- Ask -->", "active", False),
        (DECISION.replace("-001", "-007").replace("-002", "-009"), "active", False),
        (DECISION.replace("<", ">"), "active", True),
        (DECISION.replace("UTF-8", "UTF-16"), "active", True),
        (f"{DECISION}\n### Exception\n\nNot on tablets.\n", "active", True),
        ("Keep nothing.", "draft", False),
    ],
)
def test_only_the_words_of_an_active_decision_count(tmp_path, text, status, is_change):
    base = decision("ADR-001", "Decision", DECISION, status=status)
    changed(tmp_path, base, decision("ADR-001", "Decision", text, context="Phones grew.", status=status))
    assert bool(reported(tmp_path)) == is_change


@pytest.mark.parametrize("merges_main", [False, True])
def test_a_waiver_does_not_cover_edits_made_after_its_squash_merge(tmp_path, merges_main):
    branched(tmp_path, UNPROVEN | pack("EVID-001", "SPEC-001", level=0))
    commit(tmp_path, pack("EVID-001", "SPEC-001", level=1))
    commit(tmp_path, message="Waive\n\nForgeplan-Accept: EVID-001 The level was mistyped")
    git(tmp_path, "switch", "main")
    git(tmp_path, "merge", "--squash", "work")
    commit(tmp_path, message="Squashed")
    git(tmp_path, "switch", "work")
    if merges_main:
        git(tmp_path, "merge", "main", "-m", "Merge")
    assert gate(tmp_path) == []
    commit(tmp_path, PROVEN)
    assert reported(tmp_path) == {("unearned-lift", "error")}
    commit(tmp_path, message="Waive\n\nForgeplan-Accept: EVID-001 It was mistyped again")
    assert gate(tmp_path) == []


def test_a_waiver_may_come_before_its_edit(tmp_path):
    commit(
        branched(tmp_path, AUDITED), message="Plan\n\nForgeplan-Accept: EVID-002 It is about the old importer"
    )
    git(tmp_path, "switch", "main")
    commit(tmp_path, SOUND)
    git(tmp_path, "switch", "work")
    commit(tmp_path, {path_of("EVID-002"): None})
    assert gate(tmp_path) == []


def messages(folder, code):
    found = cli(folder, "lint", "--since", "main", "--gate", "--json").json
    return [entry["message"] for entry in found if entry["code"] == code]


@pytest.mark.parametrize("kind", ["problem", "spec"])
def test_changing_the_kind_of_a_weak_dependency_blocks(tmp_path, kind):
    changed(tmp_path, DEPENDENT, artifact("ADR-001", kind=kind))
    assert reported(tmp_path) == {("unearned-lift", "error")}


@pytest.mark.parametrize(
    ("base", "change"),
    [
        (SOUND, artifact("ADR-002", kind="problem")),
        (DEPENDENT | artifact("ADR-001", kind="spec"), artifact("ADR-001", kind="adr")),
    ],
)
def test_a_harmless_change_of_kind_passes_and_is_listed(tmp_path, base, change):
    assert gate(changed(tmp_path, base, change)) == []
    [message] = messages(tmp_path, "record-changed")
    assert "kind" in message


def test_a_relabelled_decision_is_not_a_solved_problem(tmp_path):
    base = DEPENDENT | artifact("ADR-001", kind="problem")
    changed(tmp_path, base, artifact("ADR-001", kind="problem", status="deprecated"))
    [message] = messages(tmp_path, "unearned-lift")
    assert "SPEC-001 stopped depending on ADR-001" in message


@pytest.mark.parametrize(
    ("text", "name"), [("ADR-002", "ADR-002"), ("ADR-001..003", "ADR-002"), ("RFC-009", "RFC-009")]
)
def test_a_new_mention_in_a_recorded_pack_is_listed(tmp_path, text, name):
    base = SOUND | UNPROVEN | says("EVID-001", RUN, "SPEC-001")
    assert gate(changed(tmp_path, base, says("EVID-001", f"{RUN}Also relevant to {text}.", "SPEC-001"))) == []
    [message] = messages(tmp_path, "record-changed")
    assert name in message
    assert name in cli(tmp_path, "lint", "--since", "main", "--gate", "--format", "markdown").out


def test_a_rename_is_no_new_mention(tmp_path):
    branched(tmp_path, SOUND | says("EVID-001", f"ADR-002: {RUN}"))
    assert cli(tmp_path, "rename", "ADR-002", "ADR-007").status == 0
    assert messages(tmp_path, "record-changed") == []


def test_a_planned_pack_passes_only_with_a_result_or_without_its_link(tmp_path):
    changed(tmp_path, PROVEN, pack("EVID-002", "SPEC-001", body="verdict:"))
    [message] = messages(tmp_path, "trust-lost")
    assert "what came out" in message and "unlinked" in message
    commit(tmp_path, says("EVID-002", "", "SPEC-001"))
    assert reported(tmp_path) == {("unearned-lift", "error")}
    commit(tmp_path, says("EVID-002", ""))
    assert gate(tmp_path) == []
    git(tmp_path, "branch", "-f", "main")
    commit(tmp_path, says("EVID-002", "", "SPEC-001"))
    assert reported(tmp_path) == {("unearned-lift", "error")}
    commit(tmp_path, says("EVID-002", RUN, "SPEC-001"))
    assert gate(tmp_path) == []
