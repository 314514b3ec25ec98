"""Likely typos in the parts of config.yaml that allow any name: top-level keys and message placeholders."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import Family, find_config_problems
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.conditions import FIELDS, THRESHOLDS
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.config_repair import find_config_slip, find_stray_settings
from forgeplan_lsp.engine.rules.config_schema import list_keys_under
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.spelling import plan_respellings
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.vocabulary import find_nearest

_MISPLACED = Code("misplaced-key", "warning", "A key is ignored at the top level")
_UNKNOWN_PLACEHOLDER = Code("unknown-placeholder", "warning", "A placeholder in a message is unknown")
_TOP_LEVEL = ("fpf", "phase")
_SECTIONS = ("fpf", "phase", "fpf.thresholds", "fpf.cl_penalties", "fpf.decay")
# The keys of these sections are common words, which another tool may also use at the top level.
_COMMON_WORD_SECTIONS = ("fpf.rules", "fpf.rules.when", "fpf.weights", "fpf.depth_adjustments")
_PLACEHOLDER = regex(r"\{([\w .-]{1,40})\}")
_MIN_SIMILARITY = 0.8


class _Advice(NamedTuple):
    text: str
    suggestion: str | None = None


def _misplaced_keys(config: Config) -> Iterator[Problem]:
    previous = None
    first_stray = next(find_stray_settings(config.root), -1)  # a repair leaves none, so one search is enough
    for key, node in config.root.entries.items():
        is_anchor = config.text.value.startswith("&", node.span.start)  # its value is used through an alias
        if key not in _TOP_LEVEL and node.key and not is_anchor:
            advice = _advice(key, node, follows_fpf=previous == "fpf")
            if advice:
                message = f"{quote(config.text[node.key])} is ignored at the top level. {advice.text}"
                is_taken = advice.suggestion in config.root.entries
                fixes = () if is_taken else plan_respellings(config, node.key, advice.suggestion)
                if node.key.start == first_stray and (slip := find_config_slip(config, [first_stray])):
                    fixes = slip.fixes
                yield Problem("misplaced-key", message, node.key, fixes)
        previous = key


def _unknown_placeholders(config: Config) -> Iterator[Problem]:
    names = [*FIELDS, *THRESHOLDS]
    for rule in config.written_conditionals:
        node = rule.get("message")
        for written in dict.fromkeys(_PLACEHOLDER.findall(node.scalar)):
            if written in names:
                continue
            suggestion = _intended_name(written, names)
            if not suggestion and not written.isidentifier():
                continue  # other text in braces
            placeholder, meant = f"{{{written}}}", suggestion and f"{{{suggestion}}}"
            advice = f"Did you mean '{meant}'?" if meant else "Use a field or threshold, such as {id}."
            message = f"{quote(placeholder)} is not a known placeholder, so it is not replaced. {advice}"
            spans = _occurrences(config, node, placeholder)
            for span in spans or [node.span]:
                fixes = plan_respellings(config, span, meant) if spans else ()
                yield Problem("unknown-placeholder", message, span, fixes)


def _occurrences(config: Config, node: Node, part: str) -> list[Span]:
    matches = re.compile(re.escape(part)).finditer(config.text.value, *node.span)
    return [Span(*found.span()) for found in matches]


def _advice(key: str, node: Node, *, follows_fpf: bool) -> _Advice | None:
    section_of = _section_by_key(_SECTIONS + _COMMON_WORD_SECTIONS if follows_fpf else _SECTIONS)
    if key in section_of:
        return _Advice(f"Indent it under `{section_of[key]}`.")
    if key.partition(".")[0] in _TOP_LEVEL:
        return _Advice("YAML does not support dotted paths. Write it as nested keys.")
    for section in _TOP_LEVEL:
        resembles = key.startswith(section) or find_nearest(key, [section])
        if _intended_name(key, [section]) or (resembles and _fits_section(node, [section])):
            return _Advice(f"Did you mean '{section}'?", section)
    suggestion = _intended_name(key, _section_by_key(_SECTIONS))
    if suggestion and _fits_section(node, [*section_of[suggestion].split("."), suggestion]):
        return _Advice(f"Did you mean '{suggestion}', under `{section_of[suggestion]}`?")
    return None


@cache
def _section_by_key(sections: tuple[str, ...]) -> dict[str, str]:
    """Map each key of these sections to its section."""
    return {key: section for section in sections for key in list_keys_under(section.split("."))}


def _fits_section(node: Node, path: list[str]) -> bool:
    """Whether the value has the keys expected at this path. This distinguishes `rule:` from `roles:`."""
    expected = list_keys_under(path)
    return not expected or any(key in expected for part in node.items or [node] for key in part.entries)


def _intended_name(written: str, names: Collection[str]) -> str | None:
    """Return the name that was probably intended. Stricter than `nearest`, because any name is valid."""
    by_letters = {_letters(name): name for name in names}
    typed = _letters(written[:100])
    swaps = (typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1))
    close = [swap for swap in swaps if swap in by_letters] or find_nearest(
        typed, by_letters, 1, _MIN_SIMILARITY
    )
    return by_letters[close[0]] if close else None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@once_per_file
def find_key_problems(config: Config) -> list[Problem]:
    return find_config_problems(config, _misplaced_keys)


@once_per_file
def _placeholder_problems(config: Config) -> list[Problem]:
    return find_config_problems(config, _unknown_placeholders)


KEYS = Family((_MISPLACED,), Config, lambda _, config: find_key_problems(config), while_closed=True)
PLACEHOLDERS = Family((_UNKNOWN_PLACEHOLDER,), Config, lambda _, config: _placeholder_problems(config))
