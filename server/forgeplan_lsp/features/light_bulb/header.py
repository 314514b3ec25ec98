"""The actions for an artifact as a whole. They are the same wherever the cursor is in its header."""

from collections.abc import Iterator
from itertools import islice

from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.advice.answers import is_weak
from forgeplan_lsp.features.advice.offers import SUCCESSORS_LABELLED, Offers
from forgeplan_lsp.features.advice.plans import find_first_step
from forgeplan_lsp.features.advice.steps import choose_follow_up_step, choose_step_for_pack
from forgeplan_lsp.features.reasoning.hypotheses import offer_hypotheses
from forgeplan_lsp.features.review.readiness import find_blockers
from forgeplan_lsp.operations.markup import Action


def offer_steps(offers: Offers, artifact: Artifact) -> Iterator[Action]:
    workspace = offers.workspace
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None:
        return
    steps = list(offer_hypotheses(verdict))
    if artifact.is_evidence and (step := choose_follow_up_step(workspace, artifact)):
        steps += offers.for_step(step.kind, step.target, step.facts)
    if artifact.is_evidence and is_weak(workspace, artifact):
        if (kind := choose_step_for_pack(workspace, artifact).kind) in ("refresh", "verify"):
            steps += islice(offers.for_step(kind, artifact, {}), 1)
        steps += islice(offers.for_step("supersede-evidence", artifact, {}), 2)
        steps += offers.evidence(artifact)
    elif artifact.needs_evidence and (step := find_first_step(workspace, verdict)):
        steps += islice(offers.for_step(step.kind, step.target, step.facts), 1)
    is_ready = verdict.bucket == "EXPLOIT" or not artifact.needs_evidence or artifact.is_evidence
    if is_ready and artifact.status != "active" and not find_blockers(workspace, artifact):
        steps += offers.activation(artifact)
    if not artifact.is_evidence:
        steps += offers.evidence(artifact)
    yield from {action.title: action for action in steps}.values()


def offer_first_successors(offers: Offers, artifact: Artifact) -> Iterator[Action]:
    """A pack's likely successors are already among its steps."""
    if not artifact.is_evidence:
        yield from islice(offers.successions(artifact), SUCCESSORS_LABELLED)
