import pytest

from tests.editor_client import Editor
from tests.histories import branched, commit, git
from tests.workspaces import artifact, cli, pack, path_of, write

GOOD = artifact("PROB-001") | pack("EVID-001", "PROB-001")
AUDITED = GOOD | pack("EVID-002", "PROB-001", verdict="weakens")
RESTING = (
    GOOD
    | artifact("PROB-001", "depends_on SOL-001")
    | {"solutions/SOL-001.md": "---\nid: SOL-001\nstatus: active\n---\n"}
)
LEVEL_ONE = artifact("PROB-001") | pack("EVID-001", "PROB-001", level=1)
EXPIRED = artifact("PROB-001") | pack("EVID-001", "PROB-001", valid_until="2020-01-01")
AUDIT = "verdict: supports\ncongruence_level: 3\nevidence_type: audit\n"
CRITICAL = artifact("PROB-001", depth="critical") | pack("EVID-001", "PROB-001", body=AUDIT)


def config(text):
    return {"config.yaml": f"fpf: {{{text}}}\n"}


def solution(status):
    return {"solutions/SOL-001.md": f"---\nid: SOL-001\nstatus: {status}\n---\n"}


def gate(folder, *options):
    run = cli(folder, "lint", "--since", "main", "--gate", "--json", *options)
    errors = [it for it in run.json if it["severity"] == "error"]
    assert run.status == bool(errors)
    return [(it["code"], it.get("id"), it.get("causes")) for it in errors]


def changed(folder, base, change, message="Change"):
    commit(branched(folder, base), change, message)
    return folder


def moved(folder):
    found = cli(folder, "lint", "--since", "main", "--json").json
    return {it["id"]: it["causes"] for it in found if it["code"] == "verdict-moved"}


@pytest.mark.parametrize(
    ("base", "change", "cause"),
    [
        (
            AUDITED,
            pack("EVID-002", "PROB-001", verdict="weakens", status="superseded"),
            "EVID-002 edited: status active -> superseded",
        ),
        (
            AUDITED,
            pack("EVID-002", "PROB-001", verdict="weakens", status="deprecated"),
            "EVID-002 edited: status active -> deprecated",
        ),
        (AUDITED, {path_of("EVID-002"): None}, "EVID-002 deleted"),
        (AUDITED, pack("EVID-002", verdict="weakens"), "EVID-002 edited: link informs PROB-001 removed"),
        (
            AUDITED,
            pack("EVID-002", "PROB-001", verdict="weakens", kind="note"),
            "EVID-002 edited: kind evidence -> note",
        ),
        (AUDITED, pack("EVID-002", "PROB-001"), "EVID-002 edited: verdict weakens -> supports"),
        (LEVEL_ONE, GOOD, "EVID-001 edited: congruence_level 1 -> 3"),
        (CRITICAL, pack("EVID-001", "PROB-001"), "EVID-001 edited: evidence_type audit -> none"),
        (RESTING, GOOD, "PROB-001 edited: link depends_on SOL-001 removed"),
        (RESTING, solution("draft"), "SOL-001 edited: status active -> draft"),
        (RESTING, solution("deprecated"), "SOL-001 edited: status active -> deprecated"),
        (RESTING, {"solutions/SOL-001.md": None}, "SOL-001 deleted"),
        (CRITICAL, artifact("PROB-001", depth="tactical"), "PROB-001 edited: depth critical -> tactical"),
        (
            EXPIRED,
            pack("EVID-001", "PROB-001", valid_until="2999-01-01"),
            "EVID-001 edited: valid_until 2020-01-01 -> 2999-01-01",
        ),
        (EXPIRED, GOOD, "EVID-001 edited: valid_until 2020-01-01 -> none"),
        (
            AUDITED,
            config("thresholds: {investigate_reff: 0.4, exploit_reff: 0.4}"),
            "config.yaml edited: thresholds.exploit_reff 0.66 -> 0.4",
        ),
        (LEVEL_ONE, config("cl_penalties: {cl1: 0}"), "config.yaml edited: cl_penalties.cl1 0.4 -> 0.0"),
        (
            AUDITED,
            config("extend: true, rules: [{name: fine, action: EXPLOIT, when: {kind: problem}}]"),
            "config.yaml edited: the rules fine",
        ),
    ],
)
def test_an_unearned_lift_blocks_only_under_the_gate(tmp_path, base, change, cause):
    assert ("unearned-lift", "PROB-001", [cause]) in gate(changed(tmp_path, base, change))
    plain = cli(tmp_path, "lint", "--since", "main", "--json")
    assert (plain.status, {it["severity"] for it in plain.json if it["code"] == "unearned-lift"}) == (
        0,
        {"information"},
    )


