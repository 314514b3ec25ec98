"""The operations phase and phase advance."""

from collections.abc import Callable

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.phases import State, state_paths
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import listing
from forgeplan_lsp.engine.vocabulary import NO_PHASE, PHASES, suggested_phase
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.parameters import AdvanceParameters, Json, find, one_of, require_rules
from forgeplan_lsp.store.project import Project
from forgeplan_lsp.store.writes import advance_phase


def phase(workspace: Workspace, artifact: Artifact) -> Json:
    state = workspace.state(artifact)
    if state.error:
        raise Refusal(state.error, "Repair that file, or move it aside to start a new history.")
    return _standing(artifact, state) | {"history": list(state.history), "phases": list(PHASES)}


def prepare_advance(project: Project, wanted: AdvanceParameters) -> Callable[[], Json]:
    """Refuses what can be refused at once. The function returned writes; it may wait, on any thread."""
    workspace = project.workspace
    to = one_of("phase", wanted.to, PHASES)
    _require_enabled(workspace)
    artifact = find(workspace, wanted.id)
    _require_own_state(workspace, artifact, wanted.id)
    _require_storable(wanted.reason or "")

    def write() -> Json:
        state, changed = advance_phase(project.root, artifact, to, wanted.reason)
        result = _standing(artifact, state)
        if not changed:
            result["_next_action"] = (
                f"{artifact.id} is already at {to}, so nothing was added. {_advice(state)}"
            )
        return result | {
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


def _require_own_state(workspace: Workspace, artifact: Artifact, name: str) -> None:
    names = [name, artifact.id]
    if artifact.slug and state_paths(artifact)[0] in workspace.files:
        names.append(artifact.slug)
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
