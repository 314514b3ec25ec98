"""What all operations that edit artifacts share: their parameters, their result and its output."""

from collections.abc import Callable
from typing import Literal, NotRequired, TypeVar

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.syntax.change import FileChange
from forgeplan_lsp.engine.syntax.diff import format_unified_diff
from forgeplan_lsp.operations.edit_flow import PlannedEdit, run_edit
from forgeplan_lsp.operations.formatter import Formatter, print_moves, print_warnings
from forgeplan_lsp.operations.operation import Limit, Write, Writer
from forgeplan_lsp.operations.parameters import Parameters, parameter
from forgeplan_lsp.operations.rows import Moved, moved_json
from forgeplan_lsp.operations.terminal import Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot

DRY_RUN_ADVICE = "Nothing was written. To make this change, run the command again without the dry run option."
EDIT_LIMITS = (Limit("files", 10), Limit("moved", 10), Limit("left", 10), Limit("diff", 2000))
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": "", "\\": "dim"}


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
    """Declares an operation that applies what `plan` proposes, with the shared result and output."""

    async def run(writer: Writer, params: Params) -> Edited:
        def planner(snapshot: Snapshot) -> Proposal:
            proposal = plan(snapshot, params)
            verb = proposal.verb or name.capitalize()
            return proposal._replace(verb=verb, title=proposal.title or f"{verb} {proposal.id}")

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
        output=Formatter(_print_edit),
        agent_limits=EDIT_LIMITS,
        only_adds=creates,
        repeatable=not creates,
        starts_workspace=creates,
    )


def describe_edit(plan: PlannedEdit, *, written: bool) -> Edited:
    proposal = plan.proposal
    result: Edited = {
        "id": proposal.id,
        "written": written,
        "files": [_describe_file(file) for file in proposal.change.files],
        "diff": format_unified_diff(proposal.change),
        "moved": [moved_json(move) for move in plan.effect.moves],
        "effect": plan.effect_sentence,
        "warnings": plan.warnings,
        "_next_action": DRY_RUN_ADVICE if proposal.change and not written else proposal.outcome,
    }
    if proposal.left:
        result["left"] = [{"path": line.path, "line": line.line, "why": line.why} for line in proposal.left]
    return result


def _describe_file(file: FileChange) -> EditedFile:
    if file.to:
        return {"path": file.path, "action": "move", "to": file.to}
    return {"path": file.path, "action": "create" if file.before is None else "edit"}


def print_diff(out: Terminal, patch: str) -> None:
    for line in patch.split("\n")[:-1]:
        is_header = line.startswith(("--- a/", "--- /dev/null", "+++ b/"))
        style = "bold" if is_header else _DIFF_STYLES.get(line[0], "bold")
        out.line(Styled(line.removesuffix("\r"), style))


def _print_edit(out: Terminal, result: Edited) -> None:
    print_diff(out, result["diff"])
    if not result["files"]:
        out.line(result["_next_action"])
    elif result["written"]:
        out.heading(result["_next_action"])
        out.line(result["effect"])
    else:
        files = plural(len(result["files"]), "file")
        out.heading(f"Nothing was written. Without --dry-run, this changes {files}.")
        out.line(result["effect"])
    print_moves(out, result["moved"])
    print_warnings(out, result["warnings"])
