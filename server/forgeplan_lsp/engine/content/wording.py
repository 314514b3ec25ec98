"""Checks for vague words, filler phrases, technology names and a missing status."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from forgeplan_lsp.engine.content.body import list_prose_lines
from forgeplan_lsp.engine.content.subject import Hit, Subject, Test
from forgeplan_lsp.engine.content.words import ADJECTIVES, FILLERS, TECHNOLOGIES
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import Fix
from forgeplan_lsp.engine.syntax.text import Span, insert_text


def _whole_words(words: Sequence[str]) -> re.Pattern[str]:
    """Groups the words by their first letter, so that few are tried at each place."""
    groups = (
        f"{letter}(?:{'|'.join(re.escape(word[1:]) for word in group)})"
        for letter, group in groupby(words, key=lambda word: word[0])
    )
    initials = "".join(sorted({word[0] for word in words}))
    return regex(rf"\b(?=[{initials}])(?:{'|'.join(groups)})\b", re.IGNORECASE)


_TECHNOLOGY = _whole_words(TECHNOLOGIES)
_ADJECTIVE = _whole_words(ADJECTIVES)


def check_status_stated(subject: Subject) -> Iterator[Hit]:
    if subject.artifact.has_status:
        return
    root, front = subject.artifact.frontmatter(), subject.artifact.frontmatter_span
    status = root.get("status")
    insertable = status.key is None and root.span.start == front.start and not root.flow
    change = plan_edit(subject.artifact, insert_text(front.end, "status: draft\n"))
    fixes = (Fix("Add 'status: draft'", change),) if insertable else ()
    message = "The frontmatter has no status, so it is read as draft."
    yield Hit(message, status.key or subject.title, fixes)


def check_technology_names(subject: Subject) -> Iterator[Hit]:
    for section in (subject.requirements, subject.qualities):
        for name, span in _in_prose(subject, section, _TECHNOLOGY):
            yield Hit(
                f"{quote(name)} looks like a technology name. Say what is required, not how to build it.",
                span,
            )


def check_unmeasurable_qualities(subject: Subject) -> Iterator[Hit]:
    for adjective, span in _in_prose(subject, subject.qualities, _ADJECTIVE):
        yield Hit(f"{quote(adjective)} is not measurable. Use a number.", span)


def check_words_in_requirements(words: Sequence[str], advice: str) -> Test:
    pattern = _whole_words(words)

    def test(subject: Subject) -> Iterator[Hit]:
        for number in subject.requirements or ():
            for found in pattern.finditer(subject.lines[number]):
                yield Hit(f"{quote(found[0])} {advice}", subject.span(number, found.span()))

    return test


def check_filler_phrases(subject: Subject) -> Iterator[Hit]:
    for number, filler in _fillers(subject.text):
        places: list[tuple[int, int] | None] = [
            match.span() for match in re.finditer(re.escape(filler), subject.lines[number], re.IGNORECASE)
        ]
        for columns in places or [None]:
            yield Hit(
                f"{quote(filler)} is a filler phrase. Shorten or remove it.", subject.span(number, columns)
            )


def check_filler_density(subject: Subject) -> Iterator[Hit]:
    def is_dense(text: str) -> bool:
        count = len(_fillers(text))
        return count > 0 and count / len(subject.text.split()) > 0.05

    if is_dense(subject.text):
        message = "The text has more than one filler phrase per 20 words. Remove some of them."
        prose = subject.artifact.markdown.prose[subject.offset :]
        yield Hit(message, subject.title, false_alarm=not is_dense(prose))


def _in_prose(
    subject: Subject, section: range | None, pattern: re.Pattern[str]
) -> Iterator[tuple[str, Span]]:
    if not section:
        return
    for number, prose in zip(section, list_prose_lines(subject.joined(section)), strict=True):
        if first := pattern.search(prose):
            # Removing a comment shifts the columns, so search the original line.
            written = list(pattern.finditer(subject.lines[number]))
            yield from ((found[0], subject.span(number, found.span())) for found in written)
            if not written:
                yield first[0], subject.span(number)


@lru_cache(maxsize=1)  # two checks ask in turn
def _fillers(text: str) -> list[tuple[int, str]]:
    """Each filler phrase, with the number of its line."""
    lowered = text.lower()
    present = [filler for filler in FILLERS if filler in lowered]
    lines = enumerate(lowered.split("\n") if present else ())
    return [(number, filler) for number, line in lines for filler in present if filler in line]
