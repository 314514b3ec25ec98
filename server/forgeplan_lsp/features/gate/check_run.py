"""The results of the checks in one run of the gate. `features/gate/loading/checks.py` evaluates them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from forgeplan_lsp.engine.formatting import listing, plural
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.verification.declared import Check, only_say_files_exist
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.packs import is_supporting
from forgeplan_lsp.features.verify.results import CheckResult, Outcome, Verified, describe_invalid_checks


@dataclass(frozen=True)
class CheckRun:
    # Also has the checks that the branch removed.
    on_branch: Mapping[Check, CheckResult] = field(default_factory=dict)
    # Only the file checks that do not pass on the branch. Past test results are not known.
    # A check that the branch makes fail in more files is left out, so its failure counts as new.
    in_base: Mapping[Check, Outcome] = field(default_factory=dict)
    # Only for the packs whose provenance fields the branch added or changed.
    provenance: Mapping[Artifact, CheckResult] = field(default_factory=dict)
    # Whether the branch changes a tracked file outside `.forgeplan`. Only found out if a check does not pass.
    changes_code: bool = True
    # What to do about a test check without a result.
    test_advice: str = "Pass reports with --junit."
    # Why a report's passes are unknown, as a sentence.
    out_of_date: str = ""

    def verified(self, pack: Artifact) -> Verified:
        """Returns the results of the pack's checks on the branch. The pack may be the base's version."""
        return Verified(pack, tuple(map(self._result, pack.checks)))

    def confirms(self, pack: Artifact) -> bool:
        """Whether this is a supporting pack whose checks all pass, and are a result."""
        return has_checked_claim(pack) and self.verified(pack).result == "pass"

    def broken_by_branch(self, earlier: Artifact, base: Workspace) -> list[CheckResult]:
        """Returns the failures that the branch caused in a supporting pack of the base.

        Where the base's result is unknown, as for a test, a pack that had not expired is taken at its word.
        """
        if earlier.retired or not is_supporting(earlier):
            return []
        failed = self.verified(earlier).failed
        if self.changes_code and not earlier.expired(base.now):
            return [result for result in failed if self.in_base.get(result.check) != "fail"]
        return [result for result in failed if self.in_base.get(result.check) == "pass"]

    def why_unconfirmed(self, pack: Artifact) -> str:
        """Says why the pack's checks do not pass, and what to do about it."""
        verified = self.verified(pack)
        if verified.failed:
            return f"The checks of {pack.id} fail. Make them pass, or undo the edit."
        unknown = next(result for result in verified.checks if result.result == "unknown")
        advice = self.advise([unknown]) if unknown.check.test else "Correct the check, or undo the edit."
        return f"The checks of {pack.id} were not verified. {unknown.detail} {advice}"

    def advise(self, unknown: Iterable[CheckResult]) -> str:
        """Says what to do about test checks without a result. A cause in the reports comes first."""
        return next((result.advice for result in unknown if result.advice), self.test_advice)

    def caveat(self, workspace: Workspace) -> str | None:
        """A warning that the gate passes without knowing every result."""
        packs = filter(is_supporting, workspace.packs_with_checks() if self.on_branch else ())
        verified = list(map(self.verified, packs))
        results = [result for pack in verified for result in pack.checks]
        tests = {it.check: it for it in results if it.check.test and it.result == "unknown"}
        missing = f"The gate has no result for {plural(len(tests), 'test check')}." if tests else ""
        problems = " ".join(filter(None, (missing, self.out_of_date)))
        untested = f"{problems} {self.advise(tests.values())}" if problems else ""
        sentences = (describe_invalid_checks(verified), _describe_skips(results), untested)
        return " ".join(filter(None, sentences)) or None

    def _result(self, check: Check) -> CheckResult:
        known = self.on_branch.get(check)
        return (
            known._replace(check=check) if known else CheckResult(check, "unknown", "It was not evaluated.")
        )


NO_CHECKS = CheckRun()


def _describe_skips(results: list[CheckResult]) -> str:
    passes = {result.check: result for result in results if result.skipped and result.result == "pass"}
    counts = [f"{it.check.label} ({it.skipped} of {it.matched} skipped)" for it in passes.values()]
    return f"Some checks pass with skipped tests: {listing(counts, separator='; ')}." if counts else ""


def has_checked_claim(pack: Artifact) -> bool:
    """Whether this is a supporting pack with a check that says more than that a file exists."""
    return is_supporting(pack) and not only_say_files_exist(pack.checks)
