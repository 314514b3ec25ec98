"""The state of each requirement of a decision."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.requirements.citations import resolve_mentions
from forgeplan_lsp.engine.requirements.ids import Key
from forgeplan_lsp.engine.requirements.mentions import Mention
from forgeplan_lsp.engine.requirements.statements import Requirement, find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace

RequirementState = Literal["failing", "checked", "cited", "open"]
STATES: tuple[RequirementState, ...] = ("failing", "checked", "cited", "open")  # the first that applies wins


class RequirementCounts(TypedDict):
    failing: int
    checked: int
    cited: int
    open: int


class Evidence(NamedTuple):
    """One line of a pack that mentions or covers a requirement."""

    pack: Artifact
    verdict: str | None  # the pack's result for this decision
    mention: Mention
    state: RequirementState

    @property
    def line(self) -> int:
        return self.pack.text.line_of(self.mention.span.start) + 1

    @property
    def quote(self) -> str:
        """The line, or the check that covers the requirement."""
        if self.mention.check:
            return self.mention.check.label
        text, most = self.pack.text, limits.REQUIREMENT_TEXT_CHARS
        line = text.line_span(self.mention.span.start)
        start = max(line.start, min(self.mention.span.start - most // 2, line.end - most))
        end = min(line.end, start + most)
        return "…" * (start > line.start) + text[Span(start, end)].strip() + "…" * (end < line.end)


class Coverage(NamedTuple):
    requirement: Requirement
    state: RequirementState
    evidence: tuple[Evidence, ...]  # what decides the state comes first


def compute_coverage(workspace: Workspace, decision: Artifact) -> list[Coverage]:
    requirements = find_requirements(decision)
    evidence = _collect_evidence(workspace, decision) if requirements else {}
    coverage = []
    for key, requirement in requirements.items():
        found = sorted(evidence.get(key, ()), key=lambda item: STATES.index(item.state))
        coverage.append(Coverage(requirement, found[0].state if found else "open", tuple(found)))
    return coverage


def count_states(coverage: Iterable[Coverage]) -> RequirementCounts:
    counts = Counter(item.state for item in coverage)
    return RequirementCounts(
        failing=counts["failing"], checked=counts["checked"], cited=counts["cited"], open=counts["open"]
    )


def count_requirements(workspace: Workspace, decision: Artifact) -> RequirementCounts:
    return count_states(compute_coverage(workspace, decision))


def describe_counts(counts: RequirementCounts) -> str:
    """Such as `1 checked, 3 open`. Empty if there are no requirements."""
    return ", ".join(f"{counts[state]} {state}" for state in STATES if counts[state])


def _collect_evidence(workspace: Workspace, decision: Artifact) -> dict[Key, list[Evidence]]:
    graph = workspace.graph
    relations = graph.evidence_relations(decision.path)
    evidence: dict[Key, list[Evidence]] = {}
    for path in workspace.scorer.own(decision.path).evidence:
        pack, seen = graph[path], set()
        for citation in resolve_mentions(graph, pack):
            target, mention = citation.target, citation.mention
            if target is None or target.decision.path != decision.path:
                continue
            place = target.requirement.key, mention.check or pack.text.line_of(mention.span.start)
            if place not in seen:
                seen.add(place)
                verdict = read_evidence_fields(pack).verdict_through(relations.get(path))
                item = Evidence(pack, verdict, mention, _judge(workspace, pack, mention))
                evidence.setdefault(target.requirement.key, []).append(item)
    return evidence


def _judge(workspace: Workspace, pack: Artifact, mention: Mention) -> RequirementState:
    verdict = read_evidence_fields(pack).verdict
    if mention.check and (open_failure(pack, workspace.now) or verdict == "refutes"):
        return "failing"
    if verdict is None:
        return "open"  # the pack only says what will be measured
    return "checked" if mention.check and workspace.is_checked(pack) else "cited"
