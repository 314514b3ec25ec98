from tests.histories import branched, commit
from tests.workspaces import artifact, cli, pack, path_of, write

FILES = (
    artifact("PROB-001", "refines PRD-404", body="TODO") | artifact("PRD-001") | pack("EVID-001", "PROB-001")
)


def codes(folder, *options):
    return sorted({it["code"] for it in cli(folder, "lint", "--json", *options).json})


def test_filters(tmp_path):
    write(tmp_path, FILES)
    assert codes(tmp_path, ".forgeplan/evidence") == ["high_trust_exploit"]
    assert codes(tmp_path, "--select", "verdict,broken-*") == [
        "broken-link",
        "high_trust_exploit",
        "unproven_explore",
    ]
    assert codes(tmp_path, "--ignore", "prd-*", "--min-severity", "warn") == [
        "broken-link",
        "unproven_explore",
    ]
    assert cli(tmp_path, "lint", "--fail-on", "warning", ".forgeplan/evidence/EVID-001.md").status == 0
    assert cli(tmp_path, "lint", "--fail-on", "warning", "--min-severity", "error").status == 1
    assert "Did you mean 'broken-link'" in cli(tmp_path, "lint", "--select", "broken-lnk").err
    assert "does not exist" in cli(tmp_path, "lint", ".forgeplan/prds/typo.md").err


def test_hints_are_counted_but_shown_only_on_request(tmp_path):
    write(tmp_path, FILES)
    for style in ("text", "github", "markdown"):
        assert "EXPLOIT:" not in cli(tmp_path, "lint", "--format", style).out
        assert "EXPLOIT:" in cli(tmp_path, "lint", "--format", style, "--min-severity", "hint").out
    assert "to show 2 less severe diagnostics." in cli(tmp_path, "lint").out
    assert cli(tmp_path, "lint", "--statistics").out.split()[:3] == ["2", "hint", "high_trust_exploit"]


def test_one_files_diagnostics_are_capped_with_the_most_severe_kept(tmp_path):
    links = [f"refines PRD-{number}" for number in range(300)]
    write(tmp_path, artifact("NOTE-001", *links, "misspelt NOTE-002") | artifact("NOTE-002"))
    found = [it for it in cli(tmp_path, "lint", "--json").json if "NOTE-001" in it["file"]]
    assert (len(found), found[-2]["code"]) == (201, "unknown-relation")
    assert found[-1]["message"].endswith("302 diagnostics are shown.")


def test_annotations_lead_with_the_cause_and_are_placed_from_the_top(tmp_path):
    project = write(
        tmp_path / "app", FILES | artifact("PROB-002", "refines PROB-001") | pack("EVID-002", "PROB-002")
    )
    branched(tmp_path, {})
    commit(project, artifact("PROB-001", "refines PRD-001") | artifact("ADR-001"))
    first, *others = cli(project, "lint", "--since", "main", "--gate", "--format", "github").out.splitlines()
    assert first.startswith("::error file=app/.forgeplan/problems/PROB-001.md,line=5,")
    assert "link refines PRD-001 added. This lowers 2 artifacts" in first
    assert not [line for line in others if line.startswith("::error")]


def test_fingerprints_survive_shifted_lines_and_a_moved_file(tmp_path):
    def results():
        [run] = cli(tmp_path, "lint", "--format", "sarif").json["runs"]
        assert all(
            rule["help"]["text"] and rule["fullDescription"] for rule in run["tool"]["driver"]["rules"]
        )
        return sorted(it["partialFingerprints"]["forgeplan/v1"] for it in run["results"])

    write(tmp_path, FILES)
    before, file = results(), tmp_path / ".forgeplan" / path_of("PROB-001")
    file.with_name("PROB-001-x.md").write_text("\n\n" + file.read_text())
    file.unlink()
    assert results() == before == sorted(set(before))


def test_users_text_stays_text_in_markdown(tmp_path):
    reason = "<img src=x> @team #12 [a](b) ``` **c**"
    commit(
        branched(tmp_path, FILES), {path_of("EVID-001"): None}, f"X\n\nForgeplan-Accept: EVID-001 {reason}"
    )
    out = cli(tmp_path, "lint", "--since", "main", "--gate", "--format", "markdown").out
    assert "Accepted: \\<img src=x> \\@\u2060team #\u206012 \\[a\\](b) \\`\\`\\` \\*\\*c\\*\\*" in out


