"""Parses config.yaml into rules and policies, or into errors with their locations."""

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
from forgeplan_lsp.engine.rules.config_schema import ConfigRoot, Fpf, ItemError, UnknownNameError, keys_under
from forgeplan_lsp.engine.severities import Level
from forgeplan_lsp.engine.syntax.records import FILE_START, Code, File, Problem
from forgeplan_lsp.engine.syntax.spelling import respellings
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import NO_COLON, YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, Bucket, suggested_name, unknown_name, word

CODES = (Code("invalid-config", "error", "config.yaml is invalid"),)
Source = Literal["config", "default"]
_EXPECTED = {
    "model_type": "a mapping of keys and values",
    "dict_type": "a mapping of keys and values",
    "list_type": "a list in which each item starts with `- `",
    "string_type": "text (put it in quotes)",
    "string_pattern_mismatch": "text that is not empty",
    "too_short": "a list of at least one condition, but it is empty",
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
    condition: Condition  # true for an artifact that violates the policy
    message: str
    span: Span


@dataclass(eq=False)
class Config(File):
    """The parsed config.yaml. If it has problems, only `phase_enabled` is reliable."""

    root: Node
    fpf: Fpf
    preset: str
    rules: tuple[Rule, ...]  # the rules in use, sorted by priority
    policies: tuple[Policy, ...]
    phase_enabled: bool | None  # None if the `phase` section cannot be read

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
        model, problems = _validated(root, File(CONFIG_PATH, raw, ()), text)
        phase_enabled = _phase_enabled(root)
    fpf = model.fpf if model and not problems else Fpf()
    preset = preset or fpf.preset
    rules = _rules(fpf, root, "config")
    if not rules or fpf.extend:
        own_names = {rule.name.casefold() for rule in rules}
        rules += [rule for rule in preset_rules(preset) if rule.name not in own_names]
    sorted_rules = () if problems else tuple(sorted(rules, key=lambda rule: rule.priority))
    problems.sort(key=lambda problem: problem.span)
    return Config(
        CONFIG_PATH,
        raw,
        tuple(problems),
        root,
        fpf,
        preset,
        sorted_rules,
        _policies(fpf, root),
        phase_enabled,
    )


@cache
def preset_file(name: str) -> File:
    """The file of a built-in preset. Its path is relative to the engine package."""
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
            entry.message.strip() or f"{{id}} violates the policy {entry.name.strip()}.",
            node.get("name").span,
        )
        for entry, node in zip(fpf.policies, root.get("fpf").get("policies").items, strict=False)
    )


def _conditionals(root: Node) -> list[Node]:
    return [*root.get("fpf").get("rules").items, *root.get("fpf").get("policies").items]


def _invalid(message: str, span: Span) -> Problem:
    return Problem("invalid-config", message, span)


def _validated(root: Node, file: File, text: Text) -> tuple[ConfigRoot | None, list[Problem]]:
    for key in ("rules", "policies"):
        if len((entries := root.get("fpf").get(key)).items) > limits.RULES:
            return None, [_invalid(f"There are more {key} than the limit of {limits.RULES}.", entries.place)]
    problems = [*_key_errors(root, [], text), *_repeated_names(_conditionals(root))]
    try:
        return ConfigRoot.model_validate({} if root.value is None else root.plain()), problems
    except ValidationError as failure:
        return None, problems + [_located(error, root, file, text) for error in failure.errors()]


def _phase_enabled(root: Node) -> bool | None:
    section = root.get("phase")
    if root.items or root.scalar or section.repeats or "phase" in dict(root.repeats):
        return None
    try:
        return ConfigRoot.model_validate(Node({"phase": section}, root.span).plain()).phase.enabled
    except ValidationError:
        return None


def _key_errors(node: Node, parents: list[str], text: Text) -> Iterator[Problem]:
    """Find errors that pydantic cannot see: repeated keys, and a missing colon as in `{kind prd}`."""
    known_keys = keys_under(parents)
    for key, span in node.repeats:
        if key in known_keys or parents == ["fpf", "diagnostics"]:
            yield _invalid(f"The key {quote(key)} is repeated.", span)
    for item in node.items:
        if isinstance(item.value, dict):
            yield from _key_errors(item, parents, text)
    for key, child in node.entries.items():
        if key in known_keys and isinstance(child.value, dict | list):
            yield from _key_errors(child, [*parents, key], text)
        elif parents and key not in known_keys and child.value is None:
            first, *rest = re.split(r"[\s:]", text[child.place], maxsplit=1)
            if rest and word(first) in known_keys:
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


def _located(error: ErrorDetails, root: Node, file: File, text: Text) -> Problem:
    node = _node_at(root, error["loc"])
    *parents, key = [part for part in error["loc"] if isinstance(part, str)] or ["The file"]
    span, suggestion = node.place, None
    if error["type"] == "extra_forbidden":
        what = "`when` key" if parents[-1] == "when" else "key"
        message, span = unknown_name(what, key, keys_under(parents)), node.key or span
        suggestion = suggested_name(key, keys_under(parents))
    elif error["type"] == "missing":
        message = f"This {'policy' if 'policies' in parents else 'rule'} has no {key}."
    elif error["type"] == "value_error":
        cause = error["ctx"]["error"]
        message = str(cause)
        if isinstance(cause, ItemError):
            span, cause = node.items[cause.index].span, cause.__cause__
        if isinstance(cause, UnknownNameError):
            suggestion = cause.suggestion
    elif error["type"] in _EXPECTED:
        message = f"{key} must be {_EXPECTED[error['type']].format_map(error.get('ctx', {}))}."
    else:
        message = f"{key}: {error['msg']}."
    marked = Span(span.start, min(span.end, text.line_span(span.start).end))
    return _invalid(message, marked)._replace(fixes=respellings(file, span, suggestion))
