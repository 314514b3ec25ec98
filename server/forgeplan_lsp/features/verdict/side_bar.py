"""The rows shown in the side bar."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import Lead, explain_level, list_lead_facts
from forgeplan_lsp.features.verify.evidence_basis import classify_basis


class SideBarRow(Lead):
    uri: str
    id: str
    title: str
    kind: str
    status: str
    bucket: Bucket | None
    r_eff: float | None
    valid_until: str | None
    phase: str
    can_advance: bool
    checked: bool  # a pack whose checks have a recent recorded pass, and which has not expired
    basis: str | None  # for a pack, such as "stated" or "checked 2026-04-13"
    meaning: str | None  # for a pack: what its basis and congruence level mean


class OverviewHeading(TypedDict):
    workspace: str
    name: str
    error: str | None
    warning: str | None
    closed: bool


class OverviewUpdate(OverviewHeading):
    changed: list[SideBarRow]
    removed: list[str]


def build_row(workspace: Workspace, artifact: Artifact, uri: str) -> SideBarRow:
    verdict = find_shown_verdict(workspace, artifact)
    basis = classify_basis(workspace, artifact) if artifact.is_evidence else None
    return {
        "uri": uri,
        "id": artifact.id,
        "title": artifact.title,
        "kind": artifact.kind,
        "status": artifact.status,
        **list_lead_facts(workspace, artifact),
        "bucket": verdict.bucket if verdict else None,
        "r_eff": None if workspace.config_error else workspace.scorer.trust(artifact.path).r_eff,
        "valid_until": artifact.valid_until.date().isoformat() if artifact.valid_until else None,
        "phase": workspace.state(artifact).shown_phase,
        "can_advance": workspace.why_no_advance(artifact) is None,
        "checked": workspace.is_checked(artifact),
        "basis": basis.label if basis else None,
        "meaning": f"{basis.sentence} {explain_level(artifact)}".strip() if basis else None,
    }
