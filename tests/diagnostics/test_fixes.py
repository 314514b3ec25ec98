"""Properties of every quick fix, tested on generated files with irregular formatting."""

import re
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forgeplan_lsp.features.diagnostics.registry import join_safe_fixes
from forgeplan_lsp.features.light_bulb.actions import LightBulb
from forgeplan_lsp.features.verdict.diagnostic import diagnose_open_file
from forgeplan_lsp.lsp.settings import Settings
from tests.workspaces import artifact, in_memory, problems

EVID = "evidence/EVID-001.md"
OTHERS = artifact("ADR-001") | artifact("ADR-002")
pick = st.sampled_from
FIELD_NAME = re.compile("verdict|congruence|cl|type|tier", re.IGNORECASE)
BARE_FIELD = re.compile(r" *(verdict|congruence_level|evidence_type|type|source_tier): *[*\w-]*")


def applied(text, change):
    return change.files[0].after.decode() if change else text


def fences(text):
    """Find code blocks with an independent parser. Skip bodies with comments, which it ends differently."""
    body = text.split("---", 2)[2]
    tokens = [] if "<!--" in body else MarkdownIt().parse(body)
    return [token.content for token in tokens if token.type == "fence"]


def one_line_of(*options):
    return pick(["", *(f"{option}\n" for option in options)])


fields = st.one_of(
    st.tuples(
        pick(["verdict", "Verdict"]),
        pick(["supports", "Weakens", "refutes", "solid", "", "supports / weakens"]),
    ),
    st.tuples(
        pick(["congruence_level", "Congruence Level", "CL"]), pick(["3", "CL2", "1", "9", "", "0 | 1 | 2"])
    ),
    st.tuples(pick(["evidence_type", "type", "Type"]), pick(["audit", "benchmark", "test", "demo"])),
    st.tuples(pick(["source_tier", "Source Tier"]), pick(["t1", "tier-2", "3", "x"])),
)
REMARKS = [" — заметка 🙂", " (verdict: refutes)", ", -12% latency", "; .5 s", " log export", " | CL: 2"]
REMARK_WORDS = ["заметка 🙂", "(verdict: refutes)", "-12% latency", ".5 s", "log export", "<!-- why -->"]
field_lines = st.builds(
    lambda form, field, remark: form.format(*field, remark),
    pick(
        [
            *(
                "{}: {}{}",
                "- {}: {}{}",
                "- **{}**: {}{}",
                "* **{}:** `{}`{}",
                "  {}: **{}**{}",
                "**{}: {}{}**",
            ),
            *("| {} | {}{} |", "## {}: {}{}", "> 1. {}: {}{}", "Run 2 · {}: {}{}"),
        ]
    ),
    fields,
    pick(["", "", "", "", " <!-- why -->", " <!-- open", *REMARKS]),
)
other_lines = pick(
    [
        "",
        "",
        "# Title",
        "|---|---|",
        "| a | b |",
        "<!--",
        "-->",
        "prose",
        "- item",
        "  more",
        "```",
        "~~~ x",
        "---",
    ]
)
evidence_bodies = st.lists(st.one_of(field_lines, other_lines), max_size=9).map("\n".join)
frontmatters = st.tuples(
    one_line_of("title: a: b", "title: fix #1", "title: `x` y", 'title: say "a": b'),
    one_line_of("status: actve", "status: 'nonsense'", "status: draft"),
    one_line_of("depth: deep", "depth: dep  # typo"),
    one_line_of("domain: saas", "kind: prdd"),
    one_line_of(
        "links:\n- ADR-001",
        "links: [ADR-001, {target: ADR-002}]",
        "links:\n  - target: ADR-010\n    relation: inform",
        "links:\n  -   target: 'ADR-001'  # no relation",
    ),
).map("".join)
prose_bodies = st.lists(
    pick(
        [
            "# Title",
            "## 1. Problem",
            "**Goals**",
            "Context\n---",
            "## 🎯 Non goals",
            "### A. Risks",
            "```",
            "text",
            "",
        ]
    ),
    max_size=5,
).map("\n".join)
line_ends = pick(["\n", "\r\n"])


@given(
    st.one_of(
        st.tuples(st.just(EVID), frontmatters, evidence_bodies),
        st.tuples(
            pick(["prds/PRD-001.md", "rfcs/RFC-001.md", "adrs/ADR-009.md"]), frontmatters, prose_bodies
        ),
    ),
    line_ends,
    pick(["", "\ufeff"]),
)
def test_a_fix_clears_its_own_diagnostic(parts, line_end, mark):
    path, front, body = parts
    text = f"{mark}---\nid: {path.split('/')[1][:-3]}\n{front}---\n{body}".replace("\n", line_end)
    workspace = in_memory(OTHERS | {path: text})
    before = diagnose_open_file(workspace, workspace.files[path], Settings())

    def key(problem):
        return problem.code, problem.message

    for problem in before:
        for action in LightBulb(workspace, workspace.files[path], problem.span, [problem]).menu("fixes"):
            if action.problem:
                fixed = applied(text, action.change)
                place = action.change.files[0].destination
                after = problems({it: OTHERS[it] for it in OTHERS if it != path} | {place: fixed}, place)
                assert Counter(map(key, after))[key(problem)] < Counter(map(key, before))[key(problem)], fixed
                assert not {"invalid-frontmatter", "invalid-silencing"} & {it.code for it in after}, fixed
                assert fixed.count("\n") == fixed.count(line_end)


