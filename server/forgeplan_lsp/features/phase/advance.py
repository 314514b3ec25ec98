"""Plans a phase advance: one more entry in the artifact's state file."""

from datetime import datetime

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, plan_create, plan_edit
from forgeplan_lsp.engine.syntax.phase_state import (
    StateError,
    append_phase,
    opening_state,
    plan_advance_edits,
)
from forgeplan_lsp.engine.vocabulary import PHASES
from forgeplan_lsp.engine.workspace import Workspace


def plan_advance(
    workspace: Workspace, artifact: Artifact, to: str, reason: str | None = None, at: datetime | None = None
) -> Change:
    """Empty if the artifact is already in that phase."""
    stored, now = workspace.state_file(artifact), at or workspace.now
    if stored is None:
        opened = opening_state(artifact, now, reason if to == PHASES[0] else None)
        return plan_create(opened.path, append_phase(opened, to, now, reason).text.value)
    advice = f"Fix or remove {stored.path}. It was not changed."
    if error := workspace.state(artifact).error:
        raise Refusal(error, advice)
    try:
        return plan_edit(stored, *plan_advance_edits(stored, to, now, reason))
    except StateError as error:
        raise Refusal(f"The state file {stored.path} {error}", advice) from None
