"""A planned edit, with its effect on the scores."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Effect, Preview
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.disk.snapshot import Snapshot

Planner = Callable[[Snapshot], Proposal]
Foresee = Callable[[Snapshot, Proposal, Effect], Iterable[str]]  # warnings about the edited workspace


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


def make_plan(planner: Planner, snapshot: Snapshot, foresee: Foresee) -> PlannedEdit:
    """A planner may start git, so a server calls this in a thread."""
    proposal = planner(snapshot)
    effect = Preview(snapshot.workspace).effect(proposal.change)
    return PlannedEdit(snapshot.workspace, proposal, effect, tuple(foresee(snapshot, proposal, effect)))
