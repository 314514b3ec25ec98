"""The gate rules about scores: verdict-moved, unearned-lift, trust-lost and new policy violations."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from forgeplan_lsp.advice.explanations import limit_sentence
from forgeplan_lsp.advice.moves import rating_of
from forgeplan_lsp.advice.plans import RANKS
from forgeplan_lsp.diagnostics.gate_codes import MOVED, TRUST_LOST, UNEARNED_LIFT
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.policies import violations_of
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.comparison import Comparison, ScoreChange
from forgeplan_lsp.gate.differences import Difference
from forgeplan_lsp.gate.findings import Finding, describe_causes, describe_score_change
from forgeplan_lsp.gate.lift_rules import LiftRules
from forgeplan_lsp.gate.waivers import Waiver

_NO_RESULT = "Add the missing evidence, or undo the edit."
_NEW_VIOLATION = "The violation is new."


class TrustRules:
    def __init__(self, comparison: Comparison, waivers: Sequence[Waiver]) -> None:
        self._comparison = comparison
        self._waivers = [waiver for waiver in waivers if waiver.reason]
        self._without_reason = [waiver for waiver in waivers if not waiver.reason]
        self._lift_rules = LiftRules(comparison)

    def findings(self) -> Job[list[Finding]]:
        affected, found = self._comparison.affected(), []
        earlier_of = self._comparison.sides.earlier_of
        current = (
            artifact
            for artifact in affected
            if not (artifact.retired and earlier_of.get(artifact, artifact).retired)
        )
        for score_change in (yield from self._comparison.score_changes(current)):
            yield
            found += [
                self._verdict_moved(score_change),
                *self._unearned_lift(score_change),
                *self._trust_lost(score_change),
            ]
        for artifact in affected if self._comparison.after.config.policies else ():
            yield
            found += self._new_violations(artifact)
        return [self._noting_missing_reason(finding) for finding in found]

    def _noting_missing_reason(self, finding: Finding) -> Finding:
        files = [file for difference in finding.causes for file in (difference.before, difference.after)]
        incomplete = next((waiver for waiver in self._without_reason if any(map(waiver.names, files))), None)
        if incomplete is None or not finding.blocks:
            return finding
        return finding._replace(
            objection=f"{finding.objection} The trailer for {incomplete.name} has no reason."
        )

    def _verdict_moved(self, score_change: ScoreChange) -> Finding:
        artifact = score_change.artifact
        message = f"{artifact.id}: {describe_score_change(score_change)}."
        message += f" Cause: {describe_causes(score_change.causes)}." if score_change.causes else ""
        message += "" if artifact.retired else f" {limit_sentence(self._comparison.after, artifact)}"
        return Finding(MOVED, artifact, artifact.id_span, message, score_change.causes, score_change)

    def _unearned_lift(self, score_change: ScoreChange) -> Iterator[Finding]:
        if _rise(score_change) <= 0:
            return
        differences = self._comparison.differences_affecting(score_change.artifact)
        objections = {
            difference: self._lift_rules.objection(difference, score_change.artifact) or ""
            for difference in differences
        }
        causes, waiver = self._causes_and_waiver(
            [difference for difference in differences if objections[difference]],
            partial(_is_lower, score_change),
        )
        if causes:
            headline = "rose without a new result"
            yield _score_finding(UNEARNED_LIFT, headline, score_change, causes, objections[causes[0]], waiver)

    def _trust_lost(self, score_change: ScoreChange) -> Iterator[Finding]:
        artifact = score_change.artifact
        is_relied_on = artifact.status == "active" and score_change.earlier.status != "draft"
        if _rise(score_change) >= 0 or not is_relied_on or artifact.is_evidence:
            return
        causes, waiver = self._causes_and_waiver(
            self._other_than_results(artifact), partial(_is_higher, score_change)
        )
        if causes:
            yield _score_finding(
                TRUST_LOST, "fell without a new result", score_change, causes, _NO_RESULT, waiver
            )

    def _new_violations(self, artifact: Artifact) -> Iterator[Finding]:
        comparison = self._comparison
        for name, violation in violations_of(comparison.after, artifact).items():
            is_kept = partial(_keeps_policy, name, artifact.path)
            if not is_kept(comparison.earlier):
                continue
            differences = self._other_than_results(artifact)
            if artifact not in comparison.sides.earlier_of:
                differences = [
                    difference
                    for difference in comparison.differences_affecting(artifact)
                    if difference.after is artifact
                ]
            causes, waiver = self._causes_and_waiver(differences, is_kept)
            waiver = waiver or next((waiver for waiver in self._waivers if waiver.names(artifact)), None)
            objection = _NEW_VIOLATION if causes else ""
            yield Finding(
                name, artifact, artifact.id_span, violation.message, causes, None, objection, waiver
            )

    def _other_than_results(self, artifact: Artifact) -> list[Difference]:
        return [
            difference
            for difference in self._comparison.differences_affecting(artifact)
            if not self._lift_rules.is_new_result(difference)
        ]

    def _causes_and_waiver(
        self, suspects: list[Difference], is_undone: Callable[[Workspace], bool]
    ) -> tuple[tuple[Difference, ...], Waiver | None]:
        """Returns the causes among the suspects, and a waiver if the causes that are not waived pass."""
        comparison = self._comparison
        if not suspects or not is_undone(comparison.without(suspects)):
            return (), None
        waivers = {difference: self._waiver_of(difference) for difference in suspects}
        causes = comparison.causes(suspects, is_undone)
        waiver = next(filter(None, map(waivers.get, causes)), None)
        # A new file has no effect without the link to it, so a waiver for that link is enough.
        unwaived = [
            difference
            for difference in suspects
            if not waivers[difference] and not _is_linked_target(difference, causes)
        ]
        if waiver and unwaived and is_undone(comparison.without(unwaived)):
            return comparison.causes(unwaived, is_undone), None
        return causes, waiver

    def _waiver_of(self, difference: Difference) -> Waiver | None:
        return next(
            (
                waiver
                for waiver in self._waivers
                if waiver.names(difference.before) or waiver.names(difference.after)
            ),
            None,
        )


def _score_finding(
    code: str,
    headline: str,
    score_change: ScoreChange,
    causes: tuple[Difference, ...],
    objection: str,
    waiver: Waiver | None,
) -> Finding:
    artifact = score_change.artifact
    message = (
        f"{artifact.id} {headline}: {describe_score_change(score_change)}. Cause: {describe_causes(causes)}."
    )
    return Finding(code, artifact, artifact.id_span, message, causes, score_change, objection, waiver)


def _is_linked_target(difference: Difference, causes: Sequence[Difference]) -> bool:
    names = (
        difference.after.names
        if difference.aspect == "added" and isinstance(difference.after, Artifact)
        else ()
    )
    return any(cause.link and cause.link.key in names for cause in causes)


def _rise(score_change: ScoreChange) -> int:
    if (
        score_change.earlier.retired
        or score_change.artifact.retired
        or not score_change.earlier.needs_evidence
    ):
        return 0
    return RANKS[score_change.after.bucket] - RANKS[score_change.before.bucket]


def _rise_from(trial: Workspace, score_change: ScoreChange) -> int:
    return _rise(score_change._replace(before=rating_of(trial, trial.graph[score_change.artifact.path])))


def _is_lower(score_change: ScoreChange, trial: Workspace) -> bool:
    return _rise_from(trial, score_change) > 0


def _is_higher(score_change: ScoreChange, trial: Workspace) -> bool:
    return _rise_from(trial, score_change) < 0


def _keeps_policy(name: str, path: str, trial: Workspace) -> bool:
    return path not in trial.graph.artifacts or name not in violations_of(trial, trial.graph[path])
