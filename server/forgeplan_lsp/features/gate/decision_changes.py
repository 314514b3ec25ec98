"""The gate's warning decision-changed: an active decision is rewritten under its old evidence."""

import re
from collections.abc import Iterator

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.markdown_links import find_links
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import ID_PREFIXES, LETTER, UNSPACED_SCRIPTS
from forgeplan_lsp.features.diagnostics.gate_codes import DECISION_CHANGED
from forgeplan_lsp.features.gate.comparison import Comparison
from forgeplan_lsp.features.gate.differences import Difference
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.results import PackResults

# By kind: what the deciding part is called, and how its headings start.
_PARTS = {
    "adr": (
        "decision",
        r"(?:the )?decisions?\b(?! (?:drivers|makers|log|record|date))|(?:принятое )?решение",
    ),
    "rfc": ("proposal", r"propos|(?:detailed )?design\b|architecture\b|direction\b|предл[оа]"),
    "prd": (
        "requirements",
        r"(?:(?:non.?)?functional )?requirements|n?frs?\b|(?:\w*функциональные )?требования",
    ),
}
_ID_PREFIXES = "|".join([*ID_PREFIXES.values(), "FR", "NFR", "AC", "SC", "REQ"])
_NOT_WORDS = regex(
    rf"""
      ^ (?: [ \t>] | [-+*][ \t] | [0-9]++[.)][ \t] )++      # indentation, bullets and quote marks
    | \[[ xX~-]\]                                           # a checkbox
    | (?:```|~~~) \w*+
    | </?(?:br|b|i|em|strong|p)\ ?/?>
    | \b (?:{_ID_PREFIXES}) -? [0-9]++ (?:\.[0-9]++)*+ \b
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_WORD = regex(rf"{LETTER}++|[{UNSPACED_SCRIPTS}]|[<>!]=|[<>≤≥≠%]")
_ADVICE = (
    "Add a pack with a result for the new text, or restore the text and supersede it with a new artifact."
)


def find_decision_changes(comparison: Comparison, results: PackResults) -> Iterator[Finding]:
    for later, earlier in comparison.sides.earlier_of.items():
        if later is earlier or earlier.kind not in _PARTS:
            continue
        if earlier.status not in ("active", "stale") or later.retired:
            continue
        name, headings = _PARTS[earlier.kind]
        old, new = (list(_sections(artifact, headings)) for artifact in (earlier, later))
        if _words(earlier, old) != _words(later, new) and not results.has_new(later):
            span = new[0][0] if new else later.id_span
            cause = Difference(earlier, later, "text", f"its {name} changed", span)
            message = f"The {name} of {later.id} changed, but it has no new result."
            yield Finding(DECISION_CHANGED, later, span, message, (cause,), warning=_ADVICE)


def _sections(artifact: Artifact, pattern: str) -> Iterator[tuple[Span, Span]]:
    """Yields the heading and the content of each matching section, including its subsections."""
    headings, done = list(artifact.markdown.headings()), 0
    for index, (span, level, written) in enumerate(headings):
        title = written.lstrip("*_0123456789.) \t")
        is_title = level == 1 and index == 0
        if not is_title and span.start >= done and re.match(pattern, title, re.IGNORECASE):
            ends = (following.span.start for following in headings[index + 1 :] if following.level <= level)
            done = next(ends, len(artifact.text.value))
            yield span, Span(span.end, done)


def _words(artifact: Artifact, sections: list[tuple[Span, Span]]) -> list[str]:
    shown = list(artifact.markdown.visible)
    for link in find_links(artifact.markdown):  # a rename changes destinations
        start, end = link.destination
        shown[start:end] = " " * (end - start)
    text = "\n".join("".join(shown[start:end]) for _, (start, end) in sections)
    return _WORD.findall(_NOT_WORDS.sub(" ", text).casefold())
