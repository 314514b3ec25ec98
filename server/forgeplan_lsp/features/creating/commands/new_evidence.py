"""The options of `new` that record a result in an evidence pack."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.refusal import Refusal, UsageError
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES
from forgeplan_lsp.engine.syntax.records import FILE_START
from forgeplan_lsp.engine.syntax.user_text import validate_body
from forgeplan_lsp.engine.verification.declared import Cover
from forgeplan_lsp.engine.verification.failures import report_time_line
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES, VERDICT_SCORES
from forgeplan_lsp.features.authoring.new.pack_results import PackContent
from forgeplan_lsp.features.verify.loading.report_age import ReportDates
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.reports.results import ReportedTests
from forgeplan_lsp.features.verify.tested_pack import build_content_from_tests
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
    covers: list[str] = parameter(
        "A requirement that the tests of --test cover, such as FR-001.", default=[], metavar="ID"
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
    if params.test and params.verdict is not None:
        raise UsageError(
            "The verdict and test options cannot be used together.",
            "Omit the verdict. It comes from the test reports.",
        )
    if params.junit and not params.test:
        raise UsageError("The junit option needs the test option.", "Add a pattern for the tests to record.")
    if params.covers and not params.test:
        raise UsageError("The covers option needs the test option.", "Add it, or name the ids in the body.")
    if params.level is not None and str(params.level) not in FIELD_VALUES["congruence_level"]:
        raise UsageError(f"{params.level} is not a congruence level.", "Use 0, 1, 2 or 3.")


def build_pack_content(snapshot: Snapshot, params: ResultParameters) -> tuple[PackContent, str]:
    """Returns the content, and a sentence about the reports that it comes from, if there are any."""
    stated = PackContent(
        verdict=None if params.verdict is None else one_of("verdict", params.verdict, VERDICT_SCORES),
        level=params.level,
        type=None if params.type is None else one_of("evidence type", params.type, TYPE_PENALTIES),
        result="" if params.body is None else validate_body(params.body),
    )
    if not params.test:
        return stated, ""
    results, now = _reports(snapshot, params.junit), datetime.now(UTC)
    tested = build_content_from_tests(results, params.test, now.date(), read_head_commit(snapshot.root))
    covers = tuple(Cover(text, FILE_START) for text in dict.fromkeys(map(str.strip, params.covers)))
    if not all(cover.text for cover in covers):
        raise UsageError("The covers option is empty.", "Give a requirement's id, such as FR-001.")
    content = _dated(snapshot, results, tested)._replace(
        checks=[replace(check, covers=covers) for check in tested.checks],
        level=tested.level if stated.level is None else stated.level,
        type=stated.type or tested.type,
        result="\n\n".join(filter(None, (stated.result, tested.result))),
    )
    oldest_first = sorted(results.reports, key=lambda report: report.modified)
    ages = listing((f"{printable(report.path)} ({report.age(now)})" for report in oldest_first), 3)
    return content, f"It comes from {ages}."


def _dated(snapshot: Snapshot, results: ReportedTests, content: PackContent) -> PackContent:
    """As in `verify --record`, a result has its report's date, and a pass needs a current one."""
    outcomes = [results.evaluate(check) for check in content.checks]
    report = ReportDates(snapshot.sources, results.reports).deciding(outcomes)
    assert report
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
