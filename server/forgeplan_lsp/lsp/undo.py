"""The command that reverses a rename, or another edit to several files."""

from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.features.authoring.undoing import plan_undo
from forgeplan_lsp.lsp.requests import Request
from forgeplan_lsp.lsp.writer import EditorWriter
from forgeplan_lsp.operations.edit_flow import run_edit
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.operations.plan import PlannedEdit
from forgeplan_lsp.store.disk.snapshot import Snapshot

UNDO = "forgeplan.undo"


class _UndoWriter(EditorWriter):
    def _remember(self, plan: PlannedEdit) -> None:
        """Keeps nothing, so that the next Undo reverses the edit before."""


async def undo(request: Request) -> Json:
    """Reverses the edit whose key is `edit`. Without a key, it names the last edit and asks first."""
    session, past_edits, named = request.session, request.opened.past_edits, request.given.get("edit")
    key = str(named or next(reversed(past_edits), ""))
    if key not in past_edits:
        raise Refusal("There is no edit to several files to undo.", "Use git to restore older text.")
    edit = past_edits[key]

    def planner(snapshot: Snapshot) -> Proposal:
        caution = "" if named else "The files get back the text and the names that they had before."
        return plan_undo(snapshot.workspace, edit)._replace(caution=caution)

    writer = _UndoWriter(session, request.opened)
    plan = await run_edit(writer, planner)
    past_edits.pop(key, None)
    session.publisher.schedule(request.opened)
    if not (writer.has_shown_outcome or writer.unsaved):
        session.client.show(plan.proposal.outcome)
    writer.show_warnings([*plan.warnings, *writer.warnings])
    return {"applied": True}
