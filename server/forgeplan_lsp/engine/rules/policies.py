"""Finds the policies that an artifact violates."""

from typing import NamedTuple

from forgeplan_lsp.engine.rules.conditions import evaluate
from forgeplan_lsp.engine.rules.config import Policy
from forgeplan_lsp.engine.rules.facts import ArtifactFacts, fields_shown
from forgeplan_lsp.engine.rules.wording import explain_outcome
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace


class Violation(NamedTuple):
    artifact: Artifact
    policy: Policy
    message: str
    reason: str


def find_violations(workspace: Workspace, artifact: Artifact) -> dict[str, Violation]:
    """The artifact's violations, by policy name. Policies do not apply to retired artifacts."""
    config = workspace.config
    if artifact.retired or not config.policies:
        return {}
    facts = ArtifactFacts({"depth": artifact.depth}, config.fpf)
    facts.read(workspace, artifact, config.policy_fields)
    found = {}
    for policy in config.policies:
        trace = evaluate(policy.condition, facts)
        if trace.holds and policy.severity != "off":
            facts.read(workspace, artifact, fields_shown(policy.message))
            found[policy.name] = Violation(
                artifact, policy, facts.filled(policy.message), f"it {explain_outcome(trace, facts)}"
            )
    return found
