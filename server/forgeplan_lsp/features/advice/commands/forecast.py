"""The command forecast: what expires soon, and which scores will change."""

from datetime import date, timedelta

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.features.advice.forecast import list_expiry_events
from forgeplan_lsp.operations.formatter import print_moves, then_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, parameter, require_rules
from forgeplan_lsp.operations.rows import Moved, moved_json
from forgeplan_lsp.operations.terminal import Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot

_MOST_DAYS = 36_500


class ForecastParameters(Parameters):
    days: int = parameter(
        "Number of days to look ahead. Default: 90.",
        default=90,
        metavar="N",
        read=int,
        minimum=0,
        maximum=_MOST_DAYS,
    )


class ExpiryEvent(TypedDict):
    date: str
    expires: list[str]
    moved: list[Moved]


class Expiries(TypedDict):
    events: list[ExpiryEvent]


def _forecast(snapshot: Snapshot, params: ForecastParameters) -> Job[Expiries]:
    workspace = snapshot.workspace
    require_rules(workspace)
    last_day = workspace.now.date() + timedelta(days=min(params.days, (date.max - workspace.now.date()).days))
    found = yield from list_expiry_events(workspace, last_day)
    return {
        "events": [
            {
                "date": day.isoformat(),
                "expires": [pack.id for pack in expiring],
                "moved": list(map(moved_json, moves)),
            }
            for day, expiring, moves in found
        ]
    }


def print_forecast(out: Terminal, result: Expiries) -> None:
    if not result["events"]:
        out.line("Nothing expires in that period.")
    for event in result["events"]:
        out.line(Styled(event["date"], "bold"), f"  last valid day for {listing(event['expires'], 10)}")
        print_moves(out, event["moved"])


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="forecast",
        summary="show what expires soon, and which scores will fall",
        guidance="List upcoming expiries and their effects.",
        parameters=ForecastParameters,
        result=Expiries,
        output=then_warnings(print_forecast),
        run=_forecast,
    ),
)
