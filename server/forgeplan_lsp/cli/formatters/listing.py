"""The output of `list`."""

from forgeplan_lsp.cli.formatters.parts import standing
from forgeplan_lsp.cli.terminal import Part, Styled, Terminal
from forgeplan_lsp.engine.formatting import clip, plural
from forgeplan_lsp.operations.listing import Listing


def listing(out: Terminal, result: Listing) -> None:
    titles: list[Part] = [Styled(it, "bold") for it in ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "TITLE")]
    rows = [
        [clip(it["id"], 24), *standing(it), it["status"], it["phase"], it["title"]]
        for it in result["artifacts"]
    ]
    if rows:
        out.table([titles, *rows], "", clip_last=True)
        out.line()
    shown = f"; --limit shows more than these {len(rows)}" if len(rows) < result["count"] else ""
    out.line(f"{plural(result['count'], 'artifact')}{shown}.")
