"""Checks that goals, requirements and links account for one another."""

import re
from bisect import bisect_left
from functools import cache

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.checks.subject import Hit, Subject
from forgeplan_lsp.engine.files import once_per_file
from forgeplan_lsp.engine.graph import Graph
from forgeplan_lsp.engine.markdown import prose_lines
from forgeplan_lsp.engine.text import Span, clip, listing
from forgeplan_lsp.engine.vocabulary import possible_names

_REQUIREMENT_ID = re.compile(r"FR-[0-9]+")
_CHECKLIST_ITEM = re.compile(r"-\s++\[[ xX]\]\s++FR-[0-9]++:(.*)")
_CAPABILITY = re.compile(r"\w\s++can\s", re.IGNORECASE)
_FORMAT = "`- [ ] FR-001: <actor> can <capability>`"


def requirement_format(subject: Subject) -> Hit | None:
    section = subject.requirements
    if section is None:
        return None
    if not any(subject.trimmed[line].startswith(("- [", "* [", "- FR-")) for line in section):
        return Hit(
            f"Forgeplan expects requirements as a checklist: {_FORMAT}.", subject.heading_span(section)
        )
    for line in section:
        item = _CHECKLIST_ITEM.fullmatch(subject.trimmed[line])
        if item and not _CAPABILITY.search(item[1]):
            return Hit(
                f"Forgeplan expects a requirement to say who can do what: {_FORMAT}.", subject.span(line)
            )
    return None


def orphan_requirements(subject: Subject) -> Hit | None:
    section = subject.requirements
    if not section:
        return None
    elsewhere = sorted(set(_REQUIREMENT_ID.findall(subject.text.replace(subject.joined(section), ""))))
    orphans: dict[str, Span] = {}
    for line in section:
        for found in _REQUIREMENT_ID.finditer(subject.lines[line]):
            # FR-1 counts as mentioned by FR-10, which sorts right after it.
            index = bisect_left(elsewhere, found[0])
            if index == len(elsewhere) or not elsewhere[index].startswith(found[0]):
                orphans.setdefault(clip(found[0]), subject.match_span(line, found))
    if not orphans:
        return None
    message = f"Nothing outside the requirements, such as a criterion, refers to {listing(orphans)}."
    return Hit(message, next(iter(orphans.values())))


def orphan_goals(subject: Subject) -> Hit | None:
    goals = subject.section("Goals")
    if subject.requirements is None or goals is None:
        return None
    requirements = subject.joined(subject.requirements).lower()
    mentioned = cache(requirements.__contains__)
    for line in goals:
        if subject.trimmed[line].startswith(("- ", "* ", "1.")):
            for word in subject.lines[line].lstrip(" 0123456789-*.").split():
                if mentioned.cache_info().currsize > limits.GOAL_WORDS:
                    return None
                if len(word.encode()) > 3 and mentioned(word.lower()):
                    break
            else:
                return Hit("No requirement shares a word with this goal.", subject.span(line))
    return None


def links_drift(graph: Graph, artifact: Artifact) -> Hit | None:
    """The one check whose result hangs on other files."""
    named = _named_as_related(artifact)
    linked = {artifact.path, *graph.neighbours(artifact.path)} if named else set()
    unlinked: dict[str, Span] = {}
    for name, span in named:
        targets = graph.resolve(name)
        if targets and not any(target.path in linked for target in targets):
            unlinked.setdefault(targets[0].id, span)
    if not unlinked:
        return None
    message = f"No link joins this artifact to {listing(unlinked)}. Add to `links`, or drop the row."
    return Hit(message, next(iter(unlinked.values())))


@once_per_file
def _named_as_related(artifact: Artifact) -> list[tuple[str, Span]]:
    body = artifact.body
    if "related" not in body.lower():
        return []
    named: list[tuple[str, Span]] = []
    inside, offset = False, artifact.body_start
    for prose, line in zip(prose_lines(body), body.split("\n"), strict=True):
        trimmed = prose.strip()
        if trimmed.startswith("#"):
            if inside:
                break
            inside = trimmed.lstrip("#").strip().lower() in ("related", "related artifacts")
        elif inside and trimmed.startswith("|"):
            whole_line = Span(offset, offset + len(line))
            exact = len(prose) == len(line)
            named += [(name, span if exact else whole_line) for name, span in possible_names(prose, offset)]
        offset += len(line) + 1
    return named
