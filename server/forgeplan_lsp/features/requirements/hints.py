"""The inlay hint at the end of each requirement's line."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.requirements.coverage import Coverage, compute_coverage
from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import list_result_parts
from forgeplan_lsp.features.requirements.hover import describe_coverage
from forgeplan_lsp.operations.markup import Markup

# VS Code cuts a line's hints after 43 characters.
_PACKS_NAMED, _RESULTS_NAMED = 2, 1


class RequirementHint(NamedTuple):
    offset: int
    label: str
    tooltip: str


def build_requirement_hints(
    workspace: Workspace, decision: Artifact, visible: Span, markup: Markup
) -> Iterator[RequirementHint]:
    """Yields none until the decision has evidence, since every hint would say the same."""
    if not find_requirements(decision) or not workspace.scorer.own(decision.path).evidence:
        return
    for coverage in compute_coverage(workspace, decision):
        line = coverage.requirement.line_span
        if line.touches(visible):
            label = printable(_label(workspace, decision, coverage))
            yield RequirementHint(line.end, label, describe_coverage(workspace, decision, coverage, markup))


def _label(workspace: Workspace, decision: Artifact, coverage: Coverage) -> str:
    deciding = list(dict.fromkeys(item.pack for item in coverage.evidence if item.state == coverage.state))
    if not deciding:
        return "no evidence"
    if coverage.state in ("checked", "failing"):
        return f"{coverage.state}: {listing((pack.id for pack in deciding), _PACKS_NAMED)}"
    relations = workspace.graph.evidence_relations(decision.path)
    # The weakest comes first, so that a short label never hides a result against the requirement.
    deciding.sort(key=lambda pack: workspace.pack_score(pack, relations.get(pack.path)))
    results = (
        f"{pack.id} ({list_result_parts(workspace, pack, relations.get(pack.path))[0]})" for pack in deciding
    )
    return f"{coverage.state}: {listing(results, _RESULTS_NAMED)}"
