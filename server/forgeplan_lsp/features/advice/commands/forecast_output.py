"""The output of `forecast`."""

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.features.advice.commands.forecast import Expiries
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.output_parts import print_moves
from forgeplan_lsp.operations.terminal import Styled, Terminal


def print_forecast(out: Terminal, result: Expiries) -> None:
    if not result["events"]:
        out.line("Nothing expires in that period.")
    for event in result["events"]:
        out.line(Styled(event["date"], "bold"), f"  last valid day for {listing(event['expires'], 10)}")
        print_moves(out, event["moved"])


FORMATTERS: Formatters = {Expiries: then_warnings(print_forecast)}
