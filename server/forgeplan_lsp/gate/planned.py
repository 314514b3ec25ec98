"""What the gate would say about an edit that has not been made yet."""

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.gate.baseline import Baseline
from forgeplan_lsp.gate.comparison import Comparison
from forgeplan_lsp.gate.findings import Finding
from forgeplan_lsp.gate.trust_rules import TrustRules


def findings_for(
    workspace: Workspace, change: Change, baseline: Baseline | None = None
) -> Job[list[Finding]]:
    """Returns the findings with advice that the change would add. Waivers are not applied.

    Without a baseline, the workspace is its own base, so none of its packs counts as a new result.
    """
    base, changed = baseline.base if baseline else workspace, workspace.after(change)
    if base.config_error or workspace.config_error or changed.config_error:
        return []
    order = baseline.commit_order if baseline else {}
    current = yield from TrustRules(Comparison(base, workspace), (), order).findings()
    planned = yield from TrustRules(Comparison(base, changed), (), order).findings()
    known = {(finding.code, finding.file.path) for finding in current if finding.advice}
    return [
        finding for finding in planned if finding.advice and (finding.code, finding.file.path) not in known
    ]
