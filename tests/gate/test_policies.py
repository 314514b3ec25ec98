import pytest

from tests.editor_client import Editor
from tests.workspaces import artifact, check, cli, in_memory, pack, path_of, problems, write

CONFIG = """fpf:
  policies:
    - name: security_needs_a_test
      severity: error
      condition:
        all:
          - {field: tags, op: contains, value: security}
          - not: {has_evidence: {verdict: supports, evidence_type: test, min_level: 3}}
      message: "{id} needs a test in the same context."
    - name: done_too_soon
      condition: {all: [{field: phase, op: eq, value: done}, {field: r_eff, op: lt, value: exploit_reff}]}
"""
FILES = artifact("PROB-001", tags="[security]") | {"config.yaml": CONFIG}


def result(name, verdict="supports", level=3, kind="test", **keys):
    return pack(name, "PROB-001", body=f"verdict: {verdict}\ncongruence_level: {level}\ntype: {kind}", **keys)


@pytest.mark.parametrize(
    ("packs", "is_broken"),
    [
        (result("EVID-001"), False),
        ({}, True),
        (result("EVID-001", level=2) | result("EVID-002", kind="audit"), True),
        (result("EVID-001", valid_until="2020-01-01"), True),
        (result("EVID-001", status="superseded"), True),
    ],
)
def test_one_counted_unexpired_pack_must_meet_every_key(packs, is_broken):
    found = [
        (it.severity, it.message)
        for it in problems(FILES | packs, path_of("PROB-001"))
        if it.code.startswith("sec")
    ]
    assert found == [("error", "PROB-001 needs a test in the same context.")] * is_broken
    plain = artifact("PROB-001") | packs
    assert check(FILES | packs, "PROB-001")["winning_rule"] == check(plain, "PROB-001")["winning_rule"]


def test_a_rule_may_ask_for_evidence_too():
    rule = "fpf: {rules: [{name: tried, action: EXPLOIT, condition: {has_evidence: {verdict: [supports]}}}]}"
    unmatched = check(artifact("PROB-001") | {"config.yaml": rule}, "PROB-001")["unmatched"]
    assert unmatched[0]["reason"] == "it has no unexpired pack (supports)"


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("supports,", "suports,", "line 8: Unknown verdict 'suports'. Did you mean 'supports'?"),
        ("min_level: 3", "min_level: 4", "line 8: min_level must be a number of at most 3."),
        (
            "done_too_soon",
            "security_needs_a_test",
            "line 10: The rule name 'security_needs_a_test' is repeated.",
        ),
        ("severity: error", "action: EXPLORE", "line 4: Unknown key 'action'."),
    ],
)
def test_a_fault_is_named_on_its_line(old, new, error):
    assert error in in_memory({"config.yaml": CONFIG.replace(old, new)}).config_error


def test_an_edit_or_advance_that_would_newly_break_one_says_so(tmp_path):
    write(tmp_path, FILES | result("EVID-001"))
    violation, objection = cli(tmp_path, "unlink", "EVID-001", "PROB-001", "--json").json["warnings"]
    assert "trust-lost" in objection
    assert violation == (
        "This violates the policy security_needs_a_test in PROB-001: "
        "PROB-001 needs a test in the same context."
    )
    [warning] = cli(tmp_path, "phase", "advance", "PROB-001", "--to", "done", "--json").json["warnings"]
    assert warning.startswith("This violates the policy done_too_soon")


def test_the_editor_has_a_lens_a_hover_and_completion(tmp_path):
    def at(line, character):
        return {"position": {"line": line, "character": character}}

    with Editor(write(tmp_path, FILES)) as editor:
        editor.open("config.yaml")
        editor.settle()
        titles = [it["command"]["title"] for it in editor.ask("codeLens", "config.yaml")]
        assert titles == ["violated by 1 artifact", "violated by 0 artifacts"]
        assert "unexpired pack" in editor.ask("hover", "config.yaml", **at(2, 14))["contents"]["value"]
        items = editor.ask("completion", "config.yaml", **at(7, 42))["items"]
        assert [it["label"] for it in items] == ["supports", "weakens", "refutes"]
