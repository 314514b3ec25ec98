"""The output of `list`."""

from forgeplan_lsp.cli.formatters.parts import rating_of
from forgeplan_lsp.cli.terminal import Part, Styled, Terminal
from forgeplan_lsp.engine.formatting import clip, plural
from forgeplan_lsp.operations.listing import Listing


def listing(out: Terminal, result: Listing) -> None:
    titles: list[Part] = [
        Styled(title, "bold") for title in ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "TITLE")
    ]
    rows = [
        [clip(row["id"], 24), *rating_of(row), row["status"], row["phase"], row["title"]]
        for row in result["artifacts"]
    ]
    if rows:
        out.table([titles, *rows], "", clip_last=True)
        out.line()
    shown = f"; showing the first {len(rows)}. Use --limit to see more" if len(rows) < result["count"] else ""
    out.line(f"{plural(result['count'], 'artifact')}{shown}.")
