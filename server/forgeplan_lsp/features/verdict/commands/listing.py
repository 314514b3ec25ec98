"""The command list: artifacts, filtered by status, kind, bucket, text or dependency."""

from typing import NotRequired, cast

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import clip, plural
from forgeplan_lsp.engine.moves import rate
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.facts import find_failed_evidence
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.vocabulary import BUCKETS, KINDS, STATUSES, UNREADABLE_PHASE, is_decision
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.dependents import find_all_dependents
from forgeplan_lsp.features.advice.explanations import describe_pack
from forgeplan_lsp.operations.formatter import (
    PackRow,
    format_phase,
    format_rating,
    print_packs,
    then_warnings,
)
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, find, one_of, parameter, require_rules
from forgeplan_lsp.operations.rows import Listed, build_list_row
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot


class FilterParameters(Parameters):
    status: str | None = parameter(f"One of {', '.join(STATUSES)}.", default=None, metavar="STATUS")
    kind: str | None = parameter("Such as prd, adr or evidence.", default=None, metavar="KIND")


class ListParameters(FilterParameters):
    action: str | None = parameter(f"One of {', '.join(BUCKETS)}.", default=None, metavar="BUCKET")
    search: str | None = parameter(
        "Only artifacts that contain all these words. Matches in the id or title come first.",
        default=None,
        metavar="TEXT",
    )
    rests_on: str | None = parameter(
        "Only artifacts that depend on this one, directly or indirectly.", default=None, metavar="ID"
    )
    limit: int = parameter(
        "Maximum number to list. Default: 50.", default=50, metavar="N", read=int, minimum=0
    )
    as_json: bool = True  # false for the terminal's table, which leads with decisions


class ListedWithResult(Listed):
    result: NotRequired[str]  # of an evidence pack
    own_score: NotRequired[float]
    failed_evidence: NotRequired[list[str]]  # the ids of its packs with a recorded failure, if it has any


class Listing(TypedDict):
    count: int  # all matches, including those past the limit
    artifacts: list[ListedWithResult]


def build_list_row_with_result(workspace: Workspace, artifact: Artifact) -> ListedWithResult:
    row = cast(ListedWithResult, build_list_row(workspace, artifact))
    if artifact.is_evidence:
        row["result"], row["own_score"] = describe_pack(workspace, artifact), workspace.pack_score(artifact)
    elif failed := find_failed_evidence(workspace, artifact):
        row["failed_evidence"] = [pack.id for pack in failed]
    return row


def _list(snapshot: Snapshot, params: ListParameters) -> Job[Listing]:
    workspace = snapshot.workspace
    require_rules(workspace)
    status = params.status and one_of("status", params.status, STATUSES)
    kind = params.kind and one_of("kind", params.kind, KINDS)
    bucket = params.action and one_of("action", params.action, BUCKETS)
    words = (params.search or "").casefold().split()
    chosen = []
    start = find(workspace, params.rests_on) if params.rests_on else None
    for artifact in find_all_dependents(workspace.graph, start) if start else workspace.artifacts():
        yield
        if (status and artifact.status != status) or (kind and artifact.kind != kind):
            continue
        if words and not _contains_all(artifact.text.value, words):
            continue
        if not bucket or rate(workspace, artifact).bucket == bucket:
            chosen.append(artifact)
    if not params.as_json:
        chosen.sort(key=lambda artifact: (artifact.is_evidence, not is_decision(artifact.kind)))
    chosen.sort(
        key=lambda artifact: not _contains_all(f"{artifact.id} {artifact.slug} {artifact.title}", words)
    )
    return {
        "count": len(chosen),
        "artifacts": [build_list_row_with_result(workspace, artifact) for artifact in chosen[: params.limit]],
    }


def _contains_all(text: str, words: list[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)


def _print_list(out: Terminal, result: Listing) -> None:
    titles: list[Part] = [
        Styled(title, "bold") for title in ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "TITLE")
    ]
    artifacts = result["artifacts"]
    rows = [
        [clip(row["id"], 24), *format_rating(row), row["status"], _phase(row), _title(row)]
        for row in artifacts
        if "result" not in row
    ]
    if rows:
        out.table([titles, *rows], "", clip_last=True)
        out.line()
    pack_rows = [
        PackRow(row["id"], row["result"], row["own_score"], row["status"], row["title"])
        for row in artifacts
        if "result" in row
    ]
    if pack_rows:
        print_packs(out, pack_rows)
    is_cut = len(artifacts) < result["count"]
    shown = f"; showing the first {len(artifacts)}. Use --limit to see more" if is_cut else ""
    out.line(f"{plural(result['count'], 'artifact')}{shown}.")


def _phase(row: Listed) -> str:
    return UNREADABLE_PHASE if row["phase_error"] else format_phase(row["phase"])


def _title(row: ListedWithResult) -> str:
    return f"(checks failed) {row['title']}" if "failed_evidence" in row else row["title"]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="list",
        summary="list artifacts with their scores and buckets",
        guidance="List artifacts. rests_on: only dependents of this id.",
        parameters=ListParameters,
        result=Listing,
        output=then_warnings(_print_list),
        run=_list,
    ),
)
