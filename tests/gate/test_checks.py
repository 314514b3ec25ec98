"""The gate's rules about the checks of evidence packs, on real git histories."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from forgeplan_lsp.store.git.repository import Repository
from tests.editor_client import Editor
from tests.histories import branched, commit, git
from tests.junit_xml import SKIPPED, case, suite
from tests.workspaces import artifact, cli, pack, path_of, write

STRICT = {"file": "tsconfig.json", "contains": "strict: true"}
NO_PG = {"file": "src/**", "lacks": "import pg"}
EXISTS = {"file": "tsconfig.json"}
TEST = {"test": "test_evict"}
TODAY = datetime.now(UTC).date()
CODE = {"../tsconfig.json": "strict: true\n", "../src/a.ts": "let a\n"}
BREAK = {"../tsconfig.json": "strict: false\n"}
IMPORT = {"../src/b.ts": "\nimport pg\n"}
OTHER_CODE = {"../src/a.ts": "let b\n"}
LOOSE = {"file": "tsconfig.json", "contains": "strict: false"}
FIELDS = "verdict: supports\ncongruence_level: 3\n"
PAST, FUTURE = "2020-01-01", "2999-01-01"
BROKEN, LIFT = ("evidence-broken", "error"), ("unearned-lift", "error")
LISTED, DOUBTED = ("checks-changed", "information"), ("checks-changed", "warning")
DECISION = artifact("SPEC-001")
# A second pack keeps the score up, so only the rules about checks can object.
PROVEN = CODE | DECISION | pack("EVID-009", "SPEC-001")
NEEDS_CHECKS = {
    "config.yaml": """fpf:
  rules:
  - {name: ok, action: EXPLOIT, priority: 1, condition: {field: checked_evidence_count, op: ge, value: 1}}
  - {name: stated, action: EXPLORE, priority: 2, condition: {field: r_eff, op: ge, value: 0}}
