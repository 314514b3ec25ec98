"""The MCP tool lint: the most severe diagnostics, and a count for each code."""

from collections import Counter

from typing_extensions import TypedDict

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.severities import SEVERITIES
from forgeplan_lsp.features.gate.entries import diagnose
from forgeplan_lsp.features.lint.result import LintProblem, problem_json
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import ID, Parameters, find, one_of, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot


class LintSummaryParameters(Parameters):
    id: str | None = parameter(f"Only this artifact. {ID}", default=None)
    min_severity: str = parameter("error, warning, information or hint. Default: warning.", default="warning")
    limit: int = parameter("Maximum number to list, most severe first. Default: 15.", default=15, minimum=0)


class LintSummary(TypedDict):
    count: int
    by_code: dict[str, int]
    problems: list[LintProblem]


def _summary(snapshot: Snapshot, params: LintSummaryParameters) -> Job[LintSummary]:
    workspace = snapshot.with_unmatched_paths().workspace
    lowest = SEVERITIES.index(one_of("severity", params.min_severity, SEVERITIES))
    files = workspace.files.values() if params.id is None else [find(workspace, params.id)]
    found = yield from diagnose(workspace, files)
    found = [entry for entry in found if entry.problem.severity in SEVERITIES[: lowest + 1]]
    found.sort(key=lambda entry: SEVERITIES.index(entry.problem.severity))
    return {
        "count": len(found),
        "by_code": dict(Counter(entry.problem.code for entry in found).most_common()),
        "problems": [problem_json(entry, ".forgeplan/") for entry in found[: params.limit]],
    }


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="lint",
        summary="report the diagnostics that the editor would show",
        guidance="List problems. min_severity: error, warning, information or hint.",
        parameters=LintSummaryParameters,
        result=LintSummary,
        run=_summary,
        uses_git=True,
        offered_by=("mcp",),  # lint.py has the command, with its formats and exit status
        notes_unreadable=False,
    ),
)
