"""Finds an artifact's sections by their headings, and knows which of them hold its decision."""

import re
from collections.abc import Iterator

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span

# How the headings start.
DECISION_HEADING = r"(?:the )?decisions?\b(?! (?:drivers|makers|log|record|date))|(?:принятое )?решение"
PROPOSAL_HEADING = r"propos|direction\b|предл[оа]"
_BEFORE_WORDS = regex(r"\A(?:(?!~~)[\W\d_])++")  # a number, an emoji or bold marks


def find_sections(artifact: Artifact, pattern: str) -> Iterator[tuple[Span, Span]]:
    """Yields the heading and the content of each matching section, including its subsections."""
    headings, done = list(artifact.markdown.headings()), 0
    for index, (span, level, written) in enumerate(headings):
        title = " ".join(_BEFORE_WORDS.sub("", written).split())
        is_title = level == 1 and index == 0
        if not is_title and span.start >= done and re.match(pattern, title, re.IGNORECASE):
            ends = (following.span.start for following in headings[index + 1 :] if following.level <= level)
            done = next(ends, len(artifact.text.value))
            yield span, Span(span.end, done)