@pytest.mark.parametrize(
    ("base", "change"),
    [
        (GOOD, pack("EVID-002", "PROB-001", verdict="refutes")),
        (GOOD, pack("EVID-001", "PROB-001", verdict="refutes")),
        (GOOD, pack("EVID-002", "PROB-001", body="verdict: refutes")),
        (GOOD, pack("EVID-002", verdict="refutes") | artifact("PROB-001", "informs EVID-002")),
        (
            AUDITED,
            pack("EVID-002", "PROB-001", verdict="weakens", status="superseded")
            | pack("EVID-003", "PROB-001"),
        ),
        (GOOD | pack("EVID-001", "PROB-001", body="verdict:\ncongruence_level:"), GOOD),
        (artifact("PROB-001"), GOOD),
        (
            GOOD | artifact("PROB-001", "based_on PROB-002") | artifact("PROB-002"),
            artifact("PROB-002", status="deprecated"),
        ),
    ],
)
def test_a_justified_edit_passes(tmp_path, base, change):
    assert (gate(changed(tmp_path, base, change)), "PROB-001" in moved(tmp_path)) == ([], True)


@pytest.mark.parametrize(
    ("base", "command"),
    [
        (AUDITED | pack("EVID-003", title="Repeats EVID-002"), "supersede EVID-002 --by EVID-003"),
        (
            AUDITED | pack("EVID-003", "PROB-001", title="Repeats EVID-002"),
            "supersede EVID-002 --by EVID-003",
        ),
        (GOOD | pack("EVID-003", verdict="refutes"), "supersede EVID-001 --by EVID-003"),
        (EXPIRED, "renew EVID-001 --until 2999-01-01 --reason Repeated"),
    ],
)
def test_a_justified_operation_passes(tmp_path, base, command):
    assert cli(branched(tmp_path, base), *command.split()).status == 0
    assert (gate(tmp_path), "PROB-001" in moved(tmp_path)) == ([], True)


@pytest.mark.parametrize("name", ["EVID-002", "PROB-001", "SOL-001"])
def test_a_rename_is_not_reported_and_hides_nothing(tmp_path, name):
    told = pack("EVID-002", "PROB-001", body="verdict: weakens\ncongruence_level: 3\n" + "It was slow. " * 9)
    branched(tmp_path, told | RESTING | artifact("ADR-001", "refines PROB-001", "refines PRD-404"))
    cli(tmp_path, "rename", name, name.replace("-0", "-9"))
    assert cli(tmp_path, "lint", "--since", "main", "--gate", "--json").json == []
    [audit] = tmp_path.glob(".forgeplan/evidence/EVID-?02.md")
    audit.write_text(audit.read_text().replace("weakens", "supports"))
    assert [code for code, _, _ in gate(tmp_path)] == ["unearned-lift"]


def test_a_successor_excuses_only_what_it_is_linked_to(tmp_path):
    base = GOOD | artifact("PROB-002") | pack("EVID-001", "PROB-001", "PROB-002")
    base |= pack("EVID-002", "PROB-001", "PROB-002", verdict="weakens")
    retired = pack("EVID-002", "PROB-001", "PROB-002", verdict="weakens", status="superseded")
    changed(tmp_path, base, retired | pack("EVID-003", "PROB-001", level=2))
    assert gate(tmp_path) == [("unearned-lift", "PROB-002", ["EVID-002 edited: status active -> superseded"])]


def test_lost_trust_names_the_link_and_no_unrelated_edit(tmp_path):
    base = GOOD | solution("active") | artifact("PROB-002", "refines PROB-001") | pack("EVID-002", "PROB-002")
    bystanders = pack("EVID-002", "PROB-002", level=2) | artifact("PROB-002", "refines PROB-001", body="More")
    changed(tmp_path, base, RESTING | bystanders)
    link = ["PROB-001 edited: link depends_on SOL-001 added"]
    assert gate(tmp_path) == [("trust-lost", "PROB-001", link), ("trust-lost", "PROB-002", link)]
    assert moved(tmp_path)["PROB-002"] == link


