"""The failures that `verify --record` has written to a pack."""

import re
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact

FAILURE_HEADING = "Failed Checks"
_SECTION = regex(rf"^## {FAILURE_HEADING} \(([0-9-]{{10}})\)$", re.MULTILINE)


class RecordedFailure(NamedTuple):
    day: str  # an ISO date
    start: int  # the offset after the section's heading


def recorded_failures(pack: Artifact) -> list[RecordedFailure]:
    sections = _SECTION.finditer(pack.markdown.prose, pack.body_start)
    return [RecordedFailure(section[1], section.end()) for section in sections]


def open_failure(pack: Artifact, now: datetime) -> RecordedFailure | None:
    """The first failure that no pass has followed. A failure expires the pack, and a pass renews it."""
    if not (pack.valid_until and pack.expired(now)):
        return None
    last_day = pack.valid_until.date().isoformat()
    return next((failure for failure in recorded_failures(pack) if failure.day > last_day), None)
