"""The gate rules about scores: verdict-moved, unearned-lift, trust-lost and new policy violations."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from forgeplan_lsp.advice.explanations import limit_sentence
from forgeplan_lsp.advice.moves import standing
from forgeplan_lsp.advice.plans import RANKS
from forgeplan_lsp.diagnostics.gate_codes import MOVED, TRUST_LOST, UNEARNED_LIFT
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.policies import breaches
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.comparison import Comparison, Shift
from forgeplan_lsp.gate.differences import Difference
from forgeplan_lsp.gate.findings import Finding, cause_words, shift_words
from forgeplan_lsp.gate.lift_rules import LiftRules
from forgeplan_lsp.gate.waivers import Waiver

_NO_RESULT = "Bring the evidence that is now missing, or undo the edit."
_NEW_BREACH = "The violation is new."


class TrustRules:
    def __init__(self, comparison: Comparison, waivers: Sequence[Waiver]) -> None:
        self._comparison = comparison
        self._waivers = [it for it in waivers if it.reason]
        self._reasonless = [it for it in waivers if not it.reason]
        self._lift_rules = LiftRules(comparison)

    def findings(self) -> Job[list[Finding]]:
        reached, found = self._comparison.reached(), []
        earlier_of = self._comparison.sides.earlier_of
        live = (it for it in reached if not (it.retired and earlier_of.get(it, it).retired))
        for shift in (yield from self._comparison.shifts(live)):
            yield
            found += [self._move(shift), *self._unearned_lift(shift), *self._trust_lost(shift)]
        for artifact in reached if self._comparison.after.config.policies else ():
            yield
            found += self._new_breaches(artifact)
        return [self._noting_idle_trailer(finding) for finding in found]

    def _noting_idle_trailer(self, finding: Finding) -> Finding:
        files = [file for edit in finding.causes for file in (edit.before, edit.after)]
        idle = next((it for it in self._reasonless if any(map(it.names, files))), None)
        if idle is None or not finding.blocks:
            return finding
        return finding._replace(objection=f"{finding.objection} The trailer for {idle.name} gives no reason.")

    def _move(self, shift: Shift) -> Finding:
        artifact = shift.artifact
        message = f"{artifact.id}: {shift_words(shift)}."
        message += f" Changed: {cause_words(shift.causes)}." if shift.causes else ""
        message += "" if artifact.retired else f" {limit_sentence(self._comparison.after, artifact)}"
        return Finding(MOVED, artifact, artifact.id_span, message, shift.causes, shift)

    def _unearned_lift(self, shift: Shift) -> Iterator[Finding]:
        if _rise(shift) <= 0:
            return
        edits = self._comparison.bearing_on(shift.artifact)
        objections = {edit: self._lift_rules.objection(edit, shift.artifact) or "" for edit in edits}
        causes, waiver = self._blamed([edit for edit in edits if objections[edit]], partial(_is_lower, shift))
        if causes:
            headline = "rose, and no new result earned it"
            yield _on_shift(UNEARNED_LIFT, headline, shift, causes, objections[causes[0]], waiver)

    def _trust_lost(self, shift: Shift) -> Iterator[Finding]:
        artifact = shift.artifact
        is_relied_on = artifact.status == "active" and shift.earlier.status != "draft"
        if _rise(shift) >= 0 or not is_relied_on or artifact.is_evidence:
            return
        causes, waiver = self._blamed(self._not_news(artifact), partial(_is_higher, shift))
        if causes:
            yield _on_shift(
                TRUST_LOST, "fell, and no new result explains it", shift, causes, _NO_RESULT, waiver
            )

    def _new_breaches(self, artifact: Artifact) -> Iterator[Finding]:
        comparison = self._comparison
        for name, breach in breaches(comparison.after, artifact).items():
            is_kept = partial(_keeps_policy, name, artifact.path)
            if not is_kept(comparison.earlier):
                continue
            edits = self._not_news(artifact)
            if artifact not in comparison.sides.earlier_of:
                edits = [edit for edit in comparison.bearing_on(artifact) if edit.after is artifact]
            causes, waiver = self._blamed(edits, is_kept)
            waiver = waiver or next((it for it in self._waivers if it.names(artifact)), None)
            objection = _NEW_BREACH if causes else ""
            yield Finding(name, artifact, artifact.id_span, breach.message, causes, None, objection, waiver)

    def _not_news(self, artifact: Artifact) -> list[Difference]:
        return [edit for edit in self._comparison.bearing_on(artifact) if not self._lift_rules.is_news(edit)]

    def _blamed(
        self, suspects: list[Difference], tells: Callable[[Workspace], bool]
    ) -> tuple[tuple[Difference, ...], Waiver | None]:
        """The causes among them, and a waiver if what is not waived would have passed."""
        comparison = self._comparison
        if not suspects or not tells(comparison.without(suspects)):
            return (), None
        waivers = {edit: self._waiver_of(edit) for edit in suspects}
        causes = comparison.causes(suspects, tells)
        waiver = next(filter(None, map(waivers.get, causes)), None)
        # A new file does nothing without the link to it, so to accept that link is enough.
        unwaived = [edit for edit in suspects if not waivers[edit] and not _is_linked_target(edit, causes)]
        if waiver and unwaived and tells(comparison.without(unwaived)):
            return comparison.causes(unwaived, tells), None
        return causes, waiver

    def _waiver_of(self, edit: Difference) -> Waiver | None:
        return next((it for it in self._waivers if it.names(edit.before) or it.names(edit.after)), None)


def _on_shift(
    code: str,
    headline: str,
    shift: Shift,
    causes: tuple[Difference, ...],
    objection: str,
    waiver: Waiver | None,
) -> Finding:
    artifact = shift.artifact
    message = f"{artifact.id} {headline}: {shift_words(shift)}. Changed: {cause_words(causes)}."
    return Finding(code, artifact, artifact.id_span, message, causes, shift, objection, waiver)


def _is_linked_target(edit: Difference, causes: Sequence[Difference]) -> bool:
    names = edit.after.names if edit.aspect == "added" and isinstance(edit.after, Artifact) else ()
    return any(cause.link and cause.link.key in names for cause in causes)


def _rise(shift: Shift) -> int:
    if shift.earlier.retired or shift.artifact.retired or not shift.earlier.owes_evidence:
        return 0
    return RANKS[shift.after.bucket] - RANKS[shift.before.bucket]


def _rise_from(trial: Workspace, shift: Shift) -> int:
    return _rise(shift._replace(before=standing(trial, trial.graph[shift.artifact.path])))


def _is_lower(shift: Shift, trial: Workspace) -> bool:
    return _rise_from(trial, shift) > 0


def _is_higher(shift: Shift, trial: Workspace) -> bool:
    return _rise_from(trial, shift) < 0


def _keeps_policy(name: str, path: str, trial: Workspace) -> bool:
    return path not in trial.graph.artifacts or name not in breaches(trial, trial.graph[path])
