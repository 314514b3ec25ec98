"""From config.yaml to the rules in force, or to errors on their own lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pkgutil import get_data
from typing import Literal, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.rules.conditions import Condition, comparisons
from forgeplan_lsp.engine.rules.config_schema import ConfigRoot, Fpf, ItemError, keys_under
from forgeplan_lsp.engine.severities import Level
from forgeplan_lsp.engine.syntax.records import FILE_START, Code, File, Problem
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_faults import NO_COLON, YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, Bucket, unknown_name, word

CODES = (Code("invalid-config", "error", "config.yaml is invalid"),)
Source = Literal["config", "default"]
_EXPECTED = {
    "model_type": "keys and values",
    "dict_type": "keys and values",
    "list_type": "a list, each item starting with `- `",
    "string_type": "text (put it in quotes)",
    "string_pattern_mismatch": "some text",
    "too_short": "at least one condition: this one is empty",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "float_parsing": "a number such as 0.5",
    "float_type": "a number such as 0.5",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "finite_number": "a finite number",
    "greater_than_equal": "a number that is not negative",
    "less_than_equal": "a number of at most {le:g}",
}


class Rule(NamedTuple):
    name: str
    priority: int
    action: Bucket
    condition: Condition
    message: str
    source: Source
    span: Span  # of its name, in the file that defines it


class Policy(NamedTuple):
    name: str
    severity: Level
    condition: Condition  # holds for an artifact that breaks it
    message: str
    span: Span


@dataclass(eq=False)
class Config(File):
    """Where it has problems, nothing but `phase_enabled` may be relied on."""

    root: Node
    fpf: Fpf
    preset: str
    rules: tuple[Rule, ...]  # in force, by priority
    policies: tuple[Policy, ...]
    phase_enabled: bool | None  # None: that section cannot be read

    @property
    def source(self) -> Source:
        return "config" if self.fpf.rules else "default"

    @property
    def written_conditionals(self) -> list[Node]:
        return _conditionals(self.root)

    @cached_property
    def fields_in_use(self) -> frozenset[str]:
        return frozenset(part.field for rule in self.rules for part in comparisons(rule.condition))

    @cached_property
    def policy_fields(self) -> frozenset[str]:
        return frozenset(part.field for policy in self.policies for part in comparisons(policy.condition))


def default_config(preset: str | None = None) -> Config:
    return parse_config(b"", Text(""), preset)


def parse_config(raw: bytes, text: Text, preset: str | None = None) -> Config:
    root, model, problems, phase_enabled = Node(None, FILE_START), None, [], None
    try:
        root = parse_yaml(text.value, exact_keys_under="diagnostics")
    except YamlError as error:
        line = text.line_span(min(error.offset, len(text.value.rstrip())))
        problems.append(_invalid(f"This is not valid YAML. {error}", line))
    else:
        model, problems = _validated(root, text)
        phase_enabled = _phase_enabled(root)
    fpf = model.fpf if model and not problems else Fpf()
    preset = preset or fpf.preset
    rules = _rules(fpf, root, "config")
    if not rules or fpf.extend:
        own_names = {rule.name.casefold() for rule in rules}
        rules += [rule for rule in preset_rules(preset) if rule.name not in own_names]
    in_force = () if problems else tuple(sorted(rules, key=lambda rule: rule.priority))
    problems.sort(key=lambda problem: problem.span)
    return Config(
        CONFIG_PATH, raw, tuple(problems), root, fpf, preset, in_force, _policies(fpf, root), phase_enabled
    )


@cache
def preset_file(name: str) -> File:
    """A preset as shipped. Its path starts at the engine's package, not at a workspace."""
    path = f"presets/{name}.yaml"
    return File(path, get_data("forgeplan_lsp.engine", path) or b"", ())


@cache
def preset_rules(name: str) -> tuple[Rule, ...]:
    root = parse_yaml(preset_file(name).text.value)
    return tuple(_rules(ConfigRoot.model_validate(root.plain()).fpf, root, "default"))


