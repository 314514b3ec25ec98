"""The steps that every edit takes in every front end: plan, confirm, check under the lock, apply."""

from functools import partial

from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.operations.plan import PlannedEdit, Planner, make_plan
from forgeplan_lsp.store.disk.changes import changed_meanwhile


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
    for file in (file for file in change.files if not file.is_outside):
        current = workspace.files.get(file.path)
        if file.before is not None and (current is None or current.raw != file.before):
            raise changed_meanwhile(file.path)
