"""Finds and reads JUnit XML reports."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from forgeplan_lsp.store.disk.files import open_regular_file
from forgeplan_lsp.store.disk.sources import Sources

_OUTSIDE = regex(r"[/~]|[A-Za-z]:|(?:.*/)?\.\.(?:/|$)")
_LITERAL_SIGNS = regex(r"[][?]")
_CHUNK_BYTES = 2**20


def read_reports(
    sources: Sources, given: Sequence[str] = (), configured: Sequence[str] = (), *, partial: bool = False
) -> ReportedTests:
    """Reads the `given` paths and globs or, if there are none, those `configured` in config.yaml.

    Relative paths start at the repository root. Only a given path may lead outside the repository.
    """
    if given:
        files = [file for pattern in given for file in _files(sources.top, pattern)]
    else:
        files = [file for pattern in configured for file in _files_inside(sources, pattern)]
    unique = {os.path.realpath(file): file for file in files}
    reports, bytes_left, tests_left = [], limits.REPORT_BYTES, limits.REPORT_TESTS
    for file in unique.values():
        report, size = _read(file, sources.path_of(file) or str(file), bytes_left, tests_left)
        reports.append(report)
        bytes_left -= size
        tests_left -= len(report.cases)
    results = ReportedTests(reports, partial=partial)
    if reports and not results.cases:
        paths = printable(listing(report.path for report in reports))
        raise Refusal(f"There are no tests in {paths}.", "Check that the test run found your tests.")
    return results


def _read(file: Path, path: str, bytes_left: int, tests_left: int) -> tuple[JunitReport, int]:
    from forgeplan_lsp.features.verify.reports.junit import (
        parse_report,
        unusable_report,  # imports the XML parser
    )

    try:
        with open_regular_file(file) as (stream, status):
            if status.st_size > bytes_left:
                raise Refusal(
                    f"The test report {printable(path)} is too large. "
                    f"The limit is {limits.REPORT_BYTES // 2**20} MiB for all reports together.",
                    "Leave captured output out of the reports, or pass fewer reports.",
                )
            cases = parse_report(path, iter(lambda: stream.read(_CHUNK_BYTES), b""), tests_left)
    except OSError as error:
        raise unusable_report(path, f"cannot be read: {error.strerror}") from None
    return JunitReport(path, datetime.fromtimestamp(status.st_mtime, UTC), cases), status.st_size


def _files(top: Path, written: str) -> list[Path]:
    from wcmatch import glob  # slow to import

    if os.path.isdir(top / written):
        example = Path(written, "*.xml").as_posix()
        raise Refusal(
            f"The test report {printable(written)} is a folder.", f"Use a glob, such as {printable(example)}."
        )
    if os.path.exists(top / written):
        return [top / written]
    pattern = _LITERAL_SIGNS.sub(r"[\g<0>]", written.replace("\\", "/"))
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.NODIR
    matches = [] if "\0" in pattern else glob.glob(pattern, flags=flags, root_dir=top)
    if not matches:
        problem = "No test report matches {}." if "*" in written else "The test report {} does not exist."
        raise Refusal(problem.format(printable(written)), "Run the tests with JUnit XML output first.")
    return [top / match for match in sorted(matches)]


def _files_inside(sources: Sources, written: str) -> list[Path]:
    outside = Refusal(
        f"The test report {printable(written)} in fpf.test_reports is outside the repository.",
        "Use a path relative to the repository root, or pass the report with --junit.",
    )
    path = written.replace("\\", "/")
    folder = path.partition("*")[0].rpartition("/")[0]  # checked first, so that the glob does not search it
    if _OUTSIDE.match(path) or (os.path.exists(sources.top / folder) and not sources.is_inside(folder)):
        raise outside
    files = _files(sources.top, written)
    if not all(sources.is_inside(str(file)) for file in files):
        raise outside
    return files
