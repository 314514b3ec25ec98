"""Warnings about a valid config. «» surrounds each span where a diagnostic is expected."""

import re

import pytest

from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.gate.entries import diagnose
from tests.workspaces import artifact, from_disk, in_memory, problems, write


def entries(workspace):
    return finish(diagnose(workspace, workspace.files.values()))


def rule(*lines):
    return "fpf:\n  rules:\n  - name: mine\n    action: EXPLORE\n" + "".join(f"    {it}\n" for it in lines)


def assert_marks(code, marked, words=""):
    text = re.sub("[«»]", "", marked)
    places = [
        Span(found.start() - 2 * count, found.end() - 2 * count - 2)
        for count, found in enumerate(re.finditer("«[^»]*»", marked))
    ]
    workspace = in_memory({"config.yaml": text})
    found = [entry.problem for entry in entries(workspace) if entry.problem.code == code]
    assert (workspace.config_error is not None) == (code == "invalid-config")
    assert [problem.span for problem in found] == places
    assert words in " ".join(problem.message for problem in found)
    assert set(found) <= set(problems({"config.yaml": text}, "config.yaml"))


@pytest.mark.parametrize(
    "marked",
    [
        rule("when: {kind: «ard»}"),
        rule("when:", "  status: [draft, «activ», «'stal'»]", "  depth:", "  - «deap»"),
        rule("when: {links_missing: [rfc, «ard»]}"),
        rule("condition: {not: {any: [{field: Phase, op: eq, value: «dne»}]}}"),
        rule("condition:", "  all:", "  - field: kind", "    op: not-in", "    value: [prd, «ard»]"),
        rule("when: {kind: «ard»}", "condition: {field: linked_kinds, op: contains, value: «ard»}"),
        rule("when: &same {kind: «ard»}") + "  - {name: other, action: EXPLOIT, when: *same}",
        rule("condition: {field: kind, op: contains, value: pr}", "when: {kind: EvidencePack}"),
    ],
)
def test_an_unknown_value_is_reported_at_the_value(marked):
    assert_marks("unknown-rule-value", marked)


@pytest.mark.parametrize(
    "marked",
    [
        rule("condition: {field: r_eff, op: in, value: [0.5, «low»]}"),
        rule("when:", "  kind:", "  - prd", "  - «''»"),
    ],
)
def test_an_invalid_list_item_is_reported_at_the_item(marked):
    assert_marks("invalid-config", marked)


@pytest.mark.parametrize(
    "marked",
    [
        "fpf: {thresholds: {explore_reff: «33», exploit_reff: «1.01», investigate_reff: 1}}",
        "fpf: {depth_adjustments: {deep: 0.34, critical: «0.35»}}",
        "fpf: {thresholds: {exploit_reff: «70»}, depth_adjustments: {deep: 0.1}}",
        rule("when: {r_eff: «'>= 70'», overall: «50..70», link_count: 5}"),
        rule("when: {r_eff: «0.5..70», overall: «'> 1'»}"),
        rule("when: {r_eff: 0.7..1.01, overall: '<= 1'}"),
        rule("condition: {not: {field: r_eff, op: lt, value: «1.5»}}"),
        rule("condition: {field: overall, op: in, value: [1, exploit_reff, «2»]}"),
    ],
)
def test_numbers_that_no_score_reaches(marked):
    assert_marks("unreachable-value", marked)


@pytest.mark.parametrize(
    ("thresholds", "words"),
    [
        (
            "explore_reff: 0.6, investigate_reff: «0.4»",
            "explore_reff (0.60) is above investigate_reff (0.40)",
        ),
        ("investigate_reff: «0.8»", "exploit_reff (0.66 by default)"),
        ("exploit_reff: «0.2»", "investigate_reff (0.66 by default)"),
        ("explore_reff: 0.66", ""),
        ("explore_reff: 33", ""),
    ],
)
def test_thresholds_out_of_order(thresholds, words):
    assert_marks("thresholds-out-of-order", f"fpf: {{thresholds: {{{thresholds}}}}}", words)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("fpf:\n«thresholds»:\n  explore_reff: 0.2", "under `fpf`"),
        ("«rules»: []\n«extend»: true\n«enabled»: false", "under `phase`"),
        ("«explore_reff»: 0.2", "under `fpf.thresholds`"),
        (rule("when: {kind: prd}") + "«priority»: 1", "under `fpf.rules`"),
        ("«phases»:\n  enabled: false", "'phase'"),
        ("«fpff»:\n«ffp»: {}\n«fpd»: {rules: []}\n«fpf_config»: {extend: true}", "'fpf'"),
        ("«threshold»: {explore_reff: 0.2}\n«rule»: [{name: a}]", "'thresholds'"),
        ("«phase.enabled»: false", "nested"),
        ("api: {a: 1}\nroles: [admin]\ndelay: 5\npdf: true\nname: x\ncache: {enabled: true}", ""),
        ("thresholds: &shared {explore_reff: 0.2}\nfpf: {thresholds: *shared}", ""),
    ],
)
def test_keys_at_the_top_level(marked, words):
    assert_marks("misplaced-key", marked, words)


