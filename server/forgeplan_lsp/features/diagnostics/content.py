"""Diagnostics for Forgeplan's content checks. The checks are in engine/content/ because scores use them."""

from collections.abc import Iterator

from forgeplan_lsp.engine.content.findings import run_content_checks
from forgeplan_lsp.engine.content.table import ALL_CHECKS, COULD, MUST, MUST_IF_DEEP, SHOULD
from forgeplan_lsp.engine.content.tracing import find_related_but_unlinked
from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink, plan_add_links
from forgeplan_lsp.engine.syntax.records import Code, Fix, Problem
from forgeplan_lsp.engine.workspace import Workspace

_SEVERITIES: dict[str, Severity] = {
    MUST: "warning",
    MUST_IF_DEEP: "information",
    SHOULD: "information",
    COULD: "hint",
}
_MAX_LINK_FIXES = 5
_CODES = tuple(
    Code(check.name, _SEVERITIES[check.severity], f"A Forgeplan content check ({check.severity})")
    for check in ALL_CHECKS
)


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    if artifact.retired:
        return
    for rule, severity, hit in run_content_checks(context.workspace, artifact):
        if not hit.false_alarm:
            yield Problem(rule, hit.message, hit.span, hit.fixes, severity=_SEVERITIES[severity])


def find_all_missing_sections(
    workspace: Workspace, artifact: Artifact, problems: list[Problem]
) -> dict[str, tuple[str, ...]]:
    """Return the sections to add, by diagnostic code, for the problems that a new section would fix."""
    codes = {problem.code for problem in problems}
    return {
        rule: hit.missing_sections
        for rule, _, hit in run_content_checks(workspace, artifact)
        if hit.missing_sections and rule in codes
    }


def _offer_links_to_related(workspace: Workspace, artifact: Artifact, problem: Problem) -> Iterator[Fix]:
    if problem.code != "body-links-drift":
        return
    targets = list(dict.fromkeys(target for target, _ in find_related_but_unlinked(workspace, artifact)))
    # A link to an evidence pack can affect the score, so each pack gets a separate fix.
    plain = [target for target in targets if not target.is_evidence]
    choices = [(plain, "references")] if plain else []
    choices += [
        ([target], "references" if target.is_evidence else "based_on")
        for target in targets
        if not target.retired
    ]
    for group, relation in choices[:_MAX_LINK_FIXES]:
        change = plan_add_links(artifact, [NewLink(target.handle, relation) for target in group])
        yield Fix(f"Link to {listing((target.id for target in group), 3)} as '{relation}'", change)


FAMILY = Family(_CODES, Artifact, _detect, costly_fixes=_offer_links_to_related, is_file_problem=False)