"""
}


def checked(*checks, name="EVID-001", targets=("SPEC-001",), **keys):
    return pack(name, *targets, checks=json.dumps(checks), **keys)


def findings(folder, *options):
    run = cli(folder, "lint", "--since", "main", "--gate", "--json", *options)
    assert run.status == any(entry["severity"] == "error" for entry in run.json)
    judged = (entry for entry in run.json if "causes" in entry or entry["severity"] == "error")
    return {(entry["code"], entry["severity"]) for entry in judged if entry["code"] != "verdict-moved"}


def report(folder, result="", name="test_evict"):
    path = folder.parent / f"{folder.name}.xml"
    path.write_text(f'<testsuite name="s"><testcase name="{name}">{result}</testcase></testsuite>')
    return path


GUARDED = PROVEN | checked(STRICT, NO_PG)
RECORDED = PROVEN | checked(STRICT, valid_until=PAST)
RENEWAL = f"{FIELDS}\nTest run 001 finished.\n\nChecked again by hand, and all is well.\n"
CASES = {
    "an unrelated change": (GUARDED, {"../src/b.ts": "let b\n"}, set()),
    "the text is gone": (GUARDED, BREAK, {BROKEN}),
    "the file is gone": (GUARDED, {"../tsconfig.json": None}, {BROKEN}),
    "a forbidden text appears": (GUARDED, IMPORT, {BROKEN}),
    "it failed in the base": (GUARDED | BREAK, {"../src/b.ts": ""}, set()),
    "it failed in a large file of the base": (
        GUARDED | {"../src/b.ts": "import pg" + " " * 2**21},
        {},
        set(),
    ),
    "a second check fails": (GUARDED | BREAK, IMPORT, {BROKEN}),
    "a failing pack is given a pass": (GUARDED | BREAK, checked(STRICT, NO_PG, checked_at=PAST), {BROKEN}),
    "a failing pack is linked further": (
        GUARDED | BREAK | artifact("SPEC-002") | pack("EVID-008", "SPEC-002"),
        checked(STRICT, NO_PG, targets=("SPEC-001", "SPEC-002")),
        {BROKEN},
    ),
    "a new pack fails": (PROVEN | BREAK, checked(STRICT), {BROKEN}),
    "a failing check is added": (PROVEN | BREAK | checked(NO_PG), checked(STRICT, NO_PG), {BROKEN, LISTED}),
    "a refuting pack fails": (PROVEN | checked(STRICT, verdict="refutes"), BREAK, set()),
    "the verdict is flipped": (GUARDED, BREAK | checked(STRICT, NO_PG, verdict="refutes"), {BROKEN}),
    "the verdict is flipped without the check": (
        GUARDED,
        BREAK | checked(NO_PG, verdict="refutes"),
        {BROKEN},
    ),
    "an old verdict is corrected": (GUARDED | BREAK, checked(STRICT, NO_PG, verdict="refutes"), set()),
    "the pack is expired by hand": (GUARDED, BREAK | checked(STRICT, NO_PG, valid_until=PAST), {BROKEN}),
    "old news is recorded beside code": (
        GUARDED | BREAK,
        OTHER_CODE | checked(STRICT, NO_PG, valid_until=PAST),
        set(),
    ),
    "the base recorded the failure": (RECORDED | BREAK, OTHER_CODE, set()),
    "an expired pack is broken": (RECORDED, BREAK, {BROKEN}),
    "only the decision is retired": (GUARDED, BREAK | artifact("SPEC-001", status="deprecated"), set()),
    "a refuting pack takes over the checks": (
        GUARDED,
        BREAK
        | checked(STRICT, NO_PG, status="superseded")
        | checked(STRICT, NO_PG, name="EVID-002", verdict="refutes"),
        {BROKEN},
    ),
    "a failing check is removed": (GUARDED, BREAK | checked(NO_PG), {BROKEN}),
    "all checks are removed": (GUARDED, BREAK | pack("EVID-001", "SPEC-001"), {BROKEN}),
    "a kept check is repeated in its place": (GUARDED, BREAK | checked(NO_PG, NO_PG), {BROKEN}),
    "a failing check is weakened": (GUARDED, BREAK | checked(EXISTS, NO_PG), {BROKEN}),
    "its text is shortened": (GUARDED, BREAK | checked(STRICT | {"contains": "strict"}, NO_PG), {BROKEN}),
    "its files are narrowed": (GUARDED, IMPORT | checked(STRICT, NO_PG | {"file": "src/a.ts"}), {BROKEN}),
    "another pack's check takes its place": (
        PROVEN | checked(STRICT) | checked(NO_PG, name="EVID-002"),
        BREAK | checked(NO_PG),
        {BROKEN},
    ),
    "a new check takes its place": (GUARDED, BREAK | checked(LOOSE, NO_PG), {DOUBTED}),
    "a checked file moves": (
        PROVEN | checked(EXISTS),
        {"../tsconfig.json": None, "../ts.json": "{}"} | checked({"file": "ts.json"}),
        {DOUBTED},
    ),
    "a passing check is removed": (GUARDED, checked(NO_PG), {LISTED}),
    "the checks are reordered": (GUARDED, checked(NO_PG, STRICT), set()),
    "a check becomes undecidable": (GUARDED, {"../src/b.ts": "import pg" + " " * 2**23}, {DOUBTED}),
    "the pack is retired": (GUARDED, BREAK | checked(STRICT, NO_PG, status="deprecated"), {BROKEN}),
    "the pack is deleted": (GUARDED, BREAK | {path_of("EVID-001"): None}, {BROKEN}),
    "the pack is unlinked and expired": (
        GUARDED,
        BREAK | checked(STRICT, NO_PG, targets=(), valid_until=PAST),
        {BROKEN},
    ),
    "a passing pack is retired": (GUARDED, checked(STRICT, NO_PG, status="deprecated"), {LISTED}),
    "the pack gives way to mere text": (
        GUARDED,
        BREAK | checked(STRICT, NO_PG, status="superseded") | pack("EVID-002", "SPEC-001"),
        {BROKEN},
    ),
    "a pack that already failed gives way": (
        GUARDED | BREAK,
        checked(STRICT, NO_PG, status="superseded") | pack("EVID-002", "SPEC-001"),
        {DOUBTED},
    ),
    "the pack gives way to a new check": (
        GUARDED,
        BREAK | checked(STRICT, NO_PG, status="superseded") | checked(LOOSE, name="EVID-002"),
        {DOUBTED},
    ),
    "the decision is retired too": (
        GUARDED,
        BREAK | checked(STRICT, NO_PG, status="deprecated") | artifact("SPEC-001", status="deprecated"),
        set(),
    ),
    "the branch silences it": (
        GUARDED,
        BREAK | {"config.yaml": "fpf: {diagnostics: {evidence-broken: 'off'}}\n"},
        {BROKEN, ("silencing-added", "information")},
    ),
    "a passing pack is extended": (RECORDED, checked(STRICT, valid_until=FUTURE), set()),
    "a failing pack is extended": (RECORDED | BREAK, checked(STRICT, body=RENEWAL), {BROKEN, LIFT}),
    "it is extended without its checks": (
        PROVEN | checked(TEST, valid_until=PAST),
        pack("EVID-001", "SPEC-001", body=RENEWAL),
        {LIFT, LISTED},
    ),
    "it is extended without a report": (
        PROVEN | checked(TEST, valid_until=PAST),
        checked(TEST, checked_at=PAST, body=RENEWAL),
        {LIFT, LISTED},
    ),
    "a new pack has only passing checks": (CODE | DECISION, checked(STRICT, body=FIELDS), set()),
    "a new pack only names a file": (CODE | DECISION, checked(EXISTS, body=FIELDS), {LIFT}),
    "a new pack has only unknown checks": (CODE | DECISION, checked(TEST, body=FIELDS), {LIFT}),
    "checked_at is confirmed": (NEEDS_CHECKS | GUARDED, checked(STRICT, NO_PG, checked_at=TODAY), set()),
    "checked_at is not confirmed": (
        NEEDS_CHECKS | PROVEN | checked(TEST),
        checked(TEST, checked_at=TODAY),
        {LIFT, LISTED},
    ),
}


@pytest.mark.parametrize(("base", "change", "expected"), CASES.values(), ids=CASES)
def test_change(tmp_path, base, change, expected):
    commit(branched(tmp_path, base), change)
    assert findings(tmp_path) == expected


def test_recording_does_not_excuse_a_failure_that_the_branch_caused(tmp_path):
    commit(branched(tmp_path, GUARDED), BREAK)
    assert cli(tmp_path, "verify", "EVID-001", "--record").status == 0
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--select", "evidence-broken")
    assert (run.status, "--record" in run.out) == (1, False)


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        (checked(TEST), OTHER_CODE, {BROKEN}),
        (checked(TEST), {}, set()),
        (checked(TEST, valid_until=PAST), OTHER_CODE, set()),
    ],
)
def test_a_recorded_test_failure_blocks_if_the_branch_changes_code(tmp_path, base, change, expected):
    commit(branched(tmp_path, PROVEN | base), change | checked(TEST, valid_until=PAST))
    write(tmp_path, {"../coverage.xml": "left by the test run"})
    assert findings(tmp_path, "--junit", report(tmp_path, "<failure/>")) == expected
    assert findings(tmp_path) == expected
    assert findings(tmp_path, "--junit", report(tmp_path)) == set()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("test_*", "test_evict", BROKEN), ("s", "s::test_evict", BROKEN), ("test_put", "test_evict", DOUBTED)],
)
def test_a_narrowed_test_pattern_replaces_nothing(tmp_path, old, new, expected):
    commit(branched(tmp_path, PROVEN | checked({"test": old})), checked({"test": new}))
    junit = report(tmp_path, '</testcase><testcase classname="s" name="test_put"><failure/>')
    junit.write_text(junit.read_text().replace('name="test_evict"', 'classname="s" name="test_evict"'))
    assert findings(tmp_path, "--junit", junit) == {expected}


@pytest.mark.parametrize("output", ["text", "json", "github", "sarif", "markdown"])
def test_every_format_shows_what_a_lift_rests_on(tmp_path, output):
    commit(branched(tmp_path, CODE | DECISION), checked(STRICT, TEST) | pack("EVID-002", "SPEC-001"))
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--format", output, "--junit", report(tmp_path))
    assert "`file: tsconfig.json, contains: strict: true` (pass, 1 file matched)" in run.out
    assert "`test: test_evict` (pass, 1 test matched)" in run.out
    assert "no checks" in run.out
    if output == "json":
        [lift] = [entry for entry in json.loads(run.out) if entry["code"] == "verdict-moved"]
        assert [pack["checks"] for pack in lift["rests_on"]] == [
            [{"check": check, "result": "pass", "matched": 1, "skipped": 0} for check in (STRICT, TEST)],
            [],
        ]


def test_recorded_old_news_and_its_recovery_pass(tmp_path):
    branched(tmp_path, GUARDED | BREAK)
    for bucket, fix in (("INVESTIGATE", CODE), ("EXPLOIT", {})):
        recorded = cli(tmp_path, "verify", "EVID-001", "--record", "--json").json
        assert recorded["warnings"] == []
        assert {move["id"]: move["after"]["bucket"] for move in recorded["moved"]}["SPEC-001"] == bucket
        assert findings(tmp_path) == set()
        commit(tmp_path)
        git(tmp_path, "branch", "-f", "main")
        write(tmp_path, fix)


def test_a_waiver_accepts_a_failure(tmp_path):
    commit(branched(tmp_path, GUARDED), BREAK, "Loosen\n\nForgeplan-Accept: EVID-001 Until the upgrade")
    assert findings(tmp_path) == {("evidence-broken", "information")}


def test_retiring_a_failing_pack_warns_first(tmp_path):
    commit(branched(tmp_path, GUARDED), BREAK)
    planned = cli(tmp_path, "deprecate", "EVID-001", "--reason", "Old", "--dry-run", "--json").json
    assert any("evidence-broken" in warning for warning in planned["warnings"])


def test_the_base_is_read_through_links(tmp_path):
    write(tmp_path, PROVEN | checked({"file": "link.json", "contains": "strict: true"}))
    (tmp_path / "link.json").symlink_to("tsconfig.json")
    commit(branched(tmp_path, {}), BREAK)
    assert findings(tmp_path) == {BROKEN}


def test_a_pack_with_an_invalid_check_is_named(tmp_path):
    branched(tmp_path, PROVEN | checked({"file": "src/**", "lack": "import pg"}))
    for command in (["verify"], ["lint", "--since", "main", "--gate"]):
        assert "Invalid checks in EVID-001 were not evaluated." in cli(tmp_path, *command).out


def test_the_skipped_tests_of_a_passing_check_are_counted(tmp_path):
    path = tmp_path.parent / f"{tmp_path.name}.xml"
    branched(tmp_path, PROVEN)
    commit(tmp_path, checked({"test": "test_*"}) | {path_of("EVID-009"): None})
    path.write_text(suite("s", case("test_a"), case("test_b", SKIPPED)))
    assert "1 passed, 1 skipped" in cli(tmp_path, "verify", "--junit", path).out
    gate = cli(tmp_path, "lint", "--since", "main", "--gate", "--junit", path)
    assert "test test_* (1 of 2 skipped)" in gate.out


def test_test_checks_use_only_the_reports_that_are_given(tmp_path):
    stale = {"config.yaml": "fpf: {test_reports: [old.xml]}\n", "../old.xml": report(tmp_path).read_text()}
    branched(tmp_path, PROVEN | stale | checked(TEST))
    assert "no result for 1 test check" in cli(tmp_path, "lint", "--since", "main", "--gate").out
    assert findings(tmp_path, "--junit", report(tmp_path)) == set()
    assert findings(tmp_path, "--junit", report(tmp_path, "<failure/>")) == {BROKEN}
    assert findings(tmp_path, "--junit", report(tmp_path, name="test_other")) == {BROKEN}
    assert findings(tmp_path, "--junit", report(tmp_path, name="test_other"), "--partial") == set()
    missing = cli(tmp_path, "lint", "--since", "main", "--gate", "--junit", "absent.xml")
    assert missing.status
    assert "absent.xml" in missing.err


@pytest.mark.parametrize("output", ["text", "json", "github", "sarif", "markdown"])
def test_every_format_has_the_decision_the_line_and_the_fix(tmp_path, output):
    commit(branched(tmp_path, GUARDED), IMPORT)
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--format", output)
    for fact in (
        "evidence-broken",
        "SPEC-001",
        "src/b.ts:2",
        "Fix the code, or retire the decision",
        "Forgeplan-Accept: EVID-001",
    ):
        assert fact in run.out


def test_the_editor_agrees(tmp_path):
    commit(branched(tmp_path, GUARDED), BREAK)
    with Editor(tmp_path) as editor:
        result = editor.command("changes", since="main")
    assert not result["passes"]
    assert [group["code"] for group in result["groups"]] == ["evidence-broken"]


@pytest.mark.parametrize(("files", "listings"), [(PROVEN, 0), (GUARDED, 1)])
def test_files_are_listed_only_for_file_checks(tmp_path, monkeypatch, files, listings):
    commands, run = [], Repository.run

    def recording_run(self, *arguments, **options):
        commands.append(arguments)
        return run(self, *arguments, **options)

    monkeypatch.setattr(Repository, "run", recording_run)
    assert findings(branched(tmp_path, files)) == set()
    assert sum("-zcot" in command or "-rz" in command for command in commands) == listings


def test_the_loop_with_real_pytest(tmp_path):
    def run_tests(limit):
        write(tmp_path, {"../cache.py": f"LIMIT = {limit}\n"})
        command = [sys.executable, "-B", "-m", "pytest", "--disable-plugin-autoload", "--junitxml=junit.xml"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode

    def bucket():
        return cli(tmp_path, "fpf", "check", "PRD-001", "--json").json["winning_rule"]["action"]

    def merge():
        assert not {BROKEN, LIFT, ("trust-lost", "error")} & findings(tmp_path, *junit)
        commit(tmp_path)
        git(tmp_path, "branch", "-f", "main")

    junit = ("--junit", "junit.xml")
    test = "import cache\n\ndef test_limit():\n    assert cache.LIMIT == 10\n"
    branched(tmp_path, artifact("PRD-001") | {"../test_cache.py": test, "../.gitignore": "junit.xml\n"})

    assert run_tests(99) == 1
    new = ("new", "evidence", "The cache is bounded", "--link", "informs:PRD-001")
    assert cli(tmp_path, *new, "--test", "test_cache.py::test_limit", *junit).status == 0
    assert "verdict: refutes" in next(tmp_path.glob(".forgeplan/evidence/*.md")).read_text()
    assert bucket() == "EXPLORE"
    merge()

    assert run_tests(10) == 0
    assert cli(tmp_path, "verify", *junit, "--record", "--json").json["warnings"] == []
    assert bucket() == "EXPLOIT"
    assert BROKEN not in findings(tmp_path)
    merge()

    assert run_tests(50) == 1
    assert findings(tmp_path, *junit) == {BROKEN}
    assert run_tests(10) == 0
    assert findings(tmp_path, *junit) == set()

    assert run_tests(50) == 1
    assert cli(tmp_path, "verify", *junit, "--record").status == 0
    assert bucket() == "INVESTIGATE"
    assert BROKEN in findings(tmp_path, *junit)
    commit(tmp_path)
    git(
        tmp_path,
        "commit",
        "--allow-empty",
        "-m",
        "Accept\n\nForgeplan-Accept: EVID-002 The limit is on trial",
    )
    merge()

    assert run_tests(10) == 0
    assert cli(tmp_path, "verify", *junit, "--record", "--json").json["warnings"] == []
    assert bucket() == "EXPLOIT"
    assert LIFT in findings(tmp_path)
    merge()
