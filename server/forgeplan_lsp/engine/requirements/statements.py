"""Finds the requirements that a decision states."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.ids import (
    ID_PATTERN,
    RANGE_END,
    Key,
    has_requirement_id,
    read_key,
    with_plain_punctuation,
)
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.text import Span

_STATEMENT = regex(
    r"(?m)^[ \t>]*+(?P<marks>(?P<row>\|[ \t]*+)?(?:#{1,6}+[ \t]++(?:[0-9.]++[ \t]++)?)?"
    r"(?:(?:[-*+]|[0-9]++[.)])[ \t]++)?(?:(?:\[[ xX~-]\]|[✅☑✔❌⬜☐]\ufe0f?)[ \t]*+)?)"
    rf"[*_`\[]*+(?P<id>{ID_PATTERN})(?:[*_`]*+\]\([^()\s]*+\))?(?P<rest>.*+)"
)
_UNFINISHED_PROSE = regex(r"(?![ \t>]*+#).*[\w,][ \t]*+")
_SENTENCE_GOES_ON = regex(r"[*_`]*+(?:[,;)]|\.\s*+$| [a-zа-я])")
_NEXT_HEADING = regex(r"\n#{1,6} ")
_NEXT_BLOCK = regex(r"\n(?:\n\S|[|#]|[-*+] |[0-9]++[.)] )")
_AFTER_ID = " \t*_`]:.)—–-|"
_CELL_BORDER = regex(r"(?<!\\)\|")


class Requirement(NamedTuple):
    key: Key
    id: str  # as written
    span: Span  # of the id
    line_span: Span  # of the line that states it, without trailing space
    line: int  # counted from 1
    text: str  # the rest of that line


@once_per_file
def find_requirements(decision: Artifact) -> Mapping[Key, Requirement]:
    """In the order in which they are written. The first statement of an id defines it."""
    requirements: dict[Key, Requirement] = {}
    text = decision.text
    if decision.is_evidence or not has_requirement_id(text.value, decision.body_start):
        return requirements
    body = decision.markdown
    for found in _STATEMENT.finditer(with_plain_punctuation(body.visible), decision.body_start):
        key, span = read_key(found), Span(*found.span("id"))
        if key in requirements or body.is_in_code_block(span.start) or RANGE_END.match(found["rest"]):
            continue
        if _continues_sentence(found):
            continue
        line_span = Span(found.start(), found.start() + len(found[0].rstrip()))
        wording = _read_wording(found["rest"], is_row=bool(found["row"]))
        requirements[key] = Requirement(
            key, found["id"], span, line_span, text.line_of(span.start) + 1, wording
        )
    return requirements


def _continues_sentence(found: re.Match[str]) -> bool:
    """Whether the id starts its line only because a paragraph is wrapped there."""
    if found["marks"] or not _SENTENCE_GOES_ON.match(found["rest"]):
        return False
    text, end = found.string, found.start() - 1
    previous_line = text[text.rfind("\n", 0, end) + 1 : end]
    is_statement = (previous := _STATEMENT.match(previous_line)) and not previous["marks"]
    return bool(_UNFINISHED_PROSE.fullmatch(previous_line)) and not is_statement


def _read_wording(rest: str, *, is_row: bool) -> str:
    wording = rest.replace("**", "")
    if is_row:
        wording = " | ".join(filter(None, map(str.strip, _CELL_BORDER.split(wording))))
    closing_marks, _, after = wording.partition(" ")
    if not closing_marks.strip(_AFTER_ID):
        wording = after
    return " ".join(wording.lstrip(" \t:—–|").removeprefix("- ").split())[: limits.REQUIREMENT_TEXT_CHARS]


def find_extents(decision: Artifact) -> dict[Key, Span]:
    """Each requirement with its further lines: a heading's section, or the rest of an item or paragraph."""
    text, requirements = decision.markdown.visible, list(find_requirements(decision).values())
    starts = [*(requirement.line_span.start for requirement in requirements), len(text)]
    extents = {}
    for requirement, limit in zip(requirements, starts[1:], strict=True):
        start, end = requirement.line_span
        following = (_NEXT_HEADING if text.startswith("#", start) else _NEXT_BLOCK).search(text, end, limit)
        extents[requirement.key] = Span(start, following.start() if following else limit)
    return extents


def list_keys_between(decision: Artifact, first: Key, last: Key) -> list[Key]:
    keys = sort_keys(decision)
    return keys[bisect_left(keys, first) : bisect_right(keys, last)]


@once_per_file
def sort_keys(decision: Artifact) -> list[Key]:
    return sorted(find_requirements(decision))


@once_per_file
def list_series(decision: Artifact) -> set[str]:
    return {key.series for key in find_requirements(decision)}
