"""The statement and invariants that `decisions` quotes, and what an agent gets when they do not fit."""

import json

import pytest

from tests.cli.test_mcp import call, converse
from tests.code.test_decisions import governing
from tests.editor_client import Editor
from tests.gate.test_checks import NO_PG, PROVEN, checked
from tests.workspaces import artifact, cli, write

LISTS = "\n\n## Affected Files\n\n- `{}`\n"


def row_of(folder, body, name="ADR-001"):
    write(folder, artifact(name, body=body + LISTS.format("a.py")))
    return cli(folder, "decisions", "a.py", "--json").json["files"][0]["decisions"][0]


@pytest.mark.parametrize(
    ("body", "statement"),
    [
        ("## Decision\n\n<!-- Say it. -->\nUse **one**\nstore.\n\nMore.", "Use one store."),
        ("## 2.\xa0Решение\r\n\r\nХраним\r\nфайлы.", "Храним файлы."),
        ("Decision\n---\n\nWe will:\n\n1. cache\n2. retry\n\nMore.", "We will:\n- cache\n- retry"),
        ("## Decision Drivers\n\nCost.\n\n## Decision Outcome\n\n> Use A.", "Use A."),
        ("## Decision\n\nScan src/**/a and lib/**/b in __init__.", "Scan src/**/a and lib/**/b in __init__."),
        ("## Decision\n\nUse A. " + "word " * 200, "Use A. […]"),
        ("## Decision criteria\n\nCost.", None),
        ("## Context\n\nText.\n\n```\n## Decision\nNo.\n```", None),
        ("## Decision\n\n**Selected**: {the chosen option}\n\nTBD", None),
    ],
)
def test_the_statement(tmp_path, body, statement):
    assert row_of(tmp_path, body)["statement"] == statement


@pytest.mark.parametrize(
    ("body", "statement"),
    [
        ("## Proposed Direction\n\nOption C.", "Option C."),
        ("## Proposal\n\nOption C.\n\n## Decision\n\nOption A.", "Option A."),
        ("## Proposed Direction\n\n### Phase 1\n\nA tree.", None),
        ("## Proposed alternatives\n\nB.\n\n## Design\n\nTraits.", None),
    ],
)
def test_the_statement_of_an_rfc(tmp_path, body, statement):
    assert row_of(tmp_path, body, "RFC-001")["statement"] == statement


@pytest.mark.parametrize(
    ("body", "invariants"),
    [
        ("## Invariants\n\n- No I/O,\n  except:\n  - logs\n- [ ] B", ["No I/O, except:\n  - logs", "B"]),
        ("## 4. Ограничения\n\nNever:\n\n1. log keys\n2. retry", ["Never: log keys", "Never: retry"]),
        ("## ⚠️ Constraints\n\n### In tests\n\n- A\n\n### Size\n\nSmall.", ["In tests: A", "Size: Small."]),
        ("## Invariants\n\n| ID | Forbidden |\n|-|-|\n| I-1 | a \\| b |", ["I-1 | Forbidden: a | b"]),
        ("## Invariants\n\n### Today\n\n| I | Done |\n|-|-|\n| I-1 | no |\n\n- I-1: A", ["I-1: A"]),
        ("## Invariants\n\nI-1: A\nand B.\nI-2: C.", ["I-1: A and B.", "I-2: C."]),
        ("## Invariants\n\n### INV-1: Pure\n\nNo:\n\n- I/O", ["INV-1: Pure: No:\n- I/O"]),
        ("## Invariants\n\nA holds.\n\nRun:\n\n```\n- b\n```", ["A holds.", "Run:\n```\n- b\n```"]),
        ("## Design\n\n- **INV-2**: A\n  and B.\n- FR-1: C", ["INV-2: A and B."]),
        ("## Invariants\n\n{What must hold}\n\n- ...\n<!--\n- Old\n-->", []),
        ("## Invariants\n\n- Ids look like {kind}-{n}.", ["Ids look like {kind}-{n}."]),
        ("## Options Considered\n\n### B\n\n#### Constraints\n\n- Needs Java", []),
    ],
)
def test_the_invariants(tmp_path, body, invariants):
    assert row_of(tmp_path, body)["invariants"] == invariants


