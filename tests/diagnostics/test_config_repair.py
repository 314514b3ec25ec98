"""Slips in valid files: a fix that is offered restores the meaning."""

from collections import Counter

import pytest
import yaml

from tests.workspaces import problems

NESTED = """\
version: 1
llm:
  provider: local
  model: small
fpf:
  extend: true
  rules:
    - name: weak
      priority: 1
      action: EXPLORE
      when:
        status: draft
        kind:
          - prd
          - adr
      message: "{id} is weak"

    # a comment
    - name: tree
      action: INVESTIGATE
      condition:
        all:
          - field: r_eff
            op: lt
            value: 0.5
          - not:
              field: depth
              op: eq
              value: deep
          - any:
              - {field: kind, op: eq, value: prd}
              - {field: kind, op: eq, value: rfc}
  thresholds:
    explore_reff: 0.2
    exploit_reff: 0.8
  decay:
    expired_score: 0.2
phase:
  enabled: true
"""
COMPACT = """\
fpf:
  thresholds:
    exploit_reff: 0.7
  adi:
    auto_save: true
  diagnostics:
    broken-link: hint
  policies:
  - name: proven
    when:
      status: active
      r_eff: "< 0.3"
    severity: error
  rules:
  - action: EXPLOIT
    name: good
    message: |
      Build on it.
    when: {r_eff: ">= 0.7"}
  - name: old
    action: EXPLORE
    when:
      is_stale: true
    priority: 2
"""
WIDE = """\
phase:
    enabled: false
fpf:
    weights:
        reff: 0.6
        links: 0.2
    rules:
        - name: one
          action: EXPLORE
          when:
              kind: prd
    evidence_days: 30
"""
FRONTMATTER = """\
id: PRD-001
title: Pay
tags:
  - a
  - b
links:
  - target: PRD-001
    relation: informs
  - target: PRD-001
    relation: refines
status: draft
"""
PRD = "prds/PRD-001.md"
CODES = ("invalid-config", "misplaced-key", "invalid-frontmatter")


def slips(source):
    lines = source.splitlines(keepends=True)
    for number, line in enumerate(lines):
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        columns = {0, *(indent + shift for shift in (-4, -2, -1, 1, 2, 4))}
        typed = {" " * column + content for column in columns if column >= 0}
        if content.startswith("- "):
            typed |= {line.replace("- ", rest, 1) for rest in ("", " ", "  ")}
        for slipped in sorted(typed - {line}):
            yield number, "".join([*lines[:number], slipped, *lines[number + 1 :]])


def errors(text, path="config.yaml"):
    return [problem for problem in problems({path: text}, path) if problem.code in CODES]


def fixed(problem):
    return problem.fixes[0].change.files[0].after.decode()


def try_slips(source, path, wrapper):
    counts, wrong = Counter(), []
    for number, slipped in slips(source):
        text = wrapper % slipped
        if found := errors(text, path):
            counts["reported"] += 1
            marked = text.count("\n", 0, found[0].span.start) - wrapper.count("\n", 0, wrapper.index("%"))
            counts["on the line"] += marked == number
            repairs = [fixed(problem) for problem in found if problem.fixes]
            counts["fixed"] += bool(repairs)
            wrong += [it for it in repairs if next(yaml.safe_load_all(it)) != yaml.safe_load(source)]
    return counts, wrong


SAMPLES = {
    "nested": (NESTED, "config.yaml", "%s"),
    "compact": (COMPACT, "config.yaml", "%s"),
    "wide": (WIDE, "config.yaml", "%s"),
    "frontmatter": (FRONTMATTER, PRD, "---\n%s---\n"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_fix_for_a_slip_restores_the_meaning(name):
    counts, wrong = try_slips(*SAMPLES[name])
    assert wrong == []
    assert min(counts["fixed"], counts["on the line"]) > 0.8 * counts["reported"]


@pytest.mark.parametrize("source", [NESTED, COMPACT])
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_rules_at_column_0_is_marked_and_fixed(source, start, line_end):
    slipped = source.replace("  rules:", "rules:")
    (problem,) = errors(start + slipped.replace("\n", line_end))
    assert problem.span.start == slipped.index("rules:")
    assert fixed(problem) == start + source.replace("\n", line_end)


@pytest.mark.parametrize(
    ("tidy", "typed"),
    [
        ('"{id} is weak"', '"{id} is weak'),
        ('"{id} is weak"', "{id} is weak"),
        ("action: EXPLORE", "action EXPLORE"),
        ("action: EXPLORE", "action:EXPLORE"),
        ("- name: tree", "-name: tree"),
        ("- name: weak", "-name: weak"),
        ("- name: weak", "- name weak"),
        ("fpf:", "fpf"),
        ("when:", "when"),
        ("      priority", "\tpriority"),
        ("      priority", "    - priority"),
    ],
)
def test_other_small_repairs(tidy, typed):
    (problem,) = errors(NESTED.replace(tidy, typed))
    assert fixed(problem) == NESTED


def test_a_slip_in_the_largest_config_is_fixed():
    rule = "  - name: r%d\n    action: EXPLORE\n    when:\n      kind: prd\n"
    source = "fpf:\n  rules:\n" + "".join(rule % number for number in range(499))
    (problem,) = errors(source.replace("- name: r300", "  name: r300"))
    assert fixed(problem) == source


def test_repairs_with_different_meanings_are_not_offered():
    text = NESTED.replace("   - {field: kind, op: eq, value: rfc}", "- {field: id, op: eq, value: x}")
    (problem,) = errors(text)
    assert problem.fixes == ()
    assert "field: id" in text[problem.span.start : problem.span.end]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("fpf:\n  thresholds:\n    exploit: 0.75\n", ["fpf:\n  thresholds:\n    exploit_reff: 0.75\n"]),
        ("fpf:\n  thresholds:\n    exploit_frg: 0.75\n", []),
        ("fpf:\n  thresholds:\n    exploit_reff: 0.7\n    exploit: 0.75\n", []),
        ("fpf:\n  rules:\n  - name: a\n    action: EXPLORE\n    when:\n      tags: x\n", []),
        ("threshold: {explore_reff: 0.2}\n", []),
    ],
)
def test_a_spelling_fix_is_to_a_related_key_that_is_read(text, meant):
    (problem,) = errors(text)
    assert [fix.change.files[0].after.decode() for fix in problem.fixes] == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("title: Fix: issue # 12", 'title: "Fix: issue # 12"'),
        ("title: Fix #1 and # 2", 'title: "Fix #1 and # 2"'),
        ("title: Fix: it  # why", 'title: "Fix: it"  # why'),
        ("checks:\n  - file: **/*.ts  # why", "checks:\n  - file: '**/*.ts'  # why"),
        ("checks:\n- file: a\n  contains: a: b # c", "checks:\n- file: a\n  contains: 'a: b # c'"),
        ("checks:\n- file: a\n  contains: a #fff  # c", "checks:\n- file: a\n  contains: 'a #fff'  # c"),
    ],
)
def test_a_quoting_fix_keeps_the_text_and_leaves_a_comment_outside(typed, meant):
    path, wrapper = "evidence/EVID-001.md", "---\nid: EVID-001\n%s\n---\n"
    found = problems({path: wrapper % typed}, path)
    (problem,) = [it for it in found if it.code in ("title-needs-quotes", "invalid-check")]
    assert fixed(problem) == wrapper % meant
