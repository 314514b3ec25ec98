"""Validates config.yaml, and gives each error a plain message and its location."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.rules.config_readers import ItemError, UnknownNameError
from forgeplan_lsp.engine.rules.config_schema import (
    BINARY_ONLY_KEYS,
    ConfigRoot,
    config_adapter,
    list_keys_under,
)
from forgeplan_lsp.engine.syntax.records import File, Fix, Problem
from forgeplan_lsp.engine.syntax.spelling import find_intended, plan_respellings
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import NO_COLON
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.vocabulary import describe_unknown_name, normalize_word, suggest_name

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_EXPECTED = {
    "dataclass_type": "a mapping of keys and values",
    "dict_type": "a mapping of keys and values",
    "tuple_type": "a list in which each item starts with `- `",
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


def conditionals(root: Node) -> list[Node]:
    return [*root.get("fpf").get("rules").items, *root.get("fpf").get("policies").items]


def invalid(message: str, span: Span, fixes: tuple[Fix, ...] = ()) -> Problem:
    return Problem("invalid-config", message, span, fixes)


def validate_config(root: Node, file: File, text: Text) -> tuple[ConfigRoot | None, list[Problem]]:
    for key in ("rules", "policies"):
        if len((entries := root.get("fpf").get(key)).items) > limits.RULES:
            return None, [invalid(f"There are more {key} than the limit of {limits.RULES}.", entries.place)]
    problems = [*_key_errors(root, [], text), *_repeated_names(conditionals(root))]
    model, errors = _read(root)
    return model, problems + [_located(error, root, file, text) for error in errors]


def read_phase_enabled(root: Node) -> bool | None:
    section = root.get("phase")
    if root.items or root.scalar or section.repeats or "phase" in dict(root.repeats):
        return None
    model, _ = _read(Node({"phase": section}, root.span))
    return model.phase.enabled if model else None


def _read(root: Node) -> "tuple[ConfigRoot | None, list[ErrorDetails]]":
    written = {} if root.value is None else root.plain()
    if isinstance(written, dict) and written.keys().isdisjoint(list_keys_under([])):
        return ConfigRoot(), []
    from pydantic import ValidationError

    try:
        return config_adapter().validate_python(written), []
    except ValidationError as failure:
        return None, failure.errors()


def _key_errors(node: Node, parents: list[str], text: Text) -> Iterator[Problem]:
    """Find errors that pydantic cannot see: repeated keys, and a missing colon as in `{kind prd}`."""
    known_keys = list_keys_under(parents)
    for key, span in node.repeats:
        if key in known_keys or parents == ["fpf", "diagnostics"]:
            yield invalid(f"The key {quote(key)} is repeated.", span)
    for item in node.items:
        if isinstance(item.value, dict):
            yield from _key_errors(item, parents, text)
    for key, child in node.entries.items():
        if key in known_keys and isinstance(child.value, dict | list):
            yield from _key_errors(child, [*parents, key], text)
        elif parents and key not in known_keys and child.value is None:
            first, *rest = re.split(r"[\s:]", text[child.place], maxsplit=1)
            if rest and normalize_word(first) in known_keys:
                yield invalid(NO_COLON, child.place)


def _repeated_names(rules: list[Node]) -> Iterator[Problem]:
    seen = set()
    for name in (rule.get("name") for rule in rules):
        if name.scalar and name.scalar.casefold() in seen:
            yield invalid(f"The rule name {quote(name.scalar)} is repeated.", name.span)
        seen.add(name.scalar.casefold())


def _node_at(root: Node, location: Sequence[int | str]) -> Node:
    node = root
    for part in location:
        node = node.items[part] if isinstance(part, int) else node.entries.get(part, node)
    return node


def _located(error: "ErrorDetails", root: Node, file: File, text: Text) -> Problem:
    node = _node_at(root, error["loc"])
    *parents, key = [part for part in error["loc"] if isinstance(part, str)] or ["The file"]
    span, suggestion = node.place, None
    if error["type"] == "unexpected_keyword_argument":
        what = "`when` key" if parents[-1] == "when" else "key"
        known = [name for name in list_keys_under(parents) if name not in BINARY_ONLY_KEYS]
        message, span = describe_unknown_name(what, key, known), node.key or span
        suggestion = suggest_name(key, known)
        if find_intended(key, BINARY_ONLY_KEYS):
            message, suggestion = (
                f"Unknown key {quote(key)}. Use one of: {', '.join(list_keys_under(parents))}.",
                None,
            )
        elif suggestion in _node_at(root, error["loc"][:-1]).entries:
            suggestion = None  # the fix would repeat the key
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
    return invalid(message, marked, plan_respellings(file, span, suggestion))