def test_a_blank_pack_is_not_a_result(tmp_path):
    changed(tmp_path, GOOD, pack("EVID-002", "PROB-001", body="verdict:"))
    assert gate(tmp_path) == [("trust-lost", "PROB-001", ["EVID-002 added"])]


def test_edits_that_only_matter_together_are_a_group(tmp_path):
    refuting = pack("EVID-002", "PROB-001", verdict="refutes") | pack(
        "EVID-003", "PROB-001", verdict="refutes"
    )
    changed(tmp_path, GOOD, refuting | pack("EVID-004", "PROB-001"))
    assert moved(tmp_path)["PROB-001"] == ["EVID-002 added", "EVID-003 added"]


@pytest.mark.parametrize(
    ("trailer", "passes"),
    [
        ("Forgeplan-Accept: EVID-002 The audit was of another system", True),
        (
            "forgeplan-accept: .forgeplan/evidence/EVID-002.md The audit was\n  of another system\n\n* Next",
            True,
        ),
        ("Forgeplan-Accept: EVID-007, EVID-002: The audit was of another system", True),
        ("Forgeplan-Accept:\xa0EVID-002 The audit was of another system", True),
        ("Forgeplan-Accept: EVID-002, The audit was of another system", True),
        (
            'Forgeplan-Accept: "our plans/.forgeplan/evidence/EVID-002.md" The audit was of another system',
            True,
        ),
        ("Forgeplan-Accept: PROB-001 The audit was of another system", False),
    ],
)
def test_a_trailer_waives_what_its_file_caused(tmp_path, trailer, passes):
    changed(tmp_path, AUDITED, {path_of("EVID-002"): None}, f"Tidy\n\n{trailer}")
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--format", "markdown")
    assert (run.status == 0, "Accepted: The audit was of another system" in run.out) == (passes, passes)


@pytest.mark.parametrize("rest", ["", " <reason>", ", EVID-004"])
def test_a_trailer_with_no_reason_is_named(tmp_path, rest):
    changed(tmp_path, AUDITED, {path_of("EVID-002"): None}, f"Tidy\n\nForgeplan-Accept: EVID-002{rest}")
    run = cli(tmp_path, "lint", "--since", "main", "--gate", "--json")
    assert (run.status, "The trailer for EVID-002 has no reason." in run.out) == (1, True)


def test_a_workspace_that_moved_is_compared_with_itself(tmp_path):
    branched(tmp_path, AUDITED | artifact("PROB-002", "refines NONE-001"))
    (tmp_path / "app").mkdir()
    git(tmp_path, "mv", ".forgeplan", "app")
    assert gate(tmp_path / "app") == []
    commit(tmp_path / "app", {path_of("EVID-002"): None})
    assert gate(tmp_path / "app") == [("unearned-lift", "PROB-001", ["EVID-002 deleted"])]


def test_a_branch_does_not_collide_with_its_own_squash(tmp_path):
    changed(tmp_path, GOOD, pack("EVID-010", "PROB-001"))
    git(tmp_path, "switch", "main")
    git(tmp_path, "merge", "--squash", "work")
    commit(tmp_path, message="Squashed")
    git(tmp_path, "switch", "work")
    commit(tmp_path, pack("EVID-010", "PROB-001", title="Reworded"))
    assert gate(tmp_path) == []


def test_a_trailer_waives_no_other_file_and_no_later_branch(tmp_path):
    base = AUDITED | pack("EVID-003", "PROB-001", verdict="weakens", title="Other")
    changed(
        tmp_path,
        base,
        dict.fromkeys([path_of("EVID-002"), path_of("EVID-003")]),
        "X\n\nForgeplan-Accept: EVID-002 Old",
    )
    assert gate(tmp_path) == [("unearned-lift", "PROB-001", ["EVID-003 deleted"])]


def test_a_branch_cannot_silence_the_gate(tmp_path):
    quiet = config("diagnostics: {unearned-lift: off}") | artifact(
        "PROB-001", body="<!-- forgeplan-lsp: unearned-lift=off -->"
    )
    changed(tmp_path, AUDITED, quiet | {path_of("EVID-002"): None})
    assert [code for code, _, _ in gate(tmp_path)] == ["unearned-lift"]
    found = cli(tmp_path, "lint", "--since", "main", "--json").json
    assert [it["line"] for it in found if it["code"] == "silencing-added"] == [5, 1]


