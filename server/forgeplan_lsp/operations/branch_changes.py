"""The operation changes: what a branch and its unsaved edits do to trust."""

from typing import NamedTuple

from pydantic import Field
from typing_extensions import TypedDict

from forgeplan_lsp.diagnostics.registry import graded
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.comparison import Comparison
from forgeplan_lsp.gate.differences import Difference
from forgeplan_lsp.gate.findings import Finding, by_cause
from forgeplan_lsp.gate.rules import Gate, id_collisions, new_errors, under_base_rules
from forgeplan_lsp.gate.silencings import silencings_added
from forgeplan_lsp.gate.waivers import waivers_in
from forgeplan_lsp.git.baseline import Baseline, find_fork, read_baseline
from forgeplan_lsp.operations.editing import StandingJson, standing_json
from forgeplan_lsp.operations.last_result import LastResult
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, require_rules

_ABRIDGED_ITEMS = 8


class ChangesParameters(Parameters):
    since: str | None = Field(None, description="The branch to merge into. Default: origin's, or main.")


class Cause(TypedDict):
    text: str
    path: str
    line: int | None  # None: the file is gone


class Affected(TypedDict):
    id: str
    path: str
    line: int
    message: str
    before: StandingJson | None
    after: StandingJson | None


class FindingGroup(TypedDict):
    code: str
    blocks: bool
    advice: str
    causes: list[Cause]
    count: int
    affected: list[Affected]


class BranchChanges(TypedDict):
    since: str
    base: str | None
    passes: bool
    groups: list[FindingGroup]


class Reviewed(NamedTuple):
    comparison: Comparison
    findings: list[tuple[Finding, Problem]]  # each with the diagnostic that it is


def review(baseline: Baseline, today: Workspace, *, gated: bool) -> Job[Reviewed]:
    base = baseline.base
    if base.config_error and not today.config_error:  # or a change that mends it could hide anything
        base = base.fork()
        base.put(CONFIG_PATH, today.files.get(CONFIG_PATH))
    comparison = Comparison(base, today)
    findings = [] if today.config_error else list(silencings_added(comparison))
    if gated:
        comparison = Comparison(base, under_base_rules(comparison))
    findings += id_collisions(comparison, baseline.fork.ref, baseline.tip or base)
    if not today.config_error:
        findings += yield from Gate(comparison, list(waivers_in(baseline.fork.messages))).findings()
    problems = ((it, _problem(comparison.after, it, gated)) for it in findings)
    return Reviewed(comparison, [(finding, problem) for finding, problem in problems if problem])


def _problem(workspace: Workspace, finding: Finding, gated: bool) -> Problem | None:
    usual = next((it.severity for it in workspace.config.policies if it.name == finding.code), None)
    message = f"{finding.message} {finding.advice}" if gated or finding.waiver else finding.message
    problem = Problem(finding.code, message.strip(), finding.span, severity=None if usual == "off" else usual)
    for kept in graded(workspace, finding.file, [problem]):
        if not gated:
            return kept
        return kept._replace(severity="error" if finding.blocks else "information")
    return None


def cause_json(edit: Difference) -> Cause:
    return {"text": str(edit), "path": edit.file.path, "line": edit.line if edit.after else None}


def standings_json(finding: Finding) -> tuple[StandingJson | None, StandingJson | None]:
    """Before and after. None where it is retired, or the finding is no move."""
    shift = finding.shift
    if shift is None:
        return None, None
    before = None if shift.earlier.retired else standing_json(shift.before)
    return before, None if shift.artifact.retired else standing_json(shift.after)


_last_changes = LastResult[BranchChanges]()


def _changes(project: Project, wanted: ChangesParameters) -> Job[BranchChanges]:
    require_rules(project.workspace)
    fork = find_fork(project, wanted.since)

    def work() -> Job[BranchChanges]:
        reviewed = yield from review(read_baseline(project, fork), project.workspace.fork(), gated=True)
        findings = [finding for finding, _ in reviewed.findings]
        findings += yield from new_errors(reviewed.comparison)
        groups = [_group(group) for group in by_cause(findings)]
        passes = not any(group["blocks"] for group in groups)
        return {"since": fork.ref, "base": fork.base, "passes": passes, "groups": groups}

    inputs = fork, dict(project.workspace.files), project.workspace.now.date()
    return _last_changes.answer(project, inputs, work)


def _group(findings: list[Finding]) -> FindingGroup:
    first = findings[0]
    return {
        "code": first.code,
        "blocks": first.blocks,
        "advice": first.advice,
        "causes": [cause_json(edit) for edit in first.causes],
        "count": len(findings),
        "affected": [_affected(finding) for finding in findings],
    }


def _affected(finding: Finding) -> Affected:
    file, (before, after) = finding.file, standings_json(finding)
    return {
        "id": file.id if isinstance(file, Artifact) else file.path,
        "path": file.path,
        "line": file.text.line_of(finding.span.start) + 1,
        "message": finding.message,
        "before": before,
        "after": after,
    }


def _abridged(result: BranchChanges) -> BranchChanges:
    groups: list[FindingGroup] = [{**it, "affected": it["affected"][:2]} for it in result["groups"]]
    return {**result, "groups": groups[:_ABRIDGED_ITEMS]}


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="changes",
        summary="show what this branch does to trust",
        guidance="Find what this branch and its uncommitted edits do to the scores, by cause, and whether "
        "the merge gate would object. Call it before you push.",
        parameters=ChangesParameters,
        result=BranchChanges,
        run=_changes,
        abridged=_abridged,
        offered_by=("editor", "mcp"),  # the command line has `lint --since`
    ),
)
