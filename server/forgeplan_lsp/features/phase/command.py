"""The `phase show` and `phase advance` operations."""

from datetime import UTC, datetime
from functools import partial

from typing_extensions import TypedDict

from forgeplan_lsp.engine.file_roles import parse_file
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.diff import format_unified_diff
from forgeplan_lsp.engine.syntax.phase_state import PhaseEntry, State, read_state, state_path
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.user_text import require_storable
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, NO_PHASE, PHASES, suggest_phase
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.phase.advance import plan_advance
from forgeplan_lsp.operations import editing as edits
from forgeplan_lsp.operations import formatter as parts
from forgeplan_lsp.operations.edit_flow import run_edit
from forgeplan_lsp.operations.editing import DRY_RUN_ADVICE, EditParameters
from forgeplan_lsp.operations.formatter import Formatter
from forgeplan_lsp.operations.operation import Operation, Read, Write, Writer
from forgeplan_lsp.operations.parameters import (
    ArtifactParameters,
    find,
    one_of,
    parameter,
    require_rules,
)
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal
from forgeplan_lsp.store.disk.project import Project
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.disk.state_files import require_writable_state


class AdvanceParameters(EditParameters, ArtifactParameters):
    to: str = parameter(
        f"The new phase: {', '.join(PHASES)}. Phases can be skipped or revisited.",
        metavar="PHASE",
        known_values=tuple(PHASES),
    )
    reason: str | None = parameter(
        "The reason to record in the history. At most 4096 bytes of UTF-8.", default=None, metavar="TEXT"
    )
    expected_phase: str | None = parameter(
        "Fail if the current phase is not this one.", default=None, metavar="PHASE"
    )


class PhaseStanding(TypedDict):
    artifact_id: str
    current_phase: str
    workflow_type: str
    suggested_phase: str | None
    _next_action: str


class PhaseState(PhaseStanding):
    history: list[PhaseEntry]
    phases: list[str]
    cannot_advance: str | None


class PhaseAdvance(PhaseStanding):
    previous_phase: str
    advanced_at: str | None
    history_entries: int
    reason: str | None
    changed: bool
    written: bool  # false for a dry run, whose other keys say what would happen
    diff: str
    warnings: list[str]


def _phase(snapshot: Snapshot, params: ArtifactParameters) -> PhaseState:
    workspace = snapshot.workspace
    artifact = find(workspace, params.id)
    state = workspace.state(artifact)
    if state.error:
        raise Refusal(state.error, "Fix that file, or remove it to start a new history.")
    return {
        **_standing(artifact, state),
        "history": list(state.history),
        "phases": list(PHASES),
        "cannot_advance": workspace.why_no_advance(artifact),
    }


async def _advance(writer: Writer, params: AdvanceParameters) -> PhaseAdvance:
    project = writer.project
    to, artifact = one_of("phase", params.to, PHASES), find(project.workspace, params.id)
    _require_saved(project, artifact)
    project.refresh(*project.workspace.state_paths(artifact))
    plan = await run_edit(writer, partial(_plan, params, to), dry_run=params.dry_run, appends=True)
    change, before = plan.proposal.change, plan.workspace.state(artifact)
    state = read_state(parse_file(change.files[0].path, change.files[0].after)) if change else before
    rating = _standing(artifact, state)
    if not change:
        rating["_next_action"] = f"{artifact.id} is already at {to}, so nothing was added. {_advice(state)}"
    elif params.dry_run:
        rating["_next_action"] = DRY_RUN_ADVICE
    return {
        **rating,
        "previous_phase": before.phase,
        "advanced_at": state.advanced_at,
        "history_entries": len(state.history),
        "reason": params.reason,
        "changed": bool(change),
        "written": bool(change) and not params.dry_run,
        "diff": format_unified_diff(change),
        "warnings": [*plan.warnings, *writer.warnings],
    }


def _plan(params: AdvanceParameters, to: str, snapshot: Snapshot) -> Proposal:
    workspace = snapshot.workspace
    artifact = find(workspace, params.id)
    _require_enabled(workspace)
    _require_own_state(workspace, artifact)
    require_storable(params.reason or "")
    require_writable_state(snapshot.root, artifact, workspace.state_paths(artifact))
    change = plan_advance(workspace, artifact, to, params.reason, datetime.now(UTC))
    current = workspace.state(artifact).phase
    expected = one_of("phase", params.expected_phase or current, (NO_PHASE, *PHASES))
    if current not in (expected, to):
        error = f"The phase of {artifact.id} is now {current}, but {expected} was expected."
        raise Refusal(error, f"Nothing was changed. Advance it again if it should still go to {to}.")
    warnings = () if change else _unrecorded_reason(workspace.state(artifact), params.reason)
    return Proposal(
        artifact.id,
        change,
        "",
        warnings,
        verb="Move",
        title=f"Move {artifact.id} from phase {current} to {to}",
    )


