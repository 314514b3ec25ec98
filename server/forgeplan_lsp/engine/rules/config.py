"""Parses config.yaml into rules and policies, or into errors with their locations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.rules.conditions import OPEN_REQUIREMENTS, Condition, list_comparisons
from forgeplan_lsp.engine.rules.config_errors import (
    conditionals,
    invalid,
    read_phase_enabled,
    validate_config,
)
from forgeplan_lsp.engine.rules.config_repair import find_config_slip, find_stray_settings, parse_config_yaml
from forgeplan_lsp.engine.rules.config_schema import Fpf, RuleEntry
from forgeplan_lsp.engine.rules.presets import find_preset_entry, read_preset_file
from forgeplan_lsp.engine.severities import Level
from forgeplan_lsp.engine.syntax.records import FILE_START, Code, File
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, Bucket

CODES = (Code("invalid-config", "error", "config.yaml is invalid"),)
Source = Literal["config", "default"]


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
        return conditionals(self.root)

    @cached_property
    def fields_in_use(self) -> frozenset[str]:
        return frozenset(part.field for rule in self.rules for part in list_comparisons(rule.condition))

    @cached_property
    def policy_fields(self) -> frozenset[str]:
        return frozenset(
            part.field for policy in self.policies for part in list_comparisons(policy.condition)
        )

    @cached_property
    def reads_requirements(self) -> bool:
        messages = [rule.message for rule in self.rules] + [policy.message for policy in self.policies]
        is_shown = any(OPEN_REQUIREMENTS in message for message in messages)
        return is_shown or OPEN_REQUIREMENTS in self.fields_in_use | self.policy_fields


def load_default_config(preset: str | None = None) -> Config:
    return parse_config(b"", Text(""), preset)


def parse_config(raw: bytes, text: Text, preset: str | None = None) -> Config:
    root, model, problems, phase_enabled = Node(None, FILE_START), None, [], None
    file = File(CONFIG_PATH, raw, ())
    try:
        root = parse_config_yaml(text.value)
    except YamlError as error:
        line = text.line_span(min(error.offset, len(text.value.rstrip())))
        line, message, fixes = find_config_slip(file, [line.start]) or (line, str(error), ())
        problems.append(invalid(f"This is not valid YAML. {message}", line, fixes))
    else:
        model, problems = validate_config(root, file, text)
        if problems:
            places = [*find_stray_settings(root), *(problem.span.start for problem in problems)]
            if (slip := find_config_slip(file, places)) and slip.fixes:
                problems = [invalid(slip.message, slip.line, slip.fixes)]
        phase_enabled = read_phase_enabled(root)
    fpf = model.fpf if model and not problems else Fpf()
    preset = preset or fpf.preset
    rules = _rules(fpf.rules, root, "config")
    if not rules or fpf.extend:
        own_names = {rule.name.casefold() for rule in rules}
        rules += [rule for rule in load_preset_rules(preset) if rule.name not in own_names]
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
def load_preset_rules(name: str) -> tuple[Rule, ...]:
    root = parse_yaml(read_preset_file(name).text.value)
    entries = [find_preset_entry(rule.plain()) for rule in root.get("fpf").get("rules").items]
    return tuple(_rules(entries, root, "default"))


def _rules(entries: Sequence[RuleEntry], root: Node, source: Source) -> list[Rule]:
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
        for entry, node in zip(entries, root.get("fpf").get("rules").items, strict=False)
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
