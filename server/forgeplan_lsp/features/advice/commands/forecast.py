"""The command forecast: what expires soon, and which scores will change."""

from datetime import date, timedelta

from typing_extensions import TypedDict

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.features.advice.forecast import list_expiry_events
from forgeplan_lsp.operations.editing import Moved, moved_json
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, parameter, require_rules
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


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="forecast",
        summary="show what expires soon, and which scores will fall",
        guidance="List upcoming expiries and their effect on scores.",
        parameters=ForecastParameters,
        result=Expiries,
        run=_forecast,
    ),
)
