"""Reads JSON with comments and trailing commas. Pygments finds those, and `json` parses the rest."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NoReturn

from pygments.lexers.data import JsonLexer  # type: ignore[import-untyped]
from pygments.token import Comment, Punctuation, Whitespace  # type: ignore[import-untyped]

from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.scalars import Readings
from forgeplan_lsp.features.verify.keys.values import UnparsableError, Value, add_entry, read_float


def read_json(text: Text) -> Value:
    strict = list(text.value)
    starts: list[int] = []  # of each key and value
    last_two = [(0, "["), (0, "[")]
    for start, token in _split_tokens(text.value):
        if token.startswith(("//", "/*")):
            strict[start : start + len(token)] = ("\n" if it == "\n" else " " for it in token)
            continue
        (_, before), (comma, previous) = last_two
        if token in ("]", "}") and previous == "," and before not in ("[", "{"):
            strict[comma] = " "
        if token not in ("]", "}", ",", ":"):
            starts.append(start)
        last_two = [last_two[1], (start, token)]
    try:
        parsed = json.loads(
            "".join(strict), object_pairs_hook=tuple, parse_float=read_float, parse_constant=_refuse_constant
        )
    except json.JSONDecodeError as error:
        raise UnparsableError(f"it is not valid JSON on line {error.lineno}") from None
    return _build(parsed, (text.line_of(start) + 1 for start in starts))


def _split_tokens(source: str) -> Iterator[tuple[int, str]]:
    """An unclosed comment is yielded in characters, so that it stays an error."""
    for start, kind, token in JsonLexer().get_tokens_unprocessed(source):
        if kind in Punctuation or (token.startswith("/") and kind not in Comment):
            yield from enumerate(token, start)
        elif kind not in Whitespace:
            yield start, token


def _refuse_constant(name: str) -> NoReturn:
    raise UnparsableError(f"{name} is not valid JSON")


def _build(parsed: Any, lines: Iterator[int]) -> Value:
    line = next(lines)
    if isinstance(parsed, Value):
        return replace(parsed, line=line)
    if isinstance(parsed, list):
        return Value([_build(item, lines) for item in parsed], line)
    if not isinstance(parsed, tuple):
        return Value(Readings(parsed, parsed), line)
    entries: dict[str, Value] = {}
    for name, item in parsed:
        key_line = next(lines)
        add_entry(entries, name, _build(item, lines), key_line)
    return Value(entries, line)
