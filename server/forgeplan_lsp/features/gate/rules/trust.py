"""The gate rules about scores: verdict-moved, unearned-lift, trust-lost and new policy violations.

`lifts.py` and `falls.py` judge single edits. This file undoes the edits that they suspect, to see
whether a bucket depends on them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.policies import find_violations
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import RANKS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import explain_limit_unless_obvious
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.diagnostics.gate_codes import MOVED, TRUST_LOST, UNEARNED_LIFT
from forgeplan_lsp.features.gate.baseline import Waiver
from forgeplan_lsp.features.gate.check_run import NO_CHECKS, CheckRun
from forgeplan_lsp.features.gate.compare.comparison import Comparison, ScoreChange
from forgeplan_lsp.features.gate.compare.differences import RESULT_FIELDS, Difference
from forgeplan_lsp.features.gate.findings import (
    Finding,
    describe_causes,
    describe_new_packs,
    describe_score_change,
)
from forgeplan_lsp.features.gate.rules.checks import CheckRules
from forgeplan_lsp.features.gate.rules.falls import find_fall_objection, find_penalty_warning, is_news
from forgeplan_lsp.features.gate.rules.lifts import LiftRule
from forgeplan_lsp.features.gate.rules.pack_results import PackResults, is_negative
from forgeplan_lsp.features.gate.rules.rewrites import find_decision_changes, find_record_changes

_OBJECTIONS_SHOWN = 3
_NEW_VIOLATION = "The violation is new. Make the artifact meet the policy, or undo the edit."


class TrustRules:
    def __init__(
        self,
        comparison: Comparison,
        waivers: Sequence[Waiver],
        commit_order: Mapping[str, int],
        checks: CheckRun = NO_CHECKS,
    ) -> None:
        self._comparison, self._checks = comparison, checks
        self._waivers = [waiver for waiver in waivers if waiver.reason]
        self._without_reason = [waiver for waiver in waivers if not waiver.reason]
        self._results = PackResults(comparison, commit_order, checks)
        self._lift_rule = LiftRule(comparison, self._results, checks)
        self._check_rules = CheckRules(comparison, checks, self._results)

    def findings(self, *, with_rewrites: bool = True) -> Job[list[Finding]]:
        """Rewritten text never blocks, and takes the longest to find."""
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
        for artifact in filter(self._had_no_bucket, affected):
            yield
            found += self._unearned_start(artifact)
        found += list(self._lost_results(found))
        found += list(self._prepared_lifts(found))
        if with_rewrites:
            found += list(self._rewrites(found))
        for finding in self._check_rules.findings():
            yield
            found.append(finding._replace(waiver=self._waiver_for_checks(finding)))
        for artifact in affected if self._comparison.after.config.policies else ():
            yield
            found += self._new_violations(artifact)
        return [self._noting_missing_reason(finding) for finding in found]

    def _rewrites(self, found: list[Finding]) -> Iterator[Finding]:
        yield from find_record_changes(self._comparison, self._results, found)
        for finding in find_decision_changes(self._comparison, self._results):
            yield finding._replace(waiver=self._waiver_of(finding.causes[0]))

    def _noting_missing_reason(self, finding: Finding) -> Finding:
        waivers = (_covering(self._without_reason, cause) for cause in finding.causes)
        incomplete = next(filter(None, waivers), None)
        if incomplete is None or not finding.blocks:
            return finding
        return finding._replace(
            objection=f"{finding.objection} The trailer for {incomplete.name} has no reason."
        )

    def _verdict_moved(self, score_change: ScoreChange) -> Finding:
        artifact = score_change.artifact
        message = f"{artifact.id}: {describe_score_change(score_change)}."
        message += f" Cause: {describe_causes(score_change.causes)}." if score_change.causes else ""
        message = f"{message} {explain_limit_unless_obvious(self._comparison.after, artifact)}".rstrip()
        return self._with_new_packs(
            Finding(MOVED, artifact, artifact.id_span, message, score_change.causes, score_change)
        )

    def _with_new_packs(self, finding: Finding) -> Finding:
        """Adds what a lift rests on, for the reviewer."""
        lift = finding.score_change
        if lift is None or (_rise(lift) <= 0 and lift.after.r_eff <= lift.before.r_eff):
            return finding
        edited = dict.fromkeys(edit.after for edit in self._comparison.differences_affecting(lift.artifact))
        packs = (file for file in edited if isinstance(file, Artifact) and file.is_evidence)
        earlier_of = self._comparison.sides.earlier_of
        new = (pack for pack in packs if pack not in earlier_of or self._results.is_new(pack))
        rests_on = tuple(map(self._checks.verified, new))
        return finding._replace(
            message=" ".join([finding.message, *describe_new_packs(rests_on)]), rests_on=rests_on
        )

    def _unearned_lift(self, score_change: ScoreChange) -> Iterator[Finding]:
        if _rise(score_change) > 0:
            yield from self._lift_finding(score_change, self._objections(score_change.artifact))

    def _had_no_bucket(self, artifact: Artifact) -> bool:
        """Whether this decision is new, or was retired or a note. A new workspace is not judged."""
        earlier = self._comparison.sides.earlier_of.get(artifact)
        is_judged = (
            artifact.is_decision and not artifact.retired and bool(self._comparison.before.graph.artifacts)
        )
        return is_judged and (earlier is None or not _has_bucket(earlier))

    def _unearned_start(self, artifact: Artifact) -> Iterator[Finding]:
        """Compares the artifact with what it would be without the edits that earn nothing."""
        rating = rate(self._comparison.after, artifact)
        # A new problem often links to the old pack in which it was noticed, and that is bad news.
        free_start = "INVESTIGATE" if artifact.kind == "problem" else "EXPLORE"
        objections = self._objections(artifact) if RANKS[rating.bucket] > RANKS[free_start] else {}
        if objections:
            trial = self._comparison.without(objections)
            earned = trial.graph[artifact.path]
            start = ScoreChange(earned, artifact, rate(trial, earned), rating, ())
            yield from self._lift_finding(start, objections)

    def _objections(self, lifted: Artifact) -> dict[Difference, str]:
        differences = self._comparison.differences_affecting(lifted)
        judged = ((difference, self._lift_rule.objection(difference, lifted)) for difference in differences)
        return {difference: objection for difference, objection in judged if objection}

    def _lift_finding(self, lift: ScoreChange, objections: dict[Difference, str]) -> Iterator[Finding]:
        causes, waiver = self._causes_and_waiver(list(objections), partial(_is_lower, lift))
        if causes:
            objection = " ".join(dict.fromkeys(objections[cause] for cause in causes[:_OBJECTIONS_SHOWN]))
            finding = _score_finding(
                UNEARNED_LIFT, "rose without a new result", lift, causes, objection, waiver
            )
            yield self._with_new_packs(finding)

    def _lost_results(self, found: list[Finding]) -> Iterator[Finding]:
        """Yields a finding for each pack whose result is hidden, unless a finding already names the edit."""
        reported = {
            (cause.slot, finding.code) for finding in found if finding.objection for cause in finding.causes
        }
        for difference in self._comparison.differences:
            pack, objection = difference.before, self._lift_rule.lost_result(difference)
            if not objection or not isinstance(pack, Artifact):
                continue
            is_blanked_support = difference.aspect in RESULT_FIELDS and not is_negative(pack)
            codes = (UNEARNED_LIFT, TRUST_LOST) if is_blanked_support else (UNEARNED_LIFT,)
            if any((difference.slot, code) in reported for code in codes):
                continue
            reported.add((difference.slot, UNEARNED_LIFT))
            later_of = self._comparison.sides.later_of
            remaining = map(later_of.get, [pack, *find_subjects(self._comparison.before, pack)])
            file = next(filter(None, remaining), pack)
            span = difference.span if difference.after else file.id_span
            message = f"A recorded result was changed, or stopped counting. Cause: {difference}."
            waiver = self._waiver_of(difference)
            yield Finding(UNEARNED_LIFT, file, span, message, (difference,), None, objection, waiver)

    def _prepared_lifts(self, found: list[Finding]) -> Iterator[Finding]:
        """Yields a finding for each file that prepares a lift, unless a finding already names the file."""
        lifts = (finding for finding in found if finding.code == UNEARNED_LIFT)
        reported = {cause.slot for finding in lifts for cause in finding.causes}
        for difference in self._comparison.differences:
            if difference.slot not in reported and (objection := self._lift_rule.prepared_lift(difference)):
                reported.add(difference.slot)
                outcome = "No new result backs this edit."
                yield Finding(
                    UNEARNED_LIFT,
                    difference.file,
                    difference.span,
                    f"{difference}. {outcome}",
                    (difference,),
                    objection=objection,
                    waiver=self._waiver_of(difference),
                    outcome=outcome,
                )

    def _trust_lost(self, fall: ScoreChange) -> Iterator[Finding]:
        artifact, after = fall.artifact, self._comparison.after
        is_relied_on = artifact.status == "active" and fall.earlier.status != "draft"
        if _rise(fall) >= 0 or not is_relied_on or not artifact.is_decision:
            return
        causes, waiver = self._causes_and_waiver(self._other_than_news(artifact), partial(_is_higher, fall))
        if not causes:
            return
        if warning := find_penalty_warning(after, fall, causes):
            finding = _score_finding(TRUST_LOST, "fell because of link penalties", fall, causes, "", waiver)
            yield finding._replace(warning=warning)
        else:
            objection = find_fall_objection(after, fall)
            yield _score_finding(TRUST_LOST, "fell without a new result", fall, causes, objection, waiver)

    def _new_violations(self, artifact: Artifact) -> Iterator[Finding]:
        comparison = self._comparison
        for name, violation in find_violations(comparison.after, artifact).items():
            is_kept = partial(_keeps_policy, name, artifact.path)
            if not is_kept(comparison.earlier):
                continue
            differences = self._other_than_news(artifact)
            if artifact not in comparison.sides.earlier_of:
                differences = [
                    difference
                    for difference in comparison.differences_affecting(artifact)
                    if difference.after is artifact
                ]
            causes, waiver = self._causes_and_waiver(differences, is_kept)
            waiver = waiver or next((waiver for waiver in self._waivers if waiver.covers(artifact)), None)
            objection = _NEW_VIOLATION if causes else ""
            yield Finding(
                name, artifact, artifact.id_span, violation.message, causes, None, objection, waiver
            )

    def _other_than_news(self, artifact: Artifact) -> list[Difference]:
        return [
            difference
            for difference in self._comparison.differences_affecting(artifact)
            if not is_news(self._comparison.after, difference)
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

    def _waiver_for_checks(self, finding: Finding) -> Waiver | None:
        if finding.causes:
            return self._waiver_of(finding.causes[0])
        return next((waiver for waiver in self._waivers if waiver.covers(finding.file)), None)

    def _waiver_of(self, difference: Difference) -> Waiver | None:
        return _covering(self._waivers, difference)


def _covering(waivers: Sequence[Waiver], difference: Difference) -> Waiver | None:
    return next((waiver for waiver in waivers if waiver.covers(difference.before, difference.after)), None)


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


def _has_bucket(artifact: Artifact) -> bool:
    return artifact.needs_evidence and not artifact.retired


def _rise(score_change: ScoreChange) -> int:
    if score_change.artifact.retired or not _has_bucket(score_change.earlier):
        return 0
    return RANKS[score_change.after.bucket] - RANKS[score_change.before.bucket]


def _rise_from(trial: Workspace, score_change: ScoreChange) -> int:
    artifact = trial.graph[score_change.artifact.path]
    bucket = rate(trial, artifact).bucket if _has_bucket(artifact) else "EXPLORE"
    return RANKS[score_change.after.bucket] - RANKS[bucket]


def _is_lower(score_change: ScoreChange, trial: Workspace) -> bool:
    return _rise_from(trial, score_change) > 0


def _is_higher(score_change: ScoreChange, trial: Workspace) -> bool:
    return _rise_from(trial, score_change) < 0


def _keeps_policy(name: str, path: str, trial: Workspace) -> bool:
    return path not in trial.graph.artifacts or name not in find_violations(trial, trial.graph[path])
