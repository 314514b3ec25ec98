"""The editor's fix for a file check that fails. Unlike `verify`, it needs no test report."""

from dataclasses import replace

from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.verify.loading.working_tree import open_working_tree
from forgeplan_lsp.features.verify.packs import verify_packs
from forgeplan_lsp.features.verify.recording import plan_recording
from forgeplan_lsp.operations.edit_flow import as_of_today
from forgeplan_lsp.operations.editing import EditParameters, declare_editing_operation
from forgeplan_lsp.operations.operation import Operation
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, require_rules
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.repository import read_head_commit


class RecordFailureParameters(EditParameters, ArtifactParameters):
    pass


def _plan(snapshot: Snapshot, params: RecordFailureParameters) -> Proposal:
    require_rules(snapshot.workspace)
    pack = find(snapshot.workspace, params.id)
    [verified] = verify_packs([pack], open_working_tree(snapshot.sources, [pack]))
    if not verified.failed:
        raise Refusal(f"No file check of {pack.id} fails.", "There is nothing to record.")
    proposal = plan_recording(
        as_of_today(snapshot.workspace), [verified], read_head_commit(snapshot.sources.top)
    )
    caution = (
        f"{verified.failed[0].detail} The pack will score like expired evidence until a pass is recorded."
    )
    return proposal._replace(
        id=pack.id, verb="Record", title=f"Record the failure of {pack.id}", caution=caution
    )


_RECORD_FAILURE = declare_editing_operation(
    name="record_failure",
    summary="record that a file check of an evidence pack fails",
    guidance="",
    parameters=RecordFailureParameters,
    plan=_plan,
)
OPERATIONS: tuple[Operation, ...] = (replace(_RECORD_FAILURE, offered_by=("editor",)),)