def _rules(fpf: Fpf, root: Node, source: Source) -> list[Rule]:
    return [
        Rule(
            entry.name.strip(),
            entry.priority,
            entry.action,
            entry.compiled(),
            entry.message.strip() or f"The rule {entry.name.strip()} matches.",
            source,
            node.get("name").span,
        )
        for entry, node in zip(fpf.rules, root.get("fpf").get("rules").items, strict=False)
    ]


def _policies(fpf: Fpf, root: Node) -> tuple[Policy, ...]:
    return tuple(
        Policy(
            entry.name.strip(),
            entry.severity,
            entry.compiled(),
            entry.message.strip() or f"{{id}} breaks the policy {entry.name.strip()}.",
            node.get("name").span,
        )
        for entry, node in zip(fpf.policies, root.get("fpf").get("policies").items, strict=False)
    )


def _conditionals(root: Node) -> list[Node]:
    return [*root.get("fpf").get("rules").items, *root.get("fpf").get("policies").items]


def _invalid(message: str, span: Span) -> Problem:
    return Problem("invalid-config", message, span)


def _validated(root: Node, text: Text) -> tuple[ConfigRoot | None, list[Problem]]:
    for key in ("rules", "policies"):
        if len((entries := root.get("fpf").get(key)).items) > limits.RULES:
            return None, [_invalid(f"There are more {key} than the limit of {limits.RULES}.", entries.place)]
    problems = [*_key_faults(root, [], text), *_repeated_names(_conditionals(root))]
    try:
        return ConfigRoot.model_validate({} if root.value is None else root.plain()), problems
    except ValidationError as failure:
        return None, problems + [_located(error, root, text) for error in failure.errors()]


def _phase_enabled(root: Node) -> bool | None:
    section = root.get("phase")
    if root.items or root.scalar or section.repeats or "phase" in dict(root.repeats):
        return None
    try:
        return ConfigRoot.model_validate(Node({"phase": section}, root.span).plain()).phase.enabled
    except ValidationError:
        return None


def _key_faults(node: Node, parents: list[str], text: Text) -> Iterator[Problem]:
    """What the models cannot see: a repeated key, and `{kind prd}`, which is a key with no value."""
    ours = keys_under(parents)
    for key, span in node.repeats:
        if key in ours or parents == ["fpf", "diagnostics"]:
            yield _invalid(f"The key {quote(key)} is repeated.", span)
    for item in node.items:
        if isinstance(item.value, dict):
            yield from _key_faults(item, parents, text)
    for key, child in node.entries.items():
        if key in ours and isinstance(child.value, dict | list):
            yield from _key_faults(child, [*parents, key], text)
        elif parents and key not in ours and child.value is None:
            first, *rest = re.split(r"[\s:]", text[child.place], maxsplit=1)
            if rest and word(first) in ours:
                yield _invalid(NO_COLON, child.place)


def _repeated_names(rules: list[Node]) -> Iterator[Problem]:
    seen = set()
    for name in (rule.get("name") for rule in rules):
        if name.scalar and name.scalar.casefold() in seen:
            yield _invalid(f"The rule name {quote(name.scalar)} is repeated.", name.span)
        seen.add(name.scalar.casefold())


def _node_at(root: Node, location: Sequence[int | str]) -> Node:
    node = root
    for part in location:
        node = node.items[part] if isinstance(part, int) else node.entries.get(part, node)
    return node


def _located(error: ErrorDetails, root: Node, text: Text) -> Problem:
    node = _node_at(root, error["loc"])
    *parents, key = [part for part in error["loc"] if isinstance(part, str)] or ["The file"]
    span = node.place
    if error["type"] == "extra_forbidden":
        what = "`when` key" if parents[-1] == "when" else "key"
        message, span = unknown_name(what, key, keys_under(parents)), node.key or span
    elif error["type"] == "missing":
        message = f"This {'policy' if 'policies' in parents else 'rule'} has no {key}."
    elif error["type"] == "value_error":
        cause = error["ctx"]["error"]
        message = str(cause)
        if isinstance(cause, ItemError):
            span = node.items[cause.index].span
    elif error["type"] in _EXPECTED:
        message = f"{key} takes {_EXPECTED[error['type']].format_map(error.get('ctx', {}))}."
    else:
        message = f"{key}: {error['msg']}."
    return _invalid(message, Span(span.start, min(span.end, text.line_span(span.start).end)))
