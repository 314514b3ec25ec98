"""The gate rules about the checks of evidence packs: evidence-broken and checks-changed."""

from collections.abc import Iterable, Iterator, Sequence

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.diagnostics.gate_codes import CHECKS_CHANGED, EVIDENCE_BROKEN
from forgeplan_lsp.features.gate.check_run import CheckRun
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.differences import Difference
from forgeplan_lsp.features.gate.findings import Finding, waiver_advice
from forgeplan_lsp.features.gate.rules.pack_results import PackResults
from forgeplan_lsp.features.gate.rules.replacements import can_replace, is_reversal
from forgeplan_lsp.features.verify.packs import is_supporting, is_unrecorded_failure
from forgeplan_lsp.features.verify.results import CheckResult, Verified

_CHECKS_SHOWN = 3
_RESTORE_CHECK = "Restore the check, then fix the code or retire the decision."
_RESTORE_PACK = "Undo the edit, then fix the code or retire the decision."
_CORRECT_FIELDS = "Correct base_sha, result_sha and changed_paths, or remove all three."
_REVIEW = "Confirm that the evidence still tests what the decision needs."


class CheckRules:
    def __init__(self, comparison: Comparison, run: CheckRun, results: PackResults) -> None:
        self._base, self._branch, self._sides = comparison.before, comparison.after, comparison.sides
        self._run, self._results = run, results

    def findings(self) -> Iterator[Finding]:
        yield from self._false_provenance()
        if not self._run.on_branch:
            return
        for pack in self._branch.packs_with_checks():
            yield from self._failure(pack)
            yield from self._unverified(pack)
        for earlier in self._base.packs_with_checks():
            yield from self._detachment(earlier)
        for later, earlier in self._sides.earlier_of.items():
            if later is not earlier and later.is_evidence and not earlier.retired:
                yield from self._edited_checks(earlier, later)

    def _false_provenance(self) -> Iterator[Finding]:
        for pack, result in self._run.provenance.items():
            if is_unrecorded_failure(Verified(pack, (result,)), self._branch.now):
                message = f"The evidence {pack.id} fails. {_details([result])}"
                yield Finding(EVIDENCE_BROKEN, pack, result.check.span, message, objection=_CORRECT_FIELDS)

    def _failure(self, pack: Artifact) -> Iterator[Finding]:
        verified = self._run.verified(pack)
        if verified.result == "pass" or self._is_moot(pack):
            return
        subjects = [subject.id for subject in find_subjects(self._branch, pack) if not subject.retired]
        cures = f"Fix the code, or retire the {'decision' if subjects else 'pack'}."
        new = [result for result in verified.failed if self._run.in_base.get(result.check) != "fail"]
        if failed := self._broken_by_branch(verified):
            outcome, advice = "fails", cures
        elif failed := self._withdrawn_untested(verified):
            outcome = "stopped counting as support, and this branch may have broken it"
            advice = f"{self._run.advise(failed)} If a test fails: {cures}"
        elif is_unrecorded_failure(verified, self._branch.now) and (new or not self._failed_in_base(pack)):
            failed = new or verified.failed
            outcome, advice = "fails", "Make the check pass, or correct what the pack claims."
        else:
            return
        if any(result.check.test and result.result == "fail" for result in failed):
            advice += " If a test was renamed, update the check."
        role = f", which is about {listing(subjects, _CHECKS_SHOWN)}," if subjects else ""
        message = f"The evidence {pack.id}{role} {outcome}. {_details(failed)}"
        objection = f"{advice} {waiver_advice(pack.id)}"
        yield Finding(EVIDENCE_BROKEN, pack, failed[0].check.target_span, message, objection=objection)

    def _is_moot(self, pack: Artifact) -> bool:
        """Whether every artifact that the pack is about is retired."""
        subjects = find_subjects(self._branch, pack)
        return bool(subjects) and all(subject.retired for subject in subjects)

    def _broken_by_branch(self, verified: Verified) -> list[CheckResult]:
        earlier = self._sides.earlier_of.get(verified.pack)
        broken = (
            {result.check for result in self._run.broken_by_branch(earlier, self._base)} if earlier else ()
        )
        return [result for result in verified.failed if result.check in broken]

    def _withdrawn_untested(self, verified: Verified) -> list[CheckResult]:
        """Returns the tests without a result, if the branch changes code and says that the pack fails."""
        pack, earlier = verified.pack, self._sides.earlier_of.get(verified.pack)
        if earlier is None or not self._run.changes_code:
            return []
        if not self._counts_as_support(earlier) or self._counts_as_support(pack):
            return []
        return [result for result in verified.checks if result.check.test and result.result == "unknown"]

    def _counts_as_support(self, pack: Artifact) -> bool:
        return is_supporting(pack) and not (pack.retired or pack.expired(self._branch.now))

    def _failed_in_base(self, pack: Artifact) -> bool:
        """Whether the pack has an unrecorded failure in the base, and the branch claims no more for it."""
        earlier = self._sides.earlier_of.get(pack)
        if earlier is None or not self._counts_as_support(earlier):
            return False
        old_subjects = set(map(self._sides.later_of.get, find_subjects(self._base, earlier)))
        if _claims_new_pass(earlier, pack) or not old_subjects.issuperset(find_subjects(self._branch, pack)):
            return False
        return any(self._run.in_base.get(check) == "fail" for check in earlier.checks)

    def _unverified(self, pack: Artifact) -> Iterator[Finding]:
        """Lists a recorded pass that this run cannot confirm, and a check that lost its result."""
        verified = self._run.verified(pack)
        if verified.result != "unknown" or not is_supporting(pack):
            return
        unknown = [result for result in verified.checks if result.result == "unknown"]
        span = unknown[0].check.target_span
        if lost := [result for result in unknown if self._run.in_base.get(result.check) == "pass"]:
            message = f"A check of {pack.id} passed in the base, and has no result here. {_details(lost)}"
            yield Finding(
                CHECKS_CHANGED,
                pack,
                span,
                message,
                warning="Change the check or the files, so that it has a result.",
            )
        elif _claims_new_pass(self._sides.earlier_of.get(pack), pack):
            message = f"{pack.id} records a pass that this run did not verify. {_details(unknown)}"
            yield Finding(CHECKS_CHANGED, pack, span, message)

    def _edited_checks(self, earlier: Artifact, later: Artifact) -> Iterator[Finding]:
        removed = [
            result for result in self._run.verified(earlier).checks if result.check not in later.checks
        ]
        added = [check for check in dict.fromkeys(later.checks) if check not in earlier.checks]
        if not (removed or added):
            return
        labels = {"Removed": [result.check.label for result in removed], "Added": [c.label for c in added]}
        parts = (f"{verb}: {listing(names, separator='; ')}." for verb, names in labels.items() if names)
        message = f"The checks of {later.id} changed. {' '.join(parts)}"
        span = later.declared.key_span or later.id_span
        cause = Difference(earlier, later, "checks", "its checks changed", span)
        failing = list({result.check: result for result in removed if result.result == "fail"}.values())
        if not failing:
            yield Finding(CHECKS_CHANGED, later, span, message, (cause,))
            return
        message += f" A removed check would fail. {_details(failing)}"
        is_claim_kept = is_supporting(earlier) and is_supporting(later)
        broken = self._run.broken_by_branch(earlier, self._base)
        needed = failing if is_claim_kept else [result for result in failing if result in broken]
        # `_detachment` judges a pack that is retired.
        if later.retired or self._is_moot(later) or self._are_replaced(needed, [later]):
            yield Finding(CHECKS_CHANGED, later, span, message, (cause,), warning=_REVIEW)
        else:
            yield Finding(EVIDENCE_BROKEN, later, span, message, (cause,), objection=_RESTORE_CHECK)

    def _are_replaced(self, removed: Sequence[CheckResult], packs: Iterable[Artifact]) -> bool:
        """Whether these packs have, for each removed check, a passing one that the branch adds."""
        results = (
            result for pack in filter(is_supporting, packs) for result in self._run.verified(pack).checks
        )
        passing = {result.check for result in results if result.result == "pass"}
        old = {check for pack in self._base.packs_with_checks() for check in pack.checks}
        gone = {result.check for result in removed}
        broken = [result for result in removed if self._run.in_base.get(result.check) != "fail"]
        added = (check for check in passing - old if not any(is_reversal(check, it) for it in broken))
        return sum(can_replace(check, gone) for check in added) >= len(gone)

    def _detachment(self, earlier: Artifact) -> Iterator[Finding]:
        """Judges a pack that stops counting for a current decision, so that its checks stop applying."""
        later = self._sides.later_of.get(earlier)
        counts = later is not None and later.is_evidence and not later.retired
        kept = find_subjects(self._branch, later) if later and counts else []
        subjects = filter(None, map(self._sides.later_of.get, find_subjects(self._base, earlier)))
        left = [subject for subject in subjects if not subject.retired and subject not in kept]
        left = [subject for subject in left if not self._keeps_checks(subject, earlier)]
        if not left or not is_supporting(earlier):
            return
        names = listing((subject.id for subject in left), _CHECKS_SHOWN)
        file = later or left[0]
        detail = f"it stopped counting for {names}" if later else ""
        cause = Difference(earlier, later, "checks" if later else "deleted", detail, file.id_span)
        message = f"The checks of {earlier.id} stopped applying to {names}."
        finding = Finding(CHECKS_CHANGED, file, file.id_span, message, (cause,))
        if failed := self._run.verified(earlier).failed:
            finding = finding._replace(message=f"{message} They would fail. {_details(failed)}")
            broken = self._run.broken_by_branch(earlier, self._base)
            if all(
                self._results.has_new(it) and self._are_replaced(broken, self._evidence(it)) for it in left
            ):
                finding = finding._replace(warning=_REVIEW)
            else:
                finding = finding._replace(code=EVIDENCE_BROKEN, objection=_RESTORE_PACK)
        yield finding

    def _keeps_checks(self, subject: Artifact, pack: Artifact) -> bool:
        """Whether other evidence has all the checks of the pack, and would report what the branch broke."""
        others = self._evidence(subject)
        if self._run.broken_by_branch(pack, self._base):
            others = list(filter(self._counts_as_support, others))
        return {check for other in others for check in other.checks}.issuperset(pack.checks)

    def _evidence(self, subject: Artifact) -> list[Artifact]:
        return [self._branch.graph[path] for path in self._branch.scorer.own(subject.path).evidence]


def _claims_new_pass(earlier: Artifact | None, later: Artifact) -> bool:
    checked_at = later.declared.checked_at
    if earlier is None:
        return checked_at is not None
    old_end, new_end = earlier.valid_until, later.valid_until
    is_extended = old_end is not None and (new_end is None or new_end > old_end)
    return is_extended or checked_at not in (None, earlier.declared.checked_at)


def _details(results: Sequence[CheckResult]) -> str:
    shown = [f"Check {result.check.label}: {result.detail}" for result in results[:_CHECKS_SHOWN]]
    hidden = len(results) - len(shown)
    return " ".join([*shown, f"`verify` lists {hidden} more."] if hidden else shown)
