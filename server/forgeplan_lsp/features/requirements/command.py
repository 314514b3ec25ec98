"""The command `requirements`: which requirements of a decision have evidence."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.requirements.coverage import (
    Coverage,
    RequirementCounts,
    RequirementState,
    compute_coverage,
    count_states,
    describe_counts,
)
from forgeplan_lsp.operations.formatter import then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import ArtifactParameters, find
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot

_STYLES = {"failing": "bold red", "checked": "green", "cited": "", "open": "yellow"}


class RequirementEvidence(TypedDict):
    id: str
    verdict: str | None
    line: int
    quote: str


class RequirementRow(TypedDict):
    id: str
    line: int
    text: str
    state: RequirementState
    evidence: list[RequirementEvidence]


class Requirements(TypedDict):
    id: str
    counts: RequirementCounts
    requirements: list[RequirementRow]


def _list_requirements(snapshot: Snapshot, params: ArtifactParameters) -> Requirements:
    decision = find(snapshot.workspace, params.id)
    if decision.is_evidence:
        raise Refusal(f"{decision.id} is an evidence pack, so it has no requirements.", "Name a decision.")
    coverage = compute_coverage(snapshot.workspace, decision)
    return {
        "id": decision.id,
        "counts": count_states(coverage),
        "requirements": list(map(_build_row, coverage)),
    }


def _build_row(coverage: Coverage) -> RequirementRow:
    requirement = coverage.requirement
    return {
        "id": requirement.id,
        "line": requirement.line,
        "text": requirement.text,
        "state": coverage.state,
        "evidence": [
            {"id": item.pack.id, "verdict": item.verdict, "line": item.line, "quote": item.quote}
            for item in coverage.evidence[: limits.QUOTES_PER_REQUIREMENT]
        ],
    }


def _print_requirements(out: Terminal, result: Requirements) -> None:
    name = Styled(result["id"], "bold")
    if not result["requirements"]:
        out.line(name, " has no numbered requirements. Start each one with an id, such as FR-001.")
        return
    out.line(name, f": {describe_counts(result['counts'])}")
    rows: list[list[Part]] = []
    for row in result["requirements"]:
        rows.append([Styled(row["id"], "bold"), Styled(row["state"], _STYLES[row["state"]]), row["text"]])
        for item in row["evidence"]:
            source = f"{item['id']} ({item['verdict'] or 'no result'}), line {item['line']}"
            rows.append(["", "", Styled(f"{source}: {item['quote']}", "dim")])
    out.table(rows, clip_last=True)


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="requirements",
        summary="show which requirements of a decision have evidence",
        guidance="List requirements as failing, checked, cited or open.",
        parameters=ArtifactParameters,
        result=Requirements,
        run=_list_requirements,
        output=then_warnings(_print_requirements),
        agent_limits=(
            Limit("requirements", 40, rank=lambda row: row["state"] not in ("failing", "open")),
            Limit("requirements.evidence", 2),
        ),
        is_local=True,
    ),
)