def test_forgeplans_own_keys_are_not_reported():
    keys = "version project_name default_depth id_digits created_at llm embedding storage memory estimate"
    for key in [*keys.split(), "integrity", "playbook"]:
        assert problems({"config.yaml": f"fpf:\n{key}: {{enabled: yes}}"}, "config.yaml") == []


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("'{id} at «{reff}», yes «{reff}»'", "{r_eff}"),
        ("A «{ID}» «{ r_eff }» «{r-eff}» «{kidn}» «{exploit_ref}»", "{exploit_reff}"),
        ("|\n      One\n      «{stauts}»", "{status}"),
        ("A «{some_other_word}» «{title}» «{name}» {any text} {} {0} {r_eff}", "Use a field or threshold"),
    ],
)
def test_placeholders(message, words):
    assert_marks("unknown-placeholder", rule("when: {kind: prd}", f"message: {message}"), words)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        (rule("when: {kind: prd}", "priority: «256»"), "0 to 255"),
        *((rule("when: {kind: prd}", f"priority: «{it}»"), "rejects") for it in ("'5'", "05", "5.0", "1_0")),
        (rule("when: {kind: prd}", "«priority»:"), "rejects"),
        (rule("when: {links_missing: «rfc»}"), "a list"),
        *((rule(f"when: {{is_stale: «{it}»}}"), "true or false") for it in ("yes", "off", "1", "'true'")),
        ("phase: {enabled: «no»}", "true or false"),
        ("fpf: {weights: {reff: «'0.5'»}, thresholds: {exploit_fgr: «high», explore_fgr: «-1»}}", "a number"),
        ("fpf: {adi: {auto_save: «on», max_hypotheses: «2.5», other: x}}", "rejects"),
        ("fpf: {adi: {auto_save: true, «auto_save»: false}}", "repeats"),
        ("fpf: {«rules»: null, adi: «none»}", "rejects"),
        (rule("«When»: {kind: prd}"), "rejects"),
        (rule("when: {«r-eff»: 1, kind: prd}"), "ignores"),
        (rule("when: {«<<»: {kind: prd}}"), "merge"),
        (rule("when: {kind: prd}").replace("EXPLORE", "«' explore'»"), "rejects"),
        ("fpf: {}\n«---»\n", "second"),
        (rule("when: {kind: prd}") + "  «extend»: yes", "ignores `extend`"),
        (rule("when: {kind: prd}", "«condition»: {field: is_stale, op: eq, value: yes}"), "ignores"),
        (rule("when: {is_stale: True, r_eff: 0.5, links_missing: [rfc], kind: ~}", "priority: 255"), ""),
        (rule("when: {kind: prd}", "message:") + "  extend: no\n  thresholds:\nphase: ~", ""),
        ("---\nfpf: {decay: {expired_score: .5}, weights: {reff: 1e-1, links: &a 1, freshness: *a}}", ""),
    ],
)
def test_where_the_binary_differs(marked, words):
    _, separator, rest = marked.rpartition("---\nfpf")
    sign = "id_digits: 3\n"  # `forgeplan init` writes this key
    assert_marks("forgeplan-differs", f"---\n{sign}fpf{rest}" if separator else sign + marked, words)


@pytest.mark.parametrize("sign", ["none", "index", "config key", "preset"])
def test_notes_about_the_binary_need_a_sign_that_it_is_used(tmp_path, sign):
    config = rule("condition: {field: kind, op: eq, value: prd}", "priority: 300")
    extra = {"config key": "created_at: 2026-01-01", "preset": "  preset: forgeplan-cli"}
    write(tmp_path, {"config.yaml": config + extra.get(sign, "")})
    if sign == "index":
        (tmp_path / ".forgeplan" / "lance").mkdir()
    codes = {entry.problem.code for entry in entries(from_disk(tmp_path))}
    notes = {"rule-without-when", "forgeplan-differs"}
    assert codes & notes == (set() if sign == "none" else notes)


@pytest.mark.parametrize(
    ("template", "written", "meant"),
    [
        (rule("condition: {%s: [{field: kind, op: eq, value: prd}]}"), "and", "all"),
        (rule("condition: {%s: [{field: kind, op: eq, value: prd}]}"), "or", "any"),
        (rule("condition: {field: %s, op: eq, value: prd}"), "kidn", "kind"),
        (rule("condition: {field: r_eff, op: %s, value: 0.5}"), '">="', "ge"),
        (rule("condition: {field: r_eff, op: in, value: [1, %s]}"), "explor_reff", "explore_reff"),
        (rule("when: {%s: draft}"), "staus", "status"),
        (rule("when: {status: [draft, %s]}"), "activ", "active"),
        (rule("when: {kind: prd}", 'message: "at {%s}"'), "reff", "r_eff"),
        ("%s: {extend: true}", "fpff", "fpf"),
        ("fpf: {diagnostics: {'%s': 'off'}}", "broken-lnk", "broken-link"),
        ("# forgeplan-lsp: broken-link=%s\n", "warnig", "warning"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_suggestion_has_a_fix_that_changes_only_the_name(template, written, meant, line_end):
    template = f"# é🙂\n{template}".replace("\n", line_end)
    found = problems({"config.yaml": template % written}, "config.yaml")
    (problem,) = [problem for problem in found if "Did you mean" in problem.message]
    assert problem.fixes[0].change.files[0].after.decode() == template % meant


def gaps(config, files):
    found = entries(in_memory(files | {"config.yaml": config}))
    return [entry.problem for entry in found if entry.problem.code == "rules-leave-gaps"]


def test_rules_that_leave_artifacts_with_no_verdict():
    config = rule("when: {kind: prd}")
    covered = artifact("PRD-001") | artifact("ADR-001", status="superseded")
    (gap,) = gaps(config, covered | artifact("RFC-001"))
    assert config[gap.span.start : gap.span.end] == "rules"
    assert re.search(r"1 artifact .*'RFC-001'.*`extend: true`", gap.message)
    assert gaps(config, covered) == []
    assert gaps(config + "  extend: true\n  preset: forgeplan-cli", artifact("RFC-001")) == []
