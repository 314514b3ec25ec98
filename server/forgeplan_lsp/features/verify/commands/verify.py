"""The command verify: evaluates the checks of evidence packs, and can record the results."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing, plural, printable
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.claimed_change import read_provenance_check
from forgeplan_lsp.engine.verification.results import CheckResult, Outcome, Verified, describe_invalid_checks
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.loading.cited_files import find_lost_citations
from forgeplan_lsp.features.verify.loading.claimed_changes import verify_provenance
from forgeplan_lsp.features.verify.loading.report_age import Freshness, ReportDates
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.loading.working_tree import open_working_tree
from forgeplan_lsp.features.verify.packs import is_unrecorded_failure, verify_packs
from forgeplan_lsp.features.verify.recording import plan_recording, record_for
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from forgeplan_lsp.operations.edit_flow import run_edit
from forgeplan_lsp.operations.editing import Edited, EditParameters, abridged, describe_edit
from forgeplan_lsp.operations.operation import Operation, Write, Writer
from forgeplan_lsp.operations.parameters import find, from_current_folder, parameter, require_rules
from forgeplan_lsp.operations.plan import make_plan
from forgeplan_lsp.operations.today import as_of_today
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.head import read_head_commit
from forgeplan_lsp.store.git.used_names import list_used_names

_ABRIDGED_PACKS = 20
_ABRIDGED_CHECKS = 10
_WORST_FIRST: tuple[Outcome, ...] = ("fail", "unknown", "pass")


class VerifyParameters(EditParameters):
    ids: list[str] = parameter(
        "Evidence packs, or artifacts whose packs to verify. Default: all packs.",
        default=[],
        metavar="ID",
        positional=True,
        read=from_current_folder,
    )
    junit: list[str] = parameter(
        "A JUnit XML report. Can be repeated. Default: fpf.test_reports in config.yaml.",
        default=[],
        metavar="PATH_OR_GLOB",
        read=os.path.abspath,
    )
    partial: bool = parameter(
        "The reports cover only some tests: a missing test is unknown, and does not fail.", default=False
    )
    record: bool = parameter("Write the results to the packs, so that they affect scores.", default=False)


class VerifiedCheck(TypedDict):
    check: dict[str, str]  # as in the frontmatter
    label: str
    result: Outcome
    detail: str
    file: NotRequired[str]  # from the repository root
    line: NotRequired[int]


class VerifiedPack(TypedDict):
    id: str
    path: str
    title: str
    verdict: str | None
    result: Outcome
    checks: list[VerifiedCheck]


class ReportUsed(TypedDict):
    path: str
    tests: int
    modified: str
    age: str
    out_of_date: str | None  # why no pass is recorded from it


class Note(TypedDict):
    id: str
    path: str
    gone: list[str]  # the cited files, from the repository root
    message: str


class Verification(Edited):
    packs: list[VerifiedPack]
    reports: list[ReportUsed]
    notes: list[Note]
    summary: str
    record: bool
    unrecorded_failures: list[str]  # the ids of supporting packs that fail and still score as support
    ignored_checks: list[str]  # the paths of files whose checks cannot be read
    report_error: str | None  # why the reports were not read, if failed file checks were verified anyway


class _Run:
    """Verifies a snapshot and plans the record. The edit flow calls it again if the workspace changes."""

    def __init__(self, params: VerifyParameters) -> None:
        self.params = params
        self.verified: list[Verified] = []
        self.reports: Sequence[JunitReport] = ()
        self.freshness: dict[str, Freshness] = {}
        self.report_error: str | None = None
        self.lost: dict[Artifact, list[str]] = {}

    def __call__(self, snapshot: Snapshot) -> Proposal:
        workspace = snapshot.workspace
        require_rules(workspace)
        packs, without_checks = _selected(workspace, self.params.ids)
        try:
            tests = self._test_results(snapshot, packs)
        except Refusal as refusal:
            return self._without_reports(snapshot, packs, refusal)
        dates = ReportDates(snapshot.sources, tests.reports)
        self.verified = [
            verified._replace(report=dates.deciding(verified.checks))
            for verified in _verified(snapshot, packs, tests)
        ]
        self.lost = find_lost_citations(snapshot, (pack for pack in packs if not pack.checks))
        self.reports, self.freshness, self.report_error = tests.reports, dates.freshness, None
        proposal = self._recording(snapshot, self.verified)
        if without_checks:
            warning = f"No current evidence pack has checks for {listing(without_checks)}."
            return proposal._replace(warnings=(*proposal.warnings, warning))
        return proposal

    def _without_reports(self, snapshot: Snapshot, packs: list[Artifact], refusal: Refusal) -> Proposal:
        """A failed file check needs no report. Nothing else is recorded until the reports can be read."""
        self.verified, self.reports = _verified(snapshot, packs, ReportedTests()), ()
        self.report_error = f"{refusal} {refusal.next_action}"
        proposal = self._recording(snapshot, [verified for verified in self.verified if verified.failed])
        if not proposal.change:
            raise refusal
        return proposal._replace(warnings=(*proposal.warnings, self.report_error))

    def _recording(self, snapshot: Snapshot, results: list[Verified]) -> Proposal:
        records = set(filter(None, map(record_for, results)))
        return plan_recording(
            as_of_today(snapshot.workspace),
            results,
            read_head_commit(snapshot.sources.top) if records else None,
            list_used_names(snapshot.root) if "fix" in records else (),
            only_when_due=not self.params.ids,
        )._replace(caution=_preview(self.verified, self.reports))

    def _test_results(self, snapshot: Snapshot, packs: list[Artifact]) -> ReportedTests:
        needs_tests = any(check.test for pack in packs for check in pack.checks)
        configured = snapshot.workspace.config.fpf.test_reports if needs_tests else ()
        return read_reports(snapshot.sources, self.params.junit, configured, partial=self.params.partial)


def _verified(snapshot: Snapshot, packs: list[Artifact], tests: ReportedTests) -> list[Verified]:
    """Returns the results of the packs that have checks or provenance fields."""
    provenance = verify_provenance(snapshot.sources.top, packs)
    results = []
    for verified in verify_packs(packs, open_working_tree(snapshot.sources, packs), tests.evaluate):
        if claimed_change := provenance.get(verified.pack):
            results.append(verified._replace(checks=(*verified.checks, claimed_change)))
        elif verified.checks:
            results.append(verified)
    return results


def _selected(workspace: Workspace, names: list[str]) -> tuple[list[Artifact], list[str]]:
    """Returns the current packs in scope, and the ids of the named artifacts with nothing to verify."""
    current = (pack for pack in workspace.artifacts() if pack.is_evidence and not pack.retired)
    packs = sorted(current, key=lambda pack: pack.path)
    if not names:
        return packs, []
    with_checks = {pack for pack in packs if pack.checks or read_provenance_check(pack)}
    chosen, without_checks = set[Artifact](), []
    for artifact in (find(workspace, name) for name in names):
        own = [artifact] if artifact.is_evidence else workspace.graph.linked_packs(artifact.path)
        chosen.update(own)
        if with_checks.isdisjoint(own):
            without_checks.append(artifact.id)
    return [pack for pack in packs if pack in chosen], without_checks


async def _verify(writer: Writer, params: VerifyParameters) -> Verification:
    run = _Run(params)
    if params.record:
        plan = await run_edit(writer, run, dry_run=params.dry_run)
    else:
        plan = await writer.wait_for(partial(make_plan, run, writer.project.snapshot()))
    change = plan.proposal.change
    written = bool(change) and params.record and not params.dry_run
    recorded = {file.path for file in change.files} if written else set()
    failing = (
        verified.pack for verified in run.verified if is_unrecorded_failure(verified, plan.workspace.now)
    )
    unrecorded = [pack.id for pack in failing if pack.path not in recorded]
    ignored = [] if params.ids else _ignored_checks(plan.workspace)
    edited = describe_edit(plan, written=written)
    return {
        **edited,
        "packs": [_pack(verified) for verified in run.verified],
        "reports": [_report(report, run.freshness[report.path]) for report in run.reports],
        "notes": [_note(pack, gone) for pack, gone in run.lost.items()],
        "summary": _summary(run.verified),
        "record": params.record,
        "unrecorded_failures": unrecorded,
        "ignored_checks": ignored,
        "report_error": run.report_error,
        "warnings": [*edited["warnings"], *map(_ignored_warning, ignored), *writer.warnings],
        "_next_action": edited["_next_action"]
        if params.record and change
        else _advice(run, edited, unrecorded),
    }


def _ignored_checks(workspace: Workspace) -> list[str]:
    unreadable = [path for path in workspace.unreadable if _has_checks_key(workspace.files[path].raw)]
    misspelled = [
        pack.path
        for pack in workspace.artifacts()
        if pack.is_evidence and not pack.retired
        if any(key.intended == "checks" for key in pack.misspelled_keys)
    ]
    return sorted(unreadable + misspelled)


def _has_checks_key(raw: bytes) -> bool:
    return b"\nchecks:" in raw.replace(b"\0", b"")  # also in UTF-16


def _ignored_warning(path: str) -> str:
    return f"The checks in {printable(path)} were not verified. Run `forgeplan-lsp lint` to see the error."


def _advice(run: _Run, edited: Edited, unrecorded: list[str]) -> str:
    checks = [result.check for verified in run.verified for result in verified.checks]
    if not checks:
        return (
            "Add `checks` to the frontmatter of an evidence pack: a list of `- test: NAME`, "
            "or `- file: PATH` with `contains: TEXT`."
        )
    if unrecorded:
        return f"Fix what broke {listing(unrecorded)}, or record the failure with --record."
    if not run.reports and any(check.test for check in checks):
        return "Test checks need a JUnit XML report. Use --junit, or set fpf.test_reports."
    if edited["files"]:
        return "Nothing was written. To record these results, run the command again with --record."
    packs = (verified.pack for verified in run.verified if verified.pack.checks)
    if blank := [pack.id for pack in packs if read_evidence_fields(pack).verdict is None]:
        return (
            f"Nothing can be recorded for {listing(blank)} without a verdict. "
            "Fill in `verdict` and `congruence_level`, then run `forgeplan-lsp verify --record`."
        )
    return edited["_next_action"]


def _preview(results: list[Verified], reports: Sequence[JunitReport]) -> str:
    """What the editor shows before it records: a line for each pack and each report, the worst first."""
    words = {"fail": "fails", "unknown": "cannot be verified", "pass": "passes"}
    lines = []
    for verified in sorted(results, key=lambda verified: _WORST_FIRST.index(verified.result)):
        details = (check.detail for check in verified.checks if check.result == verified.result)
        lines.append(f"{verified.pack.id} {words[verified.result]}: {listing(details, 2, ' ')}")
    ages = (f"{printable(report.path)} ({report.age(datetime.now(UTC))})" for report in reports)
    sources = f"\nTest reports: {listing(ages, 3)}." if reports else ""
    return listing(lines, separator="\n") + sources


def _summary(results: list[Verified]) -> str:
    if not results:
        return "There are no checks to verify."
    outcomes = [verified.result for verified in results]
    words = {"fail": "failed", "unknown": "unknown", "pass": "passed"}
    counts = (f"{outcomes.count(name)} {words[name]}" for name in _WORST_FIRST if name in outcomes)
    summary = f"Verified {plural(len(results), 'pack')}: {', '.join(counts)}."
    return " ".join(filter(None, (summary, describe_invalid_checks(results))))


def _pack(verified: Verified) -> VerifiedPack:
    pack = verified.pack
    return {
        "id": pack.id,
        "path": pack.path,
        "title": pack.title,
        "verdict": read_evidence_fields(pack).verdict,
        "result": verified.result,
        "checks": [_check(result) for result in verified.checks],
    }


def _check(result: CheckResult) -> VerifiedCheck:
    check = result.check
    row: VerifiedCheck = {
        "check": check.written,
        "label": check.label,
        "result": result.result,
        "detail": result.detail,
    }
    if result.file:
        row["file"] = result.file
    if result.line:
        row["line"] = result.line
    return row


def _note(pack: Artifact, gone: list[str]) -> Note:
    message = f"{pack.id} cites {plural(len(gone), 'file')} that the repository no longer has: "
    return {
        "id": pack.id,
        "path": pack.path,
        "gone": gone,
        "message": f"{message}{printable(listing(gone))}.",
    }


def _report(report: JunitReport, freshness: Freshness) -> ReportUsed:
    return {
        "path": report.path,
        "tests": len(report.cases),
        "modified": report.modified.isoformat(timespec="seconds"),
        "age": report.age(datetime.now(UTC)),
        "out_of_date": None if freshness.allows_pass else freshness.reason,
    }


def _abridged(result: Verification) -> Verification:
    """Keeps the packs and checks with the worst results. `summary` still counts every pack."""

    def rank(row: VerifiedPack | VerifiedCheck) -> int:
        return _WORST_FIRST.index(row["result"])

    packs: list[VerifiedPack] = [
        {**pack, "checks": sorted(pack["checks"], key=rank)[:_ABRIDGED_CHECKS]}
        for pack in sorted(result["packs"], key=rank)[:_ABRIDGED_PACKS]
    ]
    short: Verification = {
        **result,
        **abridged(result),
        "packs": packs,
        "notes": [
            {**note, "gone": note["gone"][:_ABRIDGED_CHECKS]} for note in result["notes"][:_ABRIDGED_CHECKS]
        ],
        "reports": result["reports"][:_ABRIDGED_CHECKS],
    }
    hidden = _check_count(result) - _check_count(short)
    if hidden:
        short["warnings"].append(f"The list leaves out {plural(hidden, 'check')}. Pass ids to see others.")
    return short


def _check_count(result: Verification) -> int:
    return sum(len(pack["checks"]) for pack in result["packs"])


OPERATIONS: tuple[Operation, ...] = (
    Write(
        name="verify",
        summary="verify the checks of evidence packs against test reports and source files",
        guidance="Verify the checks of packs, or of the packs of ids. junit: JUnit XML paths or globs. "
        "Writes only with record.",
        parameters=VerifyParameters,
        result=Verification,
        run=_verify,
        abridged=_abridged,
    ),
)
