"""Formatting differences in a file give the same result, or a message that explains the cause."""

import pytest

from forgeplan_lsp.engine.file_roles import classify_file
from tests.workspaces import artifact, check, in_memory, pack, problems

PRD, EVID = "prds/PRD-001.md", "evidence/EVID-001.md"
TIDY = {
    PRD: "---\nid: PRD-001\nstatus: active\ndepth: deep\nlinks:\n- target: RFC-001\n  relation: based_on\n"
    "---\n# Оплата\n\n## Problem\n\nIn order to pay.\n",
    "config.yaml": "fpf:\n  extend: true\n  rules:\n  - name: mine\n    action: EXPLORE\n"
    "    when:\n      kind: prd\n    message: 'Фаза {phase}, {r_eff}'\n",
    "state/PRD-001.yaml": "current_phase: code\nhistory:\n- to: code\n",
    **artifact("RFC-001"),
    **pack("EVID-001", "PRD-001", "RFC-001", verdict="weakens", level=2),
}


def summary(files):
    result = check(files, "PRD-001")
    return result | {"findings": [finding["rule"] for finding in result["findings"]]}


@pytest.mark.parametrize("path", TIDY)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff\r\n \r\n" + text.replace("\n", "\r\n", 3),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace("\n", "\n\n"),
        str.rstrip,
    ],
)
def test_line_ends_bom_and_whitespace_do_not_matter(path, saved):
    assert summary(TIDY)["winning_rule"]["message"] == "Фаза code, 0.30"
    assert summary(TIDY | {path: saved(TIDY[path])}) == summary(TIDY)


@pytest.mark.parametrize(
    ("tidy", "typed"),
    [
        ("status: active", "Status: ACTIVE"),
        ("status: active", "'status': \"active\"  # since May"),
        ("status: active", "status:\tactive\nvalid_until: ~\ntags: null\nkind: PRD"),
        ("id: PRD-001", "ID: prd-1"),
        ("based_on", "based-on"),
        ("based_on", "Based On"),
        ("RFC-001", "rfc-1"),
        ("\n- target: RFC-001\n  relation: based_on", " [{Target: RFC-001, relation: based_on}]"),
        (
            "- target: RFC-001\n  relation: based_on",
            "    -   relation: based_on\n        target: RFC-001\n    -",
        ),
    ],
)
def test_equivalent_spellings_give_the_same_result(tidy, typed):
    assert summary(TIDY | {PRD: TIDY[PRD].replace(tidy, typed)}) == summary(TIDY)


@pytest.mark.parametrize(
    ("tidy", "typed", "code", "cause"),
    [
        ("---\nid", "# Title\n---\nid", "invalid-frontmatter", "Text above"),
        ("---\n#", "#", "invalid-frontmatter", "never closed"),
        ("depth: deep", "title: Pay: now", "title-needs-quotes", "contains ': '"),
        ("depth: deep", "title: fix #12", "title-needs-quotes", "reads this title as 'fix'"),
        ("depth: deep", "title: `code` first", "title-needs-quotes", "syntax"),
        ("depth: deep", "valid_until: 03/04/2026", "invalid-date", "YYYY-MM-DD"),
        ("depth: deep", "valid_until: 2026-13-45", "invalid-date", "YYYY-MM-DD"),
        ("depth: deep", "Status: draft", "repeated-key", "'status'"),
        ("depth: deep", "depth: deeep", "unknown-depth", "'deep'"),
        ("depth: deep", "depth:deep", "invalid-frontmatter", "space after the colon"),
        ("depth: deep", "depth", "invalid-frontmatter", "Add a colon"),
        ("depth: deep", "depth:\xa0deep", "invalid-frontmatter", "no-break space"),
        ("depth: deep", "<<<<<<< HEAD", "invalid-frontmatter", "merge conflict"),
        ("depth: deep", "```yaml", "invalid-frontmatter", "code fence"),
        ("  relation", "\trelation", "invalid-frontmatter", "tabs"),
        ("active", "“active”", "unknown-status", "'active'"),
        ("based_on", "uses", "unknown-relation", "'uses'"),
        ("target: RFC-001\n  relation: based_on", "RFC-001", "invalid-link", "only an id"),
        ("\n- target: RFC-001\n  relation: based_on", " RFC-001", "invalid-link", "must be a list"),
        ("id: PRD-001", "id:", "meta-id", "no id"),
    ],
)
def test_errors_explain_their_cause(tidy, typed, code, cause):
    found = {it.code: it.message for it in problems(TIDY | {PRD: TIDY[PRD].replace(tidy, typed)}, PRD)}
    assert cause in found[code]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_another_encoding_affects_only_that_file(encoding):
    files = TIDY | {PRD: TIDY[PRD].encode(encoding)}
    assert "not UTF-8" in problems(files, PRD)[0].message
    result = check(files, "RFC-001")
    assert (result["artifact"]["r_eff"], result["unreadable_files"]) == (0.4, [PRD])


