"""The operation list."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from forgeplan_lsp.advice.moves import standing
from forgeplan_lsp.disk.snapshot import Snapshot
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import BUCKETS, KINDS, STATUSES, Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Argument, Parameters, find, one_of, require_rules


class ListParameters(Parameters):
    status: Annotated[str | None, Argument("STATUS")] = Field(
        None, description=f"One of {', '.join(STATUSES)}."
    )
    kind: Annotated[str | None, Argument("KIND")] = Field(None, description="Such as prd, adr or evidence.")
    action: Annotated[str | None, Argument("BUCKET")] = Field(
        None, description=f"One of {', '.join(BUCKETS)}."
    )
    search: Annotated[str | None, Argument("TEXT")] = Field(
        None,
        description="Only artifacts that hold each of these words. Matches in the id or title come first.",
    )
    rests_on: Annotated[str | None, Argument("ID")] = Field(
        None, description="Only what rests on this artifact or pack, directly or through others."
    )
    limit: Annotated[int, Argument("N", read=int)] = Field(
        50, ge=0, description="The most to list. Default: 50."
    )


class Listed(TypedDict):
    id: str
    title: str
    kind: str
    status: str
    bucket: Bucket | None
    r_eff: float
    phase: str
    path: str


class Listing(TypedDict):
    count: int  # of all that match, listed or not
    artifacts: list[Listed]


def listed(workspace: Workspace, artifact: Artifact) -> Listed:
    bucket, r_eff = standing(workspace, artifact)
    return {
        "id": artifact.id,
        "title": artifact.title,
        "kind": artifact.kind,
        "status": artifact.status,
        "bucket": bucket,
        "r_eff": r_eff,
        "phase": workspace.state(artifact).phase,
        "path": artifact.path,
    }


def _list(snapshot: Snapshot, wanted: ListParameters) -> Job[Listing]:
    workspace = snapshot.workspace
    require_rules(workspace)
    status = wanted.status and one_of("status", wanted.status, STATUSES)
    kind = wanted.kind and one_of("kind", wanted.kind, KINDS)
    bucket = wanted.action and one_of("action", wanted.action, BUCKETS)
    words = (wanted.search or "").casefold().split()
    chosen = []
    for artifact in _dependents(workspace, wanted.rests_on) if wanted.rests_on else workspace.artifacts():
        yield
        if (status and artifact.status != status) or (kind and artifact.kind != kind):
            continue
        if words and not _holds(artifact.text.value, words):
            continue
        if not bucket or standing(workspace, artifact).bucket == bucket:
            chosen.append(artifact)
    chosen.sort(key=lambda it: not _holds(f"{it.id} {it.slug} {it.title}", words))
    return {"count": len(chosen), "artifacts": [listed(workspace, it) for it in chosen[: wanted.limit]]}


def _holds(text: str, words: list[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)


def _dependents(workspace: Workspace, name: str) -> list[Artifact]:
    """The nearest first. Past the first link, only what is in force passes its score on."""
    graph, start = workspace.graph, find(workspace, name)
    reached, seen = [start], {start.path}
    for artifact in reached:
        if artifact is not start and (artifact.retired or artifact.status == "draft"):
            continue
        paths = [
            it.other
            for it in graph.incoming(artifact.path)
            if rests_on(graph[it.other], it.relation, artifact)
        ]
        if artifact is start and start.is_evidence:
            paths += graph.bearing(start.path)
        reached += [graph[path] for path in dict.fromkeys(paths) if path not in seen]
        seen.update(paths)
    return reached[1:]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="list",
        summary="list artifacts with their standing",
        guidance="Find artifacts by status, kind, bucket or text, or all that rests on one. "
        "Call it before you create an artifact that may exist already.",
        parameters=ListParameters,
        result=Listing,
        run=_list,
    ),
)
