"""What review and the content checks say about a template, before and after it is filled in."""

import re

import pytest

from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES, read_evidence_fields
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES
from tests.workspaces import artifact, cli, from_disk, pack, problems, write

PROSE = "Drivers lose the map when they leave coverage. " * 7


def review(folder, name):
    return cli(folder, "review", name, "--json").json


@pytest.mark.parametrize("kind", ID_PREFIXES)
def test_an_untouched_template_does_not_pass_review(tmp_path, kind):
    name = cli(tmp_path, "new", kind, "Maps", "--json").json["id"]
    assert not review(write(tmp_path, pack("EVID-009", name)), name)["can_activate"]


def test_the_text_of_a_team_template_does_not_count(tmp_path):
    template = f"## Context\nOn {{date}}, {{title}}: {PROSE}\n## Decision\nSay it.\n## Consequences\n"
    cli(write(tmp_path, {"templates/adr.md": template}), "new", "adr", "Maps")
    assert not review(write(tmp_path, pack("EVID-001", "ADR-001")), "ADR-001")["can_activate"]
    [file] = tmp_path.glob(".forgeplan/adrs/*")
    file.write_text(file.read_text().replace("Say it.", PROSE))
    assert review(tmp_path, "ADR-001")["can_activate"]


@pytest.mark.parametrize("depth", ["tactical", "standard", "deep"])
def test_following_the_guidance_raises_no_content_check(tmp_path, depth):
    cli(tmp_path, "new", "prd", "Maps", "--depth", depth)
    [file] = tmp_path.glob(".forgeplan/prds/*")
    answers = {
        "Goals": "- Maps work offline",
        "Functional Requirements": "- [ ] FR-001: A driver can open maps offline",
        "Acceptance Criteria": "- FR-001: the map opens in flight mode",
        "Success Metrics": "90% of trips",
    }
    text = re.sub(
        r"## (.*)\n\n<!--.*-->", lambda it: f"{it[0]}\n{answers.get(it[1], PROSE)}", file.read_text()
    )
    path = f"prds/{file.name}"
    assert [it.code for it in problems({path: text}, path) if it.code.startswith(("prd-", "no-"))] == []


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("SPEC-001", f"## Summary\n{PROSE}\n## API\n" + "`GET /{id}` " * 13 + "\n## Related\n"),
        (
            "PRD-001",
            f"## Problem\nRun:\n```\n# build\n```\n{PROSE}\n## Success Metrics\n```\n# p95\n```\n200 ms\n"
            "## Goals\n## Non-Goals\n## Requirements\n## Related\n## Users\n## Timeline\n## Stakeholders\n"
            "## Acceptance Criteria\n## Risks\n",
        ),
    ],
)
def test_a_false_alarm_does_not_block(tmp_path, name, body):
    write(tmp_path, artifact(name, body=body, status="draft", depth="deep") | pack("EVID-001", name))
    assert review(tmp_path, name)["blockers"] == []


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("- ...", False),
        ("| a | ... |", False),
        ("**Pros**: ...", False),
        ("Selected: {вариант}", False),
        ("GET /users/{id} and so on...", True),
        ("```\n- ...\n```", True),
    ],
)
def test_many_unfilled_blanks_block(tmp_path, line, passes):
    body = f"## Context\n{PROSE}\n## Decision\n## Consequences\n" + f"{line}\n" * 8
    write(tmp_path, artifact("ADR-001", body=body, status="draft") | pack("EVID-001", "ADR-001"))
    assert review(tmp_path, "ADR-001")["can_activate"] == passes


def test_the_evidence_template_explains_the_values_and_states_none(tmp_path):
    cli(tmp_path, "new", "evidence", "Trial")
    [made] = from_disk(tmp_path).artifacts()
    for field in ("verdict", "congruence_level", "evidence_type"):
        assert all(re.search(rf"(?m)^  {value} +\w", made.body) for value in FIELD_VALUES[field])
    fields = read_evidence_fields(made)
    assert (fields.counted, fields.seen_by_forgeplan) == ({}, {})
