"""The edges of the content checks. The corpus covers their common cases."""

import pytest

from forgeplan_lsp.engine.checks.review import checks_for
from forgeplan_lsp.engine.checks.table import CHECK_NAMES
from tests.workspaces import artifact, check, in_memory, path_of

FR = "## Functional Requirements\n"
STUB = "What's in the MVP {product name}\n"


@pytest.mark.parametrize(
    ("rule", "fires", "quiet"),
    [
        ("no-placeholders", "`todo` later", "```\nTODO\n```\n<!-- a\nTODO -->\n// TODO\nTODOs"),
        ("no-placeholders", "a {{b}} c", "a {{}} {{b} c"),
        ("no-stub-content", STUB + "## A\n...\n## B\n\n## C\n...\n## D\n...", STUB + "## A\n...\n## B\n..."),
        (
            "body-links-drift",
            "## Related\n| adr-1 |",
            "## Related\n| UTF-8 PRD-001 RFC-001 `ADR-001` |\nADR-001",
        ),
        ("prd-problem-exists", "## 1. Problem", "```\n#problems\n```"),
        ("prd-problem-density", "## Problem\n" + "w " * 49, "## Problem\n## Motivation\n" + "w " * 50),
        ("prd-no-impl-leakage", "## NFR\nUses Next.js", FR + "`react` <!-- vue --> restful"),
        ("prd-success-metrics", "## Success Metrics\n<b>", "## Success Criteria\na < b"),
        ("prd-fr-format", FR + "- [ ] FR-1: can pay", FR + "- [x] FR-1: Users CAN pay"),
        ("prd-measurability-adjectives", "## Framework\n`Fast`", FR + "breakfast fast_path"),
        ("prd-vague-quantifiers", FR + "a lot", FR + "handsome\n## Other\nsome"),
        ("prd-filler-phrases", "the END RESULTS", "end\nresult"),
        ("prd-density-score", "in order to " + "w " * 16, "in order to " + "w " * 17),
        ("prd-orphan-frs", FR + "NFR-001 x\n## B\nFR-002", FR + "FR-1 x\n## B\nFR-10"),
        ("prd-orphan-goals", "## Goals\n- Pay now\n" + FR + "pay now", "## Goals\n1. Да\n" + FR + "когда"),
    ],
)
def test_each_side_of_a_check(rule, fires, quiet):
    def fired(body):
        files = artifact("PRD-001", body=body, depth="critical") | artifact("ADR-001")
        return [
            it["rule"] for it in check(files | artifact("RFC-001", "refines PRD-001"), "PRD-001")["findings"]
        ]

    assert rule in fired(fires)
    assert rule not in fired(quiet)


def test_the_frontmatter_calls_for_sections():
    files = artifact("PRD-001", body="## Compliance\n## Audit", domain="FinTech", project_type="cli")
    found = {it["rule"]: it["message"] for it in check(files, "PRD-001")["findings"]}
    assert found["prd-domain-sections"].endswith(": Security.")
    assert found["prd-project-type-sections"].endswith(": Interface, Error Handling.")


@pytest.mark.parametrize(
    ("name", "depth", "count"),
    [
        ("PRD-001", "tactical", 19), ("PRD-001", "standard", 22), ("PRD-001", "critical", 29),
        ("EPIC-001", "deep", 10), ("SPEC-001", "note", 8), ("RFC-001", "note", 12), ("RFC-001", "deep", 13),
        ("ADR-001", "note", 13), ("NOTE-001", "deep", 5),
    ],
)  # fmt: skip
def test_how_many_apply(name, depth, count):
    assert len(checks_for(in_memory(artifact(name, depth=depth)).graph[path_of(name)])) == count
    assert len(set(CHECK_NAMES)) == 53


def test_silencing_leaves_formality_alone():
    files = artifact("SPEC-001", body="## Summary")
    silenced = check(files | {"config.yaml": "fpf: {diagnostics: {spec-related: off}}"}, "SPEC-001")
    assert silenced["score"]["formality"] == 0.75
