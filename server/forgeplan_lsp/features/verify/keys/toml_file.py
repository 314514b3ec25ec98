"""Reads TOML. Dates and times become ISO text."""

import re
import tomllib
from typing import Any

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import clip, printable
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.scalars import Readings
from forgeplan_lsp.features.verify.keys.values import UnparsableError, Value, read_float

_MARK = "--on-line-"


def read_toml(text: Text) -> Value:
    # tomllib takes quadratic time in the parts of a dotted key.
    if any(line.count(".") > limits.TOML_LINE_DOTS for line in text.value.split("\n")):
        raise UnparsableError(f"a line exceeds the limit of {limits.TOML_LINE_DOTS} dots")
    try:
        return _build(tomllib.loads(text.value, parse_float=read_float))
    except tomllib.TOMLDecodeError as error:
        raise UnparsableError(f"it is not valid TOML: {printable(clip(str(error), 120))}") from None


def find_toml_line(text: Text, path: tuple[str, ...]) -> int | None:
    """The line of the last name in a path that exists.

    tomllib keeps no positions, so this adds the line number to each use of the name, and parses again.
    """
    while path[1:] and path[-1].isdecimal():
        path = path[:-1]
    if not path:
        return None
    # Renaming `[[name]]` splits its list, which the path may have to index.
    bracket = r"\](?!\])" if path[-1] in path[:-1] else r"\]"
    name = re.compile(rf"(?<![\w-]){re.escape(path[-1])}(?=[\"']?[ \t]*+(?:[=.]|{bracket}))")
    marked = name.sub(lambda found: f"{found[0]}{_MARK}{text.line_of(found.start()) + 1}", text.value)
    try:
        found: list[tuple[str, Any]] = [("", tomllib.loads(marked))]
    except tomllib.TOMLDecodeError:  # the name is also a value, such as `true`
        return None
    for step in path:
        entries = (entry for _, parent in found for entry in _list_entries(parent))
        found = [(key, value) for key, value in entries if key.partition(_MARK)[0] == step]
    lines = (key.partition(_MARK)[2] for key, _ in found)
    return min(map(int, filter(str.isdecimal, lines)), default=None)


def _list_entries(parsed: Any) -> list[tuple[str, Any]]:
    if isinstance(parsed, list):
        return [(str(index), item) for index, item in enumerate(parsed)]
    return list(parsed.items()) if isinstance(parsed, dict) else []


def _build(parsed: Any) -> Value:
    if isinstance(parsed, Value):
        return parsed
    if isinstance(parsed, dict):
        return Value({name: _build(item) for name, item in parsed.items()})
    if isinstance(parsed, list):
        return Value(list(map(_build, parsed)))
    scalar = parsed if isinstance(parsed, str | int) else parsed.isoformat()
    return Value(Readings(scalar, scalar))