def _unrecorded_reason(state: State, reason: str | None) -> tuple[str, ...]:
    """Repeats the reason in full, because the prompt that held it has closed."""
    if not reason or (state.history and state.history[-1].get("reason") == reason):
        return ()
    return (f"Your reason was not recorded, because the phase is already {state.phase}. It was: {reason}",)


def _standing(artifact: Artifact, state: State) -> PhaseStanding:
    return {
        "artifact_id": artifact.id,
        "current_phase": state.phase,
        "workflow_type": state.workflow_type,
        "suggested_phase": suggest_phase(state.phase),
        "_next_action": _advice(state),
    }


def _advice(state: State) -> str:
    following = suggest_phase(state.phase)
    if state.phase == NO_PHASE:
        return f"No phase is recorded, which is normal. Advance to {following} to start a history."
    return f"The suggested next phase is {following}." if following else "This is the last phase."


def _require_enabled(workspace: Workspace) -> None:
    config = workspace.files.get(workspace.config.path)
    if workspace.config.phase_enabled is None or (config and not config.readable):
        require_rules(workspace)
    if not workspace.config.phase_enabled:
        raise Refusal(
            "Phases are disabled: phase.enabled is false.", "Set it to true in .forgeplan/config.yaml."
        )


def _require_saved(project: Project, artifact: Artifact) -> None:
    """The history is written to disk immediately, so it must not depend on unsaved text."""
    for saved, edited in project.unsaved():
        if edited.path == CONFIG_PATH:
            is_affected = _phase_enabled(saved) != _phase_enabled(edited)
            what = "phase.enabled"
        else:
            changed_names = _names(saved) ^ _names(edited) if edited.readable else set()
            is_related = edited.path == artifact.path or not changed_names.isdisjoint(artifact.names)
            is_affected = is_related and bool(changed_names)
            what = "the id or slug"
        if is_affected:
            raise Refusal(
                f"{edited.path} has an unsaved edit to {what}.", "Save it or undo the edit, then try again."
            )


def _phase_enabled(config: File | None) -> bool | None:
    return config.phase_enabled if isinstance(config, Config) else config is None


def _names(file: File | None) -> set[str]:
    return set(file.names) if isinstance(file, Artifact) else set()


def _require_own_state(workspace: Workspace, artifact: Artifact) -> None:
    names = [artifact.handle]
    if artifact.slug and state_path(artifact.slug) in workspace.files:
        names = [artifact.slug] if workspace.graph.is_ambiguous(artifact.id) else [*names, artifact.slug]
    for shared in names:
        holders = workspace.graph.resolve(shared)
        if holders[1:]:
            error = f"{shared} is used by more than one file: {listing(holder.path for holder in holders)}."
            raise Refusal(error, "Give each file its own id and slug, so that each has its own history.")


def _print_phase(out: Terminal, result: PhaseState) -> None:
    out.line(*_at_phase(result))
    history: list[list[Part]] = []
    for entry in result["history"]:
        move = f"{entry['from']} > {entry['to']}" if "from" in entry else entry["to"]
        history.append([Styled(str(entry.get("at", "")), "dim"), move, str(entry.get("reason", ""))])
    out.table(history)
    out.line(result["_next_action"])


def _print_advance(out: Terminal, result: PhaseAdvance) -> None:
    if result["written"]:
        out.line(*_at_phase(result), f" (previous phase: {result['previous_phase']})")
    elif result["changed"]:
        edits.print_diff(out, result["diff"])
    else:
        out.line(*_at_phase(result))
    parts.print_warnings(out, result["warnings"])
    out.line(result["_next_action"])


def _at_phase(result: PhaseStanding) -> list[Part]:
    return [Styled(result["artifact_id"], "bold"), " is at phase ", Styled(result["current_phase"], "bold")]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="phase",
        words="phase show",
        summary="show an artifact's phase and history",
        guidance="Get the phase and its history. unknown: none is recorded.",
        parameters=ArtifactParameters,
        result=PhaseState,
        output=Formatter(_print_phase),
        run=_phase,
        is_local=True,
        notes_unreadable=False,
    ),
    Write(
        name="phase_advance",
        words="phase advance",
        summary="move an artifact to another phase",
        guidance="Record a new phase, permanently. Scores do not change.",
        parameters=AdvanceParameters,
        result=PhaseAdvance,
        output=Formatter(_print_advance),
        run=_advance,
        only_adds=True,
        is_local=True,
        notes_unreadable=False,
    ),
)
