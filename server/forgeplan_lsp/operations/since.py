"""What a change did: the diagnostics that it brought, and the verdicts that it moved."""

from forgeplan_lsp.disk.project import Progress
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.old_problems import OldProblems
from forgeplan_lsp.git.baseline import Baseline
from forgeplan_lsp.operations import lint
from forgeplan_lsp.operations.branch_changes import review
from forgeplan_lsp.operations.lint import Entry


def new_entries(
    baseline: Baseline, today: Workspace, *, gated: bool, progress: Progress | None
) -> list[Entry]:
    comparison, findings = finish(review(baseline, today, gated=gated))
    after, old = comparison.after, OldProblems(comparison, baseline.base.config)
    for entry in lint.entries(baseline.base):
        old.add(entry.file, entry.problem)
    fresh = [entry for entry in lint.entries(after, progress) if not old.excuse(entry.file, entry.problem)]
    told = {(finding.file, finding.code) for finding, _ in findings}
    if gated:
        # A move says what its verdict would, and a pack's verdict is only the news that it brings.
        quiet = {it.file for it, _ in findings if it.shift} | {
            it for it in after.artifacts() if it.is_evidence
        }
        told |= {(file, rule.name) for file in quiet for rule in after.config.rules}
    fresh = [entry for entry in fresh if (entry.file, entry.problem.code) not in told]
    return [*fresh, *(Entry(finding.file, problem, finding) for finding, problem in findings)]
