"""Warns before an edit that the merge gate would reject."""

from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.findings import group_by_cause
from forgeplan_lsp.features.gate.loading.baseline import find_merge_base, read_baseline
from forgeplan_lsp.features.gate.loading.checks import run_checks
from forgeplan_lsp.features.gate.predictions import predict_objections
from forgeplan_lsp.features.verify.results import CheckResult
from forgeplan_lsp.store.disk.snapshot import Snapshot


def warn_about_gate(snapshot: Snapshot, edited: Workspace) -> Iterator[str]:
    """Yields one warning for each objection. This may start git."""
    # Read it for the edited workspace, because that decides how much of the history is needed.
    baseline = _baseline(snapshot._replace(workspace=edited))
    versions = [snapshot.workspace, edited, *([baseline.base] if baseline else [])]
    checks = run_checks(snapshot, versions, baseline.merge_base.base if baseline else None, _assumed_to_pass)
    findings = finish(predict_objections(snapshot.workspace, edited, baseline, checks))
    policies = {policy.name for policy in snapshot.workspace.config.policies}  # the plan already names these
    blocking = (finding for finding in findings if finding.code not in policies)
    condition = "" if baseline else " as a change on its own"
    for group in group_by_cause(blocking):
        names = listing(dict.fromkeys(_name(finding.file) for finding in group), 3)
        yield f"The merge gate would reject this{condition} ({group[0].code}: {names}). {group[0].objection}"


def _assumed_to_pass(check: Check) -> CheckResult:
    """The gate will read its own reports, so an edit gets no warning about a test."""
    return CheckResult(check, "pass", "")


def _name(file: File) -> str:
    return file.id if isinstance(file, Artifact) else file.path


def _baseline(snapshot: Snapshot) -> Baseline | None:
    """Returns the merge base with the main branch, or None if git cannot provide it."""
    try:
        return read_baseline(snapshot, find_merge_base(snapshot, None))
    except Refusal:
        return None
