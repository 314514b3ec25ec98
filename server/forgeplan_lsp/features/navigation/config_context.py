"""Finds the key or value at the cursor in config.yaml, and the values that are allowed there.

It uses indentation and brackets, since a file that is being typed rarely parses.
"""

from collections.abc import Mapping
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.conditions import (
    FIELDS,
    OPS,
    OPS_BY_TYPE,
    THRESHOLDS,
    VALUES_BY_FIELD,
)
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.config_schema import list_keys_under
from forgeplan_lsp.engine.rules.wording import describe_condition
from forgeplan_lsp.engine.severities import LEVELS
from forgeplan_lsp.engine.silencing import list_known_codes
from forgeplan_lsp.engine.syntax.cursor import find_block_parents, find_word_at
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.vocabulary import PRESETS
from forgeplan_lsp.features.diagnostics.registry import CODES

_BOOLEANS = {"true": "", "false": ""}
_VALUES_BY_KEY: dict[str, Mapping[str, str]] = {
    "field": {name: field.description for name, field in FIELDS.items()},
    "preset": PRESETS,
    "action": {
        "EXPLORE": "Not proven: add evidence, or narrow the scope.",
        "INVESTIGATE": "Partly trusted: test and measure.",
        "EXPLOIT": "Trusted: build on it.",
    },
    "severity": dict.fromkeys(LEVELS, ""),
    "verdict": FIELD_VALUES["verdict"],
    "evidence_type": FIELD_VALUES["evidence_type"],
    "min_level": FIELD_VALUES["congruence_level"],
    "links_missing": VALUES_BY_FIELD["kind"],
    **{key: VALUES_BY_FIELD[key] for key in ("status", "depth", "kind")},
    **dict.fromkeys(("extend", "enabled", "is_stale", "checked"), _BOOLEANS),
}
_FLOW_TOKEN = regex(r"\"[^\"]*+\"?|'[^']*+'?|(?<![\w-])([\w-]++) *+:|[][{},#]")
_FIELD_ENTRY = regex(r"field: *+(\w++)")
_LONGEST_LINE = 2000


class Slot(NamedTuple):
    is_key: bool
    options: Mapping[str, str]  # with their descriptions


class Help(NamedTuple):
    name: str
    about: str
    span: Span


def find_config_help(config: Config, text: Text, offset: int) -> Help | None:
    span = find_word_at(text, offset)
    for rule in config.rules:
        if rule.source == "config" and rule.span.holds(offset):
            about = f"{rule.action} at priority {rule.priority}, when {describe_condition(rule.condition)}"
            return Help(rule.name, about, rule.span)
    for policy in config.policies:
        if policy.span.holds(offset):
            condition = describe_condition(policy.condition)
            about = f"A policy of severity {policy.severity}, violated when {condition}"
            return Help(policy.name, about, policy.span)
    options = {name.lower(): about for name, about in find_slot_at(config, text, span.start).options.items()}
    about_word = options.get(text[span].lower())
    return Help(text[span], about_word, span) if about_word else None


def find_slot_at(config: Config, text: Text, start: int) -> Slot:
    """Returns the keys or values allowed for the word that starts at `start`."""
    line = text.line_span(start)
    before = text.value[line.start : start]
    parents, key = find_block_parents(text, start), None
    brackets: list[tuple[str, int]] = []  # each with the number of parents outside it
    for token in _FLOW_TOKEN.finditer(before[:_LONGEST_LINE]):
        if token[0] == "#":
            return Slot(False, {})
        if token[1]:
            key = token[1].lower()
        elif token[0] in "[{":
            brackets.append((token[0], len(parents)))
            if key:
                parents, key = [*parents, key], None
        elif token[0] in "]}" and brackets:
            parents, key = parents[: brackets.pop()[1]], None
        elif token[0] == "," and brackets:
            key = None
    if key is None and parents and parents[-1] in (*_VALUES_BY_KEY, "value"):
        *parents, key = parents  # an item of that key's list
    if parents == ["fpf", "diagnostics"]:
        return Slot(key is None, dict.fromkeys(LEVELS if key else list_known_codes(config, CODES), ""))
    if key is None:
        return Slot(True, list_keys_under(parents))
    return Slot(False, _values(key, _field_near(text, start)) if key in list_keys_under(parents) else {})


def _field_near(text: Text, offset: int) -> str | None:
    """Returns the `field` of the comparison that is being typed."""
    before = text.value[max(0, offset - _LONGEST_LINE) : offset]
    opening = max(before.rfind("{"), before.rfind("- "), before.rfind("condition:"), before.rfind("not:"), 0)
    found = _FIELD_ENTRY.search(before, opening)
    return found[1].lower() if found and found[1].lower() in FIELDS else None


def _values(key: str, field: str | None) -> Mapping[str, str]:
    if key == "op":
        return {op: OPS[op] for op in OPS_BY_TYPE[FIELDS[field].type]} if field else OPS
    if key == "value" and field:
        if field in ("r_eff", "overall"):
            return THRESHOLDS
        return _BOOLEANS if FIELDS[field].type == "boolean" else VALUES_BY_FIELD.get(field, {})
    return _VALUES_BY_KEY.get(key, {})
