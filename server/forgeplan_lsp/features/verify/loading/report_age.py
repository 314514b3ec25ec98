"""Decides whether test reports still describe the code."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.features.verify.loading.recent_changes import (
    list_checked_out_submodules,
    list_head_moves,
    list_paths_committed_since,
    list_paths_tracked_since,
    list_uncommitted_paths,
    read_commit_times,
)
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from forgeplan_lsp.features.verify.results import CheckResult, DatedReport
from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.git.repository import GitError, Repository, repository_of
from forgeplan_lsp.store.programs import UntrustedError


class Freshness(NamedTuple):
    state: Literal["current", "out-of-date", "unknown", "no-repository"]
    written: datetime  # never in the future
    reason: str = ""  # one sentence of plain text, unless the report is current
    changed_file: str | None = None  # from the repository root

    @property
    def allows_pass(self) -> bool:
        """Outside a repository no file is tracked, so none can make a report out of date."""
        return self.state in ("current", "no-repository")


def judge_freshness(sources: Sources, reports: Sequence[JunitReport]) -> dict[str, Freshness]:
    """Judges each report, by its path.

    A report is out of date if a tracked file outside .forgeplan was modified after it, and that change
    is uncommitted, was committed after it, or came with a move of HEAD such as a checkout or a stash.
    The file's date is not enough: people commit after they test, and CI restores reports into a fresh
    checkout.
    """
    written = {report.path: _written(sources.top, report) for report in reports}
    if not written:
        return {}
    if not os.path.lexists(sources.top / ".git"):
        reason = "Outside a git repository, there is no way to tell whether the code changed after the tests."
        return {path: Freshness("no-repository", moment, reason) for path, moment in written.items()}
    try:
        return _judged(repository_of(sources.top), written)
    except UntrustedError:
        cause = "git is not run in Restricted Mode"
    except (GitError, OSError) as error:
        cause = printable(str(error))
    return {
        path: Freshness("unknown", moment, f"{printable(path)} cannot be compared with the code: {cause}.")
        for path, moment in written.items()
    }


class ReportDates:
    """Finds the report that dates the result of a pack's checks."""

    def __init__(self, sources: Sources, reports: Sequence[JunitReport]) -> None:
        self.freshness = judge_freshness(sources, reports)
        self._results = {report.path: ReportedTests([report]) for report in reports}

    def deciding(self, results: Sequence[CheckResult]) -> DatedReport | None:
        """A failure is as new as its newest report, and a pass as old as its oldest."""
        has_failed = any(result.result == "fail" for result in results)
        decisive = (result for result in results if result.result == "fail" or not has_failed)
        tests = [result.check for result in decisive if result.check.test]
        paths = {path for check in tests for path in self._reports_of(check.test, has_failed)}
        reports = [self._dated(path) for path in sorted(paths)]
        if has_failed:
            return max(reports, key=lambda report: report.written, default=None)
        return min(reports, key=lambda report: (not report.objection, report.written), default=None)

    def _reports_of(self, pattern: str, has_failed: bool) -> list[str]:
        """A test that is missing is missing from every report."""
        paths = [
            path
            for path, results in self._results.items()
            if any(case.status == "failed" or not has_failed for case in results.matching(pattern))
        ]
        return paths or list(self._results)

    def _dated(self, path: str) -> DatedReport:
        freshness = self.freshness[path]
        return DatedReport(path, freshness.written, "" if freshness.allows_pass else freshness.reason)


def _written(top: Path, report: JunitReport) -> datetime:
    """A date in the future comes from another machine's clock, so the file's arrival stands in for it."""
    now = datetime.now(UTC)
    if report.modified <= now:
        return report.modified
    try:
        return min(now, datetime.fromtimestamp((top / report.path).stat().st_ctime, UTC))
    except OSError:
        return now


def _judged(repository: Repository, written: dict[str, datetime]) -> dict[str, Freshness]:
    checkouts = {checkout: list_uncommitted_paths(checkout) for checkout in _with_submodules(repository)}
    unchanged = [path for path in written if not os.path.isabs(path) and path not in checkouts[repository]]
    committed = read_commit_times(repository, unchanged)
    for path, second in committed.items():
        # A checkout gives a committed report a new date.
        written[path] = min(written[path], datetime.fromtimestamp(second + 1, UTC))

    reports = {repository.top / path for path in written}
    rewrites = _Rewrites(checkouts, reports)
    judged, last_change, is_settled = {}, None, False
    for path in sorted(written, key=written.__getitem__):
        moment = written[path].timestamp()
        if not is_settled:
            changes = (change for change in _changes_after(moment, checkouts) if change.file not in reports)
            last_change = max(changes, default=None)
            # What is current stays so for newer reports, and an uncommitted change counts for all of them.
            is_settled = last_change is None or last_change.is_uncommitted
        if last_change and last_change.timestamp > moment:
            judged[path] = _out_of_date(path, written[path], last_change.file, repository.top)
        elif path not in committed and (file := rewrites.after(repository.top / path, moment)):
            judged[path] = _out_of_date(path, written[path], file, repository.top)
        else:
            judged[path] = Freshness("current", written[path])
    return judged


class _Change(NamedTuple):
    timestamp: float
    file: Path
    is_uncommitted: bool


def _changes_after(moment: float, checkouts: dict[Repository, set[str]]) -> Iterator[_Change]:
    for checkout, uncommitted in checkouts.items():
        for path in uncommitted | list_paths_committed_since(checkout, moment):
            file = checkout.top / path
            if ".forgeplan" not in path.split("/") and (modified := _modified(file)) > moment:
                yield _Change(modified, file, path in uncommitted)


class _Rewrites:
    """Finds files that git replaced with older code, which leaves no new commit and nothing uncommitted."""

    def __init__(self, checkouts: Iterable[Repository], reports: set[Path]) -> None:
        self._moves = {checkout: list_head_moves(checkout) for checkout in checkouts}
        self._reports = reports
        self._last_modified = cache(self._find_last_modified)

    def after(self, report: Path, written: float) -> Path | None:
        arrived = max(written, report.stat().st_ctime)  # a restored report can keep its date
        for checkout, moves in self._moves.items():
            if not moves or moves[0].second > written:
                continue  # the checkout is newer than the report
            for before, move in pairwise(moves):
                if move.second >= int(arrived) and not move.is_commit:
                    file = self._last_modified(checkout, before.commit)
                    if file and _modified(file) > arrived:
                        return file
        return None

    def _find_last_modified(self, checkout: Repository, commit: str) -> Path | None:
        paths = (
            path for path in list_paths_tracked_since(checkout, commit) if ".forgeplan" not in path.split("/")
        )
        files = {checkout.top / path for path in paths} - self._reports
        return max(sorted(files), key=_modified, default=None)


def _with_submodules(repository: Repository) -> Iterator[Repository]:
    yield repository
    for submodule in list_checked_out_submodules(repository):
        if submodule.top.name != ".forgeplan":
            yield from _with_submodules(submodule)


def _modified(file: Path) -> float:
    """A deleted file has no date. Its folder's date is the latest time that it can have been deleted."""
    return next(place for place in (file, *file.parents) if os.path.lexists(place)).lstat().st_mtime


def _out_of_date(report: str, written: datetime, file: Path, top: Path) -> Freshness:
    name = file.relative_to(top).as_posix()
    event = "changed after it" if os.path.lexists(file) else "may have been deleted after it"
    reason = f"{printable(report)} is out of date: {printable(name)} {event}."
    return Freshness("out-of-date", written, reason, name)
