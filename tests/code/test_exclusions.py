"""Paths that Affected Files lists as not affected, and paths that exceed a limit."""

import pytest

from forgeplan_lsp.engine.code.affected import read_affected_files
from tests.workspaces import artifact, cli, in_memory, path_of, problems, write

A, B, C = "`src/a.py`", "`src/b.py`", "`src/c.py`"


def listing(section):
    return artifact("ADR-001", body=f"## Affected Files\n\n{section}\n")


def governed(section):
    entries = read_affected_files(in_memory(listing(section)).graph[path_of("ADR-001")])
    return "".join(name for name in "abc" if any(it.matching(f"src/{name}.py") for it in entries))


@pytest.mark.parametrize(
    "section",
    [
        f"- {A}\n\n**Explicitly NOT touched**\n\n- {B}\n\n**Modified**\n- {C}",
        f"- {A}\n\n**Explicitly NOT touched** (see RFC-002):\n- {B}\n\nThe change also reaches {C}.",
        f"- {A}\n\nUnchanged:\n\n```\nsrc/b.py\n```\n\nNew:\n- {C}",
        f"- {A}\n\nThese files are *not* modified by this decision:\n- {B}\n\n### Tests\n- {C}",
        f"- {A}\n\n### Out of scope\n#### Core\n**Parsers**\n- {B}\n\n### New\n- {C}",
        f"- {A}\n\n### Tests (unchanged)\n- {B}\n\n### Code (API unchanged)\n- {C}",
        f"- {A}\n- **Not affected**\n  - Parsers\n    - {B}\n- {C}",
        f"- {A}\n- Не затрагиваются:\n  - {B}\n- {C}",
        f"- {A}\n- Not touched: src/b.py\n- {C}",
        f"- {A}\n\n**Explicitly NOT touched**: {B}, `src/d.py`\n\n- {C}",
        f"**Explicitly NOT touched**: `src/d.py`,\n{B}\n\n- {A}\n- {C}",
        f"This changes {A} and {C}, but doesn't touch {B}.",
        f"- {A} — the API is unchanged\n- {B} — **NOT touched**\n- {C} (unchanged except for a flag)",
        f"| File | Change |\n|---|---|\n| {A} | new |\n| {B} | no changes |\n| {C} | no changes to the API |",
        f"- {A}\n- {C}\n\n| Not touched | Why |\n|---|---|\n| {B} | stable |",
        f"- `src/**`\n\n**Not touched**\n- {B}",
        f"- {A} — does not touch {B}\n- {C} — no changes `x`",
        f"- `src/` except {B}",
        f"- {A}\n- {C}\n\n**Not touched**\n- `src/**`",
        f"The API is unchanged.\n\n- {A}\n\nThe API is unchanged. Edit these:\n- `src/excluded/`, {C}",
        f"**New files, not included in the wheel**\n- {A}\n- {C}",
    ],
)
def test_excluded_paths_do_not_match(section):
    assert governed(section) == "ac"


def many(count):
    return "".join(f"- `src/f{number}.py`\n" for number in range(count))


@pytest.mark.parametrize(
    ("section", "is_reported"),
    [
        pytest.param(many(500), False, id="500 patterns"),
        pytest.param(many(501), True, id="501 patterns"),
        pytest.param(many(200).replace("\n-", ","), True, id="long line"),
        pytest.param(f"- `src/{'a' * 300}`", True, id="long pattern"),
        pytest.param(f"- `src/{'*/' * 11}a`", True, id="stars"),
        pytest.param(f"- `src/{'{a,b}' * 8}.py`", True, id="choices"),
    ],
)
def test_an_exceeded_limit_is_reported(tmp_path, section, is_reported):
    files = listing(section)
    errors = [it.code for it in problems(files, path_of("ADR-001")) if it.severity == "error"]
    assert errors == ["affected-files-limit"] * is_reported
    answer = cli(write(tmp_path, files), "decisions", "src/f500.py")
    assert ("past a limit in ADR-001" in answer.out) == is_reported
