"""The command `score`: an artifact's R_eff and quality, and the score of each of its packs."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import decimal, exact
from forgeplan_lsp.engine.score.quality import compute_quality
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import explain_limit
from forgeplan_lsp.features.verify.evidence_basis import classify_basis
from forgeplan_lsp.operations.formatter import then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, require_rules
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot


class ScoredPack(TypedDict):
    id: str
    verdict: str | None
    congruence_level: int
    score: float
    expired: bool
    checked: bool
    basis: str  # such as "stated" or "failed 2026-04-13"


class ArtifactScore(TypedDict):
    id: str
    title: str
    r_eff: float
    self_score: float  # from its own evidence, without its dependencies
    weakest_link: str | None  # a direct dependency, as in Forgeplan
    limit: str
    formality: float
    granularity: float
    reliability: float
    evidence: list[ScoredPack]  # weakest first


def _score(snapshot: Snapshot, params: ArtifactParameters) -> ArtifactScore:
    workspace = snapshot.workspace
    artifact = find(workspace, params.id)
    require_rules(workspace)
    graph, scorer, quality = workspace.graph, workspace.scorer, compute_quality(workspace, artifact)
    own, relations = scorer.own(artifact.path), graph.evidence_relations(artifact.path)
    weakest = scorer.find_weakest_dependency(artifact.path)
    return {
        "id": artifact.id,
        "title": artifact.title,
        "r_eff": scorer.trust(artifact.path).r_eff,
        "self_score": own.limit.score,
        "weakest_link": graph[weakest.path].id if weakest else None,
        "limit": explain_limit(workspace, artifact),
        "formality": round(quality.formality, 6),
        "granularity": round(quality.granularity, 6),
        "reliability": round(quality.reliability, 6),
        "evidence": [_score_pack(workspace, graph[path], relations[path]) for path in own.evidence],
    }


def _score_pack(workspace: Workspace, pack: Artifact, relation: str) -> ScoredPack:
    fields = read_evidence_fields(pack)
    return {
        "id": pack.id,
        "verdict": fields.verdict_through(relation),
        "congruence_level": fields.level,
        "score": workspace.pack_score(pack, relation),
        "expired": pack.expired(workspace.now),
        "checked": workspace.is_checked(pack),
        "basis": classify_basis(workspace, pack).label,
    }


def _print_score(out: Terminal, result: ArtifactScore) -> None:
    out.line(Styled(result["id"], "bold"), "  ", result["title"])
    out.line()
    out.table(
        [
            ["Trust (R_eff)", exact(result["r_eff"]), result["limit"]],
            ["Own evidence", exact(result["self_score"]), ""],
            ["Weakest dependency", result["weakest_link"] or "-", ""],
            ["Formality", decimal(result["formality"]), ""],
            ["Granularity", decimal(result["granularity"]), ""],
            ["Reliability", decimal(result["reliability"]), ""],
        ],
        "",
    )
    if result["evidence"]:
        titles = [Styled(title, "bold") for title in ("EVIDENCE", "RESULT", "LEVEL", "SCORE", "BASIS")]
        out.line()
        out.table([titles, *map(_format_pack, result["evidence"])], "")


def _format_pack(pack: ScoredPack) -> list[Part]:
    result = (pack["verdict"] or "no result") + (", expired" if pack["expired"] else "")
    return [pack["id"], result, f"CL{pack['congruence_level']}", exact(pack["score"]), pack["basis"]]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="score",
        summary="show an artifact's R_eff, and the score of each of its packs",
        guidance="Get R_eff and each pack's score.",
        parameters=ArtifactParameters,
        result=ArtifactScore,
        output=then_warnings(_print_score),
        run=_score,
        agent_limits=(Limit("evidence", 20),),
        is_local=True,
    ),
)
