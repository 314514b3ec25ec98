"""Checks that goals, requirements and links are consistent with each other."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.content.body import (
    BodyLines,
    find_headings,
    list_lines_outside_blocks,
    strip_inline_code,
)
from forgeplan_lsp.engine.content.subject import Hit, Subject
from forgeplan_lsp.engine.formatting import clip, listing
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact, is_prose_at
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import possible_names
from forgeplan_lsp.engine.workspace import Workspace

_REQUIREMENT_ID = regex(r"FR-[0-9]+")
_CHECKLIST_ITEM = regex(r"-\s++\[[ xX]\]\s++FR-[0-9]++:(.*)")
_CAPABILITY = regex(r"\w\s++can\s", re.IGNORECASE)
_MAYBE_RELATED = regex(rb"#[^#\n]*(?i:related)")
_ORPHAN_GOAL = (
    "No requirement repeats a long word of this goal exactly, with any punctuation attached to it. "
    "Use the same words in a requirement, or remove the goal."
)
_FORMAT = "`- [ ] FR-001: <actor> can <capability>`"


def check_requirement_format(subject: Subject) -> Iterator[Hit]:
    section = subject.requirements
    if section is None:
        return
    if not any(subject.trimmed[line].startswith(("- [", "* [", "- FR-")) for line in section):
        yield Hit(f"Write the requirements as a checklist: {_FORMAT}.", subject.heading_span(section))
    for line in section:
        item = _CHECKLIST_ITEM.fullmatch(subject.trimmed[line])
        if item and not _CAPABILITY.search(item[1]):
            yield Hit(f"Write the requirement as who can do what: {_FORMAT}.", subject.span(line))


def check_orphan_requirements(subject: Subject) -> Iterator[Hit]:
    section = subject.requirements
    if not section:
        return
    elsewhere = sorted(set(_REQUIREMENT_ID.findall(subject.text.replace(subject.joined(section), ""))))
    orphans = []
    for line in section:
        for found in _REQUIREMENT_ID.finditer(subject.lines[line]):
            # As in Forgeplan, FR-10 counts as a mention of FR-1. It sorts directly after FR-1.
            index = bisect_left(elsewhere, found[0])
            if index == len(elsewhere) or not elsewhere[index].startswith(found[0]):
                orphans.append((clip(found[0]), subject.span(line, found.span())))
    message = "No other section mentions {}. Refer to each one, for example in the acceptance criteria."
    yield from _hit_listing(subject.artifact, orphans, message)


def check_orphan_goals(subject: Subject) -> Iterator[Hit]:
    goals = subject.section("Goals")
    if subject.requirements is None or goals is None:
        return
    requirements = subject.joined(subject.requirements).lower()
    mentioned = cache(requirements.__contains__)
    for line in goals:
        if subject.trimmed[line].startswith(("- ", "* ", "1.")):
            for word in subject.lines[line].lstrip(" 0123456789-*.").split():
                if mentioned.cache_info().currsize > limits.GOAL_WORDS:
                    return
                if len(word.encode()) > 3 and mentioned(word.lower()):
                    break
            else:
                yield Hit(_ORPHAN_GOAL, subject.span(line))


def check_links_drift(workspace: Workspace, artifact: Artifact) -> Iterator[Hit]:
    unlinked = [(target.id, span) for target, span in find_related_but_unlinked(workspace, artifact)]
    message = (
        "This table lists artifacts that are not linked: {}. Add a link or remove the row. "
        "A link to evidence or to a dependency can lower this artifact's score."
    )
    yield from _hit_listing(artifact, unlinked, message)


def find_related_but_unlinked(workspace: Workspace, artifact: Artifact) -> Iterator[tuple[Artifact, Span]]:
    graph, named = workspace.graph, _listed_as_related(artifact)
    linked = {artifact.path, *graph.neighbours(artifact.path)} if named else set()
    for name, span in named:
        targets = graph.resolve(name)
        if targets and not any(target.path in linked for target in targets):
            yield targets[0], span


def _hit_listing(artifact: Artifact, named: list[tuple[str, Span]], message: str) -> Iterator[Hit]:
    """Yield one hit that lists the names. Names in code and comments are used only if there are no others."""
    in_prose = [(name, span) for name, span in named if is_prose_at(artifact, span.start)]
    if listed := in_prose or named:
        yield Hit(message.format(listing(dict(listed))), listed[0][1])


@once_per_file
def _listed_as_related(artifact: Artifact) -> list[tuple[str, Span]]:
    raw = artifact.raw
    heading = _MAYBE_RELATED.search(raw)
    if heading is None or raw.find(b"|", heading.end()) < 0:
        return []
    body = BodyLines(artifact.body, artifact.body_start)
    kept = list_lines_outside_blocks(body.text)
    named: list[tuple[str, Span]] = []
    for number in _find_related_section(kept):
        prose = strip_inline_code(kept[number])
        if prose.lstrip().startswith("|"):
            whole_line = body.span(number, (0, len(body.lines[number])))
            exact = len(prose) == len(body.lines[number])
            names = possible_names(prose, whole_line.start)
            named += [(name, span if exact else whole_line) for name, span in names]
    return named


def _find_related_section(lines: list[str]) -> range:
    """The lines up to the next heading, whatever its level."""
    headings = iter(find_headings([strip_inline_code(line) if "#" in line else "" for line in lines]))
    for heading in headings:
        if heading.text in ("related", "related artifacts"):
            return range(heading.line + 1, next((following.line for following in headings), len(lines)))
    return range(0)
