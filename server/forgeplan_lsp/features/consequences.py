"""Warnings before an edit. Front ends hand this to a Writer, since most features cannot import the gate."""

from collections.abc import Iterator

from forgeplan_lsp.engine.moves import Effect
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.features.advice.link_penalties import warn_about_penalties
from forgeplan_lsp.store.disk.snapshot import Snapshot


def foresee_consequences(snapshot: Snapshot, proposal: Proposal, effect: Effect) -> Iterator[str]:
    """Yields warnings about the workspace after an edit: link penalties, and what the gate would reject."""
    before, change = snapshot.workspace, proposal.change
    if before.config_error or not change:
        return
    after = before.after(change)
    if after.config_error:
        return
    # A renamed file is left out: it has no earlier score under its new path.
    edited = [after.graph[file.path] for file in change.files if file.path in after.graph.artifacts]
    lowered = (move.artifact for move in effect.moves if move.after.r_eff < move.before.r_eff)
    yield from warn_about_penalties(before, after, [*edited, *lowered])
    may_concern_gate = effect.moves or any(artifact.is_evidence for artifact in edited)
    if may_concern_gate and not proposal.skips_gate_warnings:
        from forgeplan_lsp.features.gate.loading.edit_warnings import warn_about_gate  # loads the whole gate

        yield from warn_about_gate(snapshot, after)
