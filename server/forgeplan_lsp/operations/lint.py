"""Every diagnostic that an editor would show with every file open, and the fixes that need no choice."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from pydantic import Field
from typing_extensions import TypedDict

from forgeplan_lsp.diagnostics.family import RuleReport
from forgeplan_lsp.diagnostics.registry import open_diagnostics, safe_change
from forgeplan_lsp.disk.project import Progress, Project
from forgeplan_lsp.editor.settings import Settings
from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.rule_counts import take_census
from forgeplan_lsp.engine.severities import SEVERITIES
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.findings import Finding
from forgeplan_lsp.operations.operation import Operation, Read, Writer
from forgeplan_lsp.operations.parameters import ID, Parameters, find, one_of

# Quoting a title makes a file readable, which may bring its evidence fields to light.
_FIX_ROUNDS = 5


class Entry(NamedTuple):
    file: File
    problem: Problem
    finding: Finding | None = None  # where it comes from comparing with a base


class LintParameters(Parameters):
    id: str | None = Field(None, description=f"Only this one. {ID}")
    min_severity: str = Field("warning", description="error, warning, information or hint. Default: warning.")
    limit: int = Field(15, ge=0, description="The most to list, the gravest first. Default: 15.")


class LintProblem(TypedDict):
    file: str
    line: int
    code: str
    severity: str
    message: str


class LintSummary(TypedDict):
    count: int
    by_code: dict[str, int]
    problems: list[LintProblem]


def entries(workspace: Workspace, progress: Progress | None = None) -> list[Entry]:
    config, settings = workspace.config, Settings()
    report = RuleReport(config, finish(take_census(workspace))) if config.fpf.rules else None
    found = []
    for done, (_, file) in enumerate(sorted(workspace.files.items())):
        problems = open_diagnostics(workspace, file, settings, report)
        found += [Entry(file, problem) for problem in sorted(problems, key=lambda it: it.span.start)]
        if progress:
            progress(done, len(workspace.files))
    return found


async def fix(writer: Writer, covers: Callable[[str], bool]) -> tuple[list[str], list[Refusal]]:
    """The paths that were rewritten, and why others could not be."""
    workspace = writer.project.workspace
    fixed: dict[str, None] = {}
    refusals = []
    try:
        await writer.finish_interrupted_edit()
    except Refusal as refusal:
        refusals.append(refusal)
    for path in filter(covers, sorted(workspace.files)):
        try:
            for _ in range(_FIX_ROUNDS):
                change = safe_change(workspace, workspace.files[path])
                if not change or len(change.files[0].after) > limits.FILE_BYTES:
                    break
                async with writer.locked():
                    writer.write(change)
                fixed[path] = None
        except Refusal as refusal:
            refusals.append(refusal)
    return list(fixed), refusals


def _summary(project: Project, wanted: LintParameters) -> LintSummary:
    workspace = project.workspace
    least = SEVERITIES.index(one_of("severity", wanted.min_severity, SEVERITIES))
    if wanted.id is None:
        found = entries(workspace)
    else:
        artifact = find(workspace, wanted.id)
        found = [Entry(artifact, problem) for problem in open_diagnostics(workspace, artifact, Settings())]
    found = [entry for entry in found if entry.problem.severity in SEVERITIES[: least + 1]]
    found.sort(key=lambda entry: SEVERITIES.index(entry.problem.severity))
    return {
        "count": len(found),
        "by_code": dict(Counter(entry.problem.code for entry in found).most_common()),
        "problems": [_described(entry) for entry in found[: wanted.limit]],
    }


def _described(entry: Entry) -> LintProblem:
    file, problem, _ = entry
    return {
        "file": f".forgeplan/{file.path}",
        "line": file.text.line_of(problem.span.start) + 1,
        "code": problem.code,
        "severity": str(problem.severity),
        "message": problem.message,
    }


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="lint",
        summary="report the diagnostics that the editor would show",
        guidance="List the faults in the workspace or in one artifact. Call it after you edit files by hand.",
        parameters=LintParameters,
        result=LintSummary,
        run=_summary,
        offered_by=("mcp",),  # the command line has its own, with formats and an exit status
    ),
)
