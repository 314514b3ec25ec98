"""The results of verifying checks."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.verification.declared import Check

Outcome = Literal["pass", "fail", "unknown"]
WORST_FIRST: tuple[Outcome, ...] = ("fail", "unknown", "pass")


class CheckResult(NamedTuple):
    check: Check
    result: Outcome
    detail: str  # one sentence of plain text
    file: str | None = None  # the source file that decided the result, from the repository root
    line: int | None = None  # in that file, from 1
    matched: int = 0  # how many tests or files the check matched
    skipped: int = 0  # how many of those tests were skipped
    advice: str = ""  # what to do about an unknown result that more reports would not settle


class DatedReport(NamedTuple):
    path: str
    written: datetime
    objection: str = ""  # why no pass can be recorded from it, as a sentence


class Verified(NamedTuple):
    pack: Artifact
    checks: tuple[CheckResult, ...]
    report: DatedReport | None = None  # the one that dates the result, if tests decided it

    @property
    def failed(self) -> list[CheckResult]:
        return [check for check in self.checks if check.result == "fail"]

    @property
    def result(self) -> Outcome:
        if self.failed:
            return "fail"
        return "pass" if {check.result for check in self.checks} == {"pass"} else "unknown"


def describe_invalid_checks(results: Iterable[Verified]) -> str:
    """Names the packs that have an invalid check. Empty if there are none."""
    ids = [it.pack.id for it in results if any(result.check.error for result in it.checks)]
    if not ids:
        return ""
    return f"Invalid checks in {listing(ids)} were not evaluated. Run `forgeplan-lsp lint` to see the errors."
