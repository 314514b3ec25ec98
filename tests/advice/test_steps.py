"""A step has the same title, count and choices in every view."""

import pytest

from tests.lsp.test_editing import PRD, bulb, editor_on
from tests.verdict.test_verdict_card import card
from tests.workspaces import artifact, cli, pack, write

WEAK = "evidence/EVID-002.md"
SUPPORTS = "verdict: supports\ncongruence_level: 3\n"
REFUTED = artifact("PRD-001") | pack("EVID-002", "PRD-001", verdict="refutes")


def test_a_follow_up_with_its_own_title_is_still_the_successor(tmp_path):
    with editor_on(tmp_path, REFUTED) as editor:
        file = tmp_path / ".forgeplan" / editor.command("addEvidence", id="EVID-002")["path"]
        file.write_text(file.read_text().replace("Follow-up to EVID-002", "Second trial"))
        assert not editor.command("addEvidence", id="EVID-002")["created"]
    text = file.read_text().replace("verdict:", "verdict: supports\nAll 40 trials passed.")
    file.write_text(text.replace("congruence_level:", "congruence_level: 2"))
    [step] = cli(tmp_path, "next", "PRD-001", "--json").json["steps"]
    assert (step["title"], step["r_eff"]) == ("Supersede EVID-002 by EVID-003", 0.9)


def test_only_newer_supporting_packs_of_the_same_subject_are_offered(tmp_path):
    files = REFUTED | artifact("PRD-002") | pack("EVID-001", "PRD-001") | pack("EVID-003", "PRD-001")
    files |= pack("EVID-004", "PRD-002") | pack("EVID-005", "PRD-001", verdict="weakens")
    files |= pack("EVID-006", "PRD-001", valid_until="2020-01-01")
    with editor_on(tmp_path, files) as editor:
        assert editor.command("next", id="PRD-001")["steps"][0]["candidates"] == ["EVID-003"]
        titles = [title.partition(",")[0] for title in bulb(editor, WEAK, "EVID-002")]
    assert [title for title in titles if "Supersede" in title] == [
        "Supersede EVID-002 by EVID-003",
        "Supersede by…",
    ]


@pytest.mark.parametrize(
    ("level", "title"), [(2, "Renew EVID-002"), (1, "Add follow-up evidence for EVID-002")]
)
def test_an_expired_pack_has_one_step(tmp_path, level, title):
    files = artifact("PRD-001") | pack("EVID-002", "PRD-001", level=level, valid_until="2020-01-01")
    with editor_on(tmp_path, files) as editor:
        [ranked], [planned] = editor.command("next")["changes"], editor.command("next", id="PRD-001")["steps"]
        for place in ((PRD, "PRD-001"), (WEAK, "id: EVID-002")):
            assert any(it.startswith(title) for it in bulb(editor, *place))
    assert ranked["title"] == planned["title"] and planned["title"].startswith(title)


def test_the_ranking_and_the_picker_count_the_same_artifacts(tmp_path):
    files = (
        artifact("PRD-001")
        | artifact("NOTE-001")
        | pack("EVID-002", "PRD-001", "NOTE-001", valid_until="2020-01-01")
    )
    asked = []
    with editor_on(tmp_path, files) as editor:
        [step] = editor.command("next")["changes"]
        editor.on_question = asked.extend
        editor.command("takeStep", **step)
    assert step["lifts"] == 1 and "raises 1 artifact " in asked[0]


@pytest.mark.parametrize(("others", "is_offered"), [({}, False), (artifact("ADR-001"), True)])
def test_supersede_is_offered_only_if_there_is_a_successor(tmp_path, others, is_offered):
    with editor_on(tmp_path, REFUTED | others) as editor:
        assert ("Supersede by…" in bulb(editor, PRD, "PRD-001")) == is_offered


def test_a_message_says_what_was_done_and_does_not_repeat_the_question(tmp_path):
    write(tmp_path, artifact("PRD-001") | artifact("PRD-002"))
    with editor_on(tmp_path, {}) as editor:
        editor.command("link", id="PRD-001", target="PRD-002", relation="references")
        editor.command("deprecate", id="PRD-001", reason="Unused")
        assert editor.messages == [
            "Linked PRD-001 to PRD-002 (references). No score changes.",
            "Deprecated PRD-001.",
        ]


@pytest.mark.parametrize(("until", "error"), [("2099-02-30", "does not exist"), ("30.1.2099", "not a date")])
def test_renew_tells_a_missing_day_from_a_wrong_format(tmp_path, until, error):
    with editor_on(tmp_path, REFUTED) as editor:
        assert error in editor.command("renew", id="PRD-001", until=until, reason="Checked")["error"]


def test_the_step_for_an_expired_pack_with_checks_verifies_it(tmp_path):
    (tmp_path / "app.py").write_text("strict")
    checked = pack(
        "EVID-002", "PRD-001", valid_until="2020-01-01", checks="[{file: app.py, contains: strict}]"
    )
    with editor_on(tmp_path, artifact("PRD-001") | checked) as editor:
        [step] = editor.command("next", id="PRD-001")["steps"]
        for place in ((PRD, "PRD-001"), (WEAK, "id: EVID-002")):
            assert any(it.startswith(step["title"]) for it in bulb(editor, *place))
        result = editor.command("takeStep", **step)
    assert (step["title"], result["written"]) == ("Verify EVID-002", True)
    assert {move["after"]["bucket"] for move in result["moved"]} == {"EXPLOIT"}


@pytest.mark.parametrize("result", ["refutes", "weakens"])
@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("", "Fill in the result of EVID-003"),
        (SUPPORTS, "Describe the test in EVID-003"),
        (f"{SUPPORTS}All 40 trials passed.", "Supersede EVID-002 by EVID-003"),
    ],
)
def test_the_advice_continues_until_the_follow_up_replaces_the_weak_pack(tmp_path, result, body, title):
    files = artifact("PRD-001") | pack("EVID-002", "PRD-001", verdict=result)
    files |= pack("EVID-003", "PRD-001", body=body, status="draft", title="Follow-up to EVID-002")
    with editor_on(tmp_path, files) as editor:
        [ranked] = editor.command("next")["changes"]
        assert (ranked["title"], ranked["lifted"][0]["to"]) == (title, "EXPLOIT")
        assert editor.command("next", id="EVID-003")["_next_action"].startswith(title)
        assert any(it.startswith(title) for it in bulb(editor, "evidence/EVID-003.md", "id: EVID-003"))
    assert f"Next: {title}" in card(files, "EVID-003")
    steps = title if title.startswith("Supersede") else f"{title}, then supersede EVID-002"
    assert f"Next: {steps} → EXPLOIT 1.00{'' if body else ' if it passes'}\n" in card(files)


def test_a_step_that_names_its_successor_asks_only_for_confirmation(tmp_path):
    follow_up = pack("EVID-003", "PRD-001", body=f"{SUPPORTS}All 40 trials of EVID-002 passed.")
    asked, confirmed = [], []
    with editor_on(tmp_path, REFUTED | follow_up) as editor:
        [step] = editor.command("next")["changes"]
        editor.on_question = asked.append
        editor.on_confirmation = confirmed.append
        editor.command("takeStep", **step)
    assert not asked
    assert [message.partition("?")[0] for message in confirmed] == ["Supersede EVID-002 by EVID-003"]
