"""Forgeplan's content checks. They feed the quality score, so engine/checks/table.py holds them."""

from collections.abc import Iterator

from forgeplan_lsp.diagnostics.family import Context, Family
from forgeplan_lsp.edits.frontmatter import NewLink, adding_links
from forgeplan_lsp.engine.checks.findings import findings
from forgeplan_lsp.engine.checks.table import ALL_CHECKS, COULD, MUST, MUST_IF_DEEP, SHOULD
from forgeplan_lsp.engine.checks.tracing import related_but_unlinked
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Code, Fix, Problem
from forgeplan_lsp.engine.workspace import Workspace

_SEVERITIES: dict[str, Severity] = {
    MUST: "warning",
    MUST_IF_DEEP: "information",
    SHOULD: "information",
    COULD: "hint",
}
_LINK_FIXES = 5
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


def all_missing_sections(
    workspace: Workspace, artifact: Artifact, problems: list[Problem]
) -> dict[str, tuple[str, ...]]:
    """By the code of each of these problems that a new section would cure."""
    codes = {problem.code for problem in problems}
    return {rule: hit.lacks for rule, _, hit in findings(workspace, artifact) if hit.lacks and rule in codes}


def _linking_related(workspace: Workspace, artifact: Artifact, problem: Problem) -> Iterator[Fix]:
    if problem.code != "body-links-drift":
        return
    targets = list(dict.fromkeys(target for target, _ in related_but_unlinked(workspace, artifact)))
    # Any link to a pack makes it evidence, so each of those is a choice of its own.
    plain = [target for target in targets if not target.is_evidence]
    choices = [(plain, "references")] if plain else []
    choices += [([it], "references" if it.is_evidence else "based_on") for it in targets if not it.retired]
    for group, relation in choices[:_LINK_FIXES]:
        change = adding_links(artifact, [NewLink(target.handle, relation) for target in group])
        yield Fix(f"Link to {listing((target.id for target in group), 3)} as '{relation}'", change)


FAMILY = Family(_CODES, Artifact, _detect, costly_fixes=_linking_related, is_file_fault=False)
