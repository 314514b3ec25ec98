"""`lint --fix`: applies the safe fixes, and leaves out the files that cannot be written."""

from collections.abc import Callable
from functools import partial

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import join_changes
from forgeplan_lsp.features.diagnostics.registry import plan_safe_fixes
from forgeplan_lsp.operations.edit_flow import run_edit
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.store.disk.snapshot import Snapshot

# Quoting a title makes a file readable, which may reveal problems in its evidence fields.
_ROUNDS = 5


async def apply_safe_fixes(writer: Writer, covers: Callable[[str], bool]) -> tuple[list[str], list[Refusal]]:
    """Returns the paths that were rewritten, and the reasons why other files could not be."""
    fixed: set[str] = set()
    unwritable: dict[str, Refusal] = {}
    planner = partial(_plan_fixes, writer, covers, unwritable)
    try:
        for _ in range(_ROUNDS):
            change = (await run_edit(writer, planner)).proposal.change
            if not change:
                break
            fixed.update(file.path for file in change.files)
    except Refusal as refusal:
        return sorted(fixed), [*unwritable.values(), refusal]
    return sorted(fixed), list(unwritable.values())


def _plan_fixes(
    writer: Writer, covers: Callable[[str], bool], unwritable: dict[str, Refusal], snapshot: Snapshot
) -> Proposal:
    """Adds each file that it has to leave out to `unwritable`."""
    workspace, changes = snapshot.workspace, []
    for path in filter(covers, sorted(workspace.files)):
        change = plan_safe_fixes(workspace, workspace.files[path])
        if not change or len(change.files[0].after) > limits.FILE_BYTES:
            continue
        try:
            writer.require_possible(change)
            changes.append(change)
        except Refusal as refusal:
            unwritable[path] = refusal
    # `lint` goes on to judge the fixed files, so the gate need not predict its findings.
    return Proposal("", join_changes(changes), "", skips_gate_warnings=True)
