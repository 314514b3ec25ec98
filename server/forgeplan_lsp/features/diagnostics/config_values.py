"""Values in config.yaml that are valid but almost certainly mistakes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import Family, find_config_problems
from forgeplan_lsp.engine.formatting import exact, quote
from forgeplan_lsp.engine.rules.conditions import THRESHOLDS, VALUES_BY_FIELD, parse_expression
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.spelling import plan_respellings
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.vocabulary import describe_unknown_name, kind_of, normalize_word, suggest_name

_CODES = (
    Code("unknown-rule-value", "warning", "A rule compares a field with a value that does not exist"),
    Code("unreachable-value", "warning", "A score is compared with a number above 1"),
    Code("thresholds-out-of-order", "warning", "The thresholds are not in ascending order"),
)
_SCORES = ("r_eff", "overall")
_SCALE = "Scores range from 0 to 1. For 70%, write 0.7."
_RANGE_END = 1.1  # a..b excludes b, so a range must end slightly above 1 to include a score of 1


class _Operand(NamedTuple):
    field: str
    op: str | None  # None under `when`
    node: Node


def _unknown_values(config: Config) -> Iterator[Problem]:
    for field, op, node in _operands(config):
        if field in ("linked_kinds", "links_missing"):
            field = "kind"
        elif op == "contains":
            continue  # `contains` accepts part of a name
        if field in VALUES_BY_FIELD and kind_of(node.scalar) not in VALUES_BY_FIELD[field]:
            message = describe_unknown_name(field, node.scalar, VALUES_BY_FIELD[field])
            fixes = plan_respellings(config, node.span, suggest_name(node.scalar, VALUES_BY_FIELD[field]))
            yield Problem("unknown-rule-value", message, node.span, fixes)


def _unreachable_values(config: Config) -> Iterator[Problem]:
    fpf, written = config.fpf, config.root.get("fpf")
    for name in THRESHOLDS:
        if getattr(fpf.thresholds, name) > 1:
            message = f"{name} is above 1, so no R_eff can reach it. {_SCALE}"
            yield Problem("unreachable-value", message, written.get("thresholds").get(name).span)
    for depth, added in vars(fpf.depth_adjustments).items():
        node = written.get("depth_adjustments").get(depth)
        threshold = round(fpf.thresholds.exploit_reff + added, 9)
        if node.scalar and fpf.thresholds.exploit_reff <= 1 < threshold:
            message = (
                f"This raises the EXPLOIT threshold for {depth} artifacts to {exact(threshold)}, "
                "but R_eff is never above 1. Use a smaller adjustment."
            )
            yield Problem("unreachable-value", message, node.span)
    for operand in _operands(config):
        if operand.field in _SCORES and _looks_above_one(operand):
            message = f"{quote(operand.node.scalar)} is out of range for {operand.field}. {_SCALE}"
            yield Problem("unreachable-value", message, operand.node.span)


def _disordered_thresholds(config: Config) -> Iterator[Problem]:
    written = config.root.get("fpf").get("thresholds")
    values = {name: getattr(config.fpf.thresholds, name) for name in THRESHOLDS}

    def described(name: str) -> str:
        return f"{name} ({exact(values[name])}{'' if written.get(name).scalar else ' by default'})"

    # A threshold above 1 is already reported as unreachable-value.
    for lower, upper in pairwise(name for name in values if values[name] <= 1):
        if values[lower] > values[upper]:
            message = (
                f"{described(lower)} is above {described(upper)}. The order must be {' <= '.join(values)}."
            )
            marked = upper if written.get(upper).scalar else lower
            yield Problem("thresholds-out-of-order", message, written.get(marked).span)


def _looks_above_one(operand: _Operand) -> bool:
    written = operand.node.scalar
    if normalize_word(written) in THRESHOLDS:
        return False
    (op, number), *range_end = [(operand.op, float(written))] if operand.op else parse_expression(written)
    return number > 1 or (op, number) == ("gt", 1) or any(end > _RANGE_END for _, end in range_end)


def _operands(config: Config) -> Iterator[_Operand]:
    """Yield each value that a rule compares a field with, as written in the config."""
    for rule in config.written_conditionals:
        for field, value in rule.get("when").entries.items():
            yield from _scalar_operands(field, None, value)
        yield from _tree_operands(rule.get("condition"))


def _tree_operands(tree: Node) -> Iterator[_Operand]:
    if not tree.entries:
        return
    yield from _scalar_operands(
        normalize_word(tree.get("field").scalar), normalize_word(tree.get("op").scalar), tree.get("value")
    )
    for child in (*tree.get("all").items, *tree.get("any").items, tree.get("not")):
        yield from _tree_operands(child)


def _scalar_operands(field: str, op: str | None, value: Node) -> Iterator[_Operand]:
    return (_Operand(field, op, node) for node in value.items or [value] if node.value is not None)


@once_per_file
def _problems(config: Config) -> list[Problem]:
    return find_config_problems(config, _unknown_values, _unreachable_values, _disordered_thresholds)


FAMILY = Family(_CODES, Config, lambda _, config: _problems(config))
