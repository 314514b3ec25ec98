"""When link penalties keep an artifact below EXPLOIT, the advice names a link, and following it works."""

import re
import shlex

import pytest

from tests.lsp.test_editing import PRD, bulb, editor_on
from tests.verdict.test_verdict_card import card
from tests.workspaces import artifact, cli, pack, write

BELOW = (
    artifact("RFC-001", "informs ADR-001")
    | artifact("ADR-001")
    | pack("EVID-001", "RFC-001", "ADR-001")
    | pack("EVID-002", "PRD-001")
)
HELD = BELOW | artifact("PRD-001", "based_on RFC-001", depth="critical")
TITLE = "Change the based_on link from PRD-001 to RFC-001 into depends_on"


def run_quoted_command(folder, advice):
    [command] = re.findall(r"`forgeplan-lsp (.*?)`", advice)
    assert cli(folder, *shlex.split(command)).status == 0


def bucket(folder, name="PRD-001"):
    return cli(folder, "next", name, "--json").json["bucket"]


@pytest.mark.parametrize(
    ("config", "relation"), [("", "depends_on"), ("default_depth: standard\n", "refines")]
)
def test_the_command_in_the_step_reaches_exploit(tmp_path, config, relation):
    write(tmp_path, HELD | {"config.yaml": config})
    [step] = cli(tmp_path, "next", "PRD-001", "--json").json["steps"]
    assert (step["kind"], step["r_eff"], step["bucket"]) == ("change-link", 0.9, "EXPLOIT")
    run_quoted_command(tmp_path, step["detail"])
    assert (tmp_path / ".forgeplan" / PRD).read_text() == HELD[PRD].replace("based_on", relation)
    assert bucket(tmp_path) == "EXPLOIT"


def test_a_penalty_that_leaves_exploit_in_reach_is_not_mentioned(tmp_path):
    write(tmp_path, BELOW | artifact("PRD-001") | pack("EVID-002", "PRD-001", level=1))
    linked = cli(tmp_path, "link", "PRD-001", "RFC-001", "--relation", "based_on", "--json").json
    assert linked["warnings"] == []
    steps = cli(tmp_path, "next", "PRD-001", "--json").json["steps"]
    assert [step["kind"] for step in steps] == ["supersede-evidence"]


def test_the_ranking_counts_every_artifact_that_the_link_lowers(tmp_path):
    files = HELD | artifact("PRD-002", "refines PRD-001", depth="critical") | pack("EVID-003", "PRD-002")
    [change] = cli(write(tmp_path, files), "next", "--json").json["changes"]
    assert (change["title"], change["lifts"]) == (TITLE, 2)


@pytest.mark.parametrize(
    ("command", "held"),
    [
        (["link", "PRD-001", "RFC-001", "--relation", "based_on"], "PRD-001"),
        (["new", "prd", "Cache", "--depth", "critical", "--link", "based_on:RFC-001"], "PRD-002"),
    ],
)
def test_an_edit_warns_first_and_its_advice_works(tmp_path, command, held):
    write(tmp_path, BELOW | artifact("PRD-001", depth="critical"))
    [warning] = cli(tmp_path, *command, "--dry-run", "--json").json["warnings"]
    assert f"raise {held} to EXPLOIT" in warning and f"link from {held} to RFC-001" in warning
    cli(tmp_path, *command)
    run_quoted_command(tmp_path, warning)
    write(tmp_path, pack("EVID-009", held))
    assert bucket(tmp_path, held) == "EXPLOIT"


def test_link_warns_about_a_dependent_and_names_the_new_link(tmp_path):
    write(tmp_path, HELD | artifact("RFC-001"))
    result = cli(tmp_path, "link", "RFC-001", "ADR-001", "--relation", "informs", "--json").json
    [warning] = result["warnings"]
    assert "raise PRD-001" in warning and "link from RFC-001 to ADR-001" in warning


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["based_on RFC-001", "informs ADR-001"], ["refines RFC-001", "informs ADR-001"]),
        (["based_on RFC-001", "informs RFC-001"], ["refines RFC-001"]),
        (["based_on RFC-001", "refines RFC-001"], ["refines RFC-001"]),
        (["contradicts RFC-001", "informs RFC-001"], ["contradicts RFC-001", "refines RFC-001"]),
        (["references RFC-001"], ["refines RFC-001"]),
        ([], ["refines RFC-001"]),
    ],
)
def test_replace_keeps_the_other_links_and_their_order(tmp_path, before, after):
    write(tmp_path, BELOW | artifact("PRD-001", *before))
    cli(tmp_path, "link", "PRD-001", "RFC-001", "--relation", "refines", "--replace")
    assert (tmp_path / ".forgeplan" / PRD).read_text() == artifact("PRD-001", *after)[PRD]


@pytest.mark.parametrize("level", [1, 3])
def test_the_hover_names_the_link_even_if_another_step_comes_first(level):
    text = card(HELD | pack("EVID-002", "PRD-001", level=level))
    assert text.count("link PRD-001 RFC-001 --relation depends_on --replace") == 1


def test_the_editor_offers_the_step_and_takes_it(tmp_path):
    with editor_on(tmp_path, HELD) as editor:
        assert any(title.startswith(f"{TITLE}: raises 1") for title in bulb(editor, PRD, "PRD-001"))
        [step] = editor.command("next", id="PRD-001")["steps"]
        editor.command("takeStep", **step)
        assert editor.command("next", id="PRD-001")["bucket"] == "EXPLOIT"
