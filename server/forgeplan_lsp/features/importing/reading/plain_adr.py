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
from forgeplan_lsp.engine.syntax.frontmatter import locate_frontmatter
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_outline import Section, shown_text, split_sections
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.features.importing.reading.adr_status import field_lines, status_of, statuses_in, words_of

_DATED_NAME = regex(r"(?<![0-9])((?:19|20)[0-9]{2})[-_.]?([0-9]{2})[-_.]?([0-9]{2})[0-9]*+")
# Where a name has its number, from the surest place to the least sure.
_NUMBERED_NAMES = (
    regex(r"^([0-9]{1,7})(?![0-9a-z]{2}|[0-9])"),
    regex(r"(?<![a-z])(?:adr|ad|dr|decision)[-_ ]?([0-9]{1,7})(?![0-9])"),
    regex(r"(?<![0-9])(?<![0-9]\.)(0[0-9]{1,6})(?![0-9])"),
    regex(r"(?<![0-9a-z])(?<![0-9]\.)([0-9]{1,7})(?=[-_ ])"),
    regex(r"^[^\W\d_]++[-_ ]([0-9]{1,7})$"),
)
_SUPERSEDED = regex(r"super[sc]eded(?![\W_]*+by[\W_]*+(?:none|null|n/a)?[\W_]*+$)", re.IGNORECASE)
_UNFINISHED = regex(r"super[sc]ede(?:s|d(?:[\W_]*+by)?)[\W_]*+$", re.IGNORECASE)
_LABELLED = regex(r"\W*+[\w ]++\W*?[:|](?!//)")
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

    @cached_property
    def layout(self) -> tuple[Span, int]:
        """The span of the frontmatter's YAML, which may be empty, and the offset of the body."""
        located = locate_frontmatter(self.text)
        if isinstance(located, Problem):
            return Span(0, 0), 0
        header = self.text[located[0]]
        is_comments = all(line.startswith("#") for line in header.split("\n") if line.strip())
        return located if is_comments or _YAML_KEY.search(header) else (Span(0, 0), 0)


class PlainAdr(PlainFile):
    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @property
    def number(self) -> int | None:
        found = _number_or_date(self.stem)
        return int(found[1]) if found and not self.date_in_name else None

    @property
    def date_in_name(self) -> date | None:
        found = _number_or_date(self.stem)
        return _date(found) if found and found.re.groups == 3 else None

    @cached_property
    def decided(self) -> date | None:
        return self.date_in_name or _date(_ISO_DATE.search(" ".join(self._field("date")[:1])))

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

    @cached_property
    def lines(self) -> list[str]:
        """The lines of the frontmatter, headings and prose. "Superseded by" is joined to what follows."""
        lines = [line for line in self.text[self.layout[0]].split("\n") if not line.startswith("#")]
        for section in self._sections:
            lines += [section.heading, *section.lines]
        for index, following in enumerate(lines[1:]):
            if _UNFINISHED.search(lines[index]) and not _LABELLED.match(following):
                lines[index] += f" {following}"
        return lines

    @property
    def retiring_remarks(self) -> list[str]:
        """The lines that may say that the decision is not in force."""
        opening = []
        for section in self._sections[:2]:
            if section.is_title or not section.heading:
                opening += [section.heading, *section.lines]
        remarks = [line for line in opening if statuses_in([line]) & {*RETIRED} - {"superseded"}]
        remarks += filter(_SUPERSEDED.search, self.lines)
        return remarks

    @cached_property
    def status(self) -> str | None:
        return status_of(self.status_lines)

    @property
    def has_adr_sections(self) -> bool:
        headings = [words_of(section.heading) for section in self._sections if not section.is_title]
        has_decision = any(map(_DECISION_HEADING.match, headings))
        has_context = any(map(_CONTEXT_HEADING.match, headings))
        if has_decision:
            return has_context or bool(self.status_lines)
        return has_context and bool(self.status_lines)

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
        return self.header_value(name).splitlines() + field_lines(self._sections, name)

    @cached_property
    def _sections(self) -> list[Section]:
        # `#` and a no-break space is a common typing mistake that Markdown does not read as a heading.
        sections = split_sections(Markdown(self.text.value.replace("\xa0", " "), self.layout[1]))
        levels = [section.level for section in sections[1:]]
        if levels[1:] and levels[0] < min(levels[1:]):  # a title can have any level
            sections[1] = sections[1]._replace(is_title=True)
        return sections


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def name_words(path: str) -> str:
    """Returns the words of a file's name, without its number or date."""
    stem = stem_of(path).lower()
    prefix = _number_or_date(stem)
    return " ".join(re.findall(r"[^\W_]++", stem[prefix.end() if prefix else 0 :]))


def _number_or_date(stem: str) -> re.Match[str] | None:
    """Returns whichever comes first in the name."""
    stem = stem.lower()
    dated = _DATED_NAME.search(stem)
    if not _date(dated):
        dated = None
    before = stem[: dated.start()] if dated else stem
    return next(filter(None, (pattern.search(before) for pattern in _NUMBERED_NAMES)), dated)


def _without_number(title: str) -> str:
    number = _TITLE_NUMBER.match(title)
    return title[number.end() if number else 0 :].strip()


def _date(found: re.Match[str] | None) -> date | None:
    try:
        return date(int(found[1]), int(found[2]), int(found[3])) if found else None
    except ValueError:
        return None
