"""The merge gate's result for MCP and the editor, grouped by cause. Its public name is `changes`."""

from dataclasses import replace
from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.severities import Severity, severity_rank
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.compare.counterparts import match_counterparts
from forgeplan_lsp.features.gate.compare.differences import Difference
from forgeplan_lsp.features.gate.entries import Entry, group_entries
from forgeplan_lsp.features.gate.findings import Finding, describe_effect
from forgeplan_lsp.features.gate.loading.baseline import find_merge_base, read_baseline
from forgeplan_lsp.features.gate.loading.checks import advice_with_reports, run_gate_checks
from forgeplan_lsp.features.gate.loading.parameters import JunitParameters
from forgeplan_lsp.features.gate.predictions import find_test_checks, judge_without_tests, with_test_results
from forgeplan_lsp.features.gate.run import GateOptions, GateResult, run_gate
from forgeplan_lsp.features.verify.loading.report_age import judge_freshness
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.reports.results import ReportedTests
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import parameter
from forgeplan_lsp.operations.rows import RatingJson, rating_json
from forgeplan_lsp.store.disk.snapshot import Snapshot

_NEW_ERROR = "Fix this error before you merge."


class GateParameters(JunitParameters):
    since: str | None = parameter("The target branch. Default: origin's default, or main.", default=None)


class Cause(TypedDict):
    text: str
    path: str
    line: int | None  # None if the file was deleted


class Affected(TypedDict):
    id: str
    path: str
    line: int
    message: str
    before: RatingJson | None
    after: RatingJson | None


class FindingGroup(TypedDict):
    code: str
    severity: Severity
    blocks: bool
    message: str
    advice: str
    causes: list[Cause]
    count: int
    affected: list[Affected]


class Removed(TypedDict):
    id: str
    title: str
    path: str


class GateReport(TypedDict):
    since: str
    base: str | None
    passes: bool | None  # None if tests decide, and there is no current report
    error_count: int
    warning_count: int
    groups: list[FindingGroup]
    warnings_added: list[Affected]
    removed: list[Removed]
    unverified: NotRequired[str]  # why test checks have no result, and what to do


def cause_json(difference: Difference) -> Cause:
    return {
        "text": str(difference),
        "path": difference.file.path,
        "line": difference.line if difference.after else None,
    }


def ratings_json(finding: Finding) -> tuple[RatingJson | None, RatingJson | None]:
    """Returns the score before and after. Each is None if the artifact is retired or no score changed."""
    score_change = finding.score_change
    if score_change is None:
        return None, None
    before = None if score_change.earlier.retired else rating_json(score_change.before)
    return before, None if score_change.artifact.retired else rating_json(score_change.after)


def _report(snapshot: Snapshot, params: GateParameters) -> Job[GateReport]:
    snapshot = snapshot.as_if_saved().with_unmatched_paths()
    baseline = read_baseline(snapshot, find_merge_base(snapshot, params.since))
    result, unverified = yield from _judge(snapshot, baseline, params)
    severities = [entry.problem.severity for entry in result.entries]
    report: GateReport = {
        "since": baseline.merge_base.ref,
        "base": baseline.merge_base.base,
        "passes": result.passes,
        "error_count": severities.count("error"),
        "warning_count": severities.count("warning"),
        "groups": _groups(result.entries),
        "warnings_added": _new_warnings(result.entries),
        "removed": _removed(baseline.base, snapshot.workspace),
    }
    if unverified:
        report["unverified"] = unverified
    return report


def _judge(
    snapshot: Snapshot, baseline: Baseline, params: GateParameters
) -> Job[tuple[GateResult, str | None]]:
    """Runs the gate as `lint --gate --junit` does. Also returns what is missing from the result."""
    checks, workspace = run_gate_checks(snapshot, baseline, params), snapshot.workspace
    options = GateOptions(selects=_is_shown)
    if not params.junit and (tests := find_test_checks(checks)):
        try:
            checks = with_test_results(checks, _read_current_reports(snapshot, params).evaluate)
        except Refusal as refusal:
            result = yield from judge_without_tests(baseline, workspace, checks, options)
            missing = f"{refusal} {refusal.next_action} {plural(len(tests), 'test check')} cannot be judged."
            return result, None if result.is_complete else missing
        checks = replace(checks, test_advice=advice_with_reports(params))
    result = yield from run_gate(baseline, workspace, checks, options)
    return result, checks.caveat(workspace)


def _is_shown(entry: Entry) -> bool:
    return entry.finding is not None or entry.problem.severity in ("error", "warning")


def _read_current_reports(snapshot: Snapshot, params: GateParameters) -> ReportedTests:
    configured = snapshot.workspace.config.fpf.test_reports
    if not configured:
        raise Refusal(
            "No test report is configured.", "Set fpf.test_reports in config.yaml, and run the tests."
        )
    results = read_reports(snapshot.sources, configured=configured, partial=params.partial)
    for freshness in judge_freshness(snapshot.sources, results.reports).values():
        if not freshness.allows_pass:
            raise Refusal(freshness.reason, "Run the tests again.")
    return results


def _new_warnings(entries: list[Entry]) -> list[Affected]:
    return [
        _affected(Finding(problem.code, file, problem.span, problem.message))
        for file, problem, finding in entries
        if problem.severity == "warning" and finding is None
    ]


def _removed(base: Workspace, workspace: Workspace) -> list[Removed]:
    """Leaves out an artifact that was renamed, or whose file exists but cannot be read."""
    kept = set(match_counterparts(base.artifacts(), workspace.artifacts()).values())
    return [
        {"id": artifact.id, "title": artifact.title, "path": artifact.path}
        for artifact in base.artifacts()
        if artifact not in kept and artifact.path not in workspace.unreadable
    ]


def _groups(entries: list[Entry]) -> list[FindingGroup]:
    """What the gate's rules found, and each error in the same form. The most severe is first."""
    groups = group_entries(map(_with_error_as_finding, entries))
    groups.sort(key=lambda group: -severity_rank(group.severity))
    return [_group(group.findings, group.severity) for group in groups]


def _with_error_as_finding(entry: Entry) -> Entry:
    file, problem, finding = entry
    if finding or problem.severity != "error":
        return entry
    return Entry(
        file, problem, Finding(problem.code, file, problem.span, problem.message, objection=_NEW_ERROR)
    )


def _group(findings: list[Finding], severity: Severity) -> FindingGroup:
    first = findings[0]
    return {
        "code": first.code,
        "severity": severity,
        "blocks": first.blocks,
        "message": describe_effect(findings) or first.message,
        "advice": first.advice,
        "causes": [cause_json(difference) for difference in first.causes],
        "count": len(findings),
        "affected": [_affected(finding) for finding in findings],
    }


def _affected(finding: Finding) -> Affected:
    file, (before, after) = finding.file, ratings_json(finding)
    return {
        "id": file.id if isinstance(file, Artifact) else file.path,
        "path": file.path,
        "line": file.text.line_of(finding.span.start) + 1,
        "message": finding.message,
        "before": before,
        "after": after,
    }


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="changes",
        summary="run the merge gate on this branch",
        guidance="Run the merge gate, with uncommitted edits. since: the target branch. junit: test reports.",
        parameters=GateParameters,
        result=GateReport,
        run=_report,
        uses_git=True,
        agent_limits=(
            Limit("groups", 8),
            Limit("groups.affected", 2),
            Limit("warnings_added", 8),
            Limit("removed", 8),
        ),
        offered_by=("editor", "mcp"),  # the command line has `lint --since REF --gate`
    ),
)
