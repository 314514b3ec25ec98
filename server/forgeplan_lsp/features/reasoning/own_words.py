"""Quotes what a decision proposes, and what a pack found."""

import re
from collections.abc import Iterable, Iterator, Sequence

from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.failures import open_failures
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.pack_content import list_own_lines

_QUESTION_CHARS = 600
_FINDING_CHARS = 300
# Headings, the most telling first.
_QUESTION_HEADINGS = (
    regex(r"(?i)[\d. ]*+(?:decision(?: outcome)?$|propos(?:al|ed)\b|решение$)"),
    regex(r"(?i)[\d. ]*+(?:problem|motivation|signal|проблема)\b"),
    regex(r"(?i)[\d. ]*+(?:(?:executive )?summary|vision|context|контекст)\b"),
)
_FINDING_HEADINGS = (
    regex(r"(?i)[\d. ]*+(?:conclusions?|interpretation|выводы?)\b"),
    regex(r"(?i)[\d. ]*+(?:results?|findings|summary|результаты?)\b"),
)


def quote_question(workspace: Workspace, decision: Artifact) -> str:
    """Tables and code blocks are left out, because they cannot be read on one line."""
    body = decision.markdown
    blocks = [Span(it.start, it.end) for it in body.elements if it.name in ("Table", "CodeBlock")]
    return clip(_read_first_written(workspace, decision, _QUESTION_HEADINGS, blocks), _QUESTION_CHARS)


def quote_finding(workspace: Workspace, pack: Artifact) -> str:
    return clip(_read_first_written(workspace, pack, _FINDING_HEADINGS), _FINDING_CHARS)


def quote_failure(pack: Artifact) -> str:
    """The checks that the latest recorded failure lists."""
    section = pack.markdown.visible[open_failures(pack)[-1].start :].partition("\n#")[0]
    items = (line.removeprefix("- ") for line in section.split("\n") if line.startswith("- "))
    return clip(" ".join(items), _FINDING_CHARS)


def find_sections(artifact: Artifact, title: re.Pattern[str]) -> Iterator[Span]:
    """The content of each section with such a title, including its subsections."""
    headings = list(artifact.markdown.headings())
    for number, heading in enumerate(headings):
        is_document_title = number == 0 and heading.level == 1
        if title.match(heading.title) and not is_document_title:
            later = (headings[other] for other in range(number + 1, len(headings)))
            ends = (other.span.start for other in later if other.level <= heading.level)
            end_of_heading = artifact.text.line_span(heading.span.end).end
            yield Span(end_of_heading, next(ends, len(artifact.text.value)))


def _read_first_written(
    workspace: Workspace, artifact: Artifact, titles: Iterable[re.Pattern[str]], without: Sequence[Span] = ()
) -> str:
    """The first of these sections that has text, or else the whole body, or else the title."""
    sections = (next(find_sections(artifact, title), None) for title in titles)
    size = len(artifact.text.value)
    for start, end in (*filter(None, sections), Span(0, size)):
        if lines := list_own_lines(workspace, artifact, (Span(0, start), Span(end, size), *without)):
            return " ".join(" ".join(lines).split())
    return artifact.title
