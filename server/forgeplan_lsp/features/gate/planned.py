"""What the gate would say about an edit that has not been made yet."""

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.check_run import NO_CHECKS, CheckRun
from forgeplan_lsp.features.gate.comparison import Comparison
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.trust_rules import TrustRules


def predict_findings(
    workspace: Workspace, change: Change, baseline: Baseline | None = None, checks: CheckRun = NO_CHECKS
) -> Job[list[Finding]]:
    """Returns the findings with advice that the change would add. Waivers are not applied.

    Without a baseline, the workspace is its own base, so none of its packs counts as a new result.
    """
    base, changed = baseline.base if baseline else workspace, workspace.after(change)
    if base.config_error or workspace.config_error or changed.config_error:
        return []
    order = baseline.commit_order if baseline else {}
    current = yield from TrustRules(Comparison(base, workspace), (), order, checks).findings()
    planned = yield from TrustRules(Comparison(base, changed), (), order, checks).findings()
    known = {_identity(finding) for finding in current if finding.advice}
    return [finding for finding in planned if finding.advice and _identity(finding) not in known]


def _identity(finding: Finding) -> tuple[str, str, bool]:
    """A failing check has no cause in the workspace. An edit that hides it is a different finding."""
    return finding.code, finding.file.path, bool(finding.causes)
