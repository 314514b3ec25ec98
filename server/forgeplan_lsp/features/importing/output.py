"""The output of `import`. A diff would repeat every record in full, so it shows a line for each file."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.features.importing.command import Imported, count_statuses
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.output_parts import print_moves, print_warnings
from forgeplan_lsp.operations.terminal import Styled, Terminal


def print_import(out: Terminal, result: Imported) -> None:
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
        count = f"{plural(len(records), 'record')} ({count_statuses(records)})"
        out.heading(f"Nothing was written. Without --dry-run, this imports {count}.")
    else:
        out.heading(result["_next_action"])


FORMATTERS: Formatters = {Imported: Formatter(print_import)}