@given(evidence_bodies, line_ends)
@example("verdict: — заметка\nverdict: supports", "\n")
def test_a_safe_fix_keeps_the_score_and_every_line_without_a_field(body, line_end):
    def score(text):
        workspace = in_memory({EVID: text})
        return workspace.pack_score(workspace.graph[EVID])

    text = f"---\nid: EVID-001\n---\n{body}".replace("\n", line_end)
    found = problems({EVID: text}, EVID)
    for change in [join_safe_fixes(found), *(join_safe_fixes([problem]) for problem in found)]:
        fixed = applied(text, change)
        assert score(fixed) == score(text), fixed
        assert fences(fixed) == fences(text), fixed
        remaining = iter(fixed.split(line_end))
        for line in text.split(line_end):
            assert not line or FIELD_NAME.search(line) or line in remaining, fixed
        added = Counter(fixed.split(line_end)) - Counter(text.split(line_end))
        assert all(not line or BARE_FIELD.fullmatch(line) or "Note on" in line for line in added), fixed
        assert all(fixed.count(words) == text.count(words) for words in REMARK_WORDS), fixed
    assert not join_safe_fixes(problems({EVID: applied(text, join_safe_fixes(found))}, EVID))


@given(evidence_bodies)
def test_a_chosen_value_keeps_every_remark_and_fence(body):
    text = f"---\nid: EVID-001\n---\n{body}"
    for fix in (fix for problem in problems({EVID: text}, EVID) for fix in problem.fixes):
        fixed = applied(text, fix.change)
        assert fences(fixed) == fences(text), fixed
        assert all(fixed.count(words) >= text.count(words) for words in REMARK_WORDS), fixed


@pytest.mark.parametrize(
    ("line", "fixed"),
    [
        ("- **verdict**: PASS", "verdict: supports"),
        ("- **verdict**: PASS — 12 of 12", "- **verdict**: supports — 12 of 12"),
        ("| Verdict | PASS |", "| Verdict | supports |"),
        ("verdict: PASS with notes", "verdict: supports\nNote: PASS with notes"),
    ],
)
def test_an_invalid_verdict_is_quoted_and_its_fix_leaves_one_verdict(line, fixed):
    text = f"---\nid: EVID-001\n---\ncongruence_level: 3\n\n{line}\n"
    [problem] = [it for it in problems({EVID: text}, EVID) if it.code == "evidence-field-missing"]
    assert problem.message.startswith("'PASS' is not a valid verdict")
    assert applied(text, problem.fixes[0].change) == text.replace(line, fixed)


def test_a_decorated_field_that_contradicts_the_plain_line_is_reported():
    text = "---\nid: EVID-001\n---\nverdict: supports\ncongruence_level: 3\n\n- **Verdict**: refutes\n"
    found = {it.code: it.message for it in problems({EVID: text}, EVID)}
    assert "The weakest is used: `verdict: refutes` on line 7" in found["evidence-field-conflict"]


def test_a_fix_does_not_change_a_heading_in_a_code_block():
    text = "---\nid: RFC-001\n---\n```\n## 1. Summary\n"
    [problem] = [it for it in problems({"rfcs/a.md": text}, "rfcs/a.md") if it.code == "rfc-summary"]
    assert fences(applied(text, problem.fixes[0].change)) == ["## 1. Summary\n"]


HEAD = "---\nid: EVID-001\n---\n\n# Title\n\n"
PLAIN = "verdict: supports\ncongruence_level: 3\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("body", "fixed"),
    [
        ("- **Verdict**: supports\n- **Congruence level**: 3\n", PLAIN),
        ("**Verdict**: supports | **CL**: 3\n\nText\n", f"{PLAIN}\nText\n"),
        ("| Field | Value |\n|---|---|\n| Verdict | supports |\n| CL | 3 |\n\nText\n", f"{PLAIN}\nText\n"),
        ("verdict:\ncongruence_level: 3\n\n**Verdict:** supports\n", PLAIN),
        (
            "- **Verdict:** `supports`, -12% *latency*\n- __CL: 3 (same context)__\n- By: ops\n",
            f"{PLAIN}\n- Note on verdict: -12% *latency*\n"
            "- Note on congruence_level: (same context)\n- By: ops\n",
        ),
        (
            "- **Verdict**: supports the claim\n- **CL**: 3\n  - same device\n",
            f"{PLAIN}\n- Note on verdict: supports the claim\n- Note on congruence_level:\n  - same device\n",
        ),
    ],
)
def test_the_safe_fix_leaves_one_statement_of_each_field(body, fixed, line_end):
    text = (HEAD + body).replace("\n", line_end)
    result = applied(text, join_safe_fixes(problems({EVID: text}, EVID)))
    assert result == (HEAD + fixed).replace("\n", line_end)


@pytest.mark.parametrize(
    ("copy", "outcomes"),
    [
        ("- **Verdict**: refutes", [PLAIN.replace("supports", "refutes"), PLAIN]),
        ("- **CL**: 2", [PLAIN, PLAIN.replace("3", "2")]),
        (
            "## Verdict: weakens",
            [f"{PLAIN}\n## Verdict: supports\n".replace("supports", it) for it in ("weakens", "supports")],
        ),
    ],
)
def test_copies_that_disagree_have_a_fix_for_each_value(copy, outcomes):
    text = f"{HEAD}{PLAIN}\n{copy}\n"
    [conflict] = [it for it in problems({EVID: text}, EVID) if it.code == "evidence-field-conflict"]
    assert [applied(text, fix.change) for fix in conflict.fixes] == [HEAD + it for it in outcomes]
    assert not any(fix.safe for fix in conflict.fixes)
