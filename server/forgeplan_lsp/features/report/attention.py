"""What needs attention: the best next steps, open negative results, policy violations and expiries."""

from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.policies import Violation, find_violations
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.forecast import ExpiryDay, list_expiry_events
from forgeplan_lsp.features.advice.plans import Leverage, survey_workspace
from forgeplan_lsp.features.report.figures import counted_results

DAYS_AHEAD = 90


class Objection(NamedTuple):
    """A pack that weakens or refutes decisions or whose checks failed, and that no follow-up has replaced."""

    pack: Artifact
    result: str  # weakens, refutes or failed
    decisions: list[Artifact]


class Attention(NamedTuple):
    steps: list[Leverage]
    objections: list[Objection]
    violations: list[Violation]
    expiries: list[ExpiryDay]


def build_attention(workspace: Workspace) -> Job[Attention]:
    opposed: dict[tuple[Artifact, str], list[Artifact]] = defaultdict(list)
    violations: list[Violation] = []
    for artifact in workspace.artifacts():
        yield
        violations += find_violations(workspace, artifact).values()
        if artifact.is_decision and not artifact.retired:
            for pack, result in counted_results(workspace, artifact).items():
                if result in ("weakens", "refutes"):
                    opposed[pack, result].append(artifact)
                elif open_failure(pack, workspace.now):
                    opposed[pack, "failed"].append(artifact)
    objections = [Objection(pack, result, decisions) for (pack, result), decisions in opposed.items()]
    objections.sort(key=lambda objection: (objection.result == "weakens", -len(objection.decisions)))
    today = workspace.now.date()
    last_day = today + min(timedelta(days=DAYS_AHEAD), date.max - today)
    steps = yield from survey_workspace(workspace)
    return Attention(steps, objections, violations, (yield from list_expiry_events(workspace, last_day)))
