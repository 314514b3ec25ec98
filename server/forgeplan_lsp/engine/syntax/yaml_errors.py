"""Finds where a YAML syntax error starts, and explains how to fix it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

import yaml

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_layout import layout_mistake

TOO_DEEP = f"Nesting exceeds the limit of {limits.YAML_DEPTH} levels."
_OPEN_QUOTE = "This quote is never closed."
NO_COLON = "Put a colon and a space after the key."
_INDENT = regex(" *+")
_ITEM_INDENT = regex(r" *+(?:- ++)*+")
_ENTRY = regex(r"[ -]*+[\w-]++:(?:\s|$)")
_AFTER_VALUE = regex(r" *+(?:[],}\n]|\Z)| ++#")
_OPENERS = {"]": "[", "}": "{"}
_EXTRA_CLOSER = regex(r"\s*+[],}]")
_FLOW_PART = regex(
    r"""
    (?<![^\s,:\[{]) (?: "(?:\\.|[^"\\\n])*+" | '[^'\n]*+' )  # quoted text and comments hide brackets
    | (?<!\S) \#.*+
    | (?P<bracket> [][{}] )
    | (?P<line> \n ) (?= [ ]*+ [^\s\#] )
    """,
    re.VERBOSE,
)
_OPERATOR = regex(r"(?:^[ -]*+|[{,] *+)op: ++(>=?)(?=[\s,}]|$)")
_OPERATOR_NAMES = {">": "gt", ">=": "ge"}
_CAUSES = (
    (regex(r"(<{7}|={7}|>{7})"), "This is a merge conflict marker: resolve the conflict."),
    (regex(r" *```"), "This is a Markdown code fence: delete the line."),
    (regex(r" *\t"), "Indent with spaces: YAML does not allow tabs here."),
    (regex(r"[ -]*+[\w-]*+:?\xa0"), "This line has a no-break space: replace it with a normal space."),
    (regex(r"[ -]*+[\w-]++:\S"), "Put a space after the colon."),
    (regex(r"[ -]*+[\w-]++ ++[\"'{\[]"), NO_COLON),
    (regex(r"[ -]*+[\w-]++:(?=.*: )(?=[^{]*+$).*\} *+$"), "The } here is never opened: add its {."),
    (regex(r"[ -]*+[\w-]++: ++(?![\"'{\[]).*: "), "The value contains ': ', so it needs quotes."),
    (
        regex(r"[ -]*+[\w-]++: ++([>@`%]|\{\w++\})"),
        "The value starts with a special character, so it needs quotes.",
    ),
    (regex(r"[ -]*+[\w-]++ *+$"), "Add a colon and a value after the key."),
)


class YamlError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


def explained(error: yaml.MarkedYAMLError, source: str) -> YamlError:
    """Locate and explain a parser error. The parser may stop many lines below the actual mistake."""
    text = Text(source)
    stop = min(error.problem_mark.index if error.problem_mark else 0, len(text.value))
    if "nesting depth" in str(error.problem):  # the parser looks ahead, so it can reach its own limit first
        return YamlError(TOO_DEEP, stop)
    tokens = list(takewhile(lambda token: token.start_mark.index < stop, _tokens(source)))
    located = (
        _unclosed_quote(text, tokens)
        or _unquoted_operator(text, stop)
        or _unfinished_token(error, text, stop)
        or _unpaired_bracket(text, tokens, stop)
        or _key_without_colon(text, tokens, stop)
        or _layout_error(text, stop)
    )
    if located:
        return located
    detail = ", ".join(part for part in (error.context, error.problem) if part)
    return _on_line(text, stop, f"{detail[:1].upper()}{detail[1:]}.")


def _unquoted_operator(text: Text, stop: int) -> YamlError | None:
    found = _OPERATOR.search(text[text.line_span(stop)])
    if found is None:
        return None
    name = _OPERATOR_NAMES[found[1]]
    return YamlError(f"A value that starts with > needs quotes. Write `op: {name}` for {found[1]}.", stop)


def _layout_error(text: Text, stop: int) -> YamlError | None:
    line = text[text.line_span(stop)]
    if any(pattern.match(line) for pattern, _ in _CAUSES):
        return None
    mistake = layout_mistake(text, stop)
    return YamlError(*mistake) if mistake else None


def _tokens(source: str) -> Iterator[Any]:
    with suppress(yaml.YAMLError):
        yield from yaml.scan(source, yaml.CBaseLoader)


def _on_line(text: Text, offset: int, otherwise: str) -> YamlError:
    line = text[text.line_span(offset)]
    return YamlError(next((cause for pattern, cause in _CAUSES if pattern.match(line)), otherwise), offset)


def _indent(text: Text, offset: int, pattern: re.Pattern[str] = _INDENT) -> int:
    found = pattern.match(text.value, text.line_span(offset).start)
    return len(found[0]) if found else 0


def _unclosed_quote(text: Text, tokens: list[Any]) -> YamlError | None:
    """Find an unclosed quote, which YAML reads as continuing to the next quote in the file."""
    for token in tokens:
        if isinstance(token, yaml.ScalarToken) and token.style in ("'", '"'):
            span = Span(token.start_mark.index, token.end_mark.index)
            if "\n" in text[span] and (
                not _AFTER_VALUE.match(text.value, span.end) or _contains_keys(text, span)
            ):
                return YamlError(_OPEN_QUOTE, span.start)
    return None


def _contains_keys(text: Text, scalar: Span) -> bool:
    key_column = _indent(text, scalar.start, _ITEM_INDENT)
    later_lines = text[scalar].split("\n")[1:]
    return any(_ENTRY.match(line) and not line[: key_column + 1].isspace() for line in later_lines)


def _unfinished_token(error: yaml.MarkedYAMLError, text: Text, stop: int) -> YamlError | None:
    """Find a quoted scalar or a key that the scanner could not finish."""
    if not error.context or not error.context_mark:
        return None
    start = min(error.context_mark.index, len(text.value))
    if "quoted" in error.context and ("\n" in text.value[start:stop] or stop == len(text.value)):
        return YamlError(_OPEN_QUOTE, start)
    if "simple key" not in error.context:
        return None
    line = text.value[start : text.line_span(start).end]
    if line.startswith(("'", '"')) and line.count(line[0]) == 1:
        return YamlError(_OPEN_QUOTE, start)
    return _on_line(text, start, NO_COLON)


def _unpaired_bracket(text: Text, tokens: list[Any], stop: int) -> YamlError | None:
    depth, start = 0, stop
    for token in tokens:
        if token.id in _OPENERS.values():
            start = start if depth else token.start_mark.index
            depth += 1
        elif token.id in _OPENERS and depth:
            depth -= 1
    if depth:
        return _pair_brackets(text, start)
    return _never_opened(text, stop) if text.value[stop : stop + 1] in _OPENERS else None


def _pair_brackets(text: Text, start: int) -> YamlError | None:
    """Find the unpaired bracket that prevents the bracket at `start` from closing, if there is one."""
    source = text.value
    opened: list[int] = []
    # When one bracket is missing, the others pair up wrongly. Indentation shows which one is missing.
    by_indent: YamlError | None = None
    for part in _FLOW_PART.finditer(source, start):
        if part["line"]:
            by_indent = by_indent or _misaligned(text, part.end(), opened[-1])
        elif part["bracket"] in _OPENERS:
            opener = _OPENERS[part[0]]
            if not any(source[place] == opener for place in reversed(opened)):
                return by_indent or _never_opened(text, part.start())
            if source[opened[-1]] != opener:
                break
            opened.pop()
            if not opened:
                return by_indent if _EXTRA_CLOSER.match(source, part.end()) else None
        elif part["bracket"]:
            opened.append(part.start())
    return by_indent or _never_closed(text, opened[-1])


def _misaligned(text: Text, line_start: int, bracket: int) -> YamlError | None:
    """Infer a missing bracket by comparing a line's indentation with the innermost open bracket's."""
    indent, outer = _indent(text, line_start), _indent(text, bracket)
    first = line_start + indent
    if text.value[first] not in _OPENERS:
        return _never_closed(text, bracket) if indent <= outer else None
    if indent > outer:
        return _never_opened(text, first)
    return _never_closed(text, bracket) if indent < outer else None


def _never_closed(text: Text, opener: int) -> YamlError:
    return YamlError(f"The {text.value[opener]} here is never closed.", opener)


def _never_opened(text: Text, closer: int) -> YamlError:
    sign, indent = text.value[closer], _indent(text, closer)
    if closer - indent == text.line_span(closer).start:  # it lines up with the line that should open it
        for start in reversed(text.line_starts[: text.line_of(closer)]):
            if _indent(text, start) <= indent and text[text.line_span(start)].strip()[:1] not in ("", "#"):
                return YamlError(f"The {sign} below is never opened: add its {_OPENERS[sign]} here.", start)
    return YamlError(f"The {sign} here is never opened: add its {_OPENERS[sign]}.", closer)


def _key_without_colon(text: Text, tokens: list[Any], stop: int) -> YamlError | None:
    """Find a mapping's first key without a colon. YAML reads it as text that continues to the next key."""
    if not tokens or not isinstance(tokens[-1], yaml.ScalarToken) or not tokens[-1].plain:
        return None
    start, column = tokens[-1].start_mark.index, tokens[-1].start_mark.column
    starts_line = column == _indent(text, start, _ITEM_INDENT)
    if starts_line and text.line_of(start) < text.line_of(stop) and _indent(text, stop) >= column:
        return _on_line(text, start, NO_COLON)
    return None
