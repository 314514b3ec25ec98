"""What all operations that edit artifacts share: their parameters and their result."""

from collections.abc import Callable
from typing import Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.syntax.change import FileChange
from forgeplan_lsp.engine.syntax.diff import format_unified_diff
from forgeplan_lsp.operations.edit_flow import run_edit
from forgeplan_lsp.operations.operation import Write, Writer
from forgeplan_lsp.operations.parameters import Parameters, parameter
from forgeplan_lsp.operations.plan import PlannedEdit
from forgeplan_lsp.operations.rows import Moved, moved_json
from forgeplan_lsp.store.disk.snapshot import Snapshot

DRY_RUN_ADVICE = "Nothing was written. To make this change, run the command again without the dry run option."
_ABRIDGED_DIFF = 2000
_ABRIDGED_ITEMS = 10
_ABRIDGED_WARNING = 600


class EditParameters(Parameters):
    dry_run: bool = parameter("Show the result without writing any files.", default=False)


Params = TypeVar("Params", bound=EditParameters)


class EditedFile(TypedDict):
    path: str
    action: Literal["create", "edit", "move"]
    to: NotRequired[str]


class LeftLine(TypedDict):
    path: str  # relative to the repository root
    line: int
    why: str


class Omitted(TypedDict):
    files: int
    left: NotRequired[int]
    moved: int
    diff_lines: int


class Edited(TypedDict):
    id: str
    written: bool
    files: list[EditedFile]
    diff: str
    moved: list[Moved]
    effect: str
    warnings: list[str]
    unsaved: NotRequired[list[str]]  # in an editor: the files to save before the edit is on disk
    left: NotRequired[list[LeftLine]]  # mentions to edit by hand
    omitted: NotRequired[Omitted]
    _next_action: str


def declare_editing_operation(
    *,
    name: str,
    summary: str,
    guidance: str,
    parameters: type[Params],
    plan: Callable[[Snapshot, Params], Proposal],
    creates: bool = False,
) -> Write[Params, Edited]:
    async def run(writer: Writer, params: Params) -> Edited:
        def planner(snapshot: Snapshot) -> Proposal:
            proposal = plan(snapshot, params)
            return proposal._replace(title=proposal.title or f"{name.capitalize()} {proposal.id}")

        planned = await run_edit(writer, planner, dry_run=params.dry_run)
        result = describe_edit(planned, written=bool(planned.proposal.change) and not params.dry_run)
        return {**result, "warnings": [*result["warnings"], *writer.warnings]}

    return Write(
        name=name,
        summary=summary,
        guidance=guidance,
        parameters=parameters,
        result=Edited,
        run=run,
        abridged=abridged,
        only_adds=creates,
        repeatable=not creates,
        starts_workspace=creates,
    )


def describe_edit(plan: PlannedEdit, *, written: bool) -> Edited:
    proposal = plan.proposal
    result: Edited = {
        "id": proposal.id,
        "written": written,
        "files": [_file(file) for file in proposal.change.files],
        "diff": format_unified_diff(proposal.change),
        "moved": [moved_json(move) for move in plan.effect.moves],
        "effect": plan.effect_sentence,
        "warnings": plan.warnings,
        "_next_action": DRY_RUN_ADVICE if proposal.change and not written else proposal.outcome,
    }
    if proposal.left:
        result["left"] = [{"path": line.path, "line": line.line, "why": line.why} for line in proposal.left]
    return result


def _file(file: FileChange) -> EditedFile:
    if file.to:
        return {"path": file.path, "action": "move", "to": file.to}
    return {"path": file.path, "action": "create" if file.before is None else "edit"}


def abridged(result: Edited) -> Edited:
    diff, files, moved = result["diff"], result["files"], result["moved"]
    shown = diff[: diff.rfind("\n", 0, _ABRIDGED_DIFF) + 1]
    short: Edited = {
        **result,
        "files": files[:_ABRIDGED_ITEMS],
        "diff": shown,
        "moved": moved[:_ABRIDGED_ITEMS],
        "warnings": [clip(warning, _ABRIDGED_WARNING) for warning in result["warnings"]],
    }
    if left := result.get("left"):
        short["left"] = left[:_ABRIDGED_ITEMS]
    if short != result:
        short["omitted"] = {
            "files": len(files[_ABRIDGED_ITEMS:]),
            "moved": len(moved[_ABRIDGED_ITEMS:]),
            "diff_lines": diff.count("\n", len(shown)),
        }
        if left:
            short["omitted"]["left"] = len(left[_ABRIDGED_ITEMS:])
    return short
