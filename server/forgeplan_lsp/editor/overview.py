"""The data behind the side bar and the trust map, in the shapes of docs/protocol.md."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.explain import describe_pack, lead, limit_sentence, omissions
from forgeplan_lsp.engine.verdict import judge, shown_verdict
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace

_CHAIN_SHOWN = 40
_NEIGHBOURS_SHOWN = 200


def row(workspace: Workspace, artifact: Artifact, uri: str) -> dict[str, Any]:
    verdict = shown_verdict(workspace, artifact)
    return {
        "uri": uri,
        "id": artifact.id,
        "title": artifact.title,
        "kind": artifact.kind,
        "status": artifact.status,
        **foremost(workspace, artifact),
        "bucket": verdict.bucket if verdict else None,
        "r_eff": None if workspace.config_error else workspace.scorer.trust(artifact.path).r_eff,
        "phase": workspace.state(artifact).phase,
        "can_advance": workspace.why_no_advance(artifact) is None,
    }


def foremost(workspace: Workspace, artifact: Artifact) -> dict[str, Any]:
    """What matters more than the rules' verdict."""
    successor = workspace.graph.successor(artifact)
    is_scored = artifact.is_evidence and not workspace.config_error
    return {
        "retired": artifact.retired,
        "successor": successor.id if successor else None,
        "result": describe_pack(workspace, artifact) if artifact.is_evidence else None,
        "own_score": workspace.pack_score(artifact) if is_scored else None,
    }


def trust_map(workspace: Workspace, subject: Artifact, uri_of: Callable[[str], str]) -> dict[str, Any]:
    graph, verdict = workspace.graph, judge(workspace, subject)
    nodes: dict[str, dict[str, Any]] = {}
    edges: dict[tuple[str, str], dict[str, Any]] = {}

    def add_node(path: str, *, limiting: bool, omitted: str | None = None) -> None:
        artifact = graph[path]
        scored = artifact.is_evidence and not omitted
        nodes[path] = row(workspace, artifact, uri_of(path)) | {
            "role": "subject"
            if path == subject.path
            else "evidence"
            if artifact.is_evidence
            else "dependency",
            "score": workspace.pack_score(artifact) if scored else None,
            "note": describe_pack(workspace, artifact) if scored else omitted and f"left out: {omitted}",
            "counted": not omitted,
            "limiting": limiting,
        }

    def connect(
        source: str, path: str, relation: str, cost: float, limiting: bool, why: str | None = None
    ) -> None:
        if path not in nodes:
            add_node(path, limiting=limiting, omitted=why)
        edge = {"relation": relation, "cost": cost, "counted": not why, "limiting": limiting}
        edges.setdefault((source, path), {"from": uri_of(source), "to": uri_of(path), **edge})

    # The limiting path goes in first, so that its marks are the ones kept.
    limit, source, limited = verdict.trust.limit, subject.path, verdict.trust.r_eff < 1
    add_node(source, limiting=limited)
    for step in islice(verdict.trust.steps(), _CHAIN_SHOWN):
        connect(source, *step, limited)
        source = step.path
    if verdict.trust.length > _CHAIN_SHOWN:
        connect(source, limit.holder, f"{verdict.trust.length - _CHAIN_SHOWN} more links", 0.0, limited)
    if limit.cause == "evidence" and limit.evidence:
        connect(limit.holder, limit.evidence, graph.neighbours(limit.holder)[limit.evidence], 0.0, limited)
    own, relations = workspace.scorer.own(subject.path), graph.neighbours(subject.path)
    for step in own.dependencies[:_NEIGHBOURS_SHOWN]:
        connect(subject.path, *step, False)
    for pack in own.evidence[:_NEIGHBOURS_SHOWN]:
        connect(subject.path, pack, relations[pack], 0.0, False)
    for other, relation, why in omissions(workspace, subject)[:_NEIGHBOURS_SHOWN]:
        connect(subject.path, other.path, relation, 0.0, False, why)
    return {
        "subject": uri_of(subject.path),
        "message": verdict.message if verdict.winner and not subject.retired else None,
        "summary": lead(workspace, subject),
        "limit": limit_sentence(workspace, subject),
        "nodes": list(nodes.values()),
        "edges": list(edges.values()),
        "phases": list(PHASES),
        "history": list(workspace.state(subject).history),
    }
