"""The command `search`."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.pausable import Job, map_pausably
from forgeplan_lsp.engine.vocabulary import KINDS, STATUSES
from forgeplan_lsp.features.search.query import build_expression, list_names
from forgeplan_lsp.features.search.ranking import Match, find_best_lines, rank_artifacts
from forgeplan_lsp.features.verdict.commands.listing import (
    FilterParameters,
    ListedWithResult,
    build_list_row_with_result,
)
from forgeplan_lsp.operations.formatter import format_rating, then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import one_of, parameter, require_rules
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot


class SearchParameters(FilterParameters):
    query: str = parameter(
        "Any words, names or ids. Put -- before a query that starts with a dash.",
        metavar="QUERY",
        positional=True,
        joins_words=True,
    )
    limit: int = parameter("Maximum number to list. Default: 8.", default=8, metavar="N", read=int, minimum=0)


class SearchResult(ListedWithResult):
    score: float
    matched_lines: list[str]


class SearchResults(TypedDict):
    count: int  # all matches, including those past the limit
    results: list[SearchResult]


def _search(snapshot: Snapshot, params: SearchParameters) -> Job[SearchResults]:
    workspace = snapshot.workspace
    require_rules(workspace)
    status = params.status and one_of("status", params.status, STATUSES)
    kind = params.kind and one_of("kind", params.kind, KINDS)
    expression = build_expression(params.query)
    if not expression:
        return {"count": 0, "results": []}
    candidates = [
        artifact
        for artifact in workspace.artifacts()
        if (not status or artifact.status == status) and (not kind or artifact.kind == kind)
    ]
    named = {artifact for name in list_names(params.query) for artifact in workspace.graph.resolve(name)}
    matches = yield from rank_artifacts(candidates, expression, named)

    def build_row(match: Match) -> SearchResult:
        return {
            **build_list_row_with_result(workspace, match.artifact),
            "score": round(match.score, 3),
            "matched_lines": find_best_lines(match.artifact, expression),
        }

    results = yield from map_pausably(build_row, matches[: params.limit])
    return {"count": len(matches), "results": results}


def _print_results(out: Terminal, found: SearchResults) -> None:
    for row in found["results"]:
        out.table([[Styled(row["id"], "bold"), row["title"]]], "", clip_last=True)
        rating: list[Part] = [row["result"]] if "result" in row else format_rating(row)
        out.table([[*rating, row["status"], Styled(row["path"], "dim")]], clip_last=True)
        out.table([[Styled(line, "dim")] for line in row["matched_lines"]])
        out.line()
    shown = len(found["results"])
    cut = f"; showing the best {shown}. Use --limit to see more" if shown < found["count"] else ""
    out.line(f"{plural(found['count'], 'artifact')} found{cut}.")


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="search",
        summary="find artifacts by their text, best first",
        guidance="Find artifacts by any text, best first.",
        parameters=SearchParameters,
        result=SearchResults,
        output=then_warnings(_print_results),
        run=_search,
        agent_limits=(Limit("results", 20),),
    ),
)
