"""Says whether evidence is checked by a machine or only stated by its author."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace


def basis_label(workspace: Workspace, pack: Artifact) -> str:
    checked_at = pack.declared.checked_at
    if pack.is_checked(workspace.now):
        return f"checked {checked_at}"
    if pack.declared.has_recorded_pass:
        return f"last passed {checked_at}"
    return "not yet checked" if pack.checks else "stated"


def basis_sentence(workspace: Workspace, pack: Artifact) -> str:
    checks, checked_at = plural(len(pack.checks), "check"), pack.declared.checked_at
    if pack.is_checked(workspace.now):
        return f"Checked evidence: its {checks} passed on {checked_at}."
    if pack.declared.has_recorded_pass:
        return f"Expired evidence: its {checks} last passed on {checked_at}."
    if pack.checks:
        return f"Stated evidence: no pass of its {checks} is recorded."
    return "Stated evidence: it has no checks."
