"""The rows that the results of several operations share."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.moves import Move, Rating, rate
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace


class Listed(TypedDict):
    id: str
    title: str
    kind: str
    status: str
    bucket: Bucket | None
    r_eff: float
    phase: str
    phase_error: str | None  # why the state file cannot be read
    path: str


class RatingJson(TypedDict):
    bucket: Bucket | None
    r_eff: float


class Moved(TypedDict):
    id: str
    before: RatingJson
    after: RatingJson


def build_list_row(workspace: Workspace, artifact: Artifact) -> Listed:
    bucket, r_eff = rate(workspace, artifact)
    return {
        "id": artifact.id,
        "title": artifact.title,
        "kind": artifact.kind,
        "status": artifact.status,
        "bucket": bucket,
        "r_eff": r_eff,
        "phase": workspace.state(artifact).phase,
        "phase_error": workspace.state(artifact).error,
        "path": artifact.path,
    }


def moved_json(move: Move) -> Moved:
    return {"id": move.artifact.id, "before": rating_json(move.before), "after": rating_json(move.after)}


def rating_json(rating: Rating) -> RatingJson:
    return {"bucket": rating.bucket, "r_eff": rating.r_eff}
