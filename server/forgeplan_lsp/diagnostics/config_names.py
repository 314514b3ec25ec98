"""Near misses in config.yaml, where any name is allowed: at the top level, and in a message's braces."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from forgeplan_lsp.diagnostics.family import Family, config_notes
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.rules.conditions import FIELDS, THRESHOLDS
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.config_schema import keys_under
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.vocabulary import nearest

_CODES = (
    Code("misplaced-key", "warning", "A key is ignored at the top level"),
    Code("unknown-placeholder", "warning", "A message's placeholder is misspelt"),
)
_TOP_LEVEL = ("fpf", "phase")
_SECTIONS = ("fpf", "phase", "fpf.thresholds", "fpf.cl_penalties", "fpf.decay")
# Their keys are everyday words, which another tool may use too.
_EVERYDAY_SECTIONS = ("fpf.rules", "fpf.rules.when", "fpf.weights", "fpf.depth_adjustments")
_PLACEHOLDER = re.compile(r"\{([\w .-]{1,40})\}")
_SLIP_LIKENESS = 0.8


def _misplaced_keys(config: Config) -> Iterator[Problem]:
    previous = None
    for key, node in config.root.entries.items():
        is_anchor = config.text.value.startswith("&", node.span.start)  # it is read where its alias stands
        if key not in _TOP_LEVEL and node.key and not is_anchor:
            advice = _advice(key, node, follows_fpf=previous == "fpf")
            if advice:
                message = f"{quote(config.text[node.key])} is ignored at the top level. {advice}"
                yield Problem("misplaced-key", message, node.key)
        previous = key


def _unknown_placeholders(config: Config) -> Iterator[Problem]:
    names = [*FIELDS, *THRESHOLDS]
    for rule in config.written_conditionals:
        node = rule.get("message")
        for written in dict.fromkeys(_PLACEHOLDER.findall(node.scalar)):
            if written not in names and (meant := _slip_for(written, names)):
                placeholder = f"{{{written}}}"
                message = f"{quote(placeholder)} will be shown as written. Did you mean '{{{meant}}}'?"
                for span in _occurrences(config, node, placeholder) or [node.span]:
                    yield Problem("unknown-placeholder", message, span)


def _occurrences(config: Config, node: Node, part: str) -> list[Span]:
    matches = re.compile(re.escape(part)).finditer(config.text.value, *node.span)
    return [Span(*found.span()) for found in matches]


def _advice(key: str, node: Node, *, follows_fpf: bool) -> str | None:
    homes = _homes(_SECTIONS + _EVERYDAY_SECTIONS if follows_fpf else _SECTIONS)
    if key in homes:
        return f"Indent it under `{homes[key]}`."
    if key.partition(".")[0] in _TOP_LEVEL:
        return "YAML reads no dotted path: write it as nested keys."
    for section in _TOP_LEVEL:
        resembles = key.startswith(section) or nearest(key, [section])
        if _slip_for(key, [section]) or (resembles and _could_be(node, [section])):
            return f"Did you mean '{section}'?"
    meant = _slip_for(key, _homes(_SECTIONS))
    if meant and _could_be(node, [*homes[meant].split("."), meant]):
        return f"Did you mean '{meant}', under `{homes[meant]}`?"
    return None


@cache
def _homes(sections: tuple[str, ...]) -> dict[str, str]:
    """Each key of these sections, with its section."""
    return {key: section for section in sections for key in keys_under(section.split("."))}


def _could_be(node: Node, path: list[str]) -> bool:
    """Whether a value has the look of ours at this path, which tells `rule:` from `roles:`."""
    ours = keys_under(path)
    return not ours or any(key in ours for part in node.items or [node] for key in part.entries)


def _slip_for(written: str, names: Collection[str]) -> str | None:
    """The name that this is a slip of the hand for. Stricter than `nearest`, as it may be meant as it is."""
    by_letters = {_letters(name): name for name in names}
    typed = _letters(written[:100])
    swaps = (typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1))
    close = [swap for swap in swaps if swap in by_letters] or nearest(typed, by_letters, 1, _SLIP_LIKENESS)
    return by_letters[close[0]] if close else None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@once_per_file
def _notes(config: Config) -> list[Problem]:
    return config_notes(config, _misplaced_keys, _unknown_placeholders)


FAMILY = Family(_CODES, Config, lambda _, config: _notes(config))
