"""The state of each requirement of a decision."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import clip_around
from forgeplan_lsp.engine.requirements.citations import resolve_mentions
from forgeplan_lsp.engine.requirements.covers import find_invalid_cover_spans
from forgeplan_lsp.engine.requirements.ids import Key
from forgeplan_lsp.engine.requirements.mentions import Mention
from forgeplan_lsp.engine.requirements.statements import Requirement, find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.verification.failures import find_failing_checks, open_failure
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
        text, offset = self.pack.text, self.mention.span.start
        line = text.line_span(offset)
        return clip_around(text[line], offset - line.start, limits.REQUIREMENT_TEXT_CHARS)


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
    evidence: dict[Key, list[Evidence]] = {}
    for path in workspace.scorer.own(decision.path).evidence:
        for key, item in _read_pack(workspace, decision, workspace.graph[path]):
            evidence.setdefault(key, []).append(item)
    return evidence


def _read_pack(workspace: Workspace, decision: Artifact, pack: Artifact) -> Iterator[tuple[Key, Evidence]]:
    citations = resolve_mentions(workspace.graph, pack)
    if not citations:
        return
    relation = workspace.graph.evidence_relations(pack.path).get(decision.path)
    verdict = read_evidence_fields(pack).verdict_through(relation)
    states, text, seen = _judge_checks(workspace, pack, verdict), pack.text, set()
    # A pack with no result only says what will be measured.
    unchecked: RequirementState = "cited" if read_evidence_fields(pack).verdict else "open"
    invalid = find_invalid_cover_spans(workspace.graph, pack) if "checked" in states.values() else set()
    for citation in citations:
        target, mention = citation.target, citation.mention
        if target is None or target.decision.path != decision.path:
            continue
        key = target.requirement.key
        state = unchecked if mention.span in invalid else states.get(mention.check, unchecked)
        place = key, state, mention.check or text.line_of(mention.span.start)
        if place not in seen:
            seen.add(place)
            yield key, Evidence(pack, verdict, mention, state)


def _judge_checks(
    workspace: Workspace, pack: Artifact, verdict: str | None
) -> dict[Check | None, RequirementState]:
    """The checks that have a result. Those of a refuting pack are the ones that failed."""
    checks = [check for check in pack.checks if check.covers]
    if read_evidence_fields(pack).verdict == "refutes":
        return dict.fromkeys(checks, "failing")
    if open_failure(pack, workspace.now):
        return dict.fromkeys(find_failing_checks(pack, checks), "failing")
    return dict.fromkeys(checks, "checked") if verdict == "supports" and workspace.is_checked(pack) else {}
