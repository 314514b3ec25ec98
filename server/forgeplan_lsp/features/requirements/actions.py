"""Code actions: add evidence for an open requirement, and qualify an ambiguous mention."""

from collections.abc import Iterator
from itertools import islice

from forgeplan_lsp.engine.requirements.citations import Citation, resolve_mentions
from forgeplan_lsp.engine.requirements.coverage import compute_coverage
from forgeplan_lsp.engine.requirements.ids import ID
from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.offers import Offers
from forgeplan_lsp.features.authoring.links import target_name
from forgeplan_lsp.operations.markup import Action

_MOST_OFFERED = 6


def offer_requirement_actions(offers: Offers, file: File, cursor: int) -> Iterator[Action]:
    if not isinstance(file, Artifact):
        return
    line = file.text.line_span(cursor)
    if file.is_evidence:
        yield from islice(_offer_qualifying(offers.workspace, file, line, cursor), _MOST_OFFERED)
    elif not file.retired and any(line.holds(it.span.start) for it in find_requirements(file).values()):
        for requirement, state, _ in compute_coverage(offers.workspace, file):
            if state == "open" and line.holds(requirement.span.start):
                yield from offers.evidence(file, requirement.id)


def list_qualified_names(workspace: Workspace, pack: File, citations: list[Citation]) -> list[str]:
    """The ways to qualify one mention. There are none if a name in front of it would not settle it."""
    mention = citations[0].mention
    written = pack.text[mention.span]
    if mention.qualifiers or not ID.match(written):
        return []
    decisions = dict.fromkeys(target.decision for citation in citations for target in citation.candidates)
    names = (target_name(workspace, decision, must_be_unique=False) for decision in decisions)
    return [f"{name} {written}" for name in names if len(workspace.graph.resolve(name)) == 1]


def _offer_qualifying(workspace: Workspace, pack: Artifact, line: Span, cursor: int) -> Iterator[Action]:
    if not ID.search(pack.text[line]):
        return
    ambiguous: dict[Span, list[Citation]] = {}
    for citation in resolve_mentions(workspace.graph, pack):
        if citation.outcome == "ambiguous" and citation.mention.span.touches(line):
            ambiguous.setdefault(citation.mention.span, []).append(citation)
    under_cursor = [span for span in ambiguous if span.holds(cursor)]
    for span in under_cursor or ambiguous:
        for name in list_qualified_names(workspace, pack, ambiguous[span]):
            yield Action(f"Change to {name}", plan_edit(pack, Edit(span, name)))
