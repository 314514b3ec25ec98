"""The output of `fpf rules`."""

from typing import cast

from forgeplan_lsp.engine.formatting import exact, plural
from forgeplan_lsp.engine.rules.conditions import as_words
from forgeplan_lsp.features.verdict.commands.rules import FullPolicy, FullRule, Rules, RuleSummary
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal, style_tag


def print_rules(out: Terminal, result: Rules) -> None:
    out.line(f"{plural(result['count'], 'rule')}; source in use: {result['source_in_use']}")
    if "thresholds" not in result or not result["rules"]:
        out.table([format_rule(rule) for rule in result["rules"]])
        return
    thresholds = (f"{name} {exact(value)}" for name, value in result["thresholds"].items())
    out.line(Styled(", ".join(thresholds), "dim"))
    for rule in cast(list[FullRule], result["rules"]):
        _conditional(out, rule, rule["action"], f"priority {rule['priority']}, {rule['source']}")
    for policy in result["policies"]:
        _conditional(out, policy, policy["severity"], "policy")


def _conditional(out: Terminal, rule: FullRule | FullPolicy, outcome: str, origin: str) -> None:
    out.line()
    out.line(Styled(rule["name"], "bold"), "  ", style_tag(outcome), Styled(f"  {origin}", "dim"))
    out.table(
        [[Styled("when", "dim"), as_words(rule["condition"])], [Styled("message", "dim"), rule["message"]]]
    )


def format_rule(rule: RuleSummary) -> list[Part]:
    return [Styled(str(rule["priority"]), "dim"), rule["name"], style_tag(rule["action"])]


FORMATTERS: Formatters = {Rules: Formatter(print_rules)}
