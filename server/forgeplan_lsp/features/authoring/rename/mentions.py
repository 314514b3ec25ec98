"""Finds the mentions of an id in a file, and decides which ones a rename must leave unchanged."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.markdown import Markdown
from forgeplan_lsp.engine.syntax.markdown_links import find_links
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import LETTER, mention_pattern, name_key, possible_names
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.rename.places import Spans, find_lines, find_places

_LETTER = regex(LETTER)  # takes 5 ms to compile, so it is not part of the pattern for each id
_NUMBERED = regex(r"([a-z]+)-([0-9]+)")
_LINE_OF_A_SLUG = regex(r"^[ \t]*+(?:slug|canonical_key):.*", re.IGNORECASE | re.MULTILINE)
_THROUGH = r"(?:\.\.\.?=?|[…–—~～]|--?)"
_STEP = regex(r"([^0-9]*+)([0-9]++)")


class Mention(NamedTuple):
    span: Span
    is_link: bool = False
    why_kept: str = ""  # why a rename must not change it


def find_mentions(workspace: Workspace, name: str, kind: str | None = None) -> list[Artifact]:
    """Returns the artifacts that may mention `name`."""
    pattern = re.compile(mention_pattern(name_key(name)), re.IGNORECASE)
    found = (
        other
        for other in workspace.graph.artifacts.values()
        if kind in (None, other.kind) and pattern.search(other.raw)
    )
    return sorted(found, key=lambda artifact: artifact.path)


class IdSearch:
    """Finds one id in any spelling, including ranges and shorthand that imply it."""

    def __init__(self, name: str) -> None:
        self.key = name_key(name)
        numbered = _NUMBERED.fullmatch(self.key)
        self.prefix = f"{numbered[1]}-" if numbered else self.key  # every mention contains this
        self._number = int(numbered[2]) if numbered else None
        # Starting at the first hyphen makes the search many times faster than starting with a letter.
        head, hyphen, rest = self.prefix.partition("-")
        self._lead = len(head) if hyphen else 0
        self._start = f"-(?<={re.escape(head)}-){re.escape(rest)}" if hyphen else re.escape(head)

    def offsets(self, text: str) -> list[int]:
        return sorted({span.start for span in (*self.written(text), *self.series(text))})

    def written(self, text: str) -> list[Span]:
        # All ids with this prefix share one pattern, because compiling takes longer than searching.
        spans = self._find("" if self._number is None else "[0-9]++", text)
        same = (span for span in spans if name_key(text[span.start : span.end]) == self.key)
        return [span for span in same if not _LETTER.match(text, span.end)]

    def series(self, text: str) -> list[Span]:
        """Finds ranges and shorthand that include the id, such as ADR-001..004 and ADR-001/002."""
        spans = [] if self._number is None else self._find(_series_pattern(self.prefix), text)
        return [span for span in spans if self._is_among(text[span.start : span.end])]

    def _find(self, after_prefix: str, text: str) -> list[Span]:
        matches = re.finditer(self._start + after_prefix, text, re.IGNORECASE | re.VERBOSE)
        spans = (Span(found.start() - self._lead, found.end()) for found in matches)
        return [span for span in spans if span.start == 0 or not _LETTER.match(text, span.start - 1)]

    def _is_among(self, series: str) -> bool:
        previous = None
        for joint, digits in _STEP.findall(series):
            number = int(digits)
            first = number if previous is None or joint.strip() in "/,+&" else min(previous, number)
            if self._number in range(first, number + 1):
                return True
            previous = number
        return False


def _series_pattern(prefix: str) -> str:
    """What follows the prefix in a range or in shorthand."""
    number = r"[0-9]{1,9}+(?![0-9A-Za-z])"
    return rf"""{number}
        (?: [`*]*+ (?: [ ]?{_THROUGH}[ ]? | [ ](?:through|thru)[ ] ) [`*]*+ {prefix}{number}
          | (?: / | \.\.\.?=? | […–] ) {number}
          # After these signs, only a number with a leading zero is treated as an id.
          | [ ]? (?: [/,+&] | {_THROUGH} ) [ ]? (?=0[0-9]{{2}}) {number}
        )++
        """


def mentions(workspace: Workspace, artifact: Artifact, search: IdSearch) -> Iterator[Mention]:
    """Yields each mention of the id. The artifact's own id field and slugs are not mentions."""
    text, body = artifact.text.value, artifact.markdown
    yield from (Mention(link.span, is_link=True) for link in artifact.links if link.key == search.key)
    fields = Spans({artifact.id_span, *(link.span for link in artifact.links)})
    slug_lines = Spans(Span(*found.span()) for found in _LINE_OF_A_SLUG.finditer(text))
    series = search.series(text)
    written = [span for span in search.written(text) if span.start not in fields]
    starts = [span.start for span in written]
    paths = Spans(place.span for place in find_places(body, starts))
    in_series, url_labels = Spans(series), Spans(_url_labels(body, search))
    longer_words = dict(_longer_words(text, starts))
    yield from (Mention(span, why_kept="in a range or shorthand") for span in series)
    for span in written:
        start, word = span.start, longer_words.get(span)
        if start in slug_lines or start in in_series:
            continue
        if body.is_in_code_block(start):
            yield Mention(span, why_kept="in a code block")
        elif start in paths or start in url_labels:
            yield Mention(span, why_kept="in a path or URL whose target does not move")
        elif text.startswith("@", span.end):
            yield Mention(span, why_kept="in another workspace's id")
        elif word is None:
            yield Mention(span)
        elif not workspace.graph.holders(word):
            # In lower case it is part of a name, such as a branch's. ADR-002-based is prose.
            yield Mention(span, why_kept="" if artifact.text[span].isupper() else "in a longer name")


def _url_labels(body: Markdown, search: IdSearch) -> Iterator[Span]:
    """Yields the label of each link whose URL contains the id. The label describes that URL."""
    for link in find_links(body):
        if link.label and "://" in link.url and search.written(link.url):
            yield link.label


def _longer_words(text: str, offsets: list[int]) -> Iterator[tuple[Span, str]]:
    """Yields each id that is part of a hyphenated word, with that word, on the lines of the offsets."""
    word, word_end = "", 0
    for start, end in find_lines(text, Span(0, len(text)), offsets):
        for name, span in possible_names(text[start:end], start):
            if span.start >= word_end:
                word, word_end = name, span.end
            else:
                yield span, word
