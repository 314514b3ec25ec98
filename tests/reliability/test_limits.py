"""A file that exceeds a limit is refused, and other files are still read. On Linux, memory is limited."""

import json
import os
import subprocess
import sys

import pytest

from forgeplan_lsp.features.diagnostics.registry import cap_problems
from tests.editor_client import COMMAND, Editor
from tests.reliability.awkward_inputs import awkward_inputs
from tests.support import WINDOWS, posix_only
from tests.workspaces import artifact, problems, write

CAP = 512 * 2**20
BAD, GOOD = "notes/bad.md", artifact("PROB-001")
LAUGHS = "a0: &a0 [x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} {'[' * 60}*a{n}{']' * 60}\n" for n in range(35))
RULE = "  - {{name: r{}, action: EXPLORE, when: {{kind: prd}}}}\n"


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


def lint(folder):
    capped = cap_memory if sys.platform == "linux" else None
    run = subprocess.run([*COMMAND, "lint", "--json"], cwd=folder, capture_output=True, preexec_fn=capped)
    assert run.stderr == b""
    return [
        (it["file"].removeprefix(".forgeplan/"), it["code"], it["message"]) for it in json.loads(run.stdout)
    ]


def assert_refused_alone(folder, cause):
    (path, _, message), (_, verdict, _) = lint(folder)
    assert (path, verdict) == (BAD, "unproven_explore")
    assert cause in message


@pytest.mark.parametrize(
    ("frontmatter", "cause"),
    [
        pytest.param("a: " + "x" * 600_000, "limit of 524,288", id="size"),
        pytest.param("a: " + "[" * 100_000, "limit of 64", id="flow depth"),
        pytest.param("a:\n" + "- " * 100_000, "limit of 64", id="block depth"),
        pytest.param(TOWER, "limit of 64", id="depth through aliases"),
        pytest.param(LAUGHS, "Aliases exceed", id="aliases"),
        pytest.param("a: &a [*a]", "undefined or recursive", id="cyclic alias"),
    ],
)
def test_frontmatter_limits(tmp_path, frontmatter, cause):
    assert_refused_alone(write(tmp_path, GOOD | {BAD: f"---\nid: NOTE-001\n{frontmatter}\n---\n"}), cause)


def huge(path):
    path.touch()
    os.truncate(path, 8 * 2**30)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        pytest.param(huge, "1 MiB", marks=posix_only),
        pytest.param(lambda path: os.mkfifo(path), "Not a regular file", marks=posix_only),
        (os.mkdir, "Permission denied" if WINDOWS else "Not a regular file"),
        pytest.param(lambda path: path.symlink_to(path), "symbolic links", marks=posix_only),
        pytest.param(lambda path: path.symlink_to("nowhere"), "No such file", marks=posix_only),
        (lambda path: path.touch(), "no frontmatter"),
        (lambda path: path.write_bytes("---\nid: я".encode()[:-1]), "not UTF-8"),
    ],
)
def test_files_that_are_not_artifacts(tmp_path, make, cause):
    bad = write(tmp_path, GOOD) / ".forgeplan" / BAD
    bad.parent.mkdir()
    make(bad)
    assert_refused_alone(tmp_path, cause)
    with Editor(tmp_path) as editor:
        editor.wait(lambda: editor.shown(BAD))
        assert editor.command("fpfCheck", id="PROB-001")["unreadable_files"] == [BAD]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        pytest.param("".join(map(RULE.format, range(501))), "limit of 500", id="count"),
        pytest.param("  - condition: " + "{not: " * 5000, "limit of 64", id="nesting"),
    ],
)
def test_rule_limits(tmp_path, rules, cause):
    found = lint(write(tmp_path, GOOD | {"config.yaml": f"fpf:\n  rules:\n{rules}"}))
    assert [code for _, code, message in found if cause in message] == ["invalid-config", "no-verdict"]


def test_rules_at_the_limits(tmp_path):
    deep = "{not: " * 58 + "{field: kind, op: eq, value: problem}" + "}" * 58
    rules = "".join(map(RULE.format, range(499))) + f"  - {{name: deep, action: EXPLOIT, condition: {deep}}}"
    assert lint(write(tmp_path, GOOD | {"config.yaml": f"fpf:\n  rules:\n{rules}"}))[-1][1] == "deep"


@pytest.mark.skipif(WINDOWS, reason="it is about the cap on memory")
@pytest.mark.parametrize("files", [pytest.param(files, id=name) for name, files in awkward_inputs(300_000)])
def test_awkward_files_within_the_limits_are_read(tmp_path, files):
    found = lint(write(tmp_path, files))
    assert {path for path, _, _ in found} == set(files)
    assert not [message for _, _, message in found if "the limit of" in message]


def test_every_shown_problem_keeps_its_fixes_when_there_are_too_many():
    links = f"links: [{'ADR-001, ' * 300}{{target: ADR-001, relation: informz}}]"
    files = {"prds/PRD-001.md": f"---\nid: PRD-001\n{links}\n---\n"} | artifact("ADR-001")
    found = problems(files, "prds/PRD-001.md")
    assert sum(problem.code == "invalid-link" for problem in found) == 300
    *shown, note = cap_problems(found)
    assert note.code == "too-many-problems"
    assert len(shown) == 200 and all(problem.fixes for problem in shown)
    [relation] = [problem for problem in found if problem.code == "unknown-relation"]
    assert relation.fixes[0].title == "Change to 'informs'"
