"""The command `verify`: evaluates the checks of evidence packs, and can record the results."""

import os
from dataclasses import replace
from functools import partial

from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.verify.commands.verify_result import (
    VERIFICATION_LIMITS,
    Verification,
    describe_lost_citations,
    describe_pack,
    describe_report,
    print_verification,
    summarize,
)
from forgeplan_lsp.features.verify.loading.run import VerifyRun
from forgeplan_lsp.features.verify.packs import is_unrecorded_failure
from forgeplan_lsp.operations.edit_flow import make_plan, run_edit
from forgeplan_lsp.operations.editing import Edited, EditParameters, describe_edit
from forgeplan_lsp.operations.formatter import Formatter
from forgeplan_lsp.operations.operation import Operation, Write, Writer
from forgeplan_lsp.operations.parameters import from_current_folder, parameter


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


async def _verify(writer: Writer, params: VerifyParameters) -> Verification:
    run = VerifyRun(params.ids, params.junit, partial=params.partial)
    if params.record:
        plan = await run_edit(writer, run, dry_run=params.dry_run)
    else:
        plan = await writer.wait_for(partial(make_plan, run, writer.project.snapshot(), writer.foresee))
    change = plan.proposal.change
    written = bool(change) and params.record and not params.dry_run
    recorded = {file.path for file in change.files} if written else set()
    failing = (
        verified.pack for verified in run.verified if is_unrecorded_failure(verified, plan.workspace.now)
    )
    unrecorded = [pack.id for pack in failing if pack.path not in recorded]
    ignored = [] if params.ids else _find_ignored_checks(plan.workspace)
    edited = describe_edit(plan, written=written)
    advice = edited["_next_action"] if params.record and change else _advise(run, edited, unrecorded)
    return {
        **edited,
        "packs": [describe_pack(verified) for verified in run.verified],
        "reports": [describe_report(report, run.freshness[report.path]) for report in run.reports],
        "notes": [describe_lost_citations(pack, gone) for pack, gone in run.lost.items()],
        "summary": summarize(run.verified),
        "record": params.record,
        "unrecorded_failures": unrecorded,
        "ignored_checks": ignored,
        "report_error": run.report_error,
        "warnings": [*edited["warnings"], *map(_ignored_warning, ignored), *writer.warnings],
        "_next_action": advice,
    }


async def _verify_for_agent(writer: Writer, params: VerifyParameters) -> Verification:
    result = await _verify(writer, params)
    return result if params.dry_run else {**result, "diff": ""}


def _find_ignored_checks(workspace: Workspace) -> list[str]:
    paths = [path for path in workspace.unreadable if _has_checks_key(workspace.files[path].raw)]
    for pack in workspace.artifacts():
        is_current = pack.is_evidence and not pack.retired
        if is_current and any(key.intended == "checks" for key in pack.misspelled_keys):
            paths.append(pack.path)
    return sorted(paths)


def _has_checks_key(raw: bytes) -> bool:
    return b"\nchecks:" in raw.replace(b"\0", b"")  # also in UTF-16


def _ignored_warning(path: str) -> str:
    return f"The checks in {printable(path)} were not verified. Run `forgeplan-lsp lint` to see the error."


def _advise(run: VerifyRun, edited: Edited, unrecorded: list[str]) -> str:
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


def _exit_status(result: Verification) -> int:
    return 1 if result["unrecorded_failures"] or result["ignored_checks"] or result["report_error"] else 0


_VERIFY = Write(
    name="verify",
    summary="verify the checks of evidence packs against test reports and source files",
    guidance="Verify the checks of packs, or of the packs of ids. junit: JUnit XML paths or globs. "
    "Writes only with record.",
    parameters=VerifyParameters,
    result=Verification,
    run=_verify,
    output=Formatter(print_verification, exit_status=_exit_status),
    agent_limits=VERIFICATION_LIMITS,
)
OPERATIONS: tuple[Operation, ...] = (
    replace(_VERIFY, offered_by=("cli", "editor")),
    replace(_VERIFY, offered_by=("mcp",), run=_verify_for_agent),
)
