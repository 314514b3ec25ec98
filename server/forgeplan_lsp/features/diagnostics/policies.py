"""Policy violations. The diagnostic code is the name of the policy."""

from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.rules.policies import find_violations
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem, Related


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    config = context.workspace.config
    for _, policy, message, reason in find_violations(context.workspace, artifact).values():
        if policy.severity != "off":
            why = Related(config, policy.span, f"The policy applies because {reason}")
            yield Problem(policy.name, message, artifact.id_span, related=(why,), severity=policy.severity)


FAMILY = Family((), Artifact, _detect)
