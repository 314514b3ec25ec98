"""Checks on how an artifact is worded: template leftovers, and words that say too little or too much."""

import re
from collections.abc import Iterable, Iterator

from forgeplan_lsp.engine.checks.subject import Hit, Subject, Test
from forgeplan_lsp.engine.checks.words import FILLERS, STUB_MARKERS, TECHNOLOGIES
from forgeplan_lsp.engine.files import Fix
from forgeplan_lsp.engine.markdown import prose_lines
from forgeplan_lsp.engine.text import Span, insertion, quote


def _whole_words(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", re.IGNORECASE)


_TECHNOLOGY = _whole_words(TECHNOLOGIES)
_REMINDER = _whole_words(("TODO", "FIXME", "XXX"))
_TEMPLATE_SLOT = re.compile(r"\{(?<!\{\{)[A-Za-z_][A-Za-z0-9_ -]*+\}(?!\})")


def status_stated(subject: Subject) -> Hit | None:
    status = subject.frontmatter.get("status")
    if status.scalar or isinstance(status.value, list | dict):
        return None
    front = subject.artifact.frontmatter_span
    insertable = (
        status.key is None and subject.frontmatter.span.start == front.start and not subject.frontmatter.flow
    )
    fixes = (Fix("Add 'status: draft'", (insertion(front.end, "status: draft\n"),)),) if insertable else ()
    return Hit(
        "The frontmatter has no status, so it is read as draft.",
        status.key or subject.artifact.id_span,
        fixes,
    )


def placeholders(subject: Subject) -> Hit | None:
    lowered = subject.text.lower()
    if not any(sign in lowered for sign in ("{{", "todo", "fixme", "xxx")):
        return None
    fenced = commented = False
    for number, line in enumerate(subject.trimmed):
        is_fence = line.startswith("```")
        fenced ^= is_fence
        if is_fence or fenced:
            continue
        if commented or line.startswith("<!--"):
            commented = "-->" not in line
            continue
        columns = _double_braces(subject.lines[number])
        if not columns and not line.startswith("//") and (found := _REMINDER.search(subject.lines[number])):
            columns = found.span()
        if columns:
            text = subject.lines[number][columns[0] : columns[1]]
            return Hit(
                f"Forgeplan takes {quote(text)} for an unfilled placeholder.", subject.span(number, columns)
            )
    return None


def stub_content(subject: Subject) -> Hit | None:
    signs = [(subject.text.find(marker), marker) for marker in STUB_MARKERS if marker in subject.text]
    if slot := _TEMPLATE_SLOT.search(subject.text):
        signs.append((slot.start(), slot[0]))
    if (line := _run_of_ellipses(subject)) is not None:
        signs.append((subject.span(line).start - subject.offset, "..."))
    if len(signs) < 3:
        return None
    start, first = min(signs)
    message = (
        f"This still reads like the template: {', '.join(quote(sign) for _, sign in sorted(signs)[:3])}."
    )
    return Hit(message, Span(subject.offset + start, subject.offset + start + len(first)))


def technology_names(subject: Subject) -> Hit | None:
    qualities = subject.section("Non-Functional Requirements", "NFR", "Quality Attributes")
    for section in filter(None, (subject.requirements, qualities)):
        for number, prose in zip(section, prose_lines(subject.joined(section)), strict=True):
            if found := _TECHNOLOGY.search(prose):
                line = subject.lines[number]
                place = found if len(line) == len(prose) else _whole_words([found[0]]).search(line)
                message = (
                    f"Forgeplan takes {quote(found[0])} for a technology. Requirements say what, not how."
                )
                return Hit(message, subject.match_span(number, place))
    return None


def words_in_requirements(words: Iterable[str], advice: str) -> Test:
    pattern = _whole_words(words)

    def test(subject: Subject) -> Hit | None:
        for number in subject.requirements or ():
            if found := pattern.search(subject.lines[number]):
                return Hit(f"{quote(found[0])} {advice}", subject.match_span(number, found))
        return None

    return test


def filler_phrases(subject: Subject) -> Hit | None:
    for number, filler in _fillers(subject):
        found = re.search(re.escape(filler), subject.lines[number], re.IGNORECASE)
        return Hit(f"{quote(filler)} is filler: say it more directly.", subject.match_span(number, found))
    return None


def filler_density(subject: Subject) -> Hit | None:
    count = sum(1 for _ in _fillers(subject))
    if count and count / len(subject.text.split()) > 0.05:
        return Hit("There is more than one filler phrase in every 20 words.", subject.title)
    return None


def _fillers(subject: Subject) -> Iterator[tuple[int, str]]:
    lowered = subject.text.lower()
    if present := [filler for filler in FILLERS if filler in lowered]:
        for number, line in enumerate(lowered.split("\n")):
            yield from ((number, filler) for filler in present if filler in line)


def _double_braces(line: str) -> tuple[int, int] | None:
    # The plain pattern for {{name}} is quadratic on a line of opening braces.
    for part in re.finditer(r"[^}]+", line) if "{{" in line else ():
        opening = line.find("{{", part.start(), part.end() - 1)
        if opening >= 0 and line.startswith("}}", part.end()):
            return opening, part.end() + 2
    return None


def _run_of_ellipses(subject: Subject) -> int | None:
    """The first line of three parts in a row that hold only `...`."""
    run: list[int] = []
    filled: list[int] = []
    for number, line in enumerate([*subject.lines, "## "]):
        if not line.startswith("## "):
            if line.strip():
                filled.append(number)
        elif filled:
            run = [*run, filled[0]] if len(filled) == 1 and subject.trimmed[filled[0]] == "..." else []
            filled = []
            if len(run) == 3:
                return run[0]
    return None
