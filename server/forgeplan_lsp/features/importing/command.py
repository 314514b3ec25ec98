"""The `import` operation."""

import os
import posixpath
from collections import Counter
from typing import NamedTuple

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import clip, listing, plural
from forgeplan_lsp.engine.proposal import Left, Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.features.importing.loading import (
    find_editable_markdown,
    no_records,
    read_records,
    resolve_folder,
)
from forgeplan_lsp.features.importing.planning.moving import (
    find_remaining_mentions,
    list_search_terms,
    plan_follow_moves,
)
from forgeplan_lsp.features.importing.planning.records import Import, find_imported_earlier
from forgeplan_lsp.features.importing.reading.plain_adr import PlainFile
from forgeplan_lsp.operations.edit_flow import run_edit
from forgeplan_lsp.operations.editing import EDIT_LIMITS, Edited, EditParameters, describe_edit
from forgeplan_lsp.operations.formatter import Formatter, print_moves, print_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Write, Writer
from forgeplan_lsp.operations.parameters import one_of, parameter
from forgeplan_lsp.operations.terminal import Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names

_DEFAULT_STATUSES = ("draft", "active")
_PREVIEWED = 8
_PLACES_LISTED = 50


class ImportParameters(EditParameters):
    folder: str = parameter(
        "The folder that contains the ADRs, such as docs/adr.",
        metavar="FOLDER",
        positional=True,
        read=os.path.abspath,
    )
    default_status: str = parameter(
        "The status of a record that states no known one: draft (default) or active.",
        default="draft",
        choices=_DEFAULT_STATUSES,
    )
    move: bool = parameter("Remove the imported files, and update the links to them.", default=False)


class ImportedRecord(TypedDict):
    source: str  # relative to the repository root
    id: str
    status: str


class SkippedFile(TypedDict):
    source: str
    reason: str


class Imported(Edited):
    imported: list[ImportedRecord]
    skipped: list[SkippedFile]


class _Planned(NamedTuple):
    proposal: Proposal
    imported: list[ImportedRecord]
    skipped: list[SkippedFile]
    left: list[Left]


async def _import(writer: Writer, params: ImportParameters) -> Imported:
    attempts: list[_Planned] = []

    def planner(snapshot: Snapshot) -> Proposal:
        attempts.append(_plan(snapshot, params))
        return attempts[-1].proposal

    plan = await run_edit(writer, planner, dry_run=params.dry_run)
    edited = describe_edit(plan, written=bool(plan.proposal.change) and not params.dry_run)
    _, imported, skipped, left = attempts[-1]
    edited["warnings"] += writer.warnings
    if left:
        edited["left"] = [{"path": path, "line": line, "why": why} for path, line, why in left]
    return {**edited, "imported": imported, "skipped": skipped}


def _plan(snapshot: Snapshot, params: ImportParameters) -> _Planned:
    workspace, sources = snapshot.workspace, snapshot.sources
    default_status = one_of("default status", params.default_status, _DEFAULT_STATUSES)
    folder = resolve_folder(sources, snapshot.root.parent / params.folder)
    records, reasons = read_records(sources, folder)
    earlier = find_imported_earlier(workspace, records)
    if not records and not any(source.startswith(f"{folder}/") for source in earlier):
        raise no_records(folder, len(reasons))
    _require_readable_adrs(snapshot)
    repeated = sorted(earlier.keys() & {record.path for record in records})
    for path in repeated:
        reasons[path] = f"already imported as {earlier[path].id}"
    skipped = [SkippedFile(source=path, reason=reason) for path, reason in sorted(reasons.items())]

    root = sources.path_of(snapshot.root) or snapshot.root.name
    planned = Import(workspace, root, records, default_status, list_used_names(snapshot.root))
    warnings = tuple(planned.warnings())
    if params.move and repeated:
        warnings += (f"These records were imported earlier, so they are not moved: {listing(repeated)}.",)
    if not planned.new:
        outcome = f"{folder} contains no new records. `forgeplan-lsp next` shows what to do next."
        return _Planned(Proposal("", Change(), outcome, warnings), [], skipped, [])
    imported = [
        ImportedRecord(source=record.path, id=planned.drafts[record.path].id, status=planned.status(record))
        for record in planned.new
    ]
    change, left = _moving(snapshot, planned) if params.move else (planned.change(move=False), [])
    count = plural(len(imported), "record")
    proposal = Proposal(
        imported[0]["id"],
        change,
        f"Imported {count} from {folder} ({_count_statuses(imported)}). {_first_step(imported)}",
        (*warnings, *_left_warnings(left)),
        verb="Import",
        title=f"Import {count} from {folder}",
        caution=_preview(planned, skipped, params.move),
    )
    return _Planned(proposal, imported, skipped, left)


