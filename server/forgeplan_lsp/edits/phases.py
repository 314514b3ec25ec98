"""A phase advance as a Change, for a trial. The real one reads the state file again under the lock."""

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, creating, editing
from forgeplan_lsp.engine.syntax.phase_state import StateError, advanced, opening_state
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.engine.workspace import Workspace


def advancing(workspace: Workspace, artifact: Artifact, to: str) -> Change:
    stored = workspace.state_file(artifact)
    try:
        updated = advanced(stored or opening_state(artifact, workspace.now, None), to, workspace.now, None)
    except StateError as error:
        raise Refusal(f"The state file of {artifact.id} {error}", "Repair it or move it aside.") from None
    if stored is None:
        return creating(updated.path, updated.text.value)
    return editing(stored, Edit(Span(0, len(stored.text.value)), updated.text.value))