def gate_report(folder, style="markdown"):
    return cli(folder, "lint", "--since", "main", "--gate", "--format", style).out


def test_markdown_names_each_cause_once_with_a_short_file_name(tmp_path):
    path = f"problems/PROB-001-{'very-long-' * 9}name.md"
    files = artifact("PROB-002", "refines PROB-001") | artifact(
        "PROB-003", "refines PROB-001", status="draft"
    )
    files |= artifact("PRD-001") | pack("EVID-001", "PROB-001", "PROB-002", "PROB-003")
    branched(tmp_path, files | {path: artifact("PROB-001")[path_of("PROB-001")]})
    commit(tmp_path, {path: artifact("PROB-001", "refines PRD-001")[path_of("PROB-001")]})
    out = gate_report(tmp_path)
    assert out.startswith("## Forgeplan: fails\n")
    assert out.count("link refines PRD-001 added") == 1
    assert [out.count(f"PROB-00{number}: EXPLOIT") for number in (1, 2, 3)] == [1, 1, 0]
    assert "It also changes the score of PROB-003." in out
    assert "(PROB-001-very-long" in out and "name.md" not in out


def test_markdown_lists_what_was_decided_or_retired_when_no_score_changed(tmp_path):
    files = artifact("ADR-001", status="draft") | artifact("ADR-002") | artifact("NOTE-001", body="Old.")
    branched(tmp_path, files | artifact("ADR-009") | pack("EVID-001", "ADR-001", "ADR-009"))
    changes = artifact("ADR-001") | artifact("ADR-002", "supersedes ADR-001", status="superseded")
    commit(tmp_path, changes | artifact("ADR-003", status="draft") | {path_of("NOTE-001"): None})
    assert [
        line for line in gate_report(tmp_path).splitlines() if line.startswith(("- **ADR", "- **NOTE"))
    ] == [
        "- **ADR-001** activated (EXPLOIT 1.00)",
        "- **ADR-003** added as draft (EXPLORE 0.00)",
        "- **ADR-002** superseded by ADR-001",
        "- **NOTE-001** deleted",
    ]


def test_the_text_ends_with_the_gates_verdict_and_has_no_filler(tmp_path):
    commit(branched(tmp_path, FILES), pack("EVID-002", "PRD-001"))
    out = gate_report(tmp_path, "text")
    assert "Cause: EVID-002 added. New pack EVID-002: no checks.\n" in out
    assert out.endswith("\nThe gate passed.\n")
    assert "The gate" not in cli(tmp_path, "lint", "--since", "main").out
    commit(tmp_path, {path_of("EVID-001"): None})
    assert gate_report(tmp_path, "text").endswith("\nThe gate failed.\n")


def test_markdown_shows_the_new_result_and_the_negative_one_that_it_replaces(tmp_path):
    branched(tmp_path, artifact("ADR-001") | pack("EVID-001", "ADR-001", verdict="refutes"))
    body = "verdict: supports\ncongruence_level: 3\n\n## Result\n\n40 <b>tests</b> passed, @team\nMore.\n"
    retired = pack("EVID-001", "ADR-001", verdict="refutes", status="deprecated")
    commit(tmp_path, retired | pack("EVID-002", "ADR-001", body=body, title="Retest"))
    out = gate_report(tmp_path)
    assert "deprecated\\\n  **A negative result stops counting.** It refutes ADR-001" in out
    assert "**EVID-002** added: Retest\\\n  It supports ADR-001 at congruence level 3." in out
    assert '"40 \\<b>tests\\</b> passed, \\@\u2060team"' in out


def test_markdown_shows_the_score_of_a_new_decision(tmp_path):
    commit(branched(tmp_path, FILES), artifact("ADR-001", status="draft") | pack("EVID-002", "ADR-001"))
    out = gate_report(tmp_path)
    assert "**ADR-001** added as draft (EXPLOIT 1.00)" in out and "No scores changed" not in out


def test_markdown_does_not_call_a_contradicting_pack_support(tmp_path):
    body = "verdict: supports\ncongruence_level: 3\n\n3 tests failed\n"
    commit(branched(tmp_path, FILES), artifact("EVID-002", "contradicts PROB-001", body=body))
    assert "It contradicts PROB-001" in gate_report(tmp_path)
