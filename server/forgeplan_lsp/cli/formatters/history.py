"""The output of `history`."""

from forgeplan_lsp.cli.formatters.formatter import Formatters, then_warnings
from forgeplan_lsp.cli.formatters.parts import rating_of
from forgeplan_lsp.cli.terminal import Styled, Terminal
from forgeplan_lsp.operations.history import History


def history(out: Terminal, result: History) -> None:
    out.line(Styled(result["id"], "bold"), "" if result["points"] else " has not been committed yet.")
    out.table(
        [
            [it["date"], Styled((it["commit"] or "-")[:8], "dim"), *rating_of(it), "; ".join(it["causes"])]
            for it in result["points"]
        ]
    )


FORMATTERS: Formatters = {History: then_warnings(history)}
