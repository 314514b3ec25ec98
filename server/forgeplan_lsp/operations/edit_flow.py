"""The steps that every edit takes in every front end: plan, confirm, check under the lock, apply."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from forgeplan_lsp.engine.moves import Effect, Preview
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.store.disk.changes import changed_meanwhile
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


def as_of_today(workspace: Workspace) -> Workspace:
    """Returns the workspace at the current time. `--as-of` must not affect dates that are written."""
    return workspace.at(datetime.now(UTC))


async def run_edit(
    writer: Writer, planner: Planner, *, dry_run: bool = False, appends: bool = False
) -> PlannedEdit:
    """Returns the plan that was applied or, for a dry run, that would be.

    The edit is refused if one of its files changes after it was planned, unless it only `appends` to a log.
    It is planned again only if the workspace has changed in some other way.
    """
    project = writer.project
    if not dry_run:
        await writer.finish_interrupted_edit()
    plan = await writer.wait_for(partial(make_plan, planner, project.snapshot(), writer.foresee))
    change = plan.proposal.change
    # A new file's name and the end of a log are known for certain only under the lock.
    if dry_run or not (appends or change.only_creates):
        _require_unchanged(project.workspace, change)
        writer.require_possible(change)
    if dry_run or not change:
        return plan
    await writer.require_working_index(change)
    await writer.confirm(plan)
    async with writer.locked():
        await writer.catch_up()
        if project.workspace.files != plan.workspace.files:
            if not appends:
                _require_unchanged(project.workspace, change)
            plan = await writer.wait_for(partial(make_plan, planner, project.snapshot(), writer.foresee))
        if plan.proposal.change:
            writer.require_possible(plan.proposal.change)
            await writer.apply(plan)
    return plan


def _require_unchanged(workspace: Workspace, change: Change) -> None:
    """A file outside the workspace is compared with the disk when it is written."""
    for file in change.files:
        if file.is_outside or file.before is None:
            continue
        current = workspace.files.get(file.path)
        if current is None or current.raw != file.before:
            raise changed_meanwhile(file.path)
