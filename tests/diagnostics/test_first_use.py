"""What a new user reads after `new`."""

from tests.workspaces import artifact, cli, write


def test_a_blank_pack_has_one_warning_until_a_field_is_filled_in(tmp_path):
    def warnings():
        found = cli(tmp_path, "lint", str(file), "--json").json
        return [(it["code"], it["message"]) for it in found if it["severity"] != "hint"]

    write(tmp_path, artifact("ADR-001"))
    cli(tmp_path, "new", "evidence", "Blank", "--link", "informs:ADR-001")
    [file] = tmp_path.glob(".forgeplan/evidence/*.md")
    advice = "Fill in verdict (supports, weakens, refutes) and congruence_level (3, 2, 1, 0)."
    assert warnings() == [("evidence-field-missing", f"This pack has no result. {advice}")]

    file.write_text(file.read_text().replace("verdict:\n", "verdict: supports\n"))
    messages = dict(warnings())
    assert "low_trust_explore" in messages
    assert messages["evidence-field-missing"].startswith("The congruence_level field is missing")


def test_an_unknown_kind_lists_the_kinds_once(tmp_path):
    write(tmp_path, artifact("ADR-001"))
    refusal = cli(tmp_path, "new", "memory", "x", "--json").json
    assert refusal["error"] == "Unknown kind 'memory'."
    assert refusal["_next_action"].startswith("Use one of: prd, epic,")
