"""The patterns under an artifact's Affected Files."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import STANDARD_ID

_SIGNS = (b"ffected", b"FFECTED")
_TITLE = re.compile(r"#++[\W\d_]*+affected\s++(?:files|scope)\b", re.IGNORECASE)
_LINE = re.compile(r"^.{1,2000}", re.MULTILINE)
_LEAD = re.compile(r"\s*+(?:(?P<item>[-*+•]\s|[0-9]{1,3}[.)]\s|\|)\s*+(?:\[[ xX]\]\s++)?)?")
_LABEL = re.compile(r"(?:[*_]*+[^\W\d][\w -]{0,24}+[*_]*+:[*_]*+|\(\w++\)|\[\w++\])\s++")
_PATH = re.compile(
    r"""
      (?:\*\*|\[)? ` (?P<code> [^`]++ ) ` (?: \*\* | \]\([^)]*+\) )?
    | \[ (?P<linked> [^]\s]++ ) \]\([^)]*+\)
    | \*\* (?P<bold> [^\s*/][^\s*]*+ ) \*\*
    | (?P<bare> (?: \{[^{}\s]*+\} | (?<=/)\(\w++\) | (?!<br)[^\s,;()`|—–] )++ )
    """,
    re.VERBOSE,
)
_BETWEEN = re.compile(r"\s*+(?:\([^()]*+\))?\s*+(?:[,;+&]|<br ?/?>)?\s*+(?:(?:and|or|и)\s++)?")
_ENDS_THERE = re.compile(r"\s*+(?:$|[,;(|—–#]|--?\s|<br)")
_SURELY_A_PATH = re.compile(r"/.*\.\w++(?::.*)?$|/$|/\*|\*[./]|^\.\w|/.*/")
_FILE_OR_FOLDER = re.compile(r"\w/\S|\w\.[A-Za-z]")
_PATH_IN_PROSE = re.compile(r"`([^`\s/]*+/[^`\s]*+)`")
_TABLE_DIVIDER = re.compile(r"\n[ |:]*+---")
_NO_PATH = re.compile(r"(?:none|n/a|tbd|todo|нет|\W*+)$|.*(?:\(\)|://)", re.IGNORECASE)


class Affected(NamedTuple):
    span: Span
    # As it is written and, for `b.rs` after `src/a.rs`, also as that one's neighbour.
    readings: tuple[Pattern, ...]

    def matching(self, file: str) -> Pattern | None:
        return next((pattern for pattern in self.readings if pattern.matches(file)), None)


@once_per_file
def affected(artifact: Artifact) -> list[Affected]:
    found = (it for section in affected_sections(artifact) for it in _in_section(artifact, section))
    return list(islice(found, limits.PATTERNS))


def affected_sections(artifact: Artifact) -> Iterator[Span]:
    if not any(sign in artifact.raw for sign in _SIGNS):
        return
    start, depth = None, 0
    for span, level in artifact.markdown.headings():
        if start is not None and level <= depth:
            yield Span(start, span.start)
            start = None
        if start is None and _TITLE.match(artifact.text.value, *span):
            start, depth = span.end, level
    if start is not None:
        yield Span(start, len(artifact.text.value))


def _in_section(artifact: Artifact, section: Span) -> Iterator[Affected]:
    text = artifact.markdown.visible
    for line in _LINE.finditer(text, *section):
        lead = _LEAD.match(text, *line.span())
        assert lead
        start, end, is_row = lead.end(), line.end(), lead["item"] == "|"
        if text.startswith(("#", ">", "```", "~~~"), start) or (is_row and _TABLE_DIVIDER.match(text, end)):
            continue
        if is_row and "|" in text[start:end]:
            end = text.index("|", start)
        yield from _with_neighbours(text, _on_line(text, start, end, is_item=bool(lead["item"])))


def _on_line(text: str, start: int, end: int, is_item: bool) -> list[Span]:
    label = _LABEL.match(text, start, end)
    labelled = list(_leading(text, label.end(), end, is_item=False)) if label else []
    in_prose = [Span(*it.span(1)) for it in _PATH_IN_PROSE.finditer(text, start, end) if _is_name(it[1])]
    return labelled or list(_leading(text, start, end, is_item)) or in_prose


def _leading(text: str, position: int, end: int, is_item: bool) -> Iterator[Span]:
    """The paths up to the first remark."""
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


def _with_neighbours(text: str, spans: list[Span]) -> Iterator[Affected]:
    folder = extension = ""
    for span in spans:
        written = text[slice(*span)]
        readings = [Pattern(written)]
        if "/" in written:
            folder, extension = posixpath.dirname(written), posixpath.splitext(written)[1]
        elif extension and written.endswith(extension):
            readings.append(Pattern(f"{folder}/{written}"))
        yield Affected(span, tuple(readings))
