"""The merge gate's result for MCP and the editor, grouped by cause. Its public name is `changes`."""

from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.disk.snapshot import Snapshot
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.counterparts import counterparts
from forgeplan_lsp.gate.differences import Difference
from forgeplan_lsp.gate.findings import Finding, by_cause
from forgeplan_lsp.gate.run import GateOptions, GateResult, run_gate
from forgeplan_lsp.git.baseline import find_merge_base, read_baseline
from forgeplan_lsp.operations.editing import RatingJson, rating_json
from forgeplan_lsp.operations.gate_checks import ReportParameters, checks_for_gate
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import parameter

_ABRIDGED_ITEMS = 8
_NEW_ERROR = "Fix this error before you merge."


class GateParameters(ReportParameters):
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
    blocks: bool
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
    passes: bool
    groups: list[FindingGroup]
    warnings_added: list[Affected]
    removed: list[Removed]
    unverified: NotRequired[str]  # a warning about test checks without a result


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
    snapshot = snapshot.with_unmatched_paths()
    baseline = read_baseline(snapshot, find_merge_base(snapshot, params.since))
    checks = checks_for_gate(snapshot, baseline, params)
    result = yield from run_gate(baseline, snapshot.workspace, checks, GateOptions(quick=True))
    report: GateReport = {
        "since": baseline.merge_base.ref,
        "base": baseline.merge_base.base,
        "passes": result.passes,
        "groups": [_group(group) for group in by_cause(_findings(result))],
        # While the config is invalid, every artifact has a warning that only repeats that error.
        "warnings_added": [] if snapshot.workspace.config_error else _new_warnings(result),
        "removed": _removed(baseline.base, snapshot.workspace),
    }
    if unverified := checks.caveat(snapshot.workspace):
        report["unverified"] = unverified
    return report


def _new_warnings(result: GateResult) -> list[Affected]:
    return [
        _affected(Finding(problem.code, file, problem.span, problem.message))
        for file, problem, finding in result.entries
        if problem.severity == "warning" and finding is None
    ]


def _removed(base: Workspace, workspace: Workspace) -> list[Removed]:
    """Leaves out an artifact that was renamed, or whose file exists but cannot be read."""
    kept = set(counterparts(base.artifacts(), workspace.artifacts()).values())
    return [
        {"id": artifact.id, "title": artifact.title, "path": artifact.path}
        for artifact in base.artifacts()
        if artifact not in kept and artifact.path not in workspace.unreadable
    ]


def _findings(result: GateResult) -> list[Finding]:
    """What the gate's rules found, and each blocking diagnostic in the same form."""
    errors = [
        Finding(problem.code, file, problem.span, problem.message, objection=_NEW_ERROR)
        for file, problem, finding in result.blocking
        if finding is None
    ]
    return [entry.finding for entry in result.entries if entry.finding] + errors


def _group(findings: list[Finding]) -> FindingGroup:
    first = findings[0]
    return {
        "code": first.code,
        "blocks": first.blocks,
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


def _abridged(result: GateReport) -> GateReport:
    groups: list[FindingGroup] = [{**group, "affected": group["affected"][:2]} for group in result["groups"]]
    return {
        **result,
        "groups": groups[:_ABRIDGED_ITEMS],
        "warnings_added": result["warnings_added"][:_ABRIDGED_ITEMS],
        "removed": result["removed"][:_ABRIDGED_ITEMS],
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
        abridged=_abridged,
        offered_by=("editor", "mcp"),  # the command line has `lint --since REF --gate`
    ),
)
