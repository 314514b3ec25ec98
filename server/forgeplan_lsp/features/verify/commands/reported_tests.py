"""Lists the tests in the JUnit reports, for an editor to offer."""

from datetime import UTC, datetime

from typing_extensions import TypedDict

from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.reports.cases import Case, Status, pick_worst
from forgeplan_lsp.operations.operation import Read
from forgeplan_lsp.operations.parameters import Parameters, parameter
from forgeplan_lsp.store.disk.snapshot import Snapshot


class ReportedTestsParameters(Parameters):
    junit: list[str] = parameter("JUnit XML paths or globs. Default: fpf.test_reports.", default=[])


class ReportedTest(TypedDict):
    name: str  # as a pattern, it matches this test
    status: Status


class ReportAge(TypedDict):
    path: str
    age: str


class ReportedTestList(TypedDict):
    reports: list[ReportAge]
    tests: list[ReportedTest]


def _reported_tests(snapshot: Snapshot, params: ReportedTestsParameters) -> ReportedTestList:
    results = read_reports(snapshot.sources, params.junit, snapshot.workspace.config.fpf.test_reports)
    by_name: dict[str, Case] = {}
    for case in results.cases:
        if not case.scope:
            by_name[case.id] = pick_worst(by_name.get(case.id, case), case)
    now = datetime.now(UTC)
    return {
        "reports": [{"path": report.path, "age": report.age(now)} for report in results.reports],
        "tests": [{"name": name, "status": by_name[name].status} for name in sorted(by_name)],
    }


OPERATIONS = (
    Read(
        name="reported_tests",
        summary="list the tests in the JUnit reports",
        parameters=ReportedTestsParameters,
        result=ReportedTestList,
        run=_reported_tests,
        uses_git=True,
        offered_by=("editor",),
        notes_unreadable=False,
    ),
)
