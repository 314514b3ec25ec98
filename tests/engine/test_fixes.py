"""Properties of every quick fix, on files put together from untidy parts."""

from collections import Counter

from hypothesis import example, given
from hypothesis import strategies as st

from forgeplan_lsp.editor.actions import actions, safe_edits
from forgeplan_lsp.editor.diagnostics import open_diagnostics
from forgeplan_lsp.editor.settings import Settings
from forgeplan_lsp.engine.text import apply_edits
from tests.workspaces import artifact, in_memory, problems

EVID = "evidence/EVID-001.md"
OTHERS = artifact("ADR-001") | artifact("ADR-002")
pick = st.sampled_from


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
field_lines = st.builds(
    lambda form, field, remark: form.format(*field, remark),
    pick(["{}: {}{}", "- {}: {}{}", "- **{}**: {}{}", "* **{}:** `{}`{}", "| {} | {}{} |", "  {}: **{}**{}"]),
    fields,
    pick(["", "", " — заметка 🙂", " (verdict: refutes)", " <!-- why -->", " <!-- open"]),
)
evidence_bodies = st.lists(
    st.one_of(
        field_lines, field_lines, pick(["", "# Title", "|---|---|", "| a | b |", "<!--", "-->", "prose"])
    ),
    max_size=7,
).map("\n".join)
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
    before = open_diagnostics(workspace, workspace.files[path], Settings())

    def key(problem):
        return problem.code, problem.message

    for problem in before:
        for action in actions(workspace, workspace.files[path], problem.span, [problem]):
            if action.problem:
                fixed = apply_edits(text, action.edits)
                after = problems(OTHERS | {path: fixed}, path)
                assert Counter(map(key, after))[key(problem)] < Counter(map(key, before))[key(problem)], fixed
                assert not {"invalid-frontmatter", "invalid-silencing"} & {it.code for it in after}, fixed
                assert fixed.count("\n") == fixed.count(line_end)


@given(evidence_bodies, line_ends)
@example("verdict: — заметка\nverdict: supports", "\n")
def test_rewriting_evidence_fields_keeps_the_score_and_the_remarks(body, line_end):
    def score(text):
        workspace = in_memory({EVID: text})
        return workspace.pack_score(workspace.graph[EVID])

    text = f"---\nid: EVID-001\n---\n{body}".replace("\n", line_end)
    found = problems({EVID: text}, EVID)
    for edits in [safe_edits(found), *(safe_edits([problem]) for problem in found)]:
        fixed = apply_edits(text, edits)
        assert score(fixed) == score(text), fixed
        assert fixed.count("заметка") >= text.count("заметка"), fixed
