"""What a branch decided, measured or retired, whether or not a score changed."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.authoring.pack_content import first_line
from forgeplan_lsp.features.gate.check_run import NO_CHECKS, CheckRun
from forgeplan_lsp.features.gate.compare.counterparts import match_counterparts
from forgeplan_lsp.features.gate.findings import describe_checks
from forgeplan_lsp.features.gate.rules.pack_results import is_negative


class StatusChange(NamedTuple):
    artifact: Artifact  # the base's version, if it was deleted
    event: str  # such as "activated" or "superseded by ADR-002"
    group: Literal["decided", "proposed", "evidence", "retired"]
    result: str = ""  # of a pack, such as "refutes RFC-001 at congruence level 3"
    excerpt: str = ""  # the first line of a pack's own text
    is_new: bool = False
    checks: str = ""  # of a pack that counts on the branch, with their results


def find_status_changes(
    base: Workspace, workspace: Workspace, run: CheckRun = NO_CHECKS
) -> Iterator[StatusChange]:
    """Yields the new and activated decisions, the packs to judge, and the artifacts that are out of use."""
    earlier_of = match_counterparts(base.artifacts(), workspace.artifacts())
    readable = [artifact for artifact in workspace.artifacts() if artifact.path not in base.unreadable]
    successors = set()
    for artifact in readable:
        earlier = earlier_of.get(artifact)
        if earlier and artifact.status == earlier.status:
            continue
        if artifact.retired:
            successor = workspace.graph.successor(artifact)
            successors.add(successor)
            event = f"superseded by {successor.id}" if successor else artifact.status
            yield _retired(base, artifact, earlier, event)
        elif artifact.is_decision:
            yield from _of_decision(artifact, is_new=earlier is None)
    for pack in (artifact for artifact in readable if artifact.is_evidence and not artifact.retired):
        event = _pack_event(base, workspace, pack, earlier_of)
        if event or pack in successors:
            change = _of_pack(workspace, pack, event or "is the successor")
            yield change._replace(checks=describe_checks(run.verified(pack)))
    kept = set(earlier_of.values())
    for artifact in base.artifacts():
        if artifact not in kept and artifact.path not in workspace.unreadable:
            yield _retired(base, artifact, artifact, "deleted")


def _of_decision(decision: Artifact, *, is_new: bool) -> Iterator[StatusChange]:
    if decision.status == "active":
        yield StatusChange(decision, "added as active" if is_new else "activated", "decided", is_new=is_new)
    elif is_new:
        yield StatusChange(decision, f"added as {decision.status}", "proposed", is_new=True)
    elif decision.status == "draft":
        yield StatusChange(decision, "set back to draft", "retired")


def _retired(base: Workspace, artifact: Artifact, earlier: Artifact | None, event: str) -> StatusChange:
    if earlier and earlier.is_evidence and not earlier.retired and is_negative(earlier):
        return _of_pack(base, earlier, event)._replace(artifact=artifact, group="retired")
    return StatusChange(artifact, event, "retired")


def _pack_event(
    base: Workspace, workspace: Workspace, pack: Artifact, earlier_of: dict[Artifact, Artifact]
) -> str:
    earlier = earlier_of.get(pack)
    if earlier is None:
        return "added"
    old_subjects = set(find_subjects(base, earlier))
    if any(earlier_of.get(subject) not in old_subjects for subject in find_subjects(workspace, pack)):
        return "linked"
    if earlier is pack:
        return ""
    old, new = read_evidence_fields(earlier), read_evidence_fields(pack)
    is_written = not first_line(base, earlier) and first_line(workspace, pack)
    has_other_result = (old.verdict, old.stated_level) != (new.verdict, new.stated_level)
    return "edited" if is_written or has_other_result else ""


def _of_pack(workspace: Workspace, pack: Artifact, event: str) -> StatusChange:
    fields, relations = read_evidence_fields(pack), workspace.graph.evidence_relations(pack.path)
    claims = [
        f"{'contradicts' if relations[subject.path] == 'contradicts' else fields.verdict} {subject.id}"
        for subject in find_subjects(workspace, pack)
    ]
    claim = listing(claims) if claims else f"{fields.verdict} no linked artifact"
    level = "" if fields.stated_level is None else f" at congruence level {fields.stated_level}"
    result = claim + level if fields.verdict else "has no verdict"
    return StatusChange(pack, event, "evidence", result, first_line(workspace, pack))
