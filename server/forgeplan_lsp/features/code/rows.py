"""The result of the command decisions."""

from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.declared import Check, WrittenCheck
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.code.decisions import Decision, Via
from forgeplan_lsp.features.code.invariants import read_invariants
from forgeplan_lsp.features.code.statement import read_statement
from forgeplan_lsp.operations.rows import Listed, build_list_row


class DecisionRow(Listed):
    via: Via
    line: int
    pattern: str | None
    pack: NotRequired[str]  # the id of the pack that has the check
    successor: str | None
    statement: NotRequired[str | None]
    invariants: NotRequired[list[str]]
    invariant_notes: NotRequired[list[str]]
    omitted_invariants: NotRequired[int]
    quoted_under: NotRequired[str]  # the file whose row has the statement and invariants


class CheckRow(TypedDict):
    id: str  # of the pack
    path: str
    line: int
    verdict: str | None
    check: WrittenCheck  # as in the frontmatter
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
    omitted: NotRequired[dict[str, int]]
    omitted_ids: NotRequired[list[str]]
    _next_action: NotRequired[str]


def build_decision_row(workspace: Workspace, decision: Decision, *, quotes: bool) -> DecisionRow:
    artifact = decision.artifact
    successor = workspace.graph.successor(artifact)
    row: DecisionRow = {
        **build_list_row(workspace, artifact),  # type: ignore[typeddict-item]  # lacks the optional keys
        "via": decision.via,
        "line": decision.line,
        "pattern": decision.pattern.written if decision.pattern else None,
        "successor": successor.id if successor else None,
    }
    if decision.pack:
        row["pack"] = decision.pack.id
    if quotes:
        row["statement"] = read_statement(artifact)
        row["invariants"], notes = read_invariants(artifact)
        if notes:
            row["invariant_notes"] = notes
    return row


def build_check_row(workspace: Workspace, pack: Artifact, check: Check) -> CheckRow:
    return {
        "id": pack.id,
        "path": pack.path,
        "line": pack.text.line_of(check.span.start) + 1,
        "verdict": read_evidence_fields(pack).verdict,
        "check": check.written,
        "label": check.label,
        "evidence_for": [subject.id for subject in find_subjects(workspace, pack)],
    }


def build_file_row(path: str, decisions: list[Decision], checks: list[CheckRow]) -> FileDecisions:
    """The caller adds the rows of the decisions, since only it knows how many to read."""
    file: FileDecisions = {"path": path, "count": len(decisions), "decisions": []}
    return {**file, "checks": checks, "check_count": len(checks)} if checks else file
