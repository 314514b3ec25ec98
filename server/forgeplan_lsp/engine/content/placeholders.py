"""Checks for placeholders and leftover template text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.content.body import strip_fences
from forgeplan_lsp.engine.content.subject import Hit, Subject
from forgeplan_lsp.engine.content.words import STUB_MARKERS
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace

_REMINDER = regex(r"\b(?:TODO|FIXME|XXX)\b", re.IGNORECASE)
_CONTEXT = 40
# The surrounding text distinguishes a real TODO from a sentence that only mentions one.
_IN_A_NAME = regex(r"[\w>][-/.]\Z")
_ONLY_MENTIONED = regex(
    r"(?:\b(?:an?|the|any|each|every|no|this|that|one|as|of|with|for|to|in|and|or)|[\"“«'+,/])\s*+\Z", re.I
)
_NAME_CONTINUES = regex(
    r"[-/.]\w|(?:\([^)]*+\))?\s++(?:marker|comment|list|item|note|tag|file|app|and|or|is|was)s?\b", re.I
)
_OPENS_CLAUSE = regex(r"(?:\A|[^\w\s])[\s_]*+\Z")
_INTRODUCES = regex(r"[*_]*+(?:\([^)]*+\))?[*_]*+:")
_ENDS_CLAUSE = regex(r"[\s*_]*+(?:\Z|[|)\].,;!?])")

_TEMPLATE_SLOT = regex(r"\{(?<!\{\{)[A-Za-z_][A-Za-z0-9_ -]*+\}(?!\})")
# As in Forgeplan's templates: `...` as a whole bullet, cell or value, or a {slot} that is not in a path.
_BLANK = regex(
    r"(?:^[ \t]*+[-*]|[|:]|\*\*)[ \t]*+\.\.\.[ \t]*+(?=\||$)|(?<![/${])\{[^\W\d][\w -]*+\}", re.MULTILINE
)
_STUB_POINTS = 3
_SLOTS_OF_A_BLANK_TEMPLATE = 10


class _Sign(NamedTuple):
    offset: int
    text: str
    points: int = 1


def check_placeholders(subject: Subject) -> Iterator[Hit]:
    lowered = subject.artifact.raw.lower()
    if not any(sign in lowered for sign in (b"{{", b"todo", b"fixme", b"xxx")):
        return
    commented = False
    for number, line in enumerate(strip_fences(subject.lines)):
        if commented or line.lstrip().startswith("<!--"):
            commented = "-->" not in line
            continue
        for (start, end), is_real in _candidates(line):
            message = f"{quote(line[start:end])} looks like an unfilled placeholder. Replace or remove it."
            yield Hit(message, subject.span(number, (start, end)), false_alarm=not is_real)


def check_stub_content(workspace: Workspace, artifact: Artifact) -> Iterator[Hit]:
    configured = workspace.config.root.get("integrity").get("stub_marker_threshold").scalar
    threshold = int(configured) if re.fullmatch("[0-9]{1,4}", configured) else _STUB_POINTS
    for find_signs, is_in_prose in ((_signs_anywhere, False), (_signs_in_prose, True)):
        signs = find_signs(artifact)
        if not signs or sum(sign.points for sign in signs) < threshold:
            return
        examples = ", ".join(quote(sign.text) for sign in signs[:3])
        message = f"The body still contains template text: {examples}. Replace it with your own text."
        place = Span(signs[0].offset, signs[0].offset + len(signs[0].text))
        yield Hit(message, place, false_alarm=not is_in_prose)


def find_unfilled_blanks(artifact: Artifact) -> list[int]:
    """Return the offsets of the blanks that a template left in the prose."""
    return [found.start() for found in _BLANK.finditer(artifact.markdown.prose, artifact.body_start)]


def _candidates(line: str) -> Iterator[tuple[tuple[int, int], bool]]:
    """Yield the columns of each match that Forgeplan reports, and whether it is a real placeholder."""
    # A simple regex for {{name}} takes quadratic time on a line of opening braces.
    for part in re.finditer(r"[^}]+", line) if "{{" in line else ():
        opening = line.find("{{", part.start(), part.end() - 1)
        if opening >= 0 and line.startswith("}}", part.end()):
            is_expression = line.endswith("$", 0, opening)  # as in a CI workflow
            yield (opening, part.end() + 2), not is_expression
    if not line.lstrip().startswith("//"):
        for found in _REMINDER.finditer(line):
            before = line[max(0, found.start() - _CONTEXT) : found.start()]
            yield found.span(), _is_reminder(before, found[0], line[found.end() : found.end() + _CONTEXT])


def _is_reminder(before: str, written: str, after: str) -> bool:
    if _IN_A_NAME.search(before) or _NAME_CONTINUES.match(after):
        return False
    if _INTRODUCES.match(after):
        return written.isupper() or bool(_OPENS_CLAUSE.search(before))
    if _ONLY_MENTIONED.search(before):
        return False
    opens, ends = bool(_OPENS_CLAUSE.search(before)), bool(_ENDS_CLAUSE.match(after))
    return (opens or ends) if written.isupper() else (opens and ends)


@once_per_file
def _signs_anywhere(artifact: Artifact) -> list[_Sign]:
    return _signs(artifact, artifact.body)


@once_per_file
def _signs_in_prose(artifact: Artifact) -> list[_Sign]:
    return _signs(artifact, artifact.markdown.prose[artifact.body_start :])


def _signs(artifact: Artifact, body: str) -> list[_Sign]:
    offset = artifact.body_start
    signs = [_Sign(offset + body.find(marker), marker) for marker in STUB_MARKERS if marker in body]
    if "{" in body and (slots := list(_TEMPLATE_SLOT.finditer(body))):
        points = _STUB_POINTS if _is_blank_template(artifact, slots) else 1
        signs.append(_Sign(offset + slots[0].start(), slots[0][0], points))
    if (ellipsis := _run_of_ellipses(body)) is not None:
        signs.append(_Sign(offset + ellipsis, "..."))
    return sorted(signs)


def _is_blank_template(artifact: Artifact, slots: list[re.Match[str]]) -> bool:
    if len(slots) < _SLOTS_OF_A_BLANK_TEMPLATE:
        return False  # saves parsing the body
    kinds = (artifact.markdown.kind_at(artifact.body_start + slot.start()) for slot in slots)
    return sum(kind in ("prose", "comment") for kind in kinds) >= _SLOTS_OF_A_BLANK_TEMPLATE


def _run_of_ellipses(body: str) -> int | None:
    """Return the offset of the first of three consecutive sections that contain only `...`."""
    if body.count("...") < 3:
        return None
    run: list[int] = []
    for part in re.finditer(r"^(?:(?!## ).*+(?:\n|\Z))++", body, re.MULTILINE):
        if content := part[0].strip():
            run = [*run, body.index("...", part.start())] if content == "..." else []
            if len(run) == 3:
                return run[0]
    return None
