"""The hover on a requirement's id, in its decision or in a pack."""

from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.requirements.citations import Target
from forgeplan_lsp.engine.requirements.coverage import Coverage, RequirementState, compute_coverage
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import describe_pack
from forgeplan_lsp.features.advice.offers import make_evidence_call
from forgeplan_lsp.features.requirements.actions import list_qualified_names
from forgeplan_lsp.features.requirements.places import RequirementAtCursor, find_requirement_at
from forgeplan_lsp.operations.markup import Markup

_MOST_SHOWN = 8
_MEANINGS: dict[RequirementState, str] = {
    "failing": "A check that covers it has failed.",
    "checked": "A check that covers it has passed.",
    "cited": "Evidence mentions it, but a mention is not proof.",
    "open": "No evidence with a result mentions it.",
}


def build_requirement_hover(
    workspace: Workspace, file: File, offset: int, markup: Markup
) -> tuple[str, Span] | None:
    found = find_requirement_at(workspace, file, offset)
    if found is None:
        return None
    if found.citations:
        return markup.paragraphs(*_describe_mention(workspace, file, found, markup)), found.span
    [(decision, requirement)] = found.targets
    coverage = next(item for item in compute_coverage(workspace, decision) if item.requirement == requirement)
    return describe_coverage(workspace, decision, coverage, markup), found.span


def describe_coverage(workspace: Workspace, decision: Artifact, coverage: Coverage, markup: Markup) -> str:
    name, state = coverage.requirement.id, coverage.state
    parts = [f"{markup.bold(f'{name} is {state}.')} {markup.text(_MEANINGS[state])}"]
    relations = workspace.graph.evidence_relations(decision.path)
    quotes: dict[Artifact, list[str]] = {}
    for item in coverage.evidence[:_MOST_SHOWN]:
        line = markup.link(f"Line {item.line}", item.pack, item.mention.span)
        quotes.setdefault(item.pack, []).append(f"{line}: {markup.text(f'“{item.quote}”')}")
    for pack, lines in quotes.items():
        result = describe_pack(workspace, pack, relations.get(pack.path))
        parts.append(markup.lines(markup.text(f"{pack.id} ({result})"), *lines))
    parts.append(_count_rest(len(coverage.evidence), "mention", markup))
    if state == "open" and not decision.retired:
        parts.append(markup.action(f"Add evidence for {name}", make_evidence_call(decision, name)) or "")
    return markup.paragraphs(*parts)


def _describe_mention(
    workspace: Workspace, pack: File, found: RequirementAtCursor, markup: Markup
) -> Iterator[str]:
    if any(citation.outcome == "ambiguous" for citation in found.citations):
        yield f"{markup.bold('Ambiguous.')} {markup.text(_advise_qualifying(workspace, pack, found))}"
    shown = found.targets[:_MOST_SHOWN]
    yield from (_format_target(target, markup) for target in shown)
    yield _count_rest(len(found.targets), "requirement", markup)
    resolved = (citation.target.decision for citation in found.citations if citation.target)
    for decision in dict.fromkeys(resolved):
        if pack.path not in workspace.scorer.own(decision.path).evidence:
            yield markup.text(f"This pack does not count as evidence for {decision.id}.")


def _advise_qualifying(workspace: Workspace, pack: File, found: RequirementAtCursor) -> str:
    why = "It is unclear which decision this refers to, so it counts for none."
    if names := list_qualified_names(workspace, pack, found.citations)[:_MOST_SHOWN]:
        return f"{why} Use the quick fix to write {' or '.join(names)}."
    return f"{why} Write the id in full, after the id of exactly one decision."


def _format_target(target: Target, markup: Markup) -> str:
    decision, requirement = target
    link = markup.link(f"{decision.id} {requirement.id}", decision, requirement.span)
    return f"{link} {markup.text(requirement.text)}".rstrip()


def _count_rest(total: int, noun: str, markup: Markup) -> str:
    return markup.text(f"And {plural(total - _MOST_SHOWN, f'more {noun}')}.") if total > _MOST_SHOWN else ""
