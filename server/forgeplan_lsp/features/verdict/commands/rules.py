"""The command `fpf rules`: the active rules."""

from typing import NotRequired, cast

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import exact, plural
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.conditions import THRESHOLDS, ConditionJson, as_json
from forgeplan_lsp.engine.rules.config import Rule, Source
from forgeplan_lsp.engine.rules.wording import describe_condition
from forgeplan_lsp.engine.vocabulary import BUCKETS, CONFIG_PATH, Bucket, describe_unknown_name
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.formatter import Formatter
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import (
    Parameters,
    one_of,
    parameter,
    require_rules,
)
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal, style_tag

_SOURCES = ("config", "default")


class RulesParameters(Parameters):
    action: str | None = parameter(
        f"Only rules that give this bucket: {', '.join(BUCKETS)}.", default=None, choices=BUCKETS
    )
    name: str | None = parameter("Only the rule with this name.", default=None)
    summary: bool = parameter("Show only each rule's name, priority and action.", default=False)
    source: str | None = parameter(
        "Only rules from this source: config or default.", default=None, choices=_SOURCES
    )


class RuleSummary(TypedDict):
    name: str
    priority: int
    action: Bucket


class FullRule(RuleSummary):
    condition: ConditionJson
    message: str
    source: Source


class FullPolicy(TypedDict):
    name: str
    severity: str
    condition: ConditionJson
    message: str


class RuleTexts(TypedDict):
    """Each threshold's value and each condition as they are shown, by name."""

    thresholds: dict[str, str]
    rules: dict[str, str]
    policies: dict[str, str]


class Rules(TypedDict):
    """With `summary`, each rule is abbreviated and the optional keys are omitted."""

    source_in_use: Source
    count: int
    rules: list[FullRule | RuleSummary]
    thresholds: NotRequired[dict[str, float]]
    depth_adjustments: NotRequired[dict[str, float]]
    has_config: NotRequired[bool]
    policies: NotRequired[list[FullPolicy]]
    texts: NotRequired[RuleTexts]


def list_rules(workspace: Workspace, params: RulesParameters) -> Rules:
    require_rules(workspace)
    chosen, fpf = _chosen_rules(workspace, params), workspace.config.fpf
    result: Rules = {
        "source_in_use": workspace.config.source,
        "count": len(chosen),
        "rules": [summarize_rule(rule) if params.summary else _in_full(rule) for rule in chosen],
    }
    if not params.summary:
        result["thresholds"] = {name: getattr(fpf.thresholds, name) for name in THRESHOLDS}
        result["depth_adjustments"] = dict(vars(fpf.depth_adjustments))
        result["has_config"] = CONFIG_PATH in workspace.files
        result["policies"] = [
            {"name": name, "severity": severity, "condition": as_json(condition), "message": message}
            for name, severity, condition, message, _ in workspace.config.policies
        ]
        result["texts"] = _describe_rules(workspace, chosen)
    return result


def _describe_rules(workspace: Workspace, rules: list[Rule]) -> RuleTexts:
    fpf, policies = workspace.config.fpf, workspace.config.policies
    thresholds = {name: exact(getattr(fpf.thresholds, name)) for name in THRESHOLDS}
    if any(vars(fpf.depth_adjustments).values()):
        thresholds["exploit_reff"] += " + depth"
    return {
        "thresholds": thresholds,
        "rules": {rule.name: describe_condition(rule.condition, thresholds) for rule in rules},
        "policies": {policy.name: describe_condition(policy.condition, thresholds) for policy in policies},
    }


def _chosen_rules(workspace: Workspace, params: RulesParameters) -> list[Rule]:
    chosen = list(workspace.config.rules)
    if params.name is not None:
        names = [rule.name for rule in chosen]
        chosen = [rule for rule in chosen if rule.name.casefold() == params.name.strip().casefold()]
        if not chosen:
            raise Refusal(
                describe_unknown_name("rule", params.name, names), "Omit the name to list all rules."
            )
    if params.action is not None:
        action = one_of("action", params.action, BUCKETS)
        chosen = [rule for rule in chosen if rule.action == action]
    if params.source is not None:
        source = one_of("source", params.source, _SOURCES)
        chosen = [rule for rule in chosen if rule.source == source]
    return chosen


def summarize_rule(rule: Rule) -> RuleSummary:
    return {"name": rule.name, "priority": rule.priority, "action": rule.action}


def _in_full(rule: Rule) -> FullRule:
    return {
        **summarize_rule(rule),
        "condition": as_json(rule.condition),
        "message": rule.message,
        "source": rule.source,
    }


def _print_rules(out: Terminal, result: Rules) -> None:
    out.line(f"{plural(result['count'], 'rule')}; source in use: {result['source_in_use']}")
    if "thresholds" not in result or not result["rules"]:
        out.table([format_rule(rule) for rule in result["rules"]])
        return
    thresholds = (f"{name} {exact(value)}" for name, value in result["thresholds"].items())
    out.line(Styled(", ".join(thresholds), "dim"))
    texts = result["texts"]
    for rule in cast(list[FullRule], result["rules"]):
        origin = f"priority {rule['priority']}, {rule['source']}"
        _print_rule(out, rule, texts["rules"], rule["action"], origin)
    for policy in result["policies"]:
        _print_rule(out, policy, texts["policies"], policy["severity"], "policy")


def _print_rule(
    out: Terminal, rule: FullRule | FullPolicy, conditions: dict[str, str], outcome: str, origin: str
) -> None:
    name = rule["name"]
    out.line()
    out.line(Styled(name, "bold"), "  ", style_tag(outcome), Styled(f"  {origin}", "dim"))
    out.table([[Styled("when", "dim"), conditions[name]], [Styled("message", "dim"), rule["message"]]])


def format_rule(rule: RuleSummary) -> list[Part]:
    return [Styled(str(rule["priority"]), "dim"), rule["name"], style_tag(rule["action"])]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="fpf_rules",
        words="fpf rules",
        summary="list the active rules",
        guidance="List the rules. source: config or default.",
        parameters=RulesParameters,
        result=Rules,
        output=Formatter(_print_rules),
        run=lambda snapshot, params: list_rules(snapshot.workspace, params),
        reads_only_config=True,
        notes_unreadable=False,
    ),
)
