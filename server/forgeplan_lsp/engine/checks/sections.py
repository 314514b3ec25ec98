"""Checks that a section exists, or says enough."""

import re
from collections.abc import Iterator, Mapping, Sequence

from forgeplan_lsp.engine.checks.body import headings_in, prose_lines
from forgeplan_lsp.engine.checks.subject import Hit, Subject, Test
from forgeplan_lsp.engine.formatting import plural, quote
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, editing
from forgeplan_lsp.engine.syntax.records import Fix
from forgeplan_lsp.engine.syntax.text import Edit, blank_line_before, insertion

_NO_SCENARIO = "This requirement has no `#### Scenario` that shows it at work."
# Forgeplan asks only how a heading starts. People write these.
_USUAL_NAMES = {
    "API": "API Contracts",
    "Implementation": "Implementation Phases",
    "Options": "Options Considered",
    "Phase": "Phases",
    "Proposed": "Proposed Direction",
    "Related": "Related Artifacts",
    "Risk": "Risks",
    "Rollback": "Rollback Plan",
    "Target": "Target Audience",
}


def heading(*names: str) -> Test:
    def test(subject: Subject) -> Iterator[Hit]:
        if not subject.heading(names):
            usual = _USUAL_NAMES.get(names[0], names[0])
            others = f" (or {', '.join(names[1:])})" if names[1:] else ""
            yield _unseen(subject, names) or _lacking(
                subject, f"There is no '{usual}' section{others}.", [usual]
            )

    return test


def headings_for(key: str, table: Mapping[tuple[str, ...], tuple[str, ...]]) -> Test:
    def test(subject: Subject) -> Iterator[Hit]:
        value = subject.frontmatter.get(key).scalar.lower()
        wanted = next((names for values, names in table.items() if value in values), ())
        if missing := [name for name in wanted if not subject.heading([name])]:
            message = (
                f"`{key}: {value}` calls for sections that Forgeplan does not find: {', '.join(missing)}."
            )
            yield _lacking(subject, message, missing)

    return test


def problem_density(subject: Subject) -> Iterator[Hit]:
    names = ("Problem", "Motivation", "Problem Statement", "Background")
    sections = [section for section in map(subject.section, names) if section is not None]
    for section in sections:
        if words := len(subject.joined(section).split()):
            if words < 50:
                message = f"The problem is stated in {plural(words, 'word')}; it needs at least 50."
                yield Hit(message, subject.heading_span(section))
            return
    place = subject.heading_span(sections[0]) if sections else subject.title
    yield Hit("Forgeplan finds no problem statement. It needs 50 words under a 'Problem' heading.", place)


def success_metrics(subject: Subject) -> Iterator[Hit]:
    names = ("Success Metrics", "Success Criteria")
    section = subject.section(*names)
    if section is None:
        message = "There is no 'Success Metrics' section with a number to reach."
        unseen = _unseen(subject, names)
        yield unseen._replace(fixes=()) if unseen else _lacking(subject, message, names[:1])
    elif not re.search(r"[0-9%]|[<>] ", subject.joined(section)):
        yield Hit("Nothing here can be measured: give a number to reach.", subject.heading_span(section))


def requirements_have_scenarios(subject: Subject) -> Iterator[Hit]:
    unmet = None
    for line, level, text in headings_in(prose.strip() for prose in prose_lines(subject.text)):
        if level <= 3:
            if unmet is not None:
                yield Hit(_NO_SCENARIO, subject.span(unmet))
            unmet = line if level == 3 and text.startswith("requirement") else None
        elif level == 4 and text.startswith("scenario"):
            unmet = None
    if unmet is not None:
        yield Hit(_NO_SCENARIO, subject.span(unmet))


def appending(artifact: Artifact, markdown: str) -> Change:
    end = artifact.markdown.content_end
    return editing(artifact, insertion(end, blank_line_before(artifact.text.value, end) + markdown))


def adding_sections(artifact: Artifact, names: Sequence[str]) -> Change:
    return appending(artifact, "\n".join(f"## {name}\n" for name in names))


def _lacking(subject: Subject, message: str, names: Sequence[str]) -> Hit:
    title = f"Add the section{'s' if names[1:] else ''} {', '.join(map(quote, names))}"
    return Hit(
        message, subject.title, (Fix(title, adding_sections(subject.artifact, names)),), lacks=tuple(names)
    )


def _unseen(subject: Subject, names: Sequence[str]) -> Hit | None:
    """A section that a reader sees and Forgeplan does not."""
    # Whole words only: `## 2. Framework` is not a hidden `FR`.
    patterns = {
        name: re.compile(re.sub("[ -]", "[ _-]?", name) + r"(?=s?\b)", re.IGNORECASE) for name in names
    }
    for line, title, span in subject.apparent_headings:
        for name, pattern in patterns.items():
            if found := pattern.match(title):
                written = subject.trimmed[line]
                prefix = "" if written.startswith("#") else "## "
                message = (
                    f"Forgeplan does not see {quote(written)} as the '{name}' section: "
                    "it needs a # heading that starts with that name."
                )
                mended = name + title[found.end() :]
                change = editing(subject.artifact, Edit(span, prefix + mended))
                return Hit(message, subject.span(line), (Fix(f"Change to {quote(mended)}", change),))
    return None
