"""The output of the commands that edit files."""

from forgeplan_lsp.cli.formatters.parts import moves, warnings
from forgeplan_lsp.cli.terminal import Styled, Terminal
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.operations.editing import Edited

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": "", "\\": "dim"}


def diff(out: Terminal, patch: str) -> None:
    for line in patch.split("\n")[:-1]:
        style = (
            "bold"
            if line.startswith(("--- a/", "--- /dev/null", "+++ b/"))
            else _DIFF_STYLES.get(line[0], "bold")
        )
        out.line(Styled(line.removesuffix("\r"), style))


def edited(out: Terminal, result: Edited) -> None:
    diff(out, result["diff"])
    if result["files"]:
        out.heading(result["effect"])
    moves(out, result["moved"])
    warnings(out, result["warnings"])
    if result["files"] and not result["written"]:
        out.line(
            f"Nothing was written. Without --dry-run, this changes {plural(len(result['files']), 'file')}."
        )
    else:
        written = f"Wrote {plural(len(result['files']), 'file')}. " if result["written"] else ""
        out.line(written, result["_next_action"])
