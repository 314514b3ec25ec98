"""The command report: a static site about the decisions, and its figures."""

from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import UsageError
from forgeplan_lsp.engine.vocabulary import BUCKET_MEANINGS, BUCKETS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.report.changes import find_changes_since
from forgeplan_lsp.features.report.figures import ArtifactFigures, compute_figures
from forgeplan_lsp.features.report.loading.folder import find_earlier_report, write_report
from forgeplan_lsp.features.report.loading.past import read_past, read_workspace_since
from forgeplan_lsp.features.verdict.commands.listing import ListedWithResult, build_list_row_with_result
from forgeplan_lsp.operations.formatter import then_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters, parameter, require_rules
from forgeplan_lsp.operations.terminal import Styled, Terminal, style_tag
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.ignored import IgnoredFiles


class ReportParameters(Parameters):
    out: str | None = parameter(
        "The folder to write the site to. Optional with --json.",
        default=None,
        metavar="DIR",
        allows_empty=False,
    )
    since: str | None = parameter(
        "Also show what changed since this branch, tag, commit or date.",
        default=None,
        metavar="GIT_REF_OR_DATE",
        allows_empty=False,
    )
    as_json: bool = True


class ReportedArtifact(ListedWithResult):
    dependents: int
    evidence_age_days: int | None


class ReportedChange(TypedDict):
    id: str
    cause: str


class SiteReport(TypedDict):
    decisions: dict[str, int]  # by bucket
    checked: int  # trusted decisions that have checked evidence
    stated: int  # the other trusted decisions
    artifacts: list[ReportedArtifact]
    changes: NotRequired[dict[str, list[ReportedChange]]]
    index: NotRequired[str]
    pages: NotRequired[int]
    warnings: NotRequired[list[str]]


def _report(snapshot: Snapshot, params: ReportParameters) -> Job[SiteReport]:
    folder = Path(params.out) if params.out else None
    if not (folder or params.as_json):
        raise UsageError("The report needs a folder.", "Pass --out DIR, or --json for the figures alone.")
    require_rules(snapshot.workspace)
    if folder:
        find_earlier_report(folder)  # to refuse before the slow work
    earlier = read_workspace_since(snapshot, params.since) if params.since else None
    ignored, workspace = IgnoredFiles(snapshot.root), snapshot.workspace.fork()
    _leave_out_ignored(workspace, snapshot.root, ignored)
    if earlier:
        _leave_out_ignored(earlier, snapshot.root, ignored)
    snapshot = snapshot._replace(workspace=workspace)
    past = yield from read_past(snapshot)
    totals = yield from compute_figures(workspace, past.trend)
    changes = (yield from find_changes_since(earlier, workspace, past.trend)) if earlier else None
    result: SiteReport = {
        "decisions": {bucket: totals.buckets[bucket] for bucket in BUCKETS},
        "checked": totals.checked,
        "stated": totals.stated,
        "artifacts": [_reported(workspace, row) for row in totals.rows.values()],
    }
    if changes:
        result["changes"] = {
            kind: [{"id": change.artifact.id, "cause": change.cause} for change in listed]
            for kind, listed in changes.items()
        }
    warnings = []
    if past.missing:
        warnings.append(f"Changes over time are left out. {past.missing} {past.missing.next_action}")
    if folder:
        # Their libraries are slow to import.
        from forgeplan_lsp.features.report.loading.addresses import Addresses
        from forgeplan_lsp.features.report.site import render_site

        addresses = Addresses(snapshot, ignored)
        built = yield from render_site(snapshot.workspace, addresses, totals, past, params.since, changes)
        write_report(folder, built.files)
        for path in built.cut_short:
            warnings.append(f"A comment in {path} is not closed, and hides the text after it. Add `-->`.")
        result["index"], result["pages"] = str(folder / "index.html"), len(totals.rows) + 1
    if ignored.found:
        warnings.append(f"Left out {plural(len(ignored.found), 'file')} that git ignores.")
    if warnings:
        result["warnings"] = warnings
    return result


def _leave_out_ignored(workspace: Workspace, root: Path, ignored: IgnoredFiles) -> None:
    """Scores are then those of a fresh clone, and nothing can name or quote an ignored file."""
    for path in sorted(workspace.files):
        if ignored.check(root / path):
            workspace.put(path, None)


def _reported(workspace: Workspace, row: ArtifactFigures) -> ReportedArtifact:
    listed = build_list_row_with_result(workspace, row.artifact)
    return {**listed, "dependents": row.dependents, "evidence_age_days": row.evidence_age_days}


def _print_report(out: Terminal, result: SiteReport) -> None:
    out.line(f"Wrote {plural(result['pages'], 'page')}. Open ", Styled(result["index"], "bold"))
    notes = {"EXPLOIT": f": {result['checked']} with checked evidence, {result['stated']} on someone's word"}
    out.table(
        [
            [
                style_tag(bucket),
                plural(result["decisions"][bucket], "decision"),
                BUCKET_MEANINGS[bucket] + notes.get(bucket, ""),
            ]
            for bucket in reversed(BUCKETS)
        ]
    )


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="report",
        summary="write a static site that shows how far each decision can be trusted",
        parameters=ReportParameters,
        result=SiteReport,
        run=_report,
        output=then_warnings(_print_report),
        uses_git=True,
        offered_by=("cli", "editor"),  # an agent must not be able to write to any folder
    ),
)
