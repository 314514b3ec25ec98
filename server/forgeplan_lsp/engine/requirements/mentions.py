"""Finds the requirement ids in a pack, with the artifact names around them. No name is resolved here."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.ids import (
    IdRange,
    Key,
    find_id_ranges,
    has_requirement_id,
    with_plain_punctuation,
)
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.declared import Check, Cover
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES

_PREFIX = "|".join(prefix for prefix in ID_PREFIXES.values() if prefix not in ("EVID", "INV", "HYP"))
_NAME_PATTERN = rf"(?<![A-Za-z0-9-])(?P<name>(?i:{_PREFIX})-[A-Za-z0-9][\w@-]{{0,200}}+)"
_NAME = regex(_NAME_PATTERN)
_NAME_BEFORE = regex(rf"{_NAME_PATTERN}(?:\]\([^()\s]*+\))?(?:['’]s)?[ \t*`\]]*+[/:#]?\n?[ \t*`§(]*+\Z")
_NAME_AFTER = regex(
    rf"[*`]*+(?:\s++(?P<word>of|in|from|из|в)\s++(?:the\s++)?| \(| )"
    rf"[*`\[]*+{_NAME_PATTERN}(?P<closer>[*`]*+\))?"
)
_LIST_JOINT = regex(r"[*`]*+(?:[ \t]*+[,+/&])?\s?[ \t]*+(?:(?:and|or|и)\s)?[ \t*`§]*+")
_BLOCK_OPENING = regex(r"[ \t>]*+(?:(?P<row>\|)|(?:[-*+]|[0-9]++[.)])[ \t])")
_FILLER = regex(r"(?:[\s,+/&:#§()]|and|of|in|from)*+")
_LOOK_BEHIND = 300

Names = tuple[str, ...]


class Context(NamedTuple):
    """The artifacts that one piece of text around a mention names."""

    names: Names
    is_heading: bool = False


class Mention(NamedTuple):
    """One id or range."""

    span: Span
    first: Key
    last: Key
    qualifiers: Names  # the artifacts that it is written with, as in `PRD-018 FR-1` and `FR-1 of PRD-018`
    surroundings: tuple[Context, ...] = ()  # nearest first
    check: Check | None = None  # the check that `covers` it

    @property
    def as_names(self) -> Names:
        """An invariant or a hypothesis can also be an artifact of its own, with an id of the same form."""
        series, number, _ = self.first
        return (f"{series}{number:03}",) if series in ("INV-", "HYP-") else ()


@once_per_file
def find_mentions(pack: Artifact) -> tuple[Mention, ...]:
    """Those under `covers`, then those in the body."""
    if not pack.is_evidence:
        return ()
    covered = [found for check in pack.checks for cover in check.covers for found in read_cover(cover, check)]
    return (*covered, *_find_in_body(pack))


def read_cover(cover: Cover, check: Check | None = None) -> Iterator[Mention]:
    is_verbatim = cover.span.end - cover.span.start == len(cover.text)
    written = with_plain_punctuation(cover.text)
    for (span, first, last), qualifiers in _qualify(written, list(find_id_ranges(written))):
        in_file = Span(cover.span.start + span.start, cover.span.start + span.end)
        yield Mention(in_file if is_verbatim else cover.span, first, last, qualifiers, check=check)


def is_only_mentions(text: str) -> bool:
    spans = [found.span for found in find_id_ranges(text)]
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return bool(spans) and bool(_FILLER.fullmatch(_NAME.sub("", rest)))


def _find_in_body(pack: Artifact) -> Iterator[Mention]:
    text = pack.text
    if not has_requirement_id(text.value, pack.body_start):
        return
    body = pack.markdown
    visible = with_plain_punctuation(body.visible)
    written = find_id_ranges(visible, body.content_start)
    in_prose = (found for found in written if not body.is_in_code_block(found.span.start))
    ranges = list(islice(in_prose, limits.MENTIONED_REQUIREMENTS))
    surroundings = _list_surroundings(pack) if ranges else {}
    for (span, first, last), qualifiers in _qualify(visible, ranges):
        yield Mention(span, first, last, qualifiers, surroundings.get(text.line_of(span.start), ()))


def _qualify(text: str, ranges: list[IdRange]) -> Iterator[tuple[IdRange, Names]]:
    """A name before or after a list of ids applies to all of them."""
    lists: list[list[IdRange]] = []
    for found in ranges:
        if lists and _LIST_JOINT.fullmatch(text, lists[-1][-1].span.end, found.span.start):
            lists[-1].append(found)
        else:
            lists.append([found])
    previous_end = 0
    for ids in lists:
        start, end = ids[0].span.start, ids[-1].span.end
        before = _NAME_BEFORE.search(text, max(previous_end, start - _LOOK_BEHIND), start)
        after = _NAME_AFTER.match(text, end)
        if after and not after["word"] and not after["closer"] and (before or "(" in after[0]):
            after = None  # it opens the next phrase, as in `PRD-001 FR-1 PRD-002 FR-2`
        qualifiers = tuple(found["name"] for found in (before, after) if found)
        yield from ((found, qualifiers) for found in ids)
        previous_end = end


def _list_surroundings(pack: Artifact) -> dict[int, tuple[Context, ...]]:
    """By line: the names in its block, in what introduces the block, in the headings, and in the title."""
    text, body = pack.text, pack.markdown
    levels = {text.line_of(heading.span.start): heading.level for heading in body.headings()}
    headings = {0: _find_names(pack.title)}  # by level
    introductions: dict[int, Names] = {}  # by indentation. -1 is the paragraph above, and -2 the one before
    surroundings: dict[int, tuple[Context, ...]] = {}
    header: Names | None = None
    for numbers, block in _split_blocks(pack, levels):
        names, opening = _find_names(block), _BLOCK_OPENING.match(block)
        if not (opening and opening["row"]):
            header = None
        elif header is None:
            header = names
        if level := levels.get(numbers[0]):
            headings = {outer: named for outer, named in headings.items() if outer < level} | {level: names}
            introductions = {}
        elif opening:
            depth = min(len(block) - len(block.lstrip()), limits.NAMES_NEAR_MENTION)
            introductions = {outer: named for outer, named in introductions.items() if outer < depth}
            introductions[depth] = names
        else:
            introductions = {-2: introductions.get(-1) or introductions.get(-2, ()), -1: names}
        nearby = () if level else (names, header or (), *reversed(introductions.values()))
        contexts = [
            *map(Context, nearby),
            *(Context(it, is_heading=True) for it in reversed(headings.values())),
        ]
        surroundings |= dict.fromkeys(numbers, tuple(context for context in contexts if context.names))
    return surroundings


def _split_blocks(pack: Artifact, heading_levels: dict[int, int]) -> Iterator[tuple[range, str]]:
    """Yield the line numbers and the text of each heading, paragraph, list item and table row."""
    lines = [*pack.markdown.visible.split("\n"), ""]
    start = pack.text.line_of(pack.markdown.content_start)
    for number in range(start + 1, len(lines)):
        is_boundary = not lines[number].strip() or not lines[start].strip()
        if is_boundary or {start, number} & heading_levels.keys() or _BLOCK_OPENING.match(lines[number]):
            if lines[start].strip():
                yield range(start, number), "\n".join(lines[start:number])
            start = number


def _find_names(text: str) -> Names:
    """One more than the limit, which shows that there are too many."""
    return tuple(dict.fromkeys(_NAME.findall(text)))[: limits.NAMES_NEAR_MENTION + 1]
