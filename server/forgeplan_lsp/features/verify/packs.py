"""Verifies evidence packs, and decides what a result means for a pack."""

from collections.abc import Callable, Iterable
from datetime import datetime

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.features.verify.file_checks import SourceFiles, evaluate_file_check
from forgeplan_lsp.features.verify.results import CheckResult, Verified

TestEvaluator = Callable[[Check], CheckResult]


def without_reports(check: Check) -> CheckResult:
    """The TestEvaluator for a run that has no test reports."""
    return CheckResult(check, "unknown", "No test report was given.")


def verify_packs(
    packs: Iterable[Artifact], files: SourceFiles, tests: TestEvaluator = without_reports
) -> list[Verified]:
    known: dict[Check, CheckResult] = {}

    def result_of(check: Check) -> CheckResult:
        if check not in known:
            known[check] = evaluate(check, files, tests)
        return known[check]._replace(check=check)  # an equal check in another pack has other spans

    return [Verified(pack, tuple(map(result_of, pack.checks))) for pack in packs]


def evaluate(check: Check, files: SourceFiles, tests: TestEvaluator = without_reports) -> CheckResult:
    """Returns the result of a check of either kind. An invalid check is unknown."""
    if check.error:
        return CheckResult(check, "unknown", check.error)
    return tests(check) if check.test else evaluate_file_check(check, files)


def is_supporting(pack: Artifact) -> bool:
    return read_evidence_fields(pack).verdict == "supports"


def is_unrecorded_failure(verified: Verified, now: datetime) -> bool:
    """Whether a pack fails while it still scores as support. Recording a failure expires the pack."""
    pack = verified.pack
    return verified.result == "fail" and is_supporting(pack) and not (pack.retired or pack.expired(now))
