"""Finds the values of `covers` that name no requirement for which the pack is evidence."""

from collections.abc import Iterator

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import listing, quote
from forgeplan_lsp.engine.requirements.citations import Citation, Resolver
from forgeplan_lsp.engine.requirements.mentions import Mention, is_only_mentions, read_cover
from forgeplan_lsp.engine.score.graph import Graph
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.typed_values import INVALID


def find_cover_problems(graph: Graph, pack: Artifact) -> Iterator[Problem]:
    covers = [cover for check in pack.checks for cover in check.covers]
    if not covers:
        return
    resolver, budget = Resolver(graph, pack), limits.MENTIONED_REQUIREMENTS
    subjects = graph.evidence_relations(pack.path)
    for cover in covers:
        if not is_only_mentions(cover.text):
            message = (
                f"{quote(cover.text)} is not a requirement id. Use FR-001, PRD-018 FR-001 or FR-001..FR-005."
            )
            yield Problem(INVALID.name, message, cover.span)
            continue
        for mention in read_cover(cover):
            citations = list(resolver.resolve(mention))
            budget -= len(citations)
            if budget < 0:
                message = f"A pack can name at most {limits.MENTIONED_REQUIREMENTS:,} requirements. Split it."
                yield Problem(INVALID.name, message, mention.span)
                return
            targets = (citation.target for citation in citations)
            unlinked = [it.decision.id for it in targets if it and it.decision.path not in subjects]
            if mistake := _describe_mistake(mention, citations, unlinked):
                yield Problem(INVALID.name, f"{quote(pack.text[mention.span])} {mistake}", mention.span)


def find_invalid_cover_spans(graph: Graph, pack: Artifact) -> set[Span]:
    """The spans of the mentions under `covers` that are reported as invalid, alone or with their value."""
    marked = {problem.span for problem in find_cover_problems(graph, pack)}
    values = (cover for check in pack.checks for cover in check.covers if cover.span in marked)
    return marked | {mention.span for cover in values for mention in read_cover(cover)}


def _describe_mistake(mention: Mention, citations: list[Citation], unlinked: list[str]) -> str | None:
    defined = {candidate.requirement.key for citation in citations for candidate in citation.candidates}
    if not {mention.first, mention.last} <= defined:
        owner = listing(mention.qualifiers) or "a linked decision"
        fault = "has an end that is" if defined else "is"
        return f"{fault} not a requirement of {owner}. Correct the id, or add the requirement."
    for citation in citations:
        if citation.outcome == "ambiguous":
            names = [candidate.decision.handle for candidate in citation.candidates]
            return f"is ambiguous. Write the decision before it: {listing(names, separator=' or ')}."
    if unlinked:
        return f"belongs to {unlinked[0]}, but this pack is not its evidence. Add an `informs` link to it."
    return None
