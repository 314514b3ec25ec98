"""Reads the patterns in an artifact's Affected Files section."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.exclusions import ExcludedBlocks, excludes, is_excluding_remark
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import STANDARD_ID

_HEADING_FRAGMENTS = (b"ffected", b"FFECTED")
_TITLE = regex(r"[\W\d_]*+affected\s++(?:files|scope)\b", re.IGNORECASE)
_LINE_CHARS = 2000
_LINE = regex(rf"^(?=.*\S).{{1,{_LINE_CHARS}}}", re.MULTILINE)
_EXCEPT = regex(r"`\W++(?:except|excluding|but not|кроме)\b", re.IGNORECASE)
_LEAD = regex(r"\s*+(?:(?P<item>[-*+•]\s|[0-9]{1,3}[.)]\s|\|)\s*+(?:\[[ xX]\]\s++)?)?")
_LABEL = regex(r"(?:[*_]*+[^\W\d][\w -]{0,24}+[*_]*+:[*_]*+|\(\w++\)|\[\w++\])\s++")
_PATH = regex(
    r"""
      (?:\*\*|\[)? ` (?P<code> [^`]++ ) ` (?: \*\* | \]\([^)]*+\) )?
    | \[ (?P<linked> [^]\s]++ ) \]\([^)]*+\)
    | \*\* (?P<bold> [^\s*/][^\s*]*+ ) \*\*
    | (?P<bare> (?: \{[^{}\s]*+\} | (?<=/)\(\w++\) | (?!<br)[^\s,;()`|—–] )++ )
    """,
    re.VERBOSE,
)
_BETWEEN = regex(r"\s*+(?:\([^()]*+\))?\s*+(?:[,;+&]|<br ?/?>)?\s*+(?:(?:and|or|и)\s++)?")
_ENDS_THERE = regex(r"\s*+(?:$|[,;(|—–#]|--?\s|<br)")
_SURELY_A_PATH = regex(r"/.*\.\w++(?::.*)?$|/$|/\*|\*[./]|^\.\w|/.*/")
_FILE_OR_FOLDER = regex(r"\w/\S|\w\.[A-Za-z]")
_PATH_IN_PROSE = regex(r"`([^`\s/]*+/[^`\s]*+)`")
_TABLE_DIVIDER = regex(r"\n[ |:]*+---")
_NO_PATH = regex(r"(?:none|n/a|tbd|todo|нет|\W*+)$|.*(?:\(\)|://)", re.IGNORECASE)
_TOO_LONG = f"Only the first {_LINE_CHARS:,} characters of a line are read. Split it."
_TOO_COMPLEX = (
    f"A pattern matches nothing if it has over {limits.PATTERN_CHARS} characters, "
    f"{limits.PATTERN_STARS} stars or {limits.PATTERN_CHOICES // 2} choices in braces. Split it."
)


class AffectedEntry(NamedTuple):
    span: Span
    # The pattern as written. For `b.rs` after `src/a.rs`, also `src/b.rs`.
    readings: tuple[Pattern, ...]

    def matching(self, file: str) -> Pattern | None:
        return next((pattern for pattern in self.readings if pattern.matches(file)), None)


class PastLimit(NamedTuple):
    span: Span
    message: str


class _Listing(NamedTuple):
    included: list[AffectedEntry]
    past_limits: list[PastLimit]


class _Path(NamedTuple):
    entry: AffectedEntry
    is_excluded: bool


def read_affected_files(artifact: Artifact) -> list[AffectedEntry]:
    return _listing(artifact).included


def find_past_limits(artifact: Artifact) -> list[PastLimit]:
    """The entries that are ignored because they exceed a limit."""
    return _listing(artifact).past_limits


@once_per_file
def _listing(artifact: Artifact) -> _Listing:
    paths: list[_Path] = []
    skipped: list[PastLimit] = []
    for found in (
        path for section in find_affected_sections(artifact) for path in _in_section(artifact, section)
    ):
        if isinstance(found, PastLimit):
            skipped.append(found)
        elif len(paths) == limits.PATTERNS:
            message = f"Only the first {limits.PATTERNS} patterns are read. List folders instead of files."
            skipped.append(PastLimit(found.entry.span, message))
            break
        else:
            paths.append(found)
            if found.entry.readings[0].is_past_limits:
                skipped.append(PastLimit(found.entry.span, _TOO_COMPLEX))
    exceptions = tuple(pattern for path in paths if path.is_excluded for pattern in path.entry.readings)
    included = [entry for entry, is_excluded in paths if not is_excluded]
    if exceptions:
        included = [
            AffectedEntry(span, tuple(replace(pattern, exceptions=exceptions) for pattern in readings))
            for span, readings in included
        ]
    return _Listing(included, skipped)


def find_affected_sections(artifact: Artifact) -> Iterator[Span]:
    if not any(sign in artifact.raw for sign in _HEADING_FRAGMENTS):
        return
    start, depth = None, 0
    for span, level, title in artifact.markdown.headings():
        if start is not None and level <= depth:
            yield Span(start, span.start)
            start = None
        if start is None and _TITLE.match(title):
            start, depth = span.end, level
    if start is not None:
        yield Span(start, len(artifact.text.value))


def _in_section(artifact: Artifact, section: Span) -> Iterator[_Path | PastLimit]:
    text, blocks = artifact.markdown.visible, ExcludedBlocks()
    for line in _LINE.finditer(text, *section):
        lead = _LEAD.match(text, *line.span())
        assert lead
        start, end, is_row = lead.end(), line.end(), lead["item"] == "|"
        if is_row and "|" in text[start:end]:
            end = text.index("|", start)
        if text.startswith("#", start):
            blocks.heading(text[start:end])
        elif is_row and _TABLE_DIVIDER.match(text, line.end()):
            blocks.table(text[start:end])
        elif not text.startswith((">", "```", "~~~"), start):
            spans = _on_line(text, start, end, is_item=bool(lead["item"]))
            lead_in = text[start : spans[0].start if spans else end]
            indent = len(line[0]) - len(line[0].lstrip())
            if lead["item"]:
                blocks.item(lead_in, indent, bool(spans))
            else:
                blocks.text(lead_in, indent, bool(spans), text.endswith("\n\n", 0, line.start()))
            yield from _paths(text, Span(start, line.end()), spans, blocks.is_inside)
        if len(line[0]) == _LINE_CHARS:
            rest = Span(line.end(), artifact.text.line_span(line.start()).end)
            if "/" in text[slice(*rest)]:
                yield PastLimit(rest, _TOO_LONG)


def _paths(text: str, line: Span, spans: list[Span], is_excluded: bool) -> Iterator[_Path]:
    if not spans:
        return
    last_end = spans[-1].end
    is_excluded = is_excluded or is_excluding_remark(text[last_end : line.end])
    previous_end = line.start
    for entry in _with_neighbours(text, spans):
        lead_in = text[previous_end : entry.span.start].strip("`")
        is_excluded = is_excluded or excludes(lead_in)
        previous_end = entry.span.end
        yield _Path(entry, is_excluded)
    if exception := _EXCEPT.match(text, last_end, line.end):
        excepted = [
            Span(*match.span(1)) for match in _PATH_IN_PROSE.finditer(text, exception.end(), line.end)
        ]
        yield from (_Path(entry, True) for entry in _with_neighbours(text, excepted))


def _on_line(text: str, start: int, end: int, is_item: bool) -> list[Span]:
    label = _LABEL.match(text, start, end)
    labelled = list(_leading(text, label.end(), end, is_item=False)) if label else []
    in_prose = [
        Span(*match.span(1)) for match in _PATH_IN_PROSE.finditer(text, start, end) if _is_name(match[1])
    ]
    return labelled or list(_leading(text, start, end, is_item)) or in_prose


def _leading(text: str, position: int, end: int, is_item: bool) -> Iterator[Span]:
    """Yield the paths at the start of the text, up to the first text that is not a path."""
    while found := _PATH.match(text, position, end):
        form = str(found.lastgroup)
        written = found[form] if form == "code" else found[form].rstrip(".:")
        stands_alone = bool(_ENDS_THERE.match(text, found.end(), end)) or found[form].endswith(":")
        if form == "code":
            is_path = " " not in written or "/" in written.partition(" ")[0]
        elif _SURELY_A_PATH.search(written):
            is_path = True
        else:
            is_path = stands_alone and (is_item or bool(_FILE_OR_FOLDER.search(written)))
        if not (is_path and _is_name(written)):
            return
        yield Span(found.start(form), found.start(form) + len(written))
        between = _BETWEEN.match(text, found.end(), end)
        position, is_item = between.end() if between else end, False


def _is_name(written: str) -> bool:
    return written in ("*", "**", "**/*") or not (_NO_PATH.match(written) or STANDARD_ID.fullmatch(written))


def _with_neighbours(text: str, spans: list[Span]) -> Iterator[AffectedEntry]:
    folder = extension = ""
    for span in spans:
        written = text[slice(*span)]
        readings = [Pattern(written)]
        if "/" in written:
            folder, extension = posixpath.dirname(written), posixpath.splitext(written)[1]
        elif extension and written.endswith(extension):
            readings.append(Pattern(f"{folder}/{written}"))
        yield AffectedEntry(span, tuple(readings))
