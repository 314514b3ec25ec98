"""Finds the fields in an evidence pack's body, in every supported notation."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES, VERDICT_SCORES, normalize_word

_LABEL = regex(
    r"(?P<opener>[\n|·])(?P<in_cell>(?<=\|))?[^\S\n]*+"
    r"(?P<lead>(?:[-+*>•#_`]|[0-9]{1,3}[.)]|\[[ xX]\]|[^\S\n])*+)"
    r"(?P<key>verdict|congruence(?:[ _-]level)?(?: \(cl\))?|cl|source[ _-]tier|(?:evidence[ _-])?type)"
    r"(?P<separator>(?:[*_`]|[^\S\n])*+(?:\||[:：](?(in_cell)(?:[*_`]*+[^\S\n]*+\|)?)))",
    re.IGNORECASE,
)
_VALUE = regex(
    r"[\s*_`\"'“”‘’«»]*+(?P<word>(?:(?:cl|tier) )?[^\s*`\"'“”‘’«»|·/,;:()—–]++)[*`\"'“”‘’«»]*+", re.IGNORECASE
)
_NO_REMARK = regex(r"[\s*_|]*+")
_SET_OFF = regex(r"[\s*_]*+(?:[(\[—–,;:|·#]|--?\s)")
_ROW_START = regex(r"[\s>]*+\|")
_OPTION_SEPARATOR = regex(r"\s*+(?:[/|,]|\\\||or\b)", re.IGNORECASE)
_OPTION_END = regex(r"\s*+(?:$|[/|,(\\—–.]|or\b)", re.IGNORECASE)
_LEVEL = regex(r"(?:cl[ -]?)?([0-3])")
_TIER = regex(r"(?:t|tier[ -]?)?([1-3])")
_DIVIDER = regex(r"\n[ |:]*+-[-: ]*+\|(?P<third_column>[-: ]++\|[-: ]*-)?")

# `fenced` is a plain line inside a code fence; `inline` follows other text on the same line.
Form = Literal["plain", "fenced", "decorated", "heading", "table", "inline"]
Remark = Literal["none", "set-off", "run-on"]


class Statement(NamedTuple):
    field: str
    form: Form
    value: str | None  # normalized; None if invalid
    written: str  # the first word; empty if blank or if it is a template's list of options
    remark: Remark  # the text after that word: none, separated by punctuation, or continuing the sentence
    span: Span
    rest: Span  # everything after the key
    value_span: Span  # of the word or the list of options

    @property
    def is_plain(self) -> bool:
        return self.form in ("plain", "fenced")


def find_statements(pack: Artifact) -> Iterator[Statement]:
    found = list(_all_statements(pack))
    for index, statement in enumerate(found):
        is_bare_type = statement.field == "type" and not statement.is_plain
        if not is_bare_type or _means_evidence_type(pack, statement, found[max(0, index - 1) : index + 2]):
            yield statement


def _all_statements(pack: Artifact) -> Iterator[Statement]:
    visible = pack.markdown.visible
    labels = list(_LABEL.finditer(visible, pack.body_start - 1))
    previous: Statement | None = None
    for index, label in enumerate(labels):
        line = pack.text.line_span(label.start("key"))
        form = _form(pack, label, line, previous)
        if form is None:
            continue
        following = labels[index + 1].start() if index + 1 < len(labels) else line.end
        previous = _statement(visible, label, form, Span(label.end(), min(line.end, following)))
        if previous.is_plain and following < line.end:
            previous = previous._replace(remark="set-off", rest=Span(label.end(), line.end))
        if form != "inline" or previous.remark != "run-on":
            yield previous


def _form(pack: Artifact, label: re.Match[str], line: Span, previous: Statement | None) -> Form | None:
    """How the field is written, or None if the label is not really a field."""
    text, opens_line = label.string, label["opener"] == "\n"
    is_plain = (
        opens_line and not label["lead"] and label["separator"] == ":" and label["key"] == _field(label)
    )
    if pack.markdown.is_fenced(label.start("key")):
        return "fenced" if is_plain else None
    if is_plain:
        return "plain"
    row = _ROW_START.match(text, line.start, line.end)
    if (row and row.end() == label.end("opener")) or (opens_line and "|" in label["separator"]):
        divider = _DIVIDER.match(text, line.end)
        names_columns = divider and divider["third_column"]  # as in `| Type | Test | Result |`
        return None if names_columns else "table"
    if opens_line:
        return "heading" if label["lead"].startswith("#") else "decorated"
    if row:
        follows_field = previous and previous.value and previous.span.end == label.start()
        return "table" if follows_field else None
    is_in_prose = pack.markdown.kind_at(label.start()) in ("prose", "indented")
    return "inline" if is_in_prose and "|" not in label["separator"] else None


def _field(label: re.Match[str]) -> str:
    key = normalize_word(label["key"])
    return "congruence_level" if key.startswith("c") else key


def _statement(text: str, label: re.Match[str], form: Form, rest: Span) -> Statement:
    field = _field(label)
    span = Span(
        label.start() if form == "table" and label["opener"] == "|" else label.start("lead"), rest.end
    )
    first = _VALUE.match(text, *rest)
    if first is None:
        remark = _remark(text, rest)
        return Statement(field, form, None, "", remark, span, rest, Span(rest.start, rest.start))
    if options_end := _end_of_options(field, first, rest.end):
        remark = _remark(text, Span(options_end, rest.end))
        return Statement(field, form, None, "", remark, span, rest, Span(first.start("word"), options_end))
    remark = _remark(text, Span(first.end(), rest.end))
    if remark == "run-on" and first["word"].endswith((".", "!")):
        remark = "set-off"
    value = valid_value(field, first["word"])
    return Statement(field, form, value, first["word"], remark, span, rest, Span(*first.span("word")))


def _remark(text: str, span: Span) -> Remark:
    if _NO_REMARK.fullmatch(text, *span):
        return "none"
    return "set-off" if _SET_OFF.match(text, *span) else "run-on"


def _means_evidence_type(pack: Artifact, statement: Statement, nearby: list[Statement]) -> bool:
    """Whether a `Type` label is the evidence type. The word is also common in ordinary text and tables."""
    text = pack.markdown.visible
    if statement.remark == "run-on":
        return False
    if statement.form != "table":
        return True
    has_more_cells = "|" in text[slice(*statement.rest)].rstrip(" \t|")
    if not has_more_cells and not _DIVIDER.match(text, statement.span.end):
        return True
    for other in nearby:
        start, end = sorted((other.span.start, statement.span.start))
        if other.form == "table" and other.field != "type" and "\n\n" not in text[start:end]:
            return True
    return False


def valid_value(field: str, written: str) -> str | None:
    """Return the normal form of a value, or None if the field does not accept it."""
    written = written.lower().rstrip("._!")
    if field in ("congruence_level", "source_tier"):
        number = (_TIER if field == "source_tier" else _LEVEL).fullmatch(written)
        return number[1] if number else None
    return written if written in (VERDICT_SCORES if field == "verdict" else TYPE_PENALTIES) else None


def _end_of_options(field: str, first: re.Match[str], limit: int) -> int | None:
    """The end offset of a list such as `supports / weakens / refutes`, if one starts at this word."""
    text, option, values, end = first.string, first, set(), 0
    while (value := valid_value(field, option["word"].strip("<>[]{}\\"))) and value not in values:
        if not _OPTION_END.match(text, option.end(), limit):
            break
        values.add(value)
        end = option.end("word")
        separator = _OPTION_SEPARATOR.match(text, option.end(), limit)
        following = _VALUE.match(text, separator.end(), limit) if separator else None
        if following is None:
            break
        option = following
    return end if len(values) > 1 else None
