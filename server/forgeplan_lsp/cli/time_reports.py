"""The results of history and forecast, laid out for a person at a terminal."""

from forgeplan_lsp.cli.edit_reports import moves, standing
from forgeplan_lsp.cli.terminal import Styled, Terminal
from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.operations.over_time import Expiries, History


def history(out: Terminal, result: History) -> None:
    out.line(Styled(result["id"], "bold"), "" if result["points"] else " has not been committed yet.")
    out.table(
        [
            [it["date"], Styled((it["commit"] or "-")[:8], "dim"), *standing(it), "; ".join(it["causes"])]
            for it in result["points"]
        ]
    )


def forecast(out: Terminal, result: Expiries) -> None:
    if not result["events"]:
        out.line("Nothing expires in that time.")
    for event in result["events"]:
        out.line(Styled(event["date"], "bold"), f"  last day of {listing(event['expires'], 10)}")
        moves(out, event["moved"])
