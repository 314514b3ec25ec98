"""Code lenses over titles and rules, and inlay hints beside link targets."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import RuleReport
from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.rules.facts import find_failed_evidence
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_title_span
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import describe_phase, suggest_phase
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import (
    describe_own_result,
    describe_verdict,
    explain_limit,
    summarize_pack,
)
from forgeplan_lsp.features.diagnostics.rules import describe_impact
from forgeplan_lsp.features.phase.action import make_advance_call
from forgeplan_lsp.features.verify.actions import verify_call
from forgeplan_lsp.features.verify.check_states import CheckStates
from forgeplan_lsp.features.verify.evidence_basis import classify_basis
from forgeplan_lsp.operations.markup import Call

SHOW_MESSAGE = "forgeplan.showMessage"
SHOW_TRUST_MAP = "forgeplan.ui.showTrustMap"
SHOW_REFERENCES = "forgeplan.ui.showReferences"


class Lens(NamedTuple):
    title: str
    span: Span
    call: Call
    client_command: str | None = None  # replaces `call` in an editor that has this command


class Hint(NamedTuple):
    offset: int
    label: str


def build_artifact_lenses(workspace: Workspace, artifact: Artifact, checks: CheckStates) -> Iterator[Lens]:
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None:
        return
    span, phase = find_title_span(artifact), workspace.state(artifact).shown_phase
    summary = _show_message(f"{describe_verdict(workspace, verdict)} {explain_limit(workspace, artifact)}")
    title = f"{verdict.bucket or 'No bucket'} · R_eff {exact(verdict.trust.r_eff)} · {describe_phase(phase)}"
    if artifact.is_evidence:
        title = f"{describe_own_result(workspace, artifact)} · {title}"
        summary = _show_message(summarize_pack(workspace, artifact))
    elif failed := find_failed_evidence(workspace, artifact):
        title += f" · {listing((pack.id for pack in failed), 2)} failed"
    yield Lens(title, span, summary, SHOW_TRUST_MAP)
    if artifact.checks and artifact.declared.key_span:
        state = f"{checks.summary(artifact)} · {classify_basis(workspace, artifact).label}"
        yield Lens(f"{state} · Verify", artifact.declared.key_span, verify_call(artifact))
    if warning := workspace.unreadable_warning:
        yield Lens("Scores may be wrong", span, _show_message(warning))
    if not workspace.why_no_advance(artifact) and (following := suggest_phase(phase)):
        yield Lens(f"Advance to {following}", span, make_advance_call(artifact, phase, following))


def build_rule_lenses(workspace: Workspace, report: RuleReport) -> Iterator[Lens]:
    def ids(paths: list[str]) -> str:
        known = workspace.graph.artifacts
        return listing((known[path].id for path in paths if path in known), 30) or "none"

    if report.moves is not None:
        yield Lens(
            describe_impact(report.moves),
            report.config.root.get("fpf").place,
            _show_message(describe_impact(report.moves)),
        )
    for rule in report.config.rules:
        if rule.source == "config":
            tally = report.counts.tallies[rule.name]
            title = (
                f"matches {plural(len(tally.wins) + len(tally.losses), 'artifact')} · wins {len(tally.wins)}"
            )
            summary = _show_message(
                f"{rule.name} wins for: {ids(tally.wins)}. Another rule wins for: {ids(tally.losses)}."
            )
            yield Lens(title, rule.span, summary, SHOW_REFERENCES)
    for policy in report.config.policies:
        violators = report.counts.matching(policy.name)
        summary = _show_message(f"{policy.name} is violated by: {ids(violators)}.")
        yield Lens(f"violated by {plural(len(violators), 'artifact')}", policy.span, summary, SHOW_REFERENCES)


def build_link_hints(workspace: Workspace, artifact: Artifact, visible: Span) -> Iterator[Hint]:
    for link in artifact.links:
        if link.span.touches(visible) and not workspace.config_error:
            targets = [] if workspace.graph.is_ambiguous(link.key) else workspace.graph.resolve(link.key)[:3]
            if labels := [_hint_label(workspace, target) for target in targets]:
                yield Hint(link.span.end, " / ".join(labels))


def _hint_label(workspace: Workspace, artifact: Artifact) -> str:
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None:
        return artifact.status
    if artifact.is_evidence:
        return describe_own_result(workspace, artifact)
    label = f"{verdict.bucket or 'R_eff'} {exact(verdict.trust.r_eff)}"
    return f"{label} · draft" if artifact.status == "draft" else label


def _show_message(message: str) -> Call:
    return Call(SHOW_MESSAGE, {"message": message})