def _require_readable_adrs(snapshot: Snapshot) -> None:
    """Otherwise the record of an unreadable artifact would be imported a second time."""
    for path in sorted(snapshot.workspace.unreadable):
        if b"\nimported_from:" in snapshot.workspace.files[path].raw:
            why = snapshot.workspace.files[path].problems[0].message
            raise Refusal(f"{path} cannot be read. {why}", "Fix that file, then try again.")


def _moving(snapshot: Snapshot, planned: Import) -> tuple[Change, list[Left]]:
    """Returns the change that moves the records and updates links, and the mentions that it leaves."""
    if snapshot.root.is_symlink():
        raise Refusal(f"{snapshot.root} is a symbolic link.", "Import without the move option.")
    sources, root = snapshot.sources, planned.root
    moves = {source: planned.destinations[source] for source in planned.drafts}
    mentioning = set(sources.naming(list_search_terms(moves))) - moves.keys()
    artifacts = [PlainFile(f"{root}/{file.path}", file.raw) for file in snapshot.workspace.artifacts()]
    others = find_editable_markdown(sources, sorted(mentioning - {file.path for file in artifacts}))
    change = planned.change(move=True) | plan_follow_moves([*artifacts, *others], moves, root)
    texts = {path: sources.text(path) for path in mentioning}
    for file in change.files:
        texts[posixpath.normpath(f"{root}/{file.destination}")] = Text(file.after.decode())
    return change, list(find_remaining_mentions(texts, moves))


def _count_statuses(imported: list[ImportedRecord]) -> str:
    counts = Counter(record["status"] for record in imported)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())


def _first_step(imported: list[ImportedRecord]) -> str:
    in_use = [
        record["id"] for status in ("active", "draft") for record in imported if record["status"] == status
    ]
    if not in_use:
        return "`forgeplan-lsp list` shows them."
    return (
        f"To give {in_use[0]} its first evidence, run "
        f'`forgeplan-lsp new evidence "Evidence for {in_use[0]}" --link informs:{in_use[0]}`. '
        "To tie it to the code, add a check to that pack's frontmatter, such as "
        "`checks: [{file: package.json, contains: postgres}]`."
    )


def _left_warnings(left: list[Left]) -> list[str]:
    places = listing((f"{path}:{line}" for path, line, _ in left), _PLACES_LISTED)
    return [f"Update these mentions of the old files or their folder by hand: {places}."] if left else []


def _preview(planned: Import, skipped: list[SkippedFile], move: bool) -> str:
    lines = [
        f"{planned.drafts[record.path].id} ({planned.status(record)}): {clip(record.title, 50)}"
        for record in planned.new[:_PREVIEWED]
    ]
    if hidden := len(planned.new[_PREVIEWED:]):
        lines.append(f"and {hidden} more")
    fate = "moved" if move else "copied"
    lines += ["", f"The records are {fate} to {planned.root}/adrs."]
    if skipped:
        lines.append(f"Skipped: {listing(posixpath.basename(file['source']) for file in skipped)}.")
    return "\n".join(lines)


def _print_import(out: Terminal, result: Imported) -> None:
    """A diff would repeat every record in full, so this shows a line for each file."""
    records = result["imported"]
    for record in records:
        out.line(f"{record['id']}  {record['status']:<10}  {record['source']}")
    for skipped in result["skipped"]:
        out.line(Styled(f"Skipped {skipped['source']}: {skipped['reason']}", "dim"))
    for file in result["files"]:
        if file["action"] == "edit":
            out.line(f"Links to update in {file['path'].removeprefix('../')}")
    print_moves(out, result["moved"])
    print_warnings(out, result["warnings"])
    if records and not result["written"]:
        count = f"{plural(len(records), 'record')} ({_count_statuses(records)})"
        out.heading(f"Nothing was written. Without --dry-run, this imports {count}.")
    else:
        out.heading(result["_next_action"])


OPERATIONS: tuple[Operation, ...] = (
    Write(
        name="import",
        summary="import a folder of adr-tools, MADR or log4brains records",
        guidance="Import plain Markdown ADRs. folder: relative to the project. move: remove the sources.",
        parameters=ImportParameters,
        result=Imported,
        run=_import,
        output=Formatter(_print_import),
        agent_limits=(*EDIT_LIMITS, Limit("imported", 50), Limit("skipped", 50)),
        starts_workspace=True,
    ),
)
