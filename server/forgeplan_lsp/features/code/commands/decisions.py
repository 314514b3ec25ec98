"""The command decisions: the artifacts that govern source files."""

import os
from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.code.affected import find_past_limits
from forgeplan_lsp.engine.formatting import clip, listing, plural, quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.verification.declared import Check
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.code.decisions import Decision, Decisions, Via
from forgeplan_lsp.features.verify.file_checks import covers
from forgeplan_lsp.operations.formatter import format_rating, then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, parameter, require_rules
from forgeplan_lsp.operations.rows import Listed, build_list_row
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.code_changes import list_changed_since
from forgeplan_lsp.store.git.repository import repository_around


class DecisionsParameters(Parameters):
    paths: list[str] = parameter(
        "Source files. They need not exist. In MCP, relative to the repository.",
        metavar="PATH",
        positional=True,
        read=os.path.abspath,
        allows_empty=False,
    )


class EditorDecisionsParameters(DecisionsParameters):
    text: str | None = parameter("The unsaved text of the first file.", default=None)


class DecisionRow(Listed):
    via: Via
    line: int
    pattern: str | None
    successor: str | None


class CheckRow(TypedDict):
    id: str  # of the pack
    path: str
    line: int
    verdict: str | None
    check: dict[str, str]  # as in the frontmatter
    label: str
    evidence_for: list[str]


class FileDecisions(TypedDict):
    path: str
    count: int
    decisions: list[DecisionRow]
    checks: NotRequired[list[CheckRow]]
    check_count: NotRequired[int]


class DecisionsByFile(TypedDict):
    workspace: str  # the URI of the .forgeplan folder
    files: list[FileDecisions]
    warnings: NotRequired[list[str]]


def find_touched_decisions(snapshot: Snapshot, base: str | None) -> dict[Artifact, list[str]]:
    """Returns the current decisions that govern files changed since `base`, with those files.

    Decisions that list a file come before those that the file only cites.
    """
    with repository_around(snapshot.root) as repository:
        changed = list_changed_since(repository, base)
    decisions, own = Decisions(snapshot.workspace), f"{snapshot.sources.path_of(snapshot.root)}/"
    code = (path for path in changed if not path.startswith(own))
    found = [
        (decision, path) for path in code for decision in decisions.of(path, snapshot.sources.text(path))
    ]
    touched: dict[Artifact, list[str]] = {}
    for decision, path in sorted(found, key=lambda pair: pair[0].pattern is None):
        if not decision.artifact.retired:
            touched.setdefault(decision.artifact, []).append(path)
    return touched


def _decisions(
    snapshot: Snapshot, params: DecisionsParameters, unsaved: str | None = None
) -> DecisionsByFile:
    workspace, sources = snapshot.workspace, snapshot.sources
    require_rules(workspace)
    decisions = Decisions(workspace)
    packs = workspace.packs_with_checks()
    files: list[FileDecisions] = []
    for written in params.paths:
        path = None if "\0" in written else sources.path_of(sources.top / written)
        if path is None:
            raise Refusal(f"{quote(written)} is outside the repository.", f"Pass a path under {sources.top}.")
        is_unsaved = unsaved is not None and written == params.paths[0] and len(unsaved) <= limits.FILE_BYTES
        text = Text(unsaved or "") if is_unsaved else sources.text(path)
        rows = [_row(workspace, decision) for decision in decisions.of(path, text)]
        file: FileDecisions = {"path": path, "count": len(rows), "decisions": rows}
        checks = [
            _check_row(workspace, pack, check)
            for pack in packs
            for check in pack.checks
            if _is_about(check, path)
        ]
        files.append({**file, "checks": checks, "check_count": len(checks)} if checks else file)
    result: DecisionsByFile = {"workspace": snapshot.root.as_uri(), "files": files}
    if cut_short := [
        artifact.id
        for artifact in workspace.artifacts()
        if find_past_limits(artifact) and not artifact.retired
    ]:
        result["warnings"] = [
            f"Decisions may be missing: Affected Files is past a limit in {listing(cut_short)}. Run `lint`."
        ]
    return result


def _row(workspace: Workspace, decision: Decision) -> DecisionRow:
    successor = workspace.graph.successor(decision.artifact)
    return {
        **build_list_row(workspace, decision.artifact),
        "via": decision.via,
        "line": decision.line,
        "pattern": decision.pattern.written if decision.pattern else None,
        "successor": successor.id if successor else None,
    }


def _is_about(check: Check, path: str) -> bool:
    """A test check is about a file only if its pattern starts with that file's path."""
    if check.file:
        return covers(check.pattern, path)
    return check.test.partition("::")[0].replace("\\", "/").removeprefix("./") == path


def _check_row(workspace: Workspace, pack: Artifact, check: Check) -> CheckRow:
    return {
        "id": pack.id,
        "path": pack.path,
        "line": pack.text.line_of(check.span.start) + 1,
        "verdict": read_evidence_fields(pack).verdict,
        "check": check.written,
        "label": check.label,
        "evidence_for": [subject.id for subject in find_subjects(workspace, pack)],
    }


def print_decisions(out: Terminal, result: DecisionsByFile) -> None:
    for file in result["files"]:
        checks = file.get("checks", [])
        counts = plural(file["count"], "decision") + (f", {plural(len(checks), 'check')}" if checks else "")
        out.line(Styled(file["path"], "bold"), f": {counts}")
        out.table([_format_decision(row) for row in file["decisions"]], clip_last=True)
        out.table([_format_check(row) for row in checks])


def _format_check(row: CheckRow) -> list[Part]:
    role = (
        f"{row['verdict'] or 'evidence for'} {listing(row['evidence_for'], 3)}" if row["evidence_for"] else ""
    )
    return [clip(row["id"], 24), Styled(role, "dim"), f"check: {row['label']}"]


def _format_decision(row: DecisionRow) -> list[Part]:
    how = Styled(f"lists {row['pattern']}" if row["pattern"] else f"cited on line {row['line']}", "dim")
    if row["status"] not in RETIRED:
        return [clip(row["id"], 24), *format_rating(row), how, row["title"]]
    successor = f"See {row['successor']}. " if row["successor"] else ""
    return [clip(row["id"], 24), Styled(row["status"], "dim"), "", how, successor + row["title"]]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="decisions",
        summary="show the decisions that govern source files",
        guidance="Find the decisions and checks that govern files. Paths start at the repository root.",
        parameters=DecisionsParameters,
        result=DecisionsByFile,
        output=then_warnings(print_decisions),
        run=_decisions,
        agent_limits=(Limit("files.decisions", 15), Limit("files.checks", 15)),
        offered_by=("cli", "mcp"),
    ),
    Read(
        name="decisions",
        summary="show the decisions that govern source files, including unsaved citations",
        parameters=EditorDecisionsParameters,
        result=DecisionsByFile,
        run=lambda snapshot, params: _decisions(snapshot, params, params.text),
        offered_by=("editor",),
    ),
)
