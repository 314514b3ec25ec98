"""Reads the status of a plain ADR, as adr-tools, MADR and log4brains write it."""

import re
from collections.abc import Iterator, Sequence

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.commonmark import Section

_STATUSES = {
    "accepted": "active",
    "approved": "active",
    "active": "active",
    "proposed": "draft",
    "pending": "draft",
    "draft": "draft",
    "on hold": "draft",
    "superseded": "superseded",
    "superceded": "superseded",  # as early versions of adr-tools spelled it
    "rejected": "deprecated",
    "deprecated": "deprecated",
    "obsolete": "deprecated",
}
_PROGRESS = ("draft", "active", "deprecated", "superseded")
_ANY = "|".join(_STATUSES)
_LEADING = regex(rf"({_ANY})\b")
_CHOICES = regex(rf"\b(?:{_ANY})\s*+[|/]\s*+(?:{_ANY})\b(?! by)", re.IGNORECASE)
_PARTLY = regex(r"super[sc]eded (?:in part|partly|partially)\b")
_SUPERSEDED_BY = regex(rf"(?:(?:{_ANY}) (?:on )?(?:later |then |now )?)?super[sc]eded (?:on )?by\b")
_ONLY_STATUS = regex(rf"(?:{_ANY})(?: on)?")
# Struck-out text, a checkbox, an option that is not ticked, a tag or an emoji code.
_NOT_READ = regex(r"~~.*?~~|^\[[xX]\]|^\[ \].*|<[^<>]*+>|:[a-z_]++:")
_METADATA = regex(r"meta ?data|meta|details")


def words_of(text: str) -> str:
    """Returns the words in lower case, without markup, numbers and punctuation."""
    return " ".join(re.findall(r"[^\W\d_]++", text.lower()))


def field_lines(sections: Sequence[Section], name: str) -> list[str]:
    """Returns the lines that state a field of the record, such as its status.

    A field under any other heading, such as "Considered Options", belongs to an example.
    """
    labelled = re.compile(rf"[\W_]*?{name}[*_\s]*+[:：|][*_\s]*+(.*)", re.IGNORECASE)
    for section in _top_sections(sections):
        heading = words_of(section.heading)
        in_heading = None if section.is_title else labelled.fullmatch(section.heading)
        if heading == name or in_heading:
            return list(filter(None, [in_heading[1] if in_heading else "", *section.lines]))
        if section.is_title or not heading or _METADATA.fullmatch(heading):
            stated = _in_columns(section.lines, name) or _after_label(section.lines, labelled)
            if stated:
                return [stated]
    return []


def status_of(lines: Sequence[str]) -> str | None:
    """Returns the artifact status for these lines, or None if they do not state a known one."""
    if not lines or _CHOICES.search(lines[0]):
        return None
    statements = [words_of(_NOT_READ.sub(" ", line)).removeprefix("status ") for line in lines]
    first, *later = [statement for statement in statements if statement] or [""]
    if any(map(_SUPERSEDED_BY.match, (first, *later))):
        return "superseded"
    leading = _LEADING.match(first)
    if leading is None or _PARTLY.match(first):
        return None
    history = [leading[1], *(line.removesuffix(" on") for line in later if _ONLY_STATUS.fullmatch(line))]
    return max((_STATUSES[stated] for stated in history), key=_PROGRESS.index)


def _top_sections(sections: Sequence[Section]) -> Iterator[Section]:
    """Yields the sections that are not inside another one, except the title's or the metadata's."""
    enclosing: list[Section] = []
    for section in sections:
        enclosing = [outer for outer in enclosing if outer.level < section.level]
        if not enclosing:
            yield section
        if section.heading and not (section.is_title or _METADATA.fullmatch(words_of(section.heading))):
            enclosing.append(section)


def _after_label(lines: Sequence[str], labelled: re.Pattern[str]) -> str:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if found := labelled.fullmatch(line):
            return found[1].rstrip("| ") or following
    return ""


def _in_columns(lines: Sequence[str], name: str) -> str:
    """Reads a table that has the field as a column. A table with one field in each row is not read here."""
    rows = [line.strip("|").split("|") for line in lines if "|" in line]
    for header, rule, values in zip(rows, rows[1:], rows[2:], strict=False):
        names = [words_of(cell) for cell in header]
        if name in names and not words_of("".join(rule)) and len(values) == len(names):
            return "" if status_of(header[1:2]) else values[names.index(name)].strip()
    return ""
