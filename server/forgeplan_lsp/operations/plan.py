"""A planned edit, with its effect on the scores."""

from collections.abc import Callable
from typing import NamedTuple

from forgeplan_lsp.advice.moves import Effect, Preview
from forgeplan_lsp.disk.snapshot import Snapshot
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.engine.workspace import Workspace

Planner = Callable[[Snapshot], Proposal]


class Plan(NamedTuple):
    workspace: Workspace  # before the edit
    proposal: Proposal
    effect: Effect

    @property
    def effect_sentence(self) -> str:
        if error := self.workspace.config_error:
            return f"Its effect on the scores is not known: {error}"
        return self.effect.sentence()

    @property
    def warnings(self) -> list[str]:
        return [*self.proposal.warnings, *self.effect.policy_warnings()]


async def make_plan(planner: Planner, snapshot: Snapshot) -> Plan:
    """Runs in a thread, because a planner may start git."""
    import asyncio  # slow to import, and only writers need it

    def work() -> Plan:
        proposal = planner(snapshot)
        return Plan(snapshot.workspace, proposal, Preview(snapshot.workspace).effect(proposal.change))

    return await asyncio.to_thread(work)
