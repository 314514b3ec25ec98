import pytest

from forgeplan_lsp.engine.code.affected import read_affected_files
from forgeplan_lsp.engine.code.patterns import Pattern
from tests.workspaces import artifact, in_memory


def read(section, heading="## Affected Files"):
    [file] = in_memory(
        artifact("ADR-001", body=f"{heading}\n\n{section}\n\n## Other\n\n- no/more.py\n")
    ).artifacts()
    return [file.text[entry.span] for entry in read_affected_files(file)]


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("- `src/a.py` — calls `src/b.py`\n* src/c.py (NEW)\n1. src/d/", ["src/a.py", "src/c.py", "src/d/"]),
        ("- `a/**`, `b/**` (NEW) and `c` - a remark", ["a/**", "b/**", "c"]),
        ("- src/{a,b}.py, src/c.py; src/d.py src/e.py", ["src/{a,b}.py", "src/c.py", "src/d.py", "src/e.py"]),
        ("| File | Change |\n|---|---|\n| `a/b.rs:12-40` | `c/d.rs` |\n| e/f | x |", ["a/b.rs:12-40", "e/f"]),
        ("- NEW: `web/` directory\n- **Edit:** src/a.py: adds a flag", ["web/", "src/a.py"]),
        (
            "- Makefile\n- src — all of it\n- [ ] .gitignore\n- README.md.",
            ["Makefile", "src", ".gitignore", "README.md"],
        ),
        (
            "- **src/a.py**\n- [`b/c.py`](../../b/c.py)\n- **/*.py\n- *.md",
            ["src/a.py", "b/c.py", "**/*.py", "*.md"],
        ),
        (
            "- plugins/<name>/main.py\n- app/(shop)/[id].tsx",
            ["plugins/<name>/main.py", "app/(shop)/[id].tsx"],
        ),
        (
            "### Core\n\nsrc/a.py\n\nIt rewrites `src/b.py`.\n```\nsrc/c.py\n```",
            ["src/a.py", "src/b.py", "src/c.py"],
        ),
        ("- `docs/user guide.md`", ["docs/user guide.md"]),
        (
            "- All core modules\n- SPEC-003 (schema)\n- `pub fn run()`\n- None\n- N/A\n---\nCLI/MCP read it",
            [],
        ),
        ("<!-- - src/a.py -->\n> Next: `a/b`\n- https://example.org/a.py", []),
    ],
)
def test_supported_path_notations(section, expected):
    assert read(section) == expected


@pytest.mark.parametrize("heading", ["## 7. Affected files (planned)", "### Affected Scope"])
def test_supported_section_headings(heading):
    assert read("- a/b.py", heading) == ["a/b.py"]


@pytest.mark.parametrize(
    ("written", "matched", "not_matched"),
    [
        ("src/a", "src/a/b/c.py", "src/ab.py"),
        ("./src/a/", "src/a/b.py", "lib/src/a/b.py"),
        ("src/*.py", "src/.a.py", "src/a/b.py"),
        ("src/**/*.py", "src/a.py", "src/a.rs"),
        ("src/{a,b}", "src/b/c.py", "src/c/a"),
        ("p/<name>/m.py", "p/x/m.py", "p/x/y/m.py"),
        ("src\\a.py:12-40", "src/a.py", "src/a.pyc"),
        ("r/[id]/*.ts", "r/[id]/a.ts", "r/i/a.ts"),
    ],
)
def test_what_a_pattern_matches(written, matched, not_matched):
    assert (Pattern(written).matches(matched), Pattern(written).matches(not_matched)) == (True, False)


@pytest.mark.parametrize("written", ["../**", "src/../../**", "~/**", "C:/**", "{1..99999999}", "*a" * 40])
def test_a_pattern_outside_the_repository_or_over_a_limit_matches_nothing(written):
    assert not any(map(Pattern(written).matches, ["1", "../a", "~/a", "C:/a", "a" * 60]))
