"""What the gate would say before the tests have run, or before an edit is made."""

from dataclasses import replace
from functools import partial

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.check_run import CheckRun
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.entries import Entry
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.rules.trust import TrustRules
from forgeplan_lsp.features.gate.run import GateOptions, GateResult, run_gate
from forgeplan_lsp.features.verify.packs import TestEvaluator
from forgeplan_lsp.features.verify.results import CheckResult, Outcome

_EXTREMES: tuple[Outcome, ...] = ("pass", "fail")


def find_test_checks(checks: CheckRun) -> list[Check]:
    """Returns the checks whose result comes from a test report."""
    return [check for check in checks.on_branch if check.test and not check.error]


def with_test_results(checks: CheckRun, evaluate: TestEvaluator) -> CheckRun:
    results = {check: evaluate(check) for check in find_test_checks(checks)}
    return replace(checks, on_branch={**checks.on_branch, **results})


def judge_without_tests(
    baseline: Baseline, workspace: Workspace, checks: CheckRun, options: GateOptions
) -> Job[GateResult]:
    """Tries the rules with every test passing and with every test failing. Any real run lies between.

    The result has only the entries that the gate reports whatever the tests say.
    """
    result = yield from run_gate(baseline, workspace, checks, options)
    trials = []
    for outcome in _EXTREMES:
        assumed = with_test_results(checks, partial(_assume, outcome))
        trial = yield from run_gate(baseline, workspace, assumed, replace(options, diagnoses=False))
        trials.append({_identify_entry(entry): entry for entry in trial.entries if entry.finding})
    passing, failing = trials

    # The entries come from the real run, so that no message states an assumed result.
    in_both = passing.keys() & failing.keys()
    certain = [
        entry for entry in result.entries if entry.finding is None or _identify_entry(entry) in in_both
    ]
    is_complete = len(certain) == len(result.entries) and passing.keys() == failing.keys()
    if any(map(_blocks, certain)):
        return GateResult(certain, False, is_complete)
    may_block = any(map(_blocks, [*result.entries, *passing.values(), *failing.values()]))
    return GateResult(certain, None if may_block else True, is_complete)


def _assume(outcome: Outcome, check: Check) -> CheckResult:
    return CheckResult(check, outcome, "", matched=1)


def _identify_entry(entry: Entry) -> tuple[object, ...]:
    """Leaves out the message and the place, which name the checks that failed."""
    causes = tuple(map(str, entry.finding.causes)) if entry.finding else ()
    return entry.file.path, entry.problem.code, entry.problem.severity, causes


def _blocks(entry: Entry) -> bool:
    return entry.problem.severity == "error"


def predict_objections(
    workspace: Workspace, edited: Workspace, baseline: Baseline | None, checks: CheckRun
) -> Job[list[Finding]]:
    """Returns the blocking findings that an edit would add. Waivers are not applied.

    Without a baseline, the workspace is its own base, so none of its packs counts as a new result.
    """
    base = baseline.base if baseline else workspace
    if base.config_error or workspace.config_error or edited.config_error:
        return []
    order = baseline.commit_order if baseline else {}

    def judge(version: Workspace) -> Job[list[Finding]]:
        return TrustRules(Comparison(base, version), (), order, checks).findings(with_rewrites=False)

    current = yield from judge(workspace)
    planned = yield from judge(edited)
    known = {_identify_finding(finding) for finding in current if finding.advice}
    return [finding for finding in planned if finding.blocks and _identify_finding(finding) not in known]


def _identify_finding(finding: Finding) -> tuple[str, str, bool]:
    """A failing check has no cause in the workspace. An edit that hides it is a different finding."""
    return finding.code, finding.file.path, bool(finding.causes)
