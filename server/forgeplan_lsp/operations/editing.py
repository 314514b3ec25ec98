"""What all operations that edit artifacts share: the preview, the dry run and the write."""

from collections.abc import Callable
from typing import Literal, NotRequired, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

from forgeplan_lsp.advice.moves import Move, Preview, Standing
from forgeplan_lsp.disk.changes import changed_meanwhile
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.edits.proposal import Proposal
from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.syntax.change import FileChange
from forgeplan_lsp.engine.syntax.diff import unified_diff
from forgeplan_lsp.engine.vocabulary import Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.operation import Write, Writer
from forgeplan_lsp.operations.parameters import Parameters

_DRY_RUN_ADVICE = "Nothing was written. To make this change, run it again without the dry run."
_ABRIDGED_DIFF = 2000
_ABRIDGED_ITEMS = 10
_ABRIDGED_WARNING = 600


class EditParameters(Parameters):
    dry_run: bool = Field(False, description="Give the same result, but write nothing.")


Wanted = TypeVar("Wanted", bound=EditParameters)


class EditedFile(TypedDict):
    path: str
    action: Literal["create", "edit", "move"]
    to: NotRequired[str]


class StandingJson(TypedDict):
    bucket: Bucket | None
    r_eff: float


class Moved(TypedDict):
    id: str
    before: StandingJson
    after: StandingJson


class LeftLine(TypedDict):
    path: str  # from the repository's root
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
    left: NotRequired[list[LeftLine]]  # mentions to edit by hand
    omitted: NotRequired[Omitted]
    _next_action: str


def editing_operation(
    *,
    name: str,
    summary: str,
    guidance: str,
    parameters: type[Wanted],
    plan: Callable[[Project, Wanted], Proposal],
    creates: bool = False,
) -> Write[Wanted, Edited]:
    async def run(writer: Writer, wanted: Wanted) -> Edited:
        project = writer.project
        if not wanted.dry_run:
            await writer.finish_interrupted_edit()
        proposal = plan(project, wanted)
        if wanted.dry_run or not creates:  # a new file's name is settled only under the lock
            writer.require_possible(proposal.change)
        if wanted.dry_run or not proposal.change:
            return described(project.workspace, proposal, written=False)
        await writer.require_working_index(proposal.change)
        async with writer.locked():
            await writer.catch_up()
            _require_unchanged(project.workspace, proposal)
            proposal = plan(project, wanted)  # a number may have been taken, or another link written
            writer.require_possible(proposal.change)
            result = described(project.workspace, proposal, written=True)
            await writer.apply(proposal.change)
        return {**result, "warnings": [*result["warnings"], *writer.warnings]}

    return Write(
        name=name,
        summary=summary,
        guidance=f"{guidance} `moved` has the scores that it changes; with dry_run, nothing is written.",
        parameters=parameters,
        result=Edited,
        run=run,
        abridged=_abridged,
        only_adds=creates,
        repeatable=not creates,
        starts_workspace=creates,
    )


def described(workspace: Workspace, proposal: Proposal, *, written: bool) -> Edited:
    effect = Preview(workspace).effect(proposal.change)
    unknown = workspace.config_error and f"Its effect on the scores is not known: {workspace.config_error}"
    result: Edited = {
        "id": proposal.id,
        "written": written,
        "files": [_file(file) for file in proposal.change.files],
        "diff": unified_diff(proposal.change),
        "moved": [moved_json(move) for move in effect.moves],
        "effect": unknown or effect.sentence(),
        "warnings": [*proposal.warnings, *effect.policy_warnings()],
        "_next_action": _DRY_RUN_ADVICE if proposal.change and not written else proposal.next_action,
    }
    if proposal.left:
        result["left"] = [{"path": it.path, "line": it.line, "why": it.why} for it in proposal.left]
    return result


def _require_unchanged(workspace: Workspace, proposal: Proposal) -> None:
    for file in proposal.change.files:
        current = workspace.files.get(file.path)
        if file.before is not None and (current is None or current.raw != file.before):
            raise changed_meanwhile(file.path)


def _file(file: FileChange) -> EditedFile:
    if file.to:
        return {"path": file.path, "action": "move", "to": file.to}
    return {"path": file.path, "action": "create" if file.before is None else "edit"}


def moved_json(move: Move) -> Moved:
    return {"id": move.artifact.id, "before": standing_json(move.before), "after": standing_json(move.after)}


def standing_json(standing: Standing) -> StandingJson:
    return {"bucket": standing.bucket, "r_eff": standing.r_eff}


def _abridged(result: Edited) -> Edited:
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
