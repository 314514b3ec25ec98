"""A planned edit, with its effect on the scores."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Effect, Preview
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.link_penalties import warn_about_penalties
from forgeplan_lsp.store.disk.snapshot import Snapshot

Planner = Callable[[Snapshot], Proposal]


class PlannedEdit(NamedTuple):
    workspace: Workspace  # before the edit
    proposal: Proposal
    effect: Effect
    consequences: tuple[str, ...] = ()  # warnings about the workspace after the edit

    @property
    def effect_sentence(self) -> str:
        if error := self.workspace.config_error:
            return f"Its effect on the scores is not known: {error}"
        return self.effect.sentence()

    @property
    def warnings(self) -> list[str]:
        return [*self.short_warnings, *self.proposal.left_warnings]

    @property
    def short_warnings(self) -> list[str]:
        """Without the lists of lines to change by hand."""
        return [*self.proposal.warnings, *self.effect.policy_warnings(), *self.consequences]


def make_plan(planner: Planner, snapshot: Snapshot) -> PlannedEdit:
    """A planner may start git, so a server calls this in a thread."""
    proposal = planner(snapshot)
    effect = Preview(snapshot.workspace).effect(proposal.change)
    return PlannedEdit(snapshot.workspace, proposal, effect, tuple(_consequences(snapshot, proposal, effect)))


def _consequences(snapshot: Snapshot, proposal: Proposal, effect: Effect) -> Iterator[str]:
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
    if may_concern_gate and not proposal.is_verified:
        from forgeplan_lsp.features.gate.loading.edit_warnings import warn_about_gate  # loads the whole gate

        yield from warn_about_gate(snapshot, change)
