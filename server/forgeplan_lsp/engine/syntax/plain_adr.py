"""A plain ADR: a Markdown decision record from outside the workspace."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.adr_status import field_lines, status_of, words_of
from forgeplan_lsp.engine.syntax.commonmark import Document, Section, shown_text
from forgeplan_lsp.engine.syntax.frontmatter import locate_frontmatter
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml

_NAME_PREFIX = r"(?:(?:adr|ad|dr|decision)[-_ ]?)?"
_DATED_NAME = regex(rf"{_NAME_PREFIX}((?:19|20)[0-9]{{2}})[-_.]?([0-9]{{2}})[-_.]?([0-9]{{2}})[0-9]*+")
_NUMBERED_NAME = regex(rf"(?:[a-z]++[-_](?=adr))?{_NAME_PREFIX}([0-9]{{1,7}})(?![0-9a-z]{{2}}|[0-9])")
_ISO_DATE = regex(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_TITLE_NUMBER = regex(
    r"\[?ADR[-_ #]*+[0-9]++\]?[\s.:–—-]*+|[0-9]++(?:[.:)]|\s[–—-])\s++|0[0-9]++[\s-]++", re.IGNORECASE
)
_DECISION_HEADING = regex(r"(?:the |proposed |our )?decision\b|decisions$")
_CONTEXT_HEADING = regex(r"context\b|consequences\b|considered options")
_YAML_KEY = regex(r"^[ \t{]*+[\w\"' -]++:", re.MULTILINE)


@dataclass(frozen=True)
class PlainFile:
    path: str  # relative to the repository root
    raw: bytes  # UTF-8

    @cached_property
    def text(self) -> Text:
        return Text(self.raw.decode())


class PlainAdr(PlainFile):
    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @property
    def number(self) -> int | None:
        numbered = None if self._date_in_name else _NUMBERED_NAME.match(self.stem.lower())
        return int(numbered[1]) if numbered else None

    @property
    def has_ordered_name(self) -> bool:
        return self.number is not None or self._date_in_name is not None

    @cached_property
    def decided(self) -> date | None:
        return self._date_in_name or _date(_ISO_DATE.search(" ".join(self._field("date")[:1])))

    @cached_property
    def title(self) -> str:
        heading = next((shown_text(section.heading) for section in self._sections if section.is_title), "")
        if words_of(heading) in ("status", "context", "title"):
            heading = ""
        titles = (self.header_value("title"), heading, name_words(self.path).capitalize(), self.stem)
        title = next(filter(None, map(_without_number, titles)), self.stem)
        return " ".join(printable(title).split())[: limits.TITLE_CHARS].strip() or "Untitled"

    @cached_property
    def status_lines(self) -> list[str]:
        return self._field("status")

    @property
    def status(self) -> str | None:
        return status_of(self.status_lines)

    @property
    def has_adr_sections(self) -> bool:
        headings = [words_of(section.heading) for section in self._sections if not section.is_title]
        has_decision = any(map(_DECISION_HEADING.match, headings))
        has_context = any(map(_CONTEXT_HEADING.match, headings))
        if has_decision:
            return has_context or self.has_ordered_name or bool(self.status_lines)
        return has_context and bool(self.status_lines)

    @cached_property
    def layout(self) -> tuple[Span, int]:
        """The span of the frontmatter's YAML, which may be empty, and the offset of the body."""
        located = locate_frontmatter(self.text)
        if isinstance(located, Problem):
            return Span(0, 0), 0
        header = self.text[located[0]]
        is_comments = all(line.startswith("#") for line in header.split("\n") if line.strip())
        return located if is_comments or _YAML_KEY.search(header) else (Span(0, 0), 0)

    def header_value(self, key: str) -> str:
        """Returns a frontmatter value as text, also if the frontmatter is not valid YAML."""
        header = self.text[self.layout[0]]
        with suppress(YamlError):
            node = parse_yaml(header).get(key)
            if not isinstance(node.value, list | dict):
                return node.scalar
            return header[node.span.start : node.span.end]
        line = re.search(rf"^{key}:(.*)", header, re.IGNORECASE | re.MULTILINE)
        return line[1].strip(" \t\"'") if line else ""

    def _field(self, name: str) -> list[str]:
        return self.header_value(name).splitlines() or field_lines(self._sections, name)

    @cached_property
    def _sections(self) -> list[Section]:
        # `#` and a no-break space is a common typing mistake that Markdown does not read as a heading.
        sections = Document(Text(self.text.value.replace("\xa0", " ")), self.layout[1]).sections()
        levels = [section.level for section in sections[1:]]
        if levels[1:] and levels[0] < min(levels[1:]):  # a title can have any level
            sections[1] = sections[1]._replace(is_title=True)
        return sections

    @property
    def _date_in_name(self) -> date | None:
        return _date(_DATED_NAME.match(self.stem.lower()))


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def name_words(path: str) -> str:
    """Returns the words of a file's name, without its number or date."""
    stem = stem_of(path).lower()
    prefix = _DATED_NAME.match(stem) or _NUMBERED_NAME.match(stem)
    return " ".join(re.findall(r"[^\W_]++", stem[prefix.end() if prefix else 0 :]))


def _without_number(title: str) -> str:
    number = _TITLE_NUMBER.match(title)
    return title[number.end() if number else 0 :].strip()


def _date(found: re.Match[str] | None) -> date | None:
    try:
        return date(int(found[1]), int(found[2]), int(found[3])) if found else None
    except ValueError:
        return None
