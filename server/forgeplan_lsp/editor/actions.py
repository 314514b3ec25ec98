"""Code actions: quick fixes for diagnostics, and what can be done about a verdict."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from forgeplan_lsp.advice.steps import cure_for_limit
from forgeplan_lsp.diagnostics.registry import all_safe_fixes, fixes_for, safe_fixes
from forgeplan_lsp.diagnostics.silencing import silencing_fix
from forgeplan_lsp.editor.navigation import is_header
from forgeplan_lsp.engine.rules.verdict import shown_verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import PHASES, suggested_phase
from forgeplan_lsp.engine.workspace import Workspace

ADVANCE = "forgeplan.phaseAdvance"
ADD_EVIDENCE = "forgeplan.addEvidence"
FIX_ALL = "source.fixAll.forgeplan"
_PROBLEMS_SERVED = 20


class Call(NamedTuple):
    """A server command and its argument. The protocol layer adds the document's URI."""

    command: str
    argument: dict[str, Any]


class Action(NamedTuple):
    title: str
    change: Change | None = None
    call: Call | None = None
    problem: Problem | None = None
    preferred: bool = False
    kind: str = "quickfix"


def actions(workspace: Workspace, file: File, span: Span, problems: list[Problem]) -> Iterator[Action]:
    text = file.text
    lines = Span(text.line_span(span.start).start, text.line_span(span.end).end)
    here = [problem for problem in problems if problem.span.touches(lines)][:_PROBLEMS_SERVED]
    for problem in here:
        for fix in fixes_for(workspace, file, problem):
            yield Action(fix.title, fix.change, problem=problem, preferred=fix.safe)
    if everything := all_safe_fixes(problems):
        title = "Apply every fix that needs no choice"
        yield Action(title, everything, kind=FIX_ALL)
        if len(safe_fixes(problems)) > 1 and safe_fixes(here):
            yield Action(title, everything)
    if isinstance(file, Artifact) and (is_header(file, span.start) or is_header(file, span.end)):
        # The likeliest two moves lead. The others would bury "Add evidence", so they follow it.
        moves = list(_phase_actions(workspace, file))
        yield from (*moves[:2], *_evidence_actions(workspace, file), *moves[2:])
    for code in dict.fromkeys(problem.code for problem in here if problem.severity != "error"):
        if silencing := silencing_fix(file, code):
            # Not tied to its diagnostic, or VS Code would list it first, ahead of any cure.
            yield Action(silencing.title, silencing.change)


def advance_to(artifact: Artifact, phase: str) -> Call:
    return Call(ADVANCE, {"id": artifact.handle, "to": phase})


def _phase_actions(workspace: Workspace, artifact: Artifact) -> Iterator[Action]:
    if workspace.why_no_advance(artifact):
        return
    current = workspace.state(artifact).phase
    suggested = suggested_phase(current)
    for phase in dict.fromkeys((suggested, PHASES[-1], *PHASES)):
        if phase and phase != current:
            title = f"Advance phase to {phase}" if phase == suggested else f"Move phase to {phase}"
            yield Action(
                "Mark phase done" if phase == PHASES[-1] else title, call=advance_to(artifact, phase)
            )


def _evidence_actions(workspace: Workspace, artifact: Artifact) -> Iterator[Action]:
    verdict = shown_verdict(workspace, artifact)
    if verdict is None or artifact.is_evidence:
        return
    yield Action(f"Add evidence for {artifact.id}", call=Call(ADD_EVIDENCE, {"id": artifact.handle}))
    holder = workspace.graph[verdict.trust.limit.holder]
    cure = cure_for_limit(workspace, verdict)
    if cure and "informs" in cure.facts and holder is not artifact and not holder.is_evidence:
        title = f"Add evidence for {holder.id}, which limits this score"
        yield Action(title, call=Call(ADD_EVIDENCE, {"id": holder.handle}))
