"""Runs the table over one artifact."""

from typing import NamedTuple

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.checks import table
from forgeplan_lsp.engine.checks.subject import Hit, Subject
from forgeplan_lsp.engine.checks.tracing import links_drift
from forgeplan_lsp.engine.files import once_per_file
from forgeplan_lsp.engine.graph import Graph


class Finding(NamedTuple):
    rule: str
    severity: str
    hit: Hit


def checks_for(artifact: Artifact) -> list[table.Check]:
    checks = (*table.FOR_EVERY_KIND, *table.BY_KIND.get(artifact.kind, ()))
    return [check for check in checks if check.depths is None or artifact.depth in check.depths]


def findings(graph: Graph, artifact: Artifact) -> list[Finding]:
    hits = _hits(artifact) | {table.LINKS_DRIFT: links_drift(graph, artifact)}
    by_depth = table.MUST if artifact.depth in table.DEEP else table.SHOULD
    return [
        Finding(check.name, by_depth if check.severity == table.MUST_IF_DEEP else check.severity, hit)
        for check in checks_for(artifact)
        if (hit := hits.get(check.name))
    ]


@once_per_file
def _hits(artifact: Artifact) -> dict[str, Hit | None]:
    subject = Subject(artifact)
    return {check.name: hit for check in checks_for(artifact) if check.test and (hit := check.test(subject))}
