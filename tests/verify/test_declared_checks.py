"""How `checks` is read, and where its mistakes are reported."""

import pytest

from tests.workspaces import artifact, check, in_memory, pack, path_of, problems

PACK = path_of("EVID-001")
BODY = "verdict: supports\ncongruence_level: 3\n"


def with_keys(keys):
    """The keys start on line 3."""
    return {PACK: f"---\nid: EVID-001\n{keys}\n---\n{BODY}"}


def reported(files, path=PACK):
    text = in_memory(files).files[path].text
    found = [it for it in problems(files, path) if "check" in it.code or it.code.endswith(("-key", "-date"))]
    return [(it.code, text.line_of(it.span.start) + 1, text[it.span]) for it in found]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_kind_of_check_is_read_with_its_place(line_end):
    keys = """checks:
- test: tests/a.py::test_x[1-2]  # why
- {file: src/a.py}
- file: "*.json"
  contains: '"strict": true'
- file: src/**
  lacks: |
    from 'pg'"""
    files = {PACK: with_keys(keys)[PACK].replace("\n", line_end)}
    parsed = in_memory(files).files[PACK]
    assert [it.written for it in parsed.checks] == [
        {"test": "tests/a.py::test_x[1-2]"},
        {"file": "src/a.py"},
        {"file": "*.json", "contains": '"strict": true'},
        {"file": "src/**", "lacks": "from 'pg'"},
    ]
    assert parsed.text[parsed.checks[0].span] == "test: tests/a.py::test_x[1-2]"
    assert parsed.text[parsed.checks[1].target_span] == "src/a.py"
    assert reported(files) == []


@pytest.mark.parametrize(
    ("keys", "line", "marked"),
    [
        ("checks: tests/a.py", 3, "tests/a.py"),
        ("checks:\n  file: a", 3, "checks"),
        ("checks:\n- tests/a.py", 4, "- tests/a.py"),
        ("checks:\n- {}", 4, "- {}"),
        ("checks:\n- file: a\n  contain: b", 5, "contain"),
        ("checks:\n- run: make test", 4, "run"),
        ("checks:\n- file: [a, b]", 4, "[a, b]"),
        ("checks:\n- file:\n  - a\n  - b", 4, "file"),
        ("checks:\n- file: a\n  lacks: {b: c}", 5, "{b: c}"),
        ("checks:\n- file: a\n  lacks: ' '", 5, "lacks"),
        ("checks:\n- file: a\n  contains: #include", 5, "#include"),
        ("checks:\n- file: a\n  contains: color #fff", 5, "color #fff"),
        ("checks:\n- test:", 4, "test"),
        ("checks:\n- test: a\n  file: b", 5, "file"),
        ("checks:\n- test: a\n  lacks: b", 5, "lacks"),
        ("checks:\n- contains: b", 4, "contains"),
        ("checks:\n- file: a\n  contains: b\n  lacks: c", 6, "lacks"),
        ("checks:\n- test: a\n  test: b", 5, "test"),
        ("checks:\n- file: a" + "/*" * 11, 4, "a" + "/*" * 11),
    ],
)
def test_a_mistake_is_an_error_on_its_line_and_is_kept_as_an_invalid_check(keys, line, marked):
    files = with_keys(keys)
    assert reported(files) == [("invalid-check", line, marked)]
    assert [bool(it.error) for it in in_memory(files).files[PACK].checks] == [True]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("checks:\n- file: ../a", [("invalid-check", 4, "../a")]),
        ("check:\n- file: a", [("misspelled-key", 3, "check")]),
        ("check: by hand", []),
        ("checks: []", []),
        ("checks:\n- file: a\n  lacks: 1.10", [("check-needs-quotes", 5, "1.10")]),
        ("checks:\n- {file: '1.10', lacks: 1.10.0}", []),
        ("checks:\n- file: a\nchecked_at: Monday", [("invalid-date", 5, "Monday")]),
    ],
)
def test_mistakes_around_the_checks(keys, expected):
    assert reported(with_keys(keys)) == expected


def test_a_misspelled_key_of_a_check_has_a_fix():
    [problem] = in_memory(with_keys("checks:\n- tests: a")).files[PACK].problems
    assert b"- test: a" in problem.fixes[0].change.files[0].after


@pytest.mark.parametrize(("value", "codes"), [("[{test: a}]", ["misplaced-checks"]), ("[lint, build]", [])])
def test_only_a_pack_has_checks(value, codes):
    files = artifact("PRD-001", checks=value)
    assert [code for code, _, _ in reported(files, path_of("PRD-001"))] == codes
    assert in_memory(files).packs_with_checks() == []


RULES = """fpf:
  rules:
  - {name: count, action: EXPLOIT, condition: {field: checked_evidence_count, op: ge, value: 1}}
  - {name: checked, action: EXPLOIT, condition: {has_evidence: {checked: true}}}
  - {name: stated, action: EXPLORE, condition: {has_evidence: {checked: false}}}
"""
CHECKED = {"checks": "[{test: a}]", "checked_at": "2026-05-01"}


@pytest.mark.parametrize(
    ("keys", "matched"),
    [
        (CHECKED, ["count", "checked"]),
        (CHECKED | {"valid_until": "2026-05-31"}, []),
        (CHECKED | {"status": "deprecated"}, []),
        (CHECKED | {"checks": "[{tset: a}]"}, ["stated"]),
        ({"checks": "[{test: a}]"}, ["stated"]),
        ({"checked_at": "2026-05-01"}, ["stated"]),
    ],
)
def test_rules_tell_checked_evidence_from_stated_evidence(keys, matched):
    files = artifact("PRD-001") | pack("EVID-001", "PRD-001", **keys) | {"config.yaml": RULES}
    assert [rule["name"] for rule in check(files, "PRD-001")["matched"]] == matched


def test_recording_a_pass_refreshes_the_verdict_of_the_subject():
    workspace = in_memory(artifact("PRD-001") | pack("EVID-001", "PRD-001", checks="[{test: a}]"))
    recorded = in_memory(pack("EVID-001", "PRD-001", **CHECKED)).files[PACK]
    assert workspace.is_checked(recorded)
    assert path_of("PRD-001") in workspace.put(PACK, recorded)
