"""Forgeplan's content checks. They feed the quality score, so engine/checks/table.py holds them."""

from collections.abc import Iterator

from forgeplan_lsp.diagnostics.family import Context, Family
from forgeplan_lsp.engine.checks.review import findings
from forgeplan_lsp.engine.checks.table import ALL_CHECKS, COULD, MUST, MUST_IF_DEEP, SHOULD
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Code, Problem

_SEVERITIES: dict[str, Severity] = {
    MUST: "warning",
    MUST_IF_DEEP: "information",
    SHOULD: "information",
    COULD: "hint",
}
_CODES = tuple(
    Code(check.name, _SEVERITIES[check.severity], f"A {check.severity} check of Forgeplan's validator")
    for check in ALL_CHECKS
)


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    if artifact.retired:
        return
    for rule, severity, hit in findings(context.workspace, artifact):
        if not hit.false_alarm:
            yield Problem(rule, hit.message, hit.span, hit.fixes, severity=_SEVERITIES[severity])


FAMILY = Family(_CODES, Artifact, _detect, is_file_fault=False)
