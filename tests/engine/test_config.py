import json

import jsonschema
import pytest
import yaml

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.config import load_preset_rules, parse_config
from forgeplan_lsp.engine.rules.config_schema import build_json_schema
from forgeplan_lsp.engine.rules.presets import read_preset_file
from forgeplan_lsp.engine.vocabulary import PRESETS
from tests.support import REPO
from tests.workspaces import artifact, check, in_memory, pack

FILES = artifact("PRD-001", "refines ADR-001", tags="[Billing]", depth="deep") | artifact(
    "ADR-001", status="draft"
)
FILES |= pack("EVID-001", "PRD-001", verdict="weakens")


def with_rule(*lines):
    return "fpf:\n  rules:\n  - name: mine\n    action: explore\n" + "".join(
        f"    {line}\n" for line in lines
    )


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("when: {kind: PRD, status: [active, stale], r_eff: '>= 0.5', links_missing: [rfc]}", None),
        ("when: {r_eff: 0.5..0.7, link_count: 2, is_stale: false}", None),
        ("when: {r_eff: 0.3..0.5}", "r_eff (0.50) >= 0.50"),
        ("when: {links_missing: adr}", "linked_kinds (adr, evidence) contains adr"),
        ("when: {days_until_expiry: < 30}", "days_until_expiry has no value, as there is no valid_until"),
        ("condition: {field: tags, op: contains, value: billing}", None),
        ("condition: {field: id, op: in, value: [prd-1]}", None),
        ("condition: {field: r_eff, op: lte, value: exploit_reff}", None),
        ("condition: {not: {field: depth, op: eq, value: deep}}", "depth is deep"),
        ("condition: {field: kind, op: not_in, value: [prd]}", "kind (prd) is in [prd]"),
        (
            "condition: {any: [{field: phase, op: eq, value: done}, "
            "{field: evidence_count, op: gt, value: 1}]}",
            "phase (unknown) is not done; evidence_count (1) <= 1",
        ),
    ],
)
def test_conditions(condition, reason):
    result = check(FILES | {"config.yaml": with_rule(condition)}, "PRD-001")
    assert [rule["reason"] for rule in result["unmatched"]] == ([reason] if reason else [])
    assert (result["winning_rule"] is None) == bool(reason)


@pytest.mark.parametrize(
    ("config", "line", "message"),
    [
        (with_rule("condition: {field: r_ef, op: lt, value: 1}"), 5, "Did you mean 'r_eff'"),
        (with_rule("condition:", "  field: r_eff", "  op: les", "  value: 1"), 7, "Did you mean 'le'"),
        (with_rule("condition:", "  field: r_eff", "  op: lt", "  value: low"), 8, "must be a number"),
        (with_rule("condition: {field: kind, op: lt, value: prd}"), 5, "does not apply"),
        (with_rule("condition: {all: []}"), 5, "empty"),
        (with_rule("when: {}"), 5, "empty"),
        (with_rule("when:", "  staus: draft"), 6, "Did you mean 'status'"),
        (with_rule("when:", "  r_eff: >= 0.5"), 6, "needs quotes"),
        (with_rule("when:", "  r_eff: 0,5"), 6, "Expected a number"),
        (with_rule("when: {kind: prd}", "priority: -1"), 6, "not negative"),
        (with_rule("when: {kind: prd}").replace("explore", "explor"), 4, "Did you mean 'EXPLORE'"),
        (
            with_rule("when: {kind: prd}") + "  - {name: mine, action: exploit, when: {kind: a}}",
            6,
            "repeated",
        ),
        ("fpf:\n  thresholds:\n    explore_reff: .nan", 3, "number"),
        ("fpf:\n  thresholds:\n    explore_reff: inf", 3, "finite"),
        ("fpf:\n  preset: forgeplan", 2, "Did you mean 'forgeplan-cli'"),
        ("fpf:\n  extend: true\nfpf:\n  extend: false", 3, "repeated"),
        ("phase:\n  enabled: maybe", 2, "true or false"),
        ("- a list", 1, "keys and values"),
        ("fpf: {}\n# é".encode("latin-1"), 2, "not UTF-8"),
    ],
)
def test_an_invalid_config_gives_no_verdicts(config, line, message):
    with pytest.raises(Refusal, match=f"line {line}: .*{message}"):
        check(FILES | {"config.yaml": config}, "PRD-001")


@pytest.mark.parametrize(
    "config",
    [
        "",
        "# nothing",
        "fpf:",
        "fpf: {rules: []}",
        "llm: {a: 1}\nfpf: {adi: {x: 1}, thresholds: {exploit_fgr: 0.7}}",
    ],
)
def test_configs_that_mean_the_defaults(config):
    assert check(FILES | {"config.yaml": config}, "PRD-001") == check(FILES, "PRD-001")


def test_extend_merges_by_name_and_ties_go_to_the_first_written():
    config = """fpf:
      extend: true
      preset: forgeplan-cli
      rules:
        - {name: z, action: EXPLORE, when: {kind: prd}}
        - {name: blind-spot, action: EXPLOIT, when: {kind: prd}}"""
    rules = in_memory({"config.yaml": config}).config.rules
    assert [(rule.name, rule.source) for rule in rules[:4]] == [
        ("weak-evidence", "default"), ("z", "config"), ("blind-spot", "config"), ("orphan-active", "default"),
    ]  # fmt: skip
    assert len(rules) == 6


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_valid_and_reads_as_it_would_in_config_yaml(preset):
    file = read_preset_file(preset)
    config = parse_config(file.raw, file.text)
    assert config.problems == ()
    assert [rule._replace(source="default") for rule in config.rules] == list(load_preset_rules(preset))


def test_the_published_schema_is_current():
    assert json.loads((REPO / "docs/config.schema.json").read_text()) == build_json_schema(), (
        "run `make generate`"
    )


def test_the_schema_accepts_real_configs_and_refuses_a_typo():
    for path in [*REPO.glob("server/**/presets/*.yaml"), REPO / "docs/example/.forgeplan/config.yaml"]:
        jsonschema.validate(yaml.safe_load(path.read_text()), build_json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(with_rule("when: {staus: draft}")), build_json_schema())
