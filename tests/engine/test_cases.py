"""Regression tests on the reference cases, which are small workspaces."""

import pytest

from tests.support import copy_case
from tests.workspaces import cli, snapshot


def results(folder):
    return {it["title"]: it for it in cli(folder, "fpf", "check", "--all", "--json").json}


def test_lint_fix_keeps_every_line_and_score(tmp_path):
    before = snapshot(copy_case("fix-damage", tmp_path))
    assert {it["artifact"]["r_eff"] for it in results(tmp_path).values()} == {1}
    assert "evidence-field" not in cli(tmp_path, "lint", "--fix").out
    assert {it["artifact"]["r_eff"] for it in results(tmp_path).values()} == {1}
    for path, content in snapshot(tmp_path).items():
        lines = iter(content.splitlines())
        assert all(line in lines for line in before[path].splitlines() if line and b"**" not in line)
        assert b"**" not in content
        for remark in (b"-12% latency", b"(same context)"):
            assert content.count(remark) == before[path].count(remark)


@pytest.mark.parametrize(
    ("case", "expected", "present", "absent"),
    [
        ("nested-slug", {"Tile cache": (0, "test")}, (), ("broken-link",)),
        ("shared-number", {"Tile cache": (1, "code"), "Route export": (0, "unknown")}, (), ("duplicate-id",)),
        (
            "shared-number-ambiguous-link",
            {"Tile cache": (0, "unknown"), "Route export": (0, "unknown")},
            ("ambiguous-link",),
            ("duplicate-id",),
        ),
        ("keyed-file-name", {"Tile cache": (1, "unknown")}, (), ("file-name",)),
    ],
)
def test_keys_and_slugs_resolve(tmp_path, case, expected, present, absent):
    found = results(copy_case(case, tmp_path))
    assert {
        title: (found[title]["artifact"]["r_eff"], found[title]["phase"]) for title in expected
    } == expected
    codes = {it["code"] for it in cli(tmp_path, "lint", "--json").json}
    assert codes.issuperset(present) and codes.isdisjoint(absent)


@pytest.mark.parametrize(
    ("case", "rule", "titles"),
    [
        ("behavioural-spec", "spec-requirement-has-scenario", ["Half written"]),
        ("behavioural-spec", "spec-contracts", []),
        ("nfr-rules", "prd-nfr-exist", ["Saved maps"]),
        ("nfr-rules", "prd-nfr-measurable", ["Quick maps"]),
        ("spec-stub", "no-stub-content", ["Blank"]),
    ],
)
def test_findings(tmp_path, case, rule, titles):
    found = results(copy_case(case, tmp_path))
    assert [title for title, it in found.items() if rule in [f["rule"] for f in it["findings"]]] == titles
