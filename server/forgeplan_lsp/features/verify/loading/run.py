"""One run of `verify`: chooses the packs, reads the reports, and plans what to record."""

from collections.abc import Sequence
from datetime import UTC, datetime

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.requirements.covers import find_cover_problems
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.loading.cited_files import find_lost_citations
from forgeplan_lsp.features.verify.loading.provenance import verify_provenance
from forgeplan_lsp.features.verify.loading.report_age import Freshness, ReportDates
from forgeplan_lsp.features.verify.loading.reports import read_reports
from forgeplan_lsp.features.verify.loading.working_tree import open_working_tree
from forgeplan_lsp.features.verify.packs import verify_packs
from forgeplan_lsp.features.verify.provenance import read_provenance_check
from forgeplan_lsp.features.verify.recording import choose_record, plan_recording
from forgeplan_lsp.features.verify.reports.results import JunitReport, ReportedTests
from forgeplan_lsp.features.verify.results import WORST_FIRST, Verified
from forgeplan_lsp.operations.edit_flow import as_of_today
from forgeplan_lsp.operations.parameters import find, require_rules
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.repository import read_head_commit
from forgeplan_lsp.store.git.used_names import list_used_names


class VerifyRun:
    """Verifies a snapshot and plans the record. The edit flow calls it again if the workspace changes."""

    def __init__(self, ids: list[str], junit: list[str], *, partial: bool) -> None:
        self._ids, self._junit, self._partial = ids, junit, partial
        self.verified: list[Verified] = []
        self.reports: Sequence[JunitReport] = ()
        self.freshness: dict[str, Freshness] = {}
        self.report_error: str | None = None
        self.lost: dict[Artifact, list[str]] = {}

    def __call__(self, snapshot: Snapshot) -> Proposal:
        workspace = snapshot.workspace
        require_rules(workspace)
        packs, without_checks = _select_packs(workspace, self._ids)
        try:
            tests = self._read_tests(snapshot, packs)
        except Refusal as refusal:
            return self._plan_without_reports(snapshot, packs, refusal)
        dates = ReportDates(snapshot.sources, tests.reports)
        self.verified = [
            verified._replace(report=dates.deciding(verified.checks))
            for verified in _verify_all(snapshot, packs, tests)
        ]
        self.lost = find_lost_citations(snapshot, (pack for pack in packs if not pack.checks))
        self.reports, self.freshness, self.report_error = tests.reports, dates.freshness, None
        proposal = self._plan_recording(snapshot, self.verified)
        warnings = list(proposal.warnings)
        if without_checks:
            warnings.append(f"No current evidence pack has checks for {listing(without_checks)}.")
        if invalid := [pack.id for pack in packs if any(find_cover_problems(workspace.graph, pack))]:
            warnings.append(
                f"An invalid `covers` entry in {listing(invalid)} makes no requirement checked. "
                "Run `forgeplan-lsp lint` to see the errors."
            )
        return proposal._replace(warnings=tuple(warnings))

    def _plan_without_reports(self, snapshot: Snapshot, packs: list[Artifact], refusal: Refusal) -> Proposal:
        """A failed file check needs no report. Nothing else is recorded until the reports can be read."""
        self.verified, self.reports = _verify_all(snapshot, packs, ReportedTests()), ()
        self.report_error = f"{refusal} {refusal.next_action}"
        proposal = self._plan_recording(snapshot, [verified for verified in self.verified if verified.failed])
        if not proposal.change:
            raise refusal
        return proposal._replace(warnings=(*proposal.warnings, self.report_error))

    def _plan_recording(self, snapshot: Snapshot, results: list[Verified]) -> Proposal:
        records = set(filter(None, map(choose_record, results)))
        return plan_recording(
            as_of_today(snapshot.workspace),
            results,
            read_head_commit(snapshot.sources.top) if records else None,
            list_used_names(snapshot.root) if "fix" in records else (),
            only_when_due=not self._ids,
        )._replace(caution=_build_preview(self.verified, self.reports))

    def _read_tests(self, snapshot: Snapshot, packs: list[Artifact]) -> ReportedTests:
        needs_tests = any(check.test for pack in packs for check in pack.checks)
        configured = snapshot.workspace.config.fpf.test_reports if needs_tests else ()
        return read_reports(snapshot.sources, self._junit, configured, partial=self._partial)


def _verify_all(snapshot: Snapshot, packs: list[Artifact], tests: ReportedTests) -> list[Verified]:
    """Returns the results of the packs that have checks or provenance fields."""
    provenance = verify_provenance(snapshot.sources.top, packs)
    results = []
    for verified in verify_packs(packs, open_working_tree(snapshot.sources, packs), tests.evaluate):
        if claimed_change := provenance.get(verified.pack):
            results.append(verified._replace(checks=(*verified.checks, claimed_change)))
        elif verified.checks:
            results.append(verified)
    return results


def _select_packs(workspace: Workspace, names: list[str]) -> tuple[list[Artifact], list[str]]:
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


def _build_preview(results: list[Verified], reports: Sequence[JunitReport]) -> str:
    """What the editor shows before it records: a line for each pack and each report, the worst first."""
    words = {"fail": "fails", "unknown": "cannot be verified", "pass": "passes"}
    lines = []
    for verified in sorted(results, key=lambda verified: WORST_FIRST.index(verified.result)):
        details = (check.detail for check in verified.checks if check.result == verified.result)
        lines.append(f"{verified.pack.id} {words[verified.result]}: {listing(details, 2, ' ')}")
    ages = (f"{printable(report.path)} ({report.age(datetime.now(UTC))})" for report in reports)
    sources = f"\nTest reports: {listing(ages, 3)}." if reports else ""
    return listing(lines, separator="\n") + sources
