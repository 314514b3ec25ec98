"""The operations drift and governed: the code that an artifact governs, and later commits to it."""

from collections.abc import Iterable
from contextlib import suppress

from typing_extensions import TypedDict

from forgeplan_lsp.engine.code.affected import read_affected_files
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.formatter import format_rating, then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import ArtifactParameters, Parameters, find, require_rules
from forgeplan_lsp.operations.rows import Listed, build_list_row
from forgeplan_lsp.operations.terminal import Part, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.checkout import (
    require_one_repository,
    require_whole_checkout,
    require_whole_history,
)
from forgeplan_lsp.store.git.code_changes import (
    Addition,
    list_additions,
    list_commits_by_file,
    list_commits_since,
)
from forgeplan_lsp.store.git.repository import repository_around

_FILES_NAMED = 8


class Drifted(Listed):
    commits: int
    since: str
    evidence: str


class Drift(TypedDict):
    count: int
    artifacts: list[Drifted]


class GovernedPath(TypedDict):
    pattern: str
    line: int
    count: int
    files: list[str]


class Governed(TypedDict):
    root: str
    patterns: list[GovernedPath]
    drift: Drifted | None


def _report_drift(snapshot: Snapshot, _params: Parameters) -> Job[Drift]:
    workspace = snapshot.workspace
    require_rules(workspace)
    found = yield from _find_drifted(snapshot, workspace.artifacts())
    return {"count": len(found), "artifacts": sorted(found, key=lambda row: -row["commits"])}


def _list_governed(snapshot: Snapshot, params: ArtifactParameters) -> Job[Governed]:
    workspace = snapshot.workspace
    artifact = find(workspace, params.id)
    patterns: list[GovernedPath] = []
    for span, readings in read_affected_files(artifact):
        yield
        files = [file for pattern in readings for file in snapshot.sources.matches(pattern)]
        line = artifact.text.line_of(span.start) + 1
        patterns.append(
            {"pattern": artifact.text[span], "line": line, "count": len(files), "files": files[:_FILES_NAMED]}
        )
    drifted: list[Drifted] = []
    if patterns:
        with suppress(Refusal):  # without a history, the files are still worth showing
            drifted = yield from _find_drifted(snapshot, [artifact])
    return {"root": snapshot.sources.top.as_uri(), "patterns": patterns, "drift": next(iter(drifted), None)}


def _find_drifted(snapshot: Snapshot, artifacts: Iterable[Artifact]) -> Job[list[Drifted]]:
    workspace = snapshot.workspace
    with repository_around(snapshot.root) as repository:
        require_whole_history(repository)
        require_one_repository(repository, snapshot.root)
        require_whole_checkout(repository, snapshot.root)
        added = list_additions(snapshot, repository)
        newest = {}
        for artifact in artifacts:
            if pack := _find_newest_pack(workspace, artifact, added):
                newest[artifact] = pack
        yield
        later = list_commits_since(repository, {added[pack].commit for pack in newest.values()})
        yield
        by_file = list_commits_by_file(repository, {commit for since in later.values() for commit in since})
    found: list[Drifted] = []
    for artifact, pack in newest.items():
        yield
        touching = _find_commits_touching(artifact, by_file)
        if commits := [commit for commit in later[added[pack].commit] if commit.id in touching]:
            since, evidence = f"{added[pack].moment:%Y-%m-%d}", workspace.graph[pack].id
            found.append(
                {
                    **build_list_row(workspace, artifact),
                    "commits": len(commits),
                    "since": since,
                    "evidence": evidence,
                }
            )
    return found


def _find_commits_touching(artifact: Artifact, by_file: dict[str, set[str]]) -> set[str]:
    touching: set[str] = set()
    for entry in read_affected_files(artifact):
        bases = tuple(pattern.base for pattern in entry.readings)  # rules out most files at once
        for file, commits in by_file.items():
            if file.startswith(bases) and entry.matching(file):
                touching |= commits
    return touching


def _find_newest_pack(workspace: Workspace, artifact: Artifact, added: dict[str, Addition]) -> str | None:
    """Returns the path of the newest pack, or None if there can be no drift, as with an uncommitted pack."""
    packs = () if artifact.retired else workspace.scorer.own(artifact.path).evidence
    if packs and all(pack in added for pack in packs) and read_affected_files(artifact):
        return min(packs, key=added.__getitem__)
    return None


def print_drift(out: Terminal, result: Drift) -> None:
    rows: list[list[Part]] = [
        [
            row["id"],
            *format_rating(row),
            f"{plural(row['commits'], 'commit')} since {row['evidence']}",
            row["since"],
            row["title"],
        ]
        for row in result["artifacts"]
    ]
    out.table(rows, "", clip_last=True)
    out.line(f"{plural(result['count'], 'artifact')} whose code changed after the latest evidence.")


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="drift",
        summary="show the decisions whose code has changed since their evidence",
        guidance="Find decisions whose code changed after their newest evidence.",
        parameters=Parameters,
        result=Drift,
        output=then_warnings(print_drift),
        run=_report_drift,
        uses_git=True,
        agent_limits=(Limit("artifacts", 15),),
    ),
    Read(
        name="governed",
        summary="show the files that an artifact governs",
        guidance="List the files that an artifact governs, and their commits since its newest evidence.",
        parameters=ArtifactParameters,
        result=Governed,
        run=_list_governed,
        uses_git=True,
        offered_by=("editor",),
    ),
)