def test_an_exception_beside_the_items_is_kept_and_printed(tmp_path):
    row = row_of(tmp_path, "## Decision\n\nUse A.\n\n## Invariants\n\n- No \x1b[1m\n\nTests are exempt.")
    assert row["invariant_notes"] == ["Tests are exempt."]
    printed = cli(tmp_path, "decisions", "a.py").out
    assert printed.endswith("    Use A.\n    - No \\x1b[1m\n    Note: Tests are exempt.\n")


def test_the_editor_can_ask_without_quotes(tmp_path):
    row = row_of(tmp_path, "## Decision\n\nUse A.")
    with Editor(tmp_path) as editor:
        full, bare = (editor.command("decisions", paths=["a.py"], quotes=it) for it in (True, False))
    assert full["files"][0]["decisions"] == [row]
    assert row.keys() - bare["files"][0]["decisions"][0].keys() == {"statement", "invariants"}


def test_a_decision_whose_check_covers_the_file_is_ranked_by_that_pattern(tmp_path):
    write(
        tmp_path, PROVEN | checked(NO_PG) | governing("ADR-008", "**/*.ts") | governing("ADR-009", "src/a.ts")
    )
    rows = cli(tmp_path, "decisions", "src/a.ts", "--json").json["files"][0]["decisions"]
    assert [(row["id"], row["via"], row.get("pack")) for row in rows] == [
        ("ADR-009", "affected-files", None),
        ("SPEC-001", "check", "EVID-001"),
        ("ADR-008", "affected-files", None),
    ]


def test_an_agent_gets_the_most_specific_and_can_ask_for_the_rest(tmp_path):
    rules = [f"Rule {number} holds{' always' * 20}, except in tests." for number in range(10)]
    body = "## Invariants\n\n" + "".join(f"- {rule}\n" for rule in rules)
    for number, pattern in enumerate(["src/**"] * 5 + ["src/db/**", "src/db/b.py"], start=1):
        write(tmp_path, artifact(f"ADR-00{number}", body=body + LISTS.format(pattern)))
    paths = ["src/db/a.py", "src/db/b.py"]

    async def script(client):
        short = await call(client, "forgeplan_decisions", paths=paths)
        rest = await call(client, "forgeplan_decisions", paths=paths[:1], only=short["omitted_ids"])
        many = await call(client, "forgeplan_decisions", paths=[f"src/{n}.py" for n in range(500)])
        return short, rest, many

    short, rest, many = converse(tmp_path, script)
    assert 5000 < len(json.dumps(short)) <= 6000
    (wide, partial), (exact, repeated) = (file["decisions"] for file in short["files"])
    assert [row["id"] for row in (exact, wide, repeated, partial)] == [
        "ADR-007",
        "ADR-006",
        "ADR-006",
        "ADR-001",
    ]
    assert exact["invariants"] == wide["invariants"] == rules
    assert repeated["quoted_under"] == paths[0]
    assert partial["invariants"] == rules[: -partial["omitted_invariants"]]
    assert short["omitted"]["decisions"] == 9
    assert "`only`" in short["_next_action"]
    assert [row["invariants"] for row in rest["files"][0]["decisions"]] == [rules] * 5
    assert "omitted" not in rest
    assert len(json.dumps(many)) <= 6000
    assert len(many["files"]) + many["omitted"]["files"] == 500


def test_verify_sends_an_agent_its_diff_only_for_a_dry_run(tmp_path):
    write(tmp_path, PROVEN | checked(NO_PG) | {"../src/a.ts": "import pg"})

    async def script(client):
        calls = ({}, {"record": True, "dry_run": True}, {"record": True})
        return [await call(client, "forgeplan_verify", **given) for given in calls]

    answers = converse(tmp_path, script)
    assert [(bool(it["diff"]), it["written"]) for it in answers] == [
        (False, False),
        (True, False),
        (False, True),
    ]


def test_a_long_subheading_is_given_whole_only_once(tmp_path):
    row = row_of(tmp_path, f"## Invariants\n\n### {'x' * 5000}\n\n- A\n- B")
    assert row["invariants"] == [f"{'x' * 99}…: {item}" for item in "AB"]
    assert row["invariant_notes"] == ["x" * 5000]