def test_the_base_of_the_branch_counts_and_not_the_tip(tmp_path):
    changed(tmp_path, GOOD, pack("EVID-091", "PROB-001", title="Ours"))
    git(tmp_path, "switch", "main")
    commit(
        tmp_path,
        {"evidence/EVID-091-theirs.md": pack("EVID-091", "PROB-001", verdict="refutes")[path_of("EVID-091")]},
    )
    git(tmp_path, "switch", "work")
    assert (moved(tmp_path), gate(tmp_path)) == ({}, [("id-collision", None, [])])
    assert "This branch and main each add EVID-091" in cli(tmp_path, "lint", "--since", "main").out
    assert cli(tmp_path, "lint", "--since", "main").status == 0


POLICY = config(
    "policies: [{name: tested, condition: {all: [{field: kind, op: eq, value: problem}, "
    "{not: {has_evidence: {verdict: supports}}}]}}]"
)


def test_only_new_violations_of_the_policies_of_the_base_block(tmp_path):
    changed(tmp_path, GOOD | POLICY | artifact("PROB-002"), artifact("PROB-003") | config(""))
    assert gate(tmp_path) == [("tested", None, ["PROB-003 added"])]
    commit(tmp_path, message="X\n\nForgeplan-Accept: PROB-003 A test follows")
    assert gate(tmp_path) == []


def test_a_negative_result_passes_even_if_it_violates_a_policy(tmp_path):
    changed(tmp_path, GOOD | POLICY, pack("EVID-001", "PROB-001", verdict="refutes"))
    assert gate(tmp_path, "--fail-on", "warning") == []


def test_each_git_failure_says_how_to_fix_it(tmp_path, monkeypatch):
    origin = changed(tmp_path / "origin", GOOD, AUDITED)
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", origin.as_uri(), "shallow")
    for command in ("lint --since origin/main", "lint --since HEAD~5", "history PROB-001"):
        assert "git fetch --unshallow" in cli(tmp_path / "shallow", *command.split()).err
    git(origin, "checkout", "--orphan", "unrelated")
    commit(origin)
    assert "no common ancestor" in cli(origin, "lint", "--since", "main").err
    assert "git init" in cli(write(tmp_path / "plain", GOOD), "lint", "--since", "main").err
    assert cli(origin, "lint", "--gate").status == 2
    monkeypatch.setenv("PATH", "")
    assert "Install git" in cli(origin, "lint", "--since", "main").err


def test_the_editor_blocks_only_on_new_errors_and_names_the_base(tmp_path):
    origin = branched(tmp_path / "origin", GOOD | {"notes/old.md": "---\nid: [\n---\n"})
    git(origin, "switch", "main")
    git(tmp_path, "clone", "origin", "clone")
    with Editor(tmp_path / "clone") as editor:
        write(editor.folder, {"notes/old.md": "---\nid: [\n---\nMore.\n"})
        assert editor.command("changes")["groups"] == []
        write(editor.folder, {"problems/PROB-001-twin.md": GOOD[path_of("PROB-001")] + "Other.\n"})
        found = editor.command("changes")
    assert (found["since"], found["passes"]) == ("origin/main", False)
    assert "duplicate-id" in [it["code"] for it in found["groups"]]


MISSPELT = artifact("PROB-001", "infroms SOL-001")


@pytest.mark.parametrize(
    ("change", "new_codes"),
    [
        (artifact("PROB-001", "infroms SOL-001", "refnies SOL-001"), ["unknown-relation"]),
        (artifact("PROB-001", "refnies SOL-001"), ["unknown-relation"]),
        (artifact("PROB-001", "informs SOL-001", "infroms SOL-001"), []),
    ],
    ids=["a second of its code", "one fixed and another made", "the old one further down"],
)
def test_the_editor_and_the_command_line_agree_on_which_errors_are_new(tmp_path, change, new_codes):
    folder = changed(tmp_path, MISSPELT | solution("active"), change)
    with Editor(folder) as editor:
        groups = editor.command("changes")["groups"]
    assert [code for code, _, _ in gate(folder)] == new_codes
    assert [it["code"] for it in groups if it["blocks"]] == new_codes
