"""Evaluates the checks that the merge gate needs, on the branch and in its base."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.check_run import CheckRun
from forgeplan_lsp.features.gate.loading.parameters import JunitParameters
from forgeplan_lsp.features.verify.file_checks import SourceFiles, list_failing_files
from forgeplan_lsp.features.verify.loading.committed_sources import CommittedSources
from forgeplan_lsp.features.verify.loading.provenance import verify_provenance
from forgeplan_lsp.features.verify.loading.report_age import ReportDates
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.loading.working_tree import open_working_tree
from forgeplan_lsp.features.verify.packs import TestEvaluator, evaluate
from forgeplan_lsp.features.verify.provenance import read_provenance_check
from forgeplan_lsp.features.verify.reports.results import ReportedTests
from forgeplan_lsp.features.verify.results import CheckResult, Outcome
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.code_changes import changes_code
from forgeplan_lsp.store.git.repository import GitError, repository_around


def run_gate_checks(snapshot: Snapshot, baseline: Baseline, params: JunitParameters) -> CheckRun:
    """Never reads fpf.test_reports: that report may be from older code, or committed by the branch."""
    tests = read_reports(snapshot.sources, params.junit, partial=params.partial)
    dates = ReportDates(snapshot.sources, tests.reports)
    versions = [baseline.base, snapshot.workspace]
    run = run_checks(snapshot, versions, baseline.merge_base.base, partial(_evaluate_test, tests, dates))
    if reasons := [freshness.reason for freshness in dates.freshness.values() if not freshness.allows_pass]:
        run = replace(run, out_of_date=reasons[0], test_advice="Run the tests again.")
    elif tests.reports:
        run = replace(run, test_advice=advice_with_reports(params))
    claiming = _with_new_provenance(baseline.base, snapshot.workspace)
    return replace(run, provenance=verify_provenance(snapshot.sources.top, claiming))


def advice_with_reports(params: JunitParameters) -> str:
    """What to do about a test check that current reports leave unknown."""
    if params.partial:
        return "Run the gate on the reports of all tests, without --partial."
    return "Run `forgeplan-lsp verify` on the same reports to see why."


def _evaluate_test(tests: ReportedTests, dates: ReportDates, check: Check) -> CheckResult:
    """A pass in an out-of-date report says nothing about this code. A failure still counts."""
    result = tests.evaluate(check)
    if result.result == "pass" and (report := dates.deciding([result])) and report.objection:
        return result._replace(result="unknown", detail=report.objection)
    return result


def run_checks(
    snapshot: Snapshot, versions: Sequence[Workspace], base_commit: str | None, tests: TestEvaluator
) -> CheckRun:
    """Evaluates the checks of each version of the workspace. It reads the base only if one does not pass."""
    packs = [pack for workspace in versions for pack in workspace.packs_with_checks()]
    files = open_working_tree(snapshot.sources, packs)
    checks = dict.fromkeys(check for pack in packs for check in pack.checks)
    on_branch = {check: evaluate(check, files, tests) for check in checks}
    doubtful = [check for check in checks if on_branch[check].result != "pass"]
    if not (base_commit and doubtful):
        return CheckRun(on_branch)
    file_checks = [check for check in doubtful if check.file]
    in_base, old_failures = _in_commit(snapshot, base_commit, file_checks) if file_checks else ({}, {})
    for check, old_paths in old_failures.items():
        if further := _find_further_failure(check, files, old_paths):
            on_branch[check] = further._replace(matched=on_branch[check].matched)
            del in_base[check]
    return CheckRun(on_branch, in_base, changes_code=changes_code(snapshot.root, base_commit))


def _find_further_failure(check: Check, files: SourceFiles, old_paths: set[str | None]) -> CheckResult | None:
    """Counts the files, so that moving one that already failed is no new failure."""
    failures = list_failing_files(check, files)
    if len(failures) <= len(old_paths):
        return None
    return next(failure for failure in failures if failure.file not in old_paths)


def _with_new_provenance(base: Workspace, branch: Workspace) -> list[Artifact]:
    """Fields that the base already has describe the same commits, so their result cannot have changed."""
    replaced = (pack for pack in base.artifacts() if branch.files.get(pack.path) is not pack)
    edited = (pack for pack in branch.artifacts() if base.files.get(pack.path) is not pack)
    known = {None, *map(read_provenance_check, replaced)}
    return [pack for pack in edited if read_provenance_check(pack) not in known]


def _in_commit(
    snapshot: Snapshot, commit: str, checks: list[Check]
) -> tuple[dict[Check, Outcome], dict[Check, set[str | None]]]:
    """Returns each result, and the files in which each check fails.

    Both are empty if the commit's files cannot be read. Every failure then counts as new.
    """
    with repository_around(snapshot.root) as repository:
        if repository.top != snapshot.sources.top.resolve():
            return {}, {}  # the workspace has its own repository, which does not contain the source files
        try:
            files = CommittedSources(repository, commit)
            results = {check: evaluate(check, files).result for check in checks}
            failed = (check for check in checks if results[check] == "fail")
            return results, {check: {it.file for it in list_failing_files(check, files)} for check in failed}
        except GitError:
            return {}, {}
