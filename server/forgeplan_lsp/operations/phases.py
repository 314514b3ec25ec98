"""The operations phase and phase advance."""

from collections.abc import Callable
from threading import Event

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.config import Config
from forgeplan_lsp.engine.files import File
from forgeplan_lsp.engine.phases import State, state_path
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import listing
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, NO_PHASE, PHASES, suggested_phase
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.parameters import AdvanceParameters, Json, find, one_of, require_rules
from forgeplan_lsp.store.project import Project
from forgeplan_lsp.store.writes import Move, advance_phase


def phase(workspace: Workspace, artifact: Artifact) -> Json:
    state = workspace.state(artifact)
    if state.error:
        raise Refusal(state.error, "Repair that file, or move it aside to start a new history.")
    return _standing(artifact, state) | {
        "history": list(state.history),
        "phases": list(PHASES),
        "cannot_advance": workspace.why_no_advance(artifact),
    }


def prepare_advance(project: Project, wanted: AdvanceParameters) -> Callable[[Event | None], Json]:
    """Refuses what can be refused at once. The function returned writes; it may wait, on any thread."""
    workspace = project.workspace
    to = one_of("phase", wanted.to, PHASES)
    expected = wanted.expected_phase and one_of("phase", wanted.expected_phase, (NO_PHASE, *PHASES))
    artifact = find(workspace, wanted.id)
    _require_saved(project, artifact)
    _require_enabled(workspace)
    _require_own_state(workspace, artifact)
    _require_storable(wanted.reason or "")
    paths = workspace.state_paths(artifact)

    def write(cancel: Event | None) -> Json:
        move = Move(to, wanted.reason, expected)
        previous, state, changed = advance_phase(project.root, artifact, paths, move, cancel)
        result = _standing(artifact, state)
        if not changed:
            result["_next_action"] = (
                f"{artifact.id} is already at {to}, so nothing was added. {_advice(state)}"
            )
        return result | {
            "previous_phase": previous,
            "advanced_at": state.advanced_at,
            "history_entries": len(state.history),
            "reason": wanted.reason,
            "changed": changed,
        }

    return write


def _standing(artifact: Artifact, state: State) -> Json:
    return {
        "artifact_id": artifact.id,
        "current_phase": state.phase,
        "workflow_type": state.workflow_type,
        "suggested_phase": suggested_phase(state.phase),
        "_next_action": _advice(state),
    }


def _advice(state: State) -> str:
    following = suggested_phase(state.phase)
    if state.phase == NO_PHASE:
        return f"No phase is recorded, which is normal. Advance to {following} to start a history."
    return f"The suggested next phase is {following}." if following else "The work is done; no phase follows."


def _require_enabled(workspace: Workspace) -> None:
    config = workspace.files.get(workspace.config.path)
    if workspace.config.phase_enabled is None or (config and not config.readable):
        require_rules(workspace)
    if not workspace.config.phase_enabled:
        raise Refusal(
            "Phases are disabled: phase.enabled is false.", "Set it to true in .forgeplan/config.yaml."
        )


def _require_saved(project: Project, artifact: Artifact) -> None:
    """History is written to the disk at once, so it cannot go by text that may never be saved."""
    for saved, edited in project.unsaved():
        if edited.path == CONFIG_PATH:
            is_unsettled = _phase_enabled(saved) != _phase_enabled(edited)
            what = "phase.enabled"
        else:
            changed_names = _names(saved) ^ _names(edited) if edited.readable else set()
            is_concerned = edited.path == artifact.path or not changed_names.isdisjoint(artifact.names)
            is_unsettled = is_concerned and bool(changed_names)
            what = "the id or slug"
        if is_unsettled:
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
            error = f"{shared} is held by more than one file: {listing(holder.path for holder in holders)}."
            raise Refusal(error, "Give each file its own id and slug, so that each has its own history.")


def _require_storable(reason: str) -> None:
    try:
        size = len(reason.encode())
    except UnicodeEncodeError:
        raise Refusal("The reason is not valid Unicode.", "Pass it as UTF-8.") from None
    if size > limits.REASON_BYTES:
        raise Refusal(f"The reason is {size} bytes long; the limit is {limits.REASON_BYTES}.", "Shorten it.")
