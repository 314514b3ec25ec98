"""The failures and recoveries that `verify --record` has written to a pack.

They are kept in the body, because the Forgeplan binary can drop frontmatter keys that it does not know.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.user_text import escape_as_prose
from forgeplan_lsp.engine.verification.declared import Check

FAILURE_HEADING = "Failed Checks"
RECOVERY_HEADING = "Checks Pass Again"
EARLIER_EXPIRY = "earlier_valid_until"
NO_EXPIRY = "none"
REPORT_TIME = "report_written"
_SECTION = regex(rf"^## ({FAILURE_HEADING}|{RECOVERY_HEADING}) \(([0-9-]{{10}})\)[ \t]*$", re.MULTILINE)


class RecordedFailure(NamedTuple):
    day: str  # an ISO date
    start: int  # the offset after the section's heading


def open_failure(pack: Artifact, now: datetime) -> RecordedFailure | None:
    """The first failure that no pass has followed. A failure expires the pack, and a pass renews it."""
    return next(iter(open_failures(pack)), None) if pack.expired(now) else None


def open_failures(pack: Artifact) -> list[RecordedFailure]:
    """A later `valid_until` ends a failure too, as when the pack is renewed by hand."""
    if pack.valid_until is None or FAILURE_HEADING not in pack.text.value:
        return []
    last_day = pack.valid_until.date().isoformat()
    failures: list[RecordedFailure] = []
    for section in _SECTION.finditer(pack.markdown.prose, pack.body_start):
        if section[1] == RECOVERY_HEADING:
            failures.clear()
        elif section[2] > last_day:
            failures.append(RecordedFailure(section[2], section.end()))
    return failures


def format_item_start(check: Check) -> str:
    """The start of the line that records a check's result."""
    return f"- Check {escape_as_prose(check.label)}: "


def find_failing_checks(pack: Artifact, checks: Iterable[Check]) -> set[Check]:
    """Those that the latest open failure lists. Each section replaces the list of the one before it."""
    failures = open_failures(pack)
    latest = pack.text.value[failures[-1].start :] if failures else ""
    return {check for check in checks if format_item_start(check) in latest}


def had_no_expiry(pack: Artifact, failure: RecordedFailure) -> bool:
    return next(_values(pack, failure.start, EARLIER_EXPIRY), "") == NO_EXPIRY


def earlier_expiry(pack: Artifact, failure: RecordedFailure) -> datetime | None:
    """The `valid_until` that the failure replaced. None if there was none, or the section does not say."""
    return next(_moments(_values(pack, failure.start, EARLIER_EXPIRY)), None)


def last_failed(pack: Artifact) -> datetime | None:
    """When the failure that a pass would overrule was seen: the time of its report, or else its day."""
    if read_evidence_fields(pack).verdict == "refutes":
        times = list(_values(pack, pack.body_start, REPORT_TIME))
        days = [pack.frontmatter().get("created").scalar[:10]]
    else:
        failures = open_failures(pack)
        times = list(_values(pack, failures[0].start, REPORT_TIME)) if failures else []
        days = [failure.day for failure in failures]
    return max(_moments(times or days), default=None)


def report_time_line(written: datetime) -> str:
    return f"{REPORT_TIME}: {written.isoformat(timespec='milliseconds')}"


def _moments(values: Iterable[str]) -> Iterator[datetime]:
    for value in values:
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            yield moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _values(pack: Artifact, start: int, key: str) -> Iterator[str]:
    lines = re.compile(rf"^{key}: *(\S+)", re.MULTILINE).finditer(pack.text.value, start)
    return (line[1] for line in lines)
