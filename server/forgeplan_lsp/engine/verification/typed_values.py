"""Compares the value of a check as it was typed with the text that YAML reads from it."""

import json
from textwrap import indent

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import Code, File, Fix, Problem
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import (
    Node,
    format_yaml_scalar,
    parse_yaml,
    quote_single,
    without_comment,
)
from forgeplan_lsp.engine.verification.declared import CHECK_KEYS, Check

INVALID = Code("invalid-check", "error", "A check cannot run, or its `covers` names no requirement")

_COLON = regex(r"\s*+:[ \t]*+")
_CUT_OFF_WORD = regex(r" #\S")  # as in `color #fff`. Any other comment is taken to be meant as one
_QUOTE_MARKS = "\"'“”„‟‘’‚‛«»‹›＂＇"
_DOUBLE_QUOTED = regex(r'"(?:\\"(?!$)|[^"])++"')
_ENTRY = regex(r"[ -]++(?P<key>\w++):[ \t]++(?P<value>\S(?:.*\S)?)")
_OPENING_ENTRY = regex(r"(?m)^(?P<indent>[ -]++)\w++:[ \t]++(?P<value>[\"'\[{].*+)(?=\n(?P<next_indent> *+))")
_TOP_LEVEL_KEY = regex(r"(?m)^\w++")


def format_entries(check: Check) -> dict[str, str]:
    """The keys of a check, with each value as YAML that reads back as the same check."""
    entries = {
        key: check_scalar(value) if isinstance(value, str) else json.dumps(value)
        for key, value in check.written.items()
    }
    if check.key and not check.key.is_dotted:
        entries["key"] = f"[{', '.join(map(quote_single, check.key.path))}]"
    if check.key and check.key.equals and "\n" not in check.key.equals.source:
        entries["equals"] = check.key.equals.source
    return entries | dict(check.key.zero_ended if check.key else ())


def check_scalar(value: str) -> str:
    """Formats the value of a check without backslash escapes, which `misread_value` reports."""
    if "\n" in value or "\t" in value:
        return _block_scalar(value)
    written = format_yaml_scalar(value)
    return quote_single(value) if "\\" in written and value.isprintable() else written


def _block_scalar(value: str) -> str:
    """For an entry of an unindented list item."""
    header = "|2+" if value.endswith("\n") else "|2-"
    return header + "\n" + indent(value.removesuffix("\n"), "    ", predicate=lambda line: line != "\n")


def find_misread_value(file: File, text: Text, item: Node, key: str) -> Problem | None:
    """The problem with an entry of a check, if YAML drops or changes a part of what was typed."""
    node = item.entries[key]
    span = _typed_span(text, item, key)
    typed, read = text[span], node.value if isinstance(node.value, str) else ""
    is_block_scalar = typed.startswith(("|", ">")) and node.scalar
    is_block_collection = isinstance(node.value, list | dict) and not node.flow
    if not typed or is_block_scalar or is_block_collection:
        return None
    if _has_typographic_quotes(typed):
        return _typographic_quotes(file, span, typed)
    if isinstance(node.value, str) and _without_quotes(typed).split() == read.split():
        return None
    fixes = [_quoting_as_typed(file, span, typed)]
    if not node.scalar:
        message = f"YAML does not read {quote(typed)} as text. Put it in single quotes."
        return Problem(INVALID.name, message, span, tuple(fixes))
    if read.isprintable():
        fixes.append(_quoting(file, node.span, read, f"Keep what YAML reads: {quote(read)}"))
    message = f"YAML reads this as {quote(read)}, which is not what is written. Put it in single quotes."
    return Problem(INVALID.name, message, span, tuple(fixes))


def find_unparsable_value(file: File, frontmatter: Span, line: Span) -> Problem | None:
    """The problem behind a YAML error, if it is in the value of a check and quotes repair it."""
    for entry in _OPENING_ENTRY.finditer(file.text.value, frontmatter.start, line.start):
        is_continued = len(entry["next_indent"]) > len(entry["indent"])
        if not is_continued and not _parses(f"key: {entry['value']}"):
            # YAML reads on from an open quote or bracket, so it stops below this line.
            return _unparsable_line(file, frontmatter, file.text.line_span(entry.start()))
    return _unparsable_line(file, frontmatter, line)


def _unparsable_line(file: File, frontmatter: Span, line: Span) -> Problem | None:
    text = file.text
    entry = _ENTRY.match(text.value, line.start, line.end)
    keys_above = _TOP_LEVEL_KEY.findall(text.value, frontmatter.start, line.start)
    if entry is None or entry["key"] not in CHECK_KEYS or keys_above[-1:] != ["checks"]:
        return None
    typed = without_comment(entry["value"])
    span = Span(entry.start("value"), entry.start("value") + len(typed))
    above = text.value[frontmatter.start : span.start]  # the lines below may have mistakes of their own
    if _parses(above + typed) or not _parses(above + quote_single(typed)):
        return None
    if _has_typographic_quotes(typed):
        return _typographic_quotes(file, span, typed)
    message = f"YAML reads {quote(typed)} as syntax, so the file cannot be read. Put it in single quotes."
    return Problem(INVALID.name, message, span, (_quoting_as_typed(file, span, typed),))


def _parses(source: str) -> bool:
    try:
        parse_yaml(f"{source}\n")
    except YamlError:
        return False
    return True


def _typed_span(text: Text, item: Node, key: str) -> Span:
    """From the colon to the end of the value, with any comment that may be meant as a part of it."""
    node = item.entries[key]
    colon = _COLON.match(text.value, node.key.end) if node.key else None
    if colon is None or node.key is None:
        return node.span
    start, end = colon.end(), max(node.span.end, colon.end())
    if node.scalar and text.value.startswith("#", start):
        start = text.line_span(start).end  # the value is on the line below a comment
    if text.value.startswith("#", start) or (_CUT_OFF_WORD.match(text.value, end) and not node.quoted):
        end += len(without_comment(text.value[end : text.line_span(end).end]))
    key_column = node.key.start - text.line_span(node.key.start).start
    later_lines = text.value[start:end].split("\n")[1:]
    if not item.flow and any(line[: key_column + 1].strip() for line in later_lines):
        end = text.line_span(start).end  # an open quote or bracket took in the entries below
    typed = text.value[start:end].lstrip(" \t\n")
    start = end - len(typed)
    return Span(start, start + len(typed.rstrip(" \t\n")))


def _without_quotes(typed: str) -> str:
    if len(typed) < 2 or typed[0] != typed[-1] or typed[0] not in "\"'":
        return typed
    return typed[1:-1].replace("''", "'") if typed[0] == "'" else typed[1:-1]


def _has_typographic_quotes(typed: str) -> bool:
    ends = typed[0] + typed[-1]
    return len(typed) > 2 and all(end in _QUOTE_MARKS for end in ends) and not ends.isascii()


def _typographic_quotes(file: File, span: Span, typed: str) -> Problem:
    message = "YAML reads typographic quotes as part of the text. Use straight quotes."
    fixes = (_quoting(file, span, typed[1:-1], "Use straight quotes"), _quoting_as_typed(file, span, typed))
    return Problem(INVALID.name, message, span, fixes)


def _quoting_as_typed(file: File, span: Span, typed: str) -> Fix:
    value = typed[1:-1] if _DOUBLE_QUOTED.fullmatch(typed) else typed
    return _quoting(file, span, value, "Put it in single quotes, as typed")


def _quoting(file: File, span: Span, value: str, title: str) -> Fix:
    return Fix(title, plan_edit(file, Edit(span, quote_single(value))))
