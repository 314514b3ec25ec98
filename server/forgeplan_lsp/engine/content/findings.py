"""Runs the content checks on one artifact."""

from collections.abc import Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.content import table
from forgeplan_lsp.engine.content.subject import Hit, RenderedSubject, Subject
from forgeplan_lsp.engine.syntax.artifact import Artifact, is_prose_at
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.workspace import Workspace


class ContentFailure(NamedTuple):
    rule: str
    severity: str
    hit: Hit


def select_content_checks(artifact: Artifact) -> list[table.ContentCheck]:
    checks = (*table.FOR_EVERY_KIND, *table.BY_KIND.get(artifact.kind, ()))
    return [check for check in checks if check.depths is None or artifact.depth in check.depths]


def run_content_checks(workspace: Workspace, artifact: Artifact) -> list[ContentFailure]:
    by_depth = table.MUST if artifact.depth in table.DEEP else table.SHOULD
    found = []
    for check in select_content_checks(artifact):
        if check.test_in_workspace:
            hit = _best_hit(artifact, check.test_in_workspace(workspace, artifact))
        else:
            hit = _single_file_hits(artifact).get(check.name)
        if hit and is_waived_by_import(artifact, check.name):
            hit = hit._replace(false_alarm=True)
        if hit:
            severity = by_depth if check.severity == table.MUST_IF_DEEP else check.severity
            found.append(ContentFailure(check.name, severity, hit))
    return found


def is_waived_by_import(artifact: Artifact, rule: str) -> bool:
    """An imported record follows another template, so it need not have the sections of Forgeplan's."""
    return bool(artifact.imported_from) and any(check.name == rule for check in table.BY_KIND["adr"])


def compute_formality(workspace: Workspace, artifact: Artifact) -> float:
    applied = {check.name for check in select_content_checks(artifact) if check.lowers_formality}
    failed = sum(finding.rule in applied for finding in run_content_checks(workspace, artifact))
    return 1 - failed / len(applied)


@once_per_file
def _single_file_hits(artifact: Artifact) -> dict[str, Hit]:
    """Forgeplan's reading decides which checks fail. The rendered text decides which are false alarms."""
    subject = Subject(artifact, artifact.body)
    failed = []
    for check in select_content_checks(artifact):
        if check.test and (hit := _best_hit(artifact, check.test(subject))):
            failed.append((check.name, check.test, hit))
    if not failed:
        return {}
    rendered = RenderedSubject(artifact)
    if (rendered.text, rendered.headings) == (subject.text, subject.headings):
        return {name: hit for name, _, hit in failed}
    return {
        name: _best_hit(artifact, test(rendered)) or hit._replace(false_alarm=True)
        for name, test, hit in failed
    }


def _best_hit(artifact: Artifact, hits: Iterable[Hit]) -> Hit | None:
    """Return the first real hit in prose. If there is none, return the first hit as a false alarm."""
    first = None
    for hit in hits:
        if not hit.false_alarm and is_prose_at(artifact, hit.span.start):
            return hit
        first = first or hit._replace(false_alarm=True)
    return first
