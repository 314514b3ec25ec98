"""Reads the status of a plain ADR. A status is plain if it has one status word and no remark."""

import re
from collections.abc import Iterator, Sequence

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown_outline import Section

_STATUSES = {
    "accepted": "active",
    "approved": "active",
    "active": "active",
    "proposed": "draft",
    "pending": "draft",
    "draft": "draft",
    "hold": "draft",
    "superseded": "superseded",
    "superceded": "superseded",  # as early versions of adr-tools spelled it
    "rejected": "deprecated",
    "deprecated": "deprecated",
    "obsolete": "deprecated",
}
_PROGRESS = ("draft", "active", "deprecated", "superseded")
# Words that only date a status or relate it to another record.
_NEUTRAL = regex(r"status|on|by|and|adr|super[sc]edes|amends|amended")
# Struck-out text, a checkbox, an option that is not ticked, a tag, an emoji code, or a link to a record.
_NOT_READ = regex(r"~~.*?~~|^\[[xX]\]|^\[ \].*|<[^<>]*+>|:[a-z_]++:|\[[^\[\]]*+\]\([^()]*+\)")
_METADATA = regex(r"meta ?data|meta|details")
_LABELS = {
    "status": "status|estado|statut|état|stato|статус|ステータス|状態|状态|狀態|상태",
    "date": "date",
}


def words_of(text: str) -> str:
    """Returns the words in lower case, without markup, numbers and punctuation."""
    return " ".join(re.findall(r"[^\W\d_]++", text.lower()))


def field_lines(sections: Sequence[Section], name: str) -> list[str]:
    """Returns the lines that state a field of the record: "status" or "date".

    A field under any other heading, such as "Considered Options", belongs to an example.
    """
    label = re.compile(_LABELS[name])
    labelled = re.compile(rf"[\W_]*?(?:{label.pattern})[*_\s]*+[:：|][*_\s]*+(.*)", re.IGNORECASE)
    found: list[str] = []
    for section in _top_sections(sections):
        heading = words_of(section.heading)
        in_heading = None if section.is_title else labelled.fullmatch(section.heading)
        if label.fullmatch(heading) or in_heading:
            found += [in_heading[1] if in_heading else "", *section.lines]
        elif section.is_title or not heading or _METADATA.fullmatch(heading):
            found += _in_columns(section.lines, label) or _after_label(section.lines, labelled)
    return list(filter(None, found))


def status_of(lines: Sequence[str]) -> str | None:
    """Returns the artifact status for these lines, or None if they do not settle it."""
    statements = list(filter(None, map(_telling_words, lines)))
    named = statuses_in(lines)
    if not statements or statements[0][0] not in _STATUSES:
        return None
    if all(len(words) == 1 and words[0] in _STATUSES for words in statements):  # one status, or a history
        return max(named, key=_PROGRESS.index)
    is_qualified = "superseded" in named and not re.search("eded (?:on )?by", words_of(" ".join(lines)))
    return named.pop() if len(named) == 1 and not is_qualified else None


def statuses_in(lines: Sequence[str]) -> set[str]:
    return {_STATUSES[word] for line in lines for word in _telling_words(line) if word in _STATUSES}


def is_plain(lines: Sequence[str]) -> bool:
    words = {word for line in lines for word in _telling_words(line)}
    return words <= _STATUSES.keys() and len(statuses_in(lines)) <= 1


def _telling_words(line: str) -> list[str]:
    return [word for word in words_of(_NOT_READ.sub(" ", line)).split() if not _NEUTRAL.fullmatch(word)]


def _top_sections(sections: Sequence[Section]) -> Iterator[Section]:
    """Yields the sections that are not inside another one, except the title's or the metadata's."""
    enclosing: list[Section] = []
    for section in sections:
        enclosing = [outer for outer in enclosing if outer.level < section.level]
        if not enclosing:
            yield section
        if section.heading and not (section.is_title or _METADATA.fullmatch(words_of(section.heading))):
            enclosing.append(section)


def _after_label(lines: Sequence[str], labelled: re.Pattern[str]) -> Iterator[str]:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if found := labelled.fullmatch(line):
            yield found[1].rstrip("| ") or following


def _in_columns(lines: Sequence[str], label: re.Pattern[str]) -> list[str]:
    """Reads a table that has the field as a column. A table with one field in each row is not read here."""
    rows = [line.strip("|").split("|") for line in lines if "|" in line]
    if len(rows) < 3 or words_of("".join(rows[1])) or status_of(rows[0][1:2]):
        return []
    for column, name in enumerate(rows[0]):
        if label.fullmatch(words_of(name)):
            return [row[column].strip() for row in rows[2:] if len(row) == len(rows[0])]
    return []
