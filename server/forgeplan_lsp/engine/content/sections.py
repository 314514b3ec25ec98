"""Checks that a section exists and has enough content."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from forgeplan_lsp.engine.content.body import find_headings, list_prose_lines
from forgeplan_lsp.engine.content.subject import Hit, Subject, Test
from forgeplan_lsp.engine.formatting import plural, quote
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, plan_edit
from forgeplan_lsp.engine.syntax.records import Fix
from forgeplan_lsp.engine.syntax.text import Edit, blank_line_before, insert_text

_NO_SCENARIO = "This requirement has no scenario. Add a `#### Scenario` section with an example."
# Forgeplan checks only the start of a heading. Messages and fixes use these common full names.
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
    """Make a test that requires a section with one of these names."""

    def test(subject: Subject) -> Iterator[Hit]:
        if not subject.heading(names):
            usual = _USUAL_NAMES.get(names[0], names[0])
            others = f" (or {', '.join(names[1:])})" if names[1:] else ""
            yield _unrecognized(subject, names) or _missing_sections(
                subject, f"Missing section '{usual}'{others}.", [usual]
            )

    return test


def headings_for(
    key: Literal["domain", "project_type"], table: Mapping[tuple[str, ...], tuple[str, ...]]
) -> Test:
    """Make a test that requires the sections that `table` lists for the value of a frontmatter key."""

    def test(subject: Subject) -> Iterator[Hit]:
        value = getattr(subject.artifact, key)
        required = next((names for values, names in table.items() if value in values), ())
        if missing := [name for name in required if not subject.heading([name])]:
            message = f"`{key}: {value}` requires sections that are missing: {', '.join(missing)}."
            yield _missing_sections(subject, message, missing)

    return test


def check_problem_density(subject: Subject) -> Iterator[Hit]:
    names = ("Problem", "Motivation", "Problem Statement", "Background")
    sections = [section for section in map(subject.section, names) if section is not None]
    for section in sections:
        if words := len(subject.joined(section).split()):
            if words < 50:
                message = f"The problem statement has {plural(words, 'word')}. Write at least 50 words."
                yield Hit(message, subject.heading_span(section))
            return
    if sections:
        yield Hit(
            "The problem statement is empty. Write at least 50 words.", subject.heading_span(sections[0])
        )
    else:
        message = "The problem statement is missing. Write at least 50 words under a 'Problem' heading."
        yield Hit(message, subject.title)


def check_success_metrics(subject: Subject) -> Iterator[Hit]:
    names = ("Success Metrics", "Success Criteria")
    section = subject.section(*names)
    if section is None:
        message = "Missing section 'Success Metrics'. Add it, with a numeric target."
        unrecognized = _unrecognized(subject, names)
        yield (
            unrecognized._replace(fixes=())
            if unrecognized
            else _missing_sections(subject, message, names[:1])
        )
    elif not re.search(r"[0-9%]|[<>] ", subject.joined(section)):
        yield Hit("This section has no measurable target. Add a number.", subject.heading_span(section))


def check_scenarios(subject: Subject) -> Iterator[Hit]:
    unmet = None
    for line, level, text in find_headings(list_prose_lines(subject.text)):
        if not subject.is_heading(line):
            continue
        if level <= 3:
            if unmet is not None:
                yield Hit(_NO_SCENARIO, subject.span(unmet))
            unmet = line if level == 3 and text.startswith("requirement") else None
        elif level == 4 and text.startswith("scenario"):
            unmet = None
    if unmet is not None:
        yield Hit(_NO_SCENARIO, subject.span(unmet))


def plan_append(artifact: Artifact, markdown: str) -> Change:
    end = artifact.markdown.content_end
    return plan_edit(artifact, insert_text(end, blank_line_before(artifact.text.value, end) + markdown))


def plan_add_sections(artifact: Artifact, names: Sequence[str]) -> Change:
    return plan_append(artifact, "\n".join(f"## {name}\n" for name in names))


def _missing_sections(subject: Subject, message: str, names: Sequence[str]) -> Hit:
    title = f"Add the section{'s' if names[1:] else ''} {', '.join(map(quote, names))}"
    return Hit(
        message,
        subject.title,
        (Fix(title, plan_add_sections(subject.artifact, names)),),
        missing_sections=tuple(names),
    )


def _unrecognized(subject: Subject, names: Sequence[str]) -> Hit | None:
    """Report a section that exists, but whose heading Forgeplan does not recognize."""
    for line, title, span in subject.apparent_headings:
        for name in names:
            found = _name_at_start(name, title)
            if found and subject.artifact.markdown.kind_at(span.start) == "prose":
                written = subject.trimmed[line]
                prefix = "" if written.startswith("#") else "## "
                message = (
                    f"Forgeplan does not recognize {quote(written)} as the '{name}' section. "
                    "Use a # heading that starts with that name."
                )
                corrected = name + title[found.end() :]
                change = plan_edit(subject.artifact, Edit(span, prefix + corrected))
                return Hit(message, subject.span(line), (Fix(f"Change to {quote(corrected)}", change),))
    return None


def _name_at_start(name: str, title: str) -> re.Match[str] | None:
    """Matches whole words only, so that `## 2. Framework` is not taken for `FR`."""
    if title[:2].lower() != name[:2].lower():
        return None  # saves compiling a pattern for every name
    return re.match(re.sub("[ -]", "[ _-]?", name) + r"(?=s?\b)", title, re.IGNORECASE)
