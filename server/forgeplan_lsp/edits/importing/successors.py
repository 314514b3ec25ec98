"""Finds the records that replace a superseded one."""

import posixpath
import re
from collections.abc import Collection, Sequence
from urllib.parse import unquote

from forgeplan_lsp.edits.importing.relinking import path_links
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.adr_status import words_of
from forgeplan_lsp.engine.syntax.plain_adr import PlainAdr
from forgeplan_lsp.engine.syntax.text import Text

_SUPERSEDED = regex(r"super[sc]eded.*", re.IGNORECASE)
_SUPERSEDES = regex(r"super[sc]edes.*", re.IGNORECASE)
# Where the list of records ends and a remark begins.
_REMARK = regex(r"[.;] (?![^\[]*+\])|\b(?:see|because)\b(?![^\[]*+\])(?![\w-]*+\.md)")
_NUMBER = regex(r"(?:\bADR[-_ #]*+|\b(?:by|and|supersedes)\W++)([0-9]{1,7})\b(?!-[0-9])", re.IGNORECASE)


def successors_of(old: PlainAdr, records: Sequence[PlainAdr], paths: Collection[str]) -> list[str]:
    """Returns the paths of the successors. `paths` also has the records that were imported earlier."""
    named = _named(old, _SUPERSEDED, records, paths)
    claiming = (new.path for new in records if old.path in _named(new, _SUPERSEDES, records, paths))
    return [path for path in dict.fromkeys(named or claiming) if path != old.path]


def _named(
    record: PlainAdr, phrase: re.Pattern[str], records: Sequence[PlainAdr], paths: Collection[str]
) -> list[str]:
    """Returns the records that the status names after the phrase: by link, file name, number or title."""
    found, lines = [], record.status_lines
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if statement := phrase.search(line):
            text = statement[0]
            if words_of(text).endswith(" by") and not _NUMBER.search(text):
                text = f"{text} {following}"
            text = _REMARK.split(text)[0]
            linked = [link.target for link in path_links(Text(text), record.path) if link.target in paths]
            found += linked or [other.path for other in _mentioned(text, record, records)]
    return found


def _mentioned(text: str, record: PlainAdr, records: Sequence[PlainAdr]) -> list[PlainAdr]:
    names = set(re.findall(r"[\w-]++", unquote(text)))
    by_name = [other for other in records if other.stem in names and not other.stem.isdigit()]
    if by_name or "://" in text:  # a number in a URL's label may belong to another repository
        return by_name
    numbers = set(map(int, _NUMBER.findall(text)))
    by_number = [other for other in records if other.number in numbers]
    folder = posixpath.dirname(record.path)
    nearby = [other for other in by_number if posixpath.dirname(other.path) == folder]
    title = words_of(text).partition(" by ")[2]
    return nearby or by_number or [other for other in records if title and words_of(other.title) == title]
