"""The command reason, and the code action that adds hypotheses."""

import pytest

from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.syntax.text import apply_edits
from forgeplan_lsp.features.reasoning.hypotheses import offer_hypotheses
from tests.workspaces import artifact, cli, in_memory, pack, path_of, write

PATH = path_of("ADR-001")


def draft(body, **keys):
    files = artifact("ADR-001", body=body, status="draft", title="Cache", **{"depth": "deep", **keys})
    return files | pack("EVID-001", "ADR-001", level=1)


def reason(folder, files):
    return cli(write(folder, files), "reason", "ADR-001", "--json").json


def add_hypotheses(files):
    """Returns the draft's text after the action, or None if it is not offered."""
    workspace = in_memory(files)
    for action in offer_hypotheses(judge(workspace, workspace.graph[PATH])):
        [file] = action.change.files
        return apply_edits(files[PATH], file.edits)
    return None


@pytest.mark.parametrize(
    ("body", "question"),
    [
        (
            "## Context\nSlow.\n## Decision Drivers\nCost.\n## Decision\nCache\ntiles.\n## Risks\nx",
            "Cache tiles.",
        ),
        ("## Decision\n<!-- Say it. -->\n{choice}\n## Problem\nMaps are slow.\n", "Maps are slow."),
        ("## 2. Decision\n### Choice\nCache.\n\n```\nx = 1\n```\n\n| a |\n|---|\n| b |\n", "Cache."),
        ("# Decision\n\nNo sections.\n", "No sections."),
        ("", "Cache"),
    ],
)
def test_the_question_is_in_the_decisions_own_words(tmp_path, body, question):
    assert reason(tmp_path, draft(body))["question"] == question


def test_each_result_against_it_or_a_dependency_is_quoted(tmp_path):
    result = "verdict: {}\ncongruence_level: 3\n\n## Method\nA trial.\n## Result\n<!-- x -->\n{}\n"
    files = artifact("ADR-001", "based_on RFC-001") | artifact("RFC-001", "refines ADR-001")
    files |= (
        pack("EVID-001", "ADR-001") | artifact("RFC-002") | pack("EVID-006", "RFC-002", verdict="refutes")
    )
    files |= pack("EVID-002", "RFC-001", body=result.format("refutes", "It crashed."))
    files |= pack("EVID-003", "ADR-001", "RFC-001", body=result.format("weakens", "Half were slow."))
    files |= pack("EVID-004", "ADR-001", verdict="refutes", status="superseded")
    files |= artifact("EVID-005", "contradicts ADR-001", body=result.format("supports", "Disk is faster."))
    doubts = reason(tmp_path, files)["doubts"]
    assert [(it["id"], it["against"], it["verdict"], it["quote"]) for it in doubts] == [
        ("EVID-005", "ADR-001", "refutes", "Disk is faster."),
        ("EVID-003", "ADR-001", "weakens", "Half were slow."),
        ("EVID-002", "RFC-001", "refutes", "It crashed."),
    ]
    assert "    It crashed.\n" in cli(tmp_path, "reason", "ADR-001").out
    assert cli(tmp_path, "reason", "EVID-001").status == 1


def test_a_recorded_failure_is_a_doubt(tmp_path):
    write(tmp_path, artifact("ADR-001") | pack("EVID-001", "ADR-001", checks="[{file: a.py, lacks: eval}]"))
    (tmp_path / "a.py").write_text("eval(x)\n")
    cli(tmp_path, "verify", "--record")
    [doubt] = reason(tmp_path, {})["doubts"]
    assert doubt["result"].startswith("checks failed")
    assert doubt["quote"].startswith("Check a.py lacks 'eval'")


def test_open_hypotheses_come_before_open_requirements(tmp_path):
    body = (
        "- FR-1: Fast.\n- FR-2: Small.\n\n### HYP-1\n\nDisk is slow.\n\n### HYP-2: CPU is slow.\n### HYP-3\n"
    )
    cited = pack("EVID-002", "ADR-001", body="verdict: supports\ncongruence_level: 3\nFR-2 and HYP-2 held.\n")
    result = reason(tmp_path, draft(body) | cited)
    assert [(it["id"], it["text"]) for it in result["untested"]] == [
        ("HYP-1", "Disk is slow."),
        ("FR-1", "Fast."),
    ]
    assert result["_next_action"].startswith("Test the prediction of HYP-1. ")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "ending", ["", "\n", "\n\n- item", "\n## Hypotheses", "\n## Hypotheses\n## Risks\nNone.\n", "\n```\nopen"]
)
def test_the_action_adds_three_blank_requirements_and_no_problem(tmp_path, line_end, ending):
    def list_problems():
        check = cli(tmp_path, "fpf", "check", "ADR-001", "--json").json
        return {it["code"] for it in check["problems"]} | {it["rule"] for it in check["findings"]}

    files = draft(f"## Decision\n\nCache tiles.{ending}")
    files[PATH] = files[PATH].replace("\n", line_end)
    write(tmp_path, files)
    before = list_problems()
    files[PATH] = text = add_hypotheses(files)
    result = reason(tmp_path, files)
    assert text.count("\n") == text.count(line_end)
    assert text.count("## Hypotheses") == 1
    assert list_problems() <= before
    rows = cli(tmp_path, "requirements", "ADR-001", "--json").json["requirements"]
    assert [(row["id"], row["text"]) for row in rows] == [("HYP-1", ""), ("HYP-2", ""), ("HYP-3", "")]
    assert result["untested"] == []
    assert result["_next_action"].startswith("Fill in HYP-1, HYP-2, HYP-3: ")
    assert add_hypotheses(files) is None

    filled = text.replace("HYP-2**:", "HYP-2**: Disk is slow.").replace("Prediction:", "Prediction: 2 s.", 2)
    untested = reason(tmp_path, {PATH: filled.replace(" 2 s.", "", 1)})["untested"]
    assert [(it["id"], it["text"]) for it in untested] == [("HYP-2", "Disk is slow. Prediction: 2 s.")]


@pytest.mark.parametrize(
    "files", [draft("- HYP-7: Slow.\n"), draft("## Hypotheses\n\nH1: slow.\n"), draft("", depth="standard")]
)
def test_the_action_is_not_offered_with_hypotheses_or_without_the_rule(files):
    assert add_hypotheses(files) is None