@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("verdict: Weakens\ncongruence_level: CL3", 0.5),
        ("- **verdict**: weakens\n- **Congruence Level**: CL3 (same system)", 0.5),
        ("- **verdict:** `weakens` — two findings remain\n- congruence_level: 3", 0.5),
        ("Verdict: **weakens** at package level\nCL: 2", 0.4),
        ("| Verdict | supports |\n| CL | 3 |\n| Type | audit |", 0.8),
        ("> 1. Verdict: “refutes”\ncongruence_level: 3", 0.0),
        ("- verdict: refutes\nverdict: supports\nverdict: weakens\ncongruence_level: 3", 0.0),
        ("<!--\nverdict: refutes\n-->\nverdict: supports\ncongruence_level: 3 <!-- or 2 -->", 1.0),
        ("- verdict: supports / weakens / refutes\n- verdict: weakens\n- CL: 0 | 1 | 2 | 3\n- CL: 3", 0.5),
        ("- Verdict: solid reference\ncongruence_level: 3", 0.1),
        ("verdict: supports", 0.1),
        ("verdict: supports\ncongruence_level: 7", 0.1),
        ("verdict: supports\nsource_tier: t2", 0.9),
        ("verdict: supports\nsource_tier: tier-3\ncongruence_level: 3", 0.6),
        ("verdict: supports\ncongruence_level: 3\ntype: benchmark", 0.9),
        ("verdict: supports\ncongruence_level: 3\ntype: audit\nevidence_type: test", 1.0),
        ("verdict: supports\ncongruence_level: 3\n| Valid Until | 2020-01-01 |", 1.0),
        ("", 0.1),
        ("```yaml\nverdict: weakens\ncongruence_level: 3\n```", 0.5),
        ("```\n- type: audit\n# verdict: refutes\nverdict: refutes if x\n```\nverdict: supports\nCL: 3", 1.0),
        ("- a\n  ~~~\n  - CL: 1\n  ~~~\n- CL: 3\n- Verdict: supports", 1.0),
        ("Open one with `<!--`.\nverdict: supports\ncongruence_level: 3\n<!-- x -->", 1.0),
        ("## Verdict: weakens\n**Congruence level: 3 (same context)**", 0.5),
        ("**Date**: May · **Verdict**: weakens | **CL**: 3 · Type: benchmark", 0.4),
        ("verdict: supports | congruence_level: 2", 0.9),
        ("verdict: supports\nCL: 3\n- Type: audit log export", 1.0),
        ("verdict: supports\nCL: 3\n- Type: audit (external)", 0.8),
        ("verdict: supports\nCL: 3\n\n| Type | Benchmark |\n|---|---|\n| type | audit | 3 rows |", 1.0),
        ("| Run | Note |\n|---|---|\n| 1 | verdict: refutes |\n\n- Verdict: supports\n- CL: 3", 1.0),
    ],
)
def test_evidence_fields(body, score):
    workspace = in_memory(pack("EVID-001", body=body))
    assert workspace.pack_score(workspace.graph[EVID]) == score


@pytest.mark.parametrize(
    "path",
    [
        "prds/README.md",
        "prds/_template.md",
        "prds/.#x.md",
        "prds/old/x.md",
        "trash/x.md",
        "specs/a.yaml",
        "secrets.env",
    ],
)
def test_other_files_are_ignored(path):
    assert classify_file(path) is None


def test_a_fenced_field_with_a_remark_names_that_cause():
    files = pack("EVID-001", body="```\nverdict: weakens  # see below\n```\ncongruence_level: 3")
    [missing] = [it for it in problems(files, "evidence/EVID-001.md") if it.code == "evidence-field-missing"]
    assert missing.message.startswith("Line 6 is read as an example")
