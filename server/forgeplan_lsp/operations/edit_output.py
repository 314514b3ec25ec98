"""The output of the commands that edit files."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.operations.editing import Edited
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.output_parts import print_moves, print_warnings
from forgeplan_lsp.operations.terminal import Styled, Terminal

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": "", "\\": "dim"}


def print_diff(out: Terminal, patch: str) -> None:
    for line in patch.split("\n")[:-1]:
        style = (
            "bold"
            if line.startswith(("--- a/", "--- /dev/null", "+++ b/"))
            else _DIFF_STYLES.get(line[0], "bold")
        )
        out.line(Styled(line.removesuffix("\r"), style))


def print_edit(out: Terminal, result: Edited) -> None:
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


FORMATTERS: Formatters = {Edited: Formatter(print_edit)}
