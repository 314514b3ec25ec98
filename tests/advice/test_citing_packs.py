"""What later packs say about an audit, shown before it is superseded."""

import pytest

from forgeplan_lsp.features.authoring.citing_packs import SENTENCE_CHARS, list_citing_packs
from tests.cli.test_mcp import call, converse
from tests.lsp.test_editing import editor_on
from tests.workspaces import artifact, cli, in_memory, pack, write

FIELDS = "verdict: supports\ncongruence_level: 3\n\n"
AUDIT = artifact("PRD-001") | pack("EVID-001", "PRD-001", verdict="weakens")
PARTLY = "After the audit EVID-001, 4/19 findings closed."
CITED = (
    AUDIT
    | pack("EVID-002", verdict="refutes", title="EVID-001 reopened", status="superseded")
    | pack("EVID-003", "PRD-001", body=f"{FIELDS}It builds. {PARTLY} Docs follow.\n", title="Sprint")
    | pack("EVID-004", body="Nothing about EVID-0011. <!-- EVID-001 -->\n")
)
ADVICE = "Before you supersede EVID-001, check that all its findings are closed. It is cited by:"


def quotes(body):
    workspace = in_memory(AUDIT | pack("EVID-002", body=FIELDS + body))
    [citing] = list_citing_packs(workspace, workspace.graph.resolve("EVID-001")[0], [])
    return [quote["text"] for quote in citing["quotes"]]


@pytest.mark.parametrize(
    "sentence",
    [
        "In v0.28.0 we closed 4.5 of the findings of EVID-001, e.g. SEC-1 vs. SEC-2, i.e. Not all.",
        "See EVID-001, incl. Fig. A and approx. 4 of 19 findings in `a. B` and lib.rs.",
        "EVID-001 is closed!",
        "Batch 3.B-fix-1 (partial) settles 4 of 19 findings of EVID-001, in `web`.",
        "**Is EVID-001 closed?**",
        "Закрыто 4/19 замечаний, см. EVID-001, т.е. Не все.",
        "Of EVID-000..EVID-003, half is closed.",
        "Both evid-1 and EVID-001 are the audit.",
    ],
)
def test_a_wrapped_sentence_is_quoted_whole_and_alone(sentence):
    for margin in ("", "> ", "- "):
        wrapped = sentence.replace(", ", ",\n" + margin.replace("-", " "))
        assert quotes(f"{margin}Shipped in 1.2. {wrapped} Nothing else.\n") == [sentence]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "| Audit | State |\n|---|---|\n| EVID-001 | Open. Only 4/19 |\n| x | y |\n",
            ["| EVID-001 | Open. Only 4/19 |"],
        ),
        ("## 1. Closes EVID-001. Partly\nText.\n", ["1. Closes EVID-001. Partly"]),
        ("Closes EVID-001\n===\nText.\n", ["Closes EVID-001"]),
        (
            "- one\n- EVID-001: 4/19\n  closed\n  - inner\n- EVID-001 again\n",
            ["EVID-001: 4/19 closed", "EVID-001 again"],
        ),
        ("```\nfirst\ncheck EVID-001. Failed\nlast\n```\n", ["check EVID-001. Failed"]),
        ("See EVID-001. 4/19 are closed.\n", ["See EVID-001. 4/19 are closed."]),
        ("修正した。EVID-001 は 4/19 件を解決。残りは後で。\n", ["EVID-001 は 4/19 件を解決。"]),
        ("EVID-001 <!-- secret --> is \x1b[2J open.\n", ["EVID-001 is \\x1b[2J open."]),
    ],
)
def test_other_blocks(body, expected):
    assert quotes(body) == expected


@pytest.mark.parametrize(("before", "after"), [(0, 500), (500, 0), (500, 500)])
def test_a_long_sentence_keeps_the_mention(before, after):
    [quote] = quotes(f"{'word ' * before}only 4/19 of EVID-001 closed{' word' * after}\n")
    assert "only 4/19 of EVID-001 closed" in quote and len(quote) == SENTENCE_CHARS


def test_a_pack_with_the_same_id_does_not_cite_it():
    workspace = in_memory(AUDIT | {"evidence/twin.md": "---\nid: EVID-001\n---\n# EVID-001: Twin\n"})
    assert list_citing_packs(workspace, workspace.graph["evidence/EVID-001.md"], []) == []


def test_next_lists_every_citing_pack(tmp_path):
    [step] = cli(write(tmp_path, CITED), "next", "PRD-001", "--json").json["steps"]
    assert [(it["id"], it["result"], it["quotes"]) for it in step["cited_by"]] == [
        ("EVID-003", "supports, CL3", [{"line": 12, "text": PARTLY}]),
        ("EVID-002", "refutes, CL3, superseded", [{"line": 4, "text": "EVID-001 reopened"}]),
    ]
    assert "Check that all the findings of EVID-001 are closed" in step["detail"]
    shown = (
        f"   {ADVICE}\n   EVID-003 (supports, CL3) Sprint\n     line 12: {PARTLY}\n"
        "   EVID-002 (refutes, CL3, superseded) EVID-001 reopened\n"
    )
    assert shown in cli(tmp_path, "next").out and shown in cli(tmp_path, "next", "PRD-001").out


def test_an_agent_is_told_how_much_was_cut(tmp_path):
    files = dict(AUDIT)
    for number in range(10, 22):
        body = FIELDS + " ".join(f"Part {part} of EVID-001 is closed." for part in range(4))
        files |= pack(f"EVID-0{number}", "PRD-001", body=body)
    answer = converse(write(tmp_path, files), lambda client: call(client, "forgeplan_next"))
    [step] = answer["changes"]
    assert step["by"] in [it["id"] for it in step["cited_by"]]
    assert answer["omitted"] == {"cited_by": 2, "quotes": 10}


def test_the_editor_quotes_them_before_it_supersedes(tmp_path):
    with editor_on(tmp_path, CITED) as editor:
        assert editor.command("takeStep", **editor.command("next")["changes"][0])["written"]
        [question] = editor.sent("forgeplan/confirm") or editor.sent("window/showMessageRequest")
    assert ADVICE in str(question) and PARTLY in str(question)
