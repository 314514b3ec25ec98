"""The output of `history`."""

from forgeplan_lsp.features.history.command import History
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.output_parts import format_rating
from forgeplan_lsp.operations.terminal import Styled, Terminal


def print_history(out: Terminal, result: History) -> None:
    out.line(Styled(result["id"], "bold"), "" if result["points"] else " has not been committed yet.")
    out.table(
        [
            [
                it["date"],
                Styled((it["commit"] or "-")[:8], "dim"),
                *format_rating(it),
                "; ".join(it["causes"]),
            ]
            for it in result["points"]
        ]
    )


FORMATTERS: Formatters = {History: then_warnings(print_history)}
