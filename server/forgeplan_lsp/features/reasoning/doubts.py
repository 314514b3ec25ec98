"""The results that speak against a decision or its dependencies."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.score.graph import walk
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import describe_pack
from forgeplan_lsp.features.reasoning.own_words import quote_failure, quote_finding


class Doubt(TypedDict):
    id: str
    title: str
    against: str  # the decision, or the nearest dependency that the pack speaks against
    verdict: str | None
    result: str  # such as "weakens, CL2" or "checks failed, 2026-04-13"
    quote: str


def list_doubts(workspace: Workspace, decision: Artifact) -> list[Doubt]:
    """Nearest first, then weakest first. Only packs that count for the score are listed."""
    graph, scorer = workspace.graph, workspace.scorer
    doubts: dict[str, Doubt] = {}
    for subject, _ in walk([decision.path], scorer.dependencies):
        relations = graph.evidence_relations(subject)
        for path in scorer.own(subject).evidence:
            pack = graph[path]
            verdict = read_evidence_fields(pack).verdict_through(relations[path])
            has_failed = open_failure(pack, workspace.now) is not None
            if path not in doubts and (has_failed or verdict in ("weakens", "refutes")):
                doubts[path] = {
                    "id": pack.id,
                    "title": pack.title,
                    "against": graph[subject].id,
                    "verdict": verdict,
                    "result": describe_pack(workspace, pack, relations[path]),
                    "quote": quote_failure(pack) if has_failed else quote_finding(workspace, pack),
                }
    return list(doubts.values())
