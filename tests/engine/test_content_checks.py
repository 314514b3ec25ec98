"""Edge cases of the content checks. The corpus test covers the common cases."""

import pytest

from forgeplan_lsp.engine.content.findings import select_content_checks
from forgeplan_lsp.engine.content.table import ALL_CHECKS
from tests.workspaces import artifact, check, in_memory, path_of, problems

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
        ("no-stub-content", "{a} " * 10, "{a} " * 9),
        ("prd-nfr-exist", FR, "## Quality attributes"),
        ("prd-nfr-measurable", "## NFR\nIt is Robust.", "## NFR\n`fast`\n## Other\nfast"),
        ("prd-orphan-goals", "## Goals\n- Pay now\n" + FR + "pay now", "## Goals\n1. Да\n" + FR + "когда"),
    ],
)
def test_each_check_fails_and_passes(rule, fires, quiet):
    def fired(body):
        files = artifact("PRD-001", body=body, depth="critical") | artifact("ADR-001")
        return [
            it["rule"] for it in check(files | artifact("RFC-001", "refines PRD-001"), "PRD-001")["findings"]
        ]

    assert rule in fired(fires)
    assert rule not in fired(quiet)


def test_frontmatter_values_require_sections():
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
def test_number_of_checks_by_kind_and_depth(name, depth, count):
    checks = select_content_checks(in_memory(artifact(name, depth=depth)).graph[path_of(name)])
    assert sum(check.lowers_formality for check in checks) == count
    assert len({it.name for it in ALL_CHECKS}) == 56


def test_silencing_does_not_change_formality():
    files = artifact("SPEC-001", body="## Summary")
    silenced = check(files | {"config.yaml": "fpf: {diagnostics: {spec-related: off}}"}, "SPEC-001")
    assert silenced["score"]["formality"] == 0.75


def codes(body, name="PRD-001", config=""):
    files = artifact(name, body=body) | artifact("ADR-001") | {"config.yaml": config}
    return [it.code for it in problems(files, path_of(name))]


def test_checks_from_0_38_do_not_change_formality():
    met = "## Summary\n## Behavioural Contract\n### Requirement: a\n#### Scenario: b\n## Related\n"
    assert check(artifact("SPEC-001", body=met), "SPEC-001")["findings"] == []
    result = check(artifact("SPEC-001", body=met + "### Requirement: c\n```\n#### Scenario\n```"), "SPEC-001")
    assert [(it["rule"], it["line"]) for it in result["findings"]] == [("spec-requirement-has-scenario", 10)]
    assert result["score"]["formality"] == 1


@pytest.mark.parametrize(("written", "count"), [("", "is empty"), ("Tiles load slowly.", "has 3 words")])
def test_comments_are_not_words_of_the_problem(written, count):
    files = artifact("PRD-001", body=f"## Problem\n<!-- Say who has it. -->\n{written}")
    [problem] = [it for it in problems(files, path_of("PRD-001")) if it.code == "prd-problem-density"]
    assert count in problem.message


def test_the_stub_threshold_is_forgeplans_setting():
    assert "no-stub-content" not in codes(STUB)
    assert "no-stub-content" in codes(STUB, config="integrity: {stub_marker_threshold: 2}")


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        *(
            ("no-placeholders", body)
            for body in (
                "Run `get TODO` and ``a ` {{x}}``",
                "Text <!-- TODO: later -->",
                "~~~\nTODO: x\n~~~",
                "````\n```\nTODO: x\n```\n````",
                "> ```\n> TODO: x\n> ```",
                "See ADR-XXX, mem-xxx and PRD-XXX.yaml",
                "It shipped with TODO markers.",
                "Tracked in TODO.md",
                "TODO comments are scattered about",
                "We left it as TODO",
                "A todo list, and no TODO/FIXME left",
                "Set ${{ secrets.TOKEN }}",
            )
        ),
        ("no-stub-content", "<!--\n" + "{a} " * 10 + "\n-->"),
        ("prd-measurability-adjectives", FR + "Pass `--fast`"),
        ("prd-vague-quantifiers", FR + "<!-- some -->"),
        ("prd-filler-phrases", "~~~\nin order to\n~~~"),
        ("prd-density-score", "`in order to`"),
        *(
            ("prd-problem-density", f"## Problem\nRun:\n\n{code}\n\n" + "word " * 50)
            for code in ("```sh\n# build\n```", "~~~\n# a\n~~~", "    # a", "<!--\n# a\n-->", "#12 is open.")
        ),
        ("prd-fr-format", FR + "```\n# a\n```\n- [ ] FR-001: A user can pay"),
        ("prd-orphan-goals", "## Goals\n- Faster checkout\n" + FR + "Do:\n```\n# a\n```\nThe checkout"),
        ("prd-no-impl-leakage", FR + "~~~\ndocker run\n~~~"),
        ("body-links-drift", "## Related\n~~~\n| ADR-001 |\n~~~"),
    ],
)
def test_a_false_alarm_is_a_finding_but_not_a_diagnostic(rule, body):
    found = check(artifact("PRD-001", body=body) | artifact("ADR-001"), "PRD-001")["findings"]
    assert [it["false_alarm"] for it in found if it["rule"] == rule] == [True]
    assert rule not in codes(body)


@pytest.mark.parametrize(
    "placeholder",
    [
        "TODO",
        "- TODO write this",
        "Owner: TODO",
        "| a | XXX | b |",
        "Fine. FIXME(ann): x",
        "todo: ask",
        "{{name}}",
    ],
)
def test_a_real_placeholder_after_a_false_alarm_is_reported(placeholder):
    files = artifact("NOTE-001", body=f"See ADR-XXX and `TODO`.\n{placeholder}")
    [problem] = [it for it in problems(files, path_of("NOTE-001")) if it.code == "no-placeholders"]
    assert problem.span.start >= files[path_of("NOTE-001")].rindex("\n")


@pytest.mark.parametrize(
    ("body", "is_silenced"),
    [
        ("# forgeplan-lsp: adoption plan", False),
        ("```markdown\n<!-- forgeplan-lsp: no-placeholders=off -->\n```", False),
        ("~~~yaml\n# forgeplan-lsp: no-placeholders=off, nonsense\n~~~", False),
        ("<!-- forgeplan-lsp: no-placeholders=off -->", True),
        ("# forgeplan-lsp: no-placeholders=off", True),
    ],
)
def test_only_a_directive_silences(body, is_silenced):
    found = codes(f"{body}\n\nTODO: x", "NOTE-001")
    assert ("no-placeholders" not in found, "invalid-silencing" in found) == (is_silenced, False)
