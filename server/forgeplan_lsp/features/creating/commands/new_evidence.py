"""The options of `new` that record a result in an evidence pack."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.refusal import Refusal, UsageError
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES
from forgeplan_lsp.engine.syntax.user_text import validate_body
from forgeplan_lsp.engine.verification.declared import Check, only_say_files_exist
from forgeplan_lsp.engine.verification.failures import report_time_line
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES, VERDICT_SCORES
from forgeplan_lsp.features.authoring.new.pack_results import PackContent
from forgeplan_lsp.features.creating.given_checks import GivenCheck, read_given_checks
from forgeplan_lsp.features.verify.file_checks import SourceFiles
from forgeplan_lsp.features.verify.loading.report_age import ReportDates
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.loading.working_tree import list_files
from forgeplan_lsp.features.verify.packs import evaluate
from forgeplan_lsp.features.verify.reports.results import ReportedTests
from forgeplan_lsp.features.verify.results import DatedReport
from forgeplan_lsp.features.verify.tested_pack import build_content_from_results
from forgeplan_lsp.operations.parameters import Parameters, one_of, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.repository import read_head_commit


class ResultParameters(Parameters):
    verdict: str | None = parameter(
        f"For evidence: its result. One of {', '.join(VERDICT_SCORES)}.", default=None, metavar="VERDICT"
    )
    level: int | None = parameter(
        "For evidence: its congruence level, from 0 (opposed context) to 3 (same context).",
        default=None,
        metavar="N",
        read=int,
    )
    type: str | None = parameter(
        f"For evidence: one of {', '.join(TYPE_PENALTIES)}.", default=None, metavar="TYPE"
    )
    body: str | None = parameter(
        "For evidence: what was measured and what came out, as Markdown.", default=None, metavar="TEXT"
    )
    test: list[str] = parameter(
        "For evidence: take the verdict from the matching tests, and keep them as a check.",
        default=[],
        metavar="PATTERN",
    )
    check: list[GivenCheck] = parameter(
        "For evidence: take the verdict from this check, and keep it. Example: '{file: a.ts, lacks: pg}'.",
        default=[],
        metavar="YAML",
    )
    covers: list[str] = parameter(
        "A requirement that --test and --check cover, such as FR-001.", default=[], metavar="ID"
    )
    junit: list[str] = parameter(
        "A JUnit XML report for --test. Default: fpf.test_reports in config.yaml.",
        default=[],
        metavar="PATH_OR_GLOB",
        read=os.path.abspath,
    )


def require_consistent(params: ResultParameters, kind: str) -> None:
    given = [name for name in ResultParameters.declared() if getattr(params, name) not in (None, [])]
    if given and kind != "evidence":
        raise UsageError(f"The {given[0]} option is only for evidence.", "Use the kind evidence, or omit it.")
    has_checks = params.test or params.check
    if has_checks and params.verdict is not None:
        raise UsageError(
            f"The verdict and {'test' if params.test else 'check'} options cannot be used together.",
            "Omit the verdict. It comes from the result.",
        )
    if params.covers and not has_checks:
        raise UsageError(
            "The covers option needs the test or check option.", "Add one, or name the ids in the body."
        )
    if params.level is not None and str(params.level) not in FIELD_VALUES["congruence_level"]:
        raise UsageError(f"{params.level} is not a congruence level.", "Use 0, 1, 2 or 3.")


def build_pack_content(snapshot: Snapshot, params: ResultParameters) -> tuple[PackContent, str]:
    """Returns the content, and a sentence about where its result comes from, if it has checks."""
    stated = PackContent(
        verdict=None if params.verdict is None else one_of("verdict", params.verdict, VERDICT_SCORES),
        level=params.level,
        type=None if params.type is None else one_of("evidence type", params.type, TYPE_PENALTIES),
        result="" if params.body is None else validate_body(params.body),
    )
    checks, now = read_given_checks(params.test, params.check, params.covers), datetime.now(UTC)
    has_tests = any(check.test for check in checks)
    if params.junit and not has_tests:
        raise UsageError("The junit option needs the test option.", "Add a pattern for the tests to record.")
    if not checks:
        return stated, ""
    tests = _reports(snapshot, params.junit) if has_tests else ReportedTests()
    files = list_files(snapshot.sources) if any(check.file for check in checks) else SourceFiles(())
    results = [evaluate(check, files, tests.evaluate) for check in checks]
    checked = build_content_from_results(results, tests, now.date(), read_head_commit(snapshot.root))
    content = _dated(checked, ReportDates(snapshot.sources, tests.reports).deciding(results))._replace(
        level=checked.level if stated.level is None else stated.level,
        type=stated.type or checked.type,
        result="\n\n".join(filter(None, (stated.result, checked.result))),
    )
    return content, _describe_origin(checks, tests, now)


def _describe_origin(checks: Sequence[Check], tests: ReportedTests, now: datetime) -> str:
    if only_say_files_exist(checks):
        return "Its checks only say that files exist, so it does not count as checked."
    oldest_first = sorted(tests.reports, key=lambda report: report.modified)
    ages = listing((f"{printable(report.path)} ({report.age(now)})" for report in oldest_first), 3)
    files = "the working tree" if any(check.file for check in checks) else ""
    return f"It comes from {' and '.join(filter(None, (ages, files)))}."


def _dated(content: PackContent, report: DatedReport | None) -> PackContent:
    """As in `verify --record`, a result has its report's date, and a pass needs a current one."""
    if report is None:
        return content
    if content.checked_at is None:
        return content._replace(measurement=f"{content.measurement}\n\n{report_time_line(report.written)}")
    if report.objection:
        raise Refusal(report.objection, "Run the tests again.")
    return content._replace(checked_at=report.written.date())


def _reports(snapshot: Snapshot, given: Sequence[str]) -> ReportedTests:
    workspace = snapshot.workspace
    if not given and workspace.config_error:
        raise Refusal(workspace.config_error, "Fix .forgeplan/config.yaml, or use the junit option.")
    results = read_reports(snapshot.sources, given, workspace.config.fpf.test_reports)
    if not results.reports:
        raise Refusal(
            "No test report was given.",
            "Pass a JUnit XML report with the junit option, or set fpf.test_reports in config.yaml.",
        )
    return results
