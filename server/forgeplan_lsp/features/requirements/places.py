"""Finds the requirement at the cursor, and the packs' mentions of it."""

import re
from typing import NamedTuple

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.requirements.citations import Citation, Target, resolve_mentions
from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import mention_pattern
from forgeplan_lsp.engine.workspace import Workspace


class RequirementAtCursor(NamedTuple):
    span: Span
    targets: list[Target]  # several for a range, or for an ambiguous mention
    citations: list[Citation]  # none where the decision states it


def find_requirement_at(workspace: Workspace, file: File, offset: int) -> RequirementAtCursor | None:
    if not isinstance(file, Artifact):
        return None
    for requirement in find_requirements(file).values():
        if requirement.span.holds(offset):
            return RequirementAtCursor(requirement.span, [Target(file, requirement)], [])
    citations = [
        citation
        for citation in resolve_mentions(workspace.graph, file)
        if citation.candidates and citation.mention.span.holds(offset)
    ]
    if not citations:
        return None
    targets = [target for citation in citations for target in citation.candidates]
    return RequirementAtCursor(citations[0].mention.span, targets, citations)


def list_statements(targets: list[Target]) -> list[tuple[Artifact, Span]]:
    return [(decision, requirement.span) for decision, requirement in targets]


def find_citing_places(workspace: Workspace, targets: list[Target]) -> Job[list[tuple[Artifact, Span]]]:
    """Includes the packs that do not count for the decision, such as superseded ones."""
    graph = workspace.graph
    wanted = {(decision.path, requirement.key) for decision, requirement in targets}
    decisions = {target.decision for target in targets}
    linked = {path for decision in decisions for path in graph.neighbours(decision.path)}
    name = re.compile(b"|".join(mention_pattern(name) for decision in decisions for name in decision.names))
    places = []
    for pack in workspace.artifacts():
        yield
        if pack.is_evidence and (pack.path in linked or name.search(pack.raw.lower())):
            for citation in resolve_mentions(graph, pack):
                target = citation.target
                if target and (target.decision.path, target.requirement.key) in wanted:
                    places.append((pack, citation.mention.span))
    return list(dict.fromkeys(places))
