"""Whether an artifact is ready to be activated. What blocks is what blocks in Forgeplan."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.checks.findings import findings
from forgeplan_lsp.engine.checks.table import MUST
from forgeplan_lsp.engine.formatting import exact, listing
from forgeplan_lsp.engine.rules.verdict import shown_verdict
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.workspace import Workspace

_GATED_KINDS = ("prd", "rfc", "adr", "epic", "spec")
_LEAST_BODY_BYTES = 100


class Obstacle(NamedTuple):
    name: str
    message: str


def blockers(workspace: Workspace, artifact: Artifact) -> list[Obstacle]:
    if artifact.is_evidence:
        return list(_of_pack(artifact))
    return list(_of_decision(workspace, artifact)) if artifact.kind in _GATED_KINDS else []


def doubts(workspace: Workspace, artifact: Artifact) -> Iterator[str]:
    """What does not block, but should be known."""
    verdict, graph = shown_verdict(workspace, artifact), workspace.graph
    if verdict and verdict.bucket != "EXPLOIT" and artifact.owes_evidence and not artifact.is_evidence:
        bucket = verdict.bucket or "no bucket"
        yield f"{artifact.id} is at {bucket}, with R_eff {exact(verdict.trust.r_eff)}: below EXPLOIT."
    targets = (
        graph[it.other]
        for it in graph.outgoing(artifact.path)
        if rests_on(artifact, it.relation, graph[it.other])
    )
    if drafts := dict.fromkeys(it.id for it in targets if it.status == "draft" and not it.is_evidence):
        yield f"It depends on what is still a draft, and so does not count yet: {listing(drafts)}."
    if artifact.expired(workspace.now):
        yield f"It expired on {artifact.valid_until:%Y-%m-%d}. Renew it, or it still counts as stale."
    if artifact.kind in _GATED_KINDS and (empty := _empty_sections(artifact)):
        yield f"Nothing is written under {listing(empty)}."


def _of_pack(pack: Artifact) -> Iterator[Obstacle]:
    fields = evidence_fields(pack)
    if fields.verdict is None:
        yield Obstacle("no verdict", "The pack states no verdict.")
    if fields.stated_level is None:
        yield Obstacle("no level", "The pack states no congruence level.")


def _of_decision(workspace: Workspace, artifact: Artifact) -> Iterator[Obstacle]:
    for rule, severity, hit in findings(workspace, artifact):
        if severity == MUST:
            yield Obstacle(rule, f"{rule} (MUST): {hit.message}")
        elif rule == "no-stub-content":
            yield Obstacle("a stub", f"It is a stub. {hit.message}")
    if (size := len(artifact.body.strip().encode())) < _LEAST_BODY_BYTES:
        yield Obstacle("a short body", f"The body is {size} bytes long, and needs {_LEAST_BODY_BYTES}.")
    if not workspace.scorer.own(artifact.path).evidence:
        yield Obstacle("no evidence", "It has no evidence.")


def _empty_sections(artifact: Artifact) -> list[str]:
    visible, headings = artifact.markdown.visible, list(artifact.markdown.headings())
    empty = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        has_parts = following is not None and following.level > heading.level
        content = visible[heading.span.end : following.span.start if following else None]
        if heading.level == 2 and not has_parts and not content.strip():
            empty.append(artifact.text[heading.span].strip("# "))
    return empty
