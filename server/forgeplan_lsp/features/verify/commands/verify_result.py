"""The result of `verify`: as JSON, shortened for an agent, and as text."""

from datetime import UTC, datetime
from typing import NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing, plural, printable
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.declared import WrittenCheck
from forgeplan_lsp.features.verify.loading.report_age import Freshness
from forgeplan_lsp.features.verify.reports.results import JunitReport
from forgeplan_lsp.features.verify.results import (
    WORST_FIRST,
    CheckResult,
    Outcome,
    Verified,
    describe_invalid_checks,
)
from forgeplan_lsp.operations.editing import EDIT_LIMITS, Edited, print_diff
from forgeplan_lsp.operations.formatter import print_moves, print_warnings
from forgeplan_lsp.operations.operation import Limit
from forgeplan_lsp.operations.terminal import Styled, Terminal, style_tag

_REPORTS_SHOWN = 10
_AFTER_RECORDING = (
    "For what to do next, run `forgeplan-lsp next`. "
    "To share the results, run `forgeplan-lsp report --out DIR`."
)


class VerifiedCheck(TypedDict):
    check: WrittenCheck  # as in the frontmatter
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


def _rank_worst_first(row: VerifiedPack | VerifiedCheck) -> int:
    return WORST_FIRST.index(row["result"])


VERIFICATION_LIMITS = (
    *EDIT_LIMITS,
    Limit("packs", 20, _rank_worst_first),
    Limit("packs.checks", 10, _rank_worst_first),
    Limit("notes", 10),
    Limit("notes.gone", 10),
    Limit("reports", 10),
)


def summarize(results: list[Verified]) -> str:
    if not results:
        return "There are no checks to verify."
    outcomes = [verified.result for verified in results]
    words = {"fail": "failed", "unknown": "unknown", "pass": "passed"}
    counts = (f"{outcomes.count(name)} {words[name]}" for name in WORST_FIRST if name in outcomes)
    summary = f"Verified {plural(len(results), 'pack')}: {', '.join(counts)}."
    return " ".join(filter(None, (summary, describe_invalid_checks(results))))


def describe_pack(verified: Verified) -> VerifiedPack:
    pack = verified.pack
    return {
        "id": pack.id,
        "path": pack.path,
        "title": pack.title,
        "verdict": read_evidence_fields(pack).verdict,
        "result": verified.result,
        "checks": [_describe_check(result) for result in verified.checks],
    }


def _describe_check(result: CheckResult) -> VerifiedCheck:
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


def describe_lost_citations(pack: Artifact, gone: list[str]) -> Note:
    message = f"{pack.id} cites {plural(len(gone), 'file')} that the repository no longer has: "
    return {
        "id": pack.id,
        "path": pack.path,
        "gone": gone,
        "message": f"{message}{printable(listing(gone))}.",
    }


def describe_report(report: JunitReport, freshness: Freshness) -> ReportUsed:
    return {
        "path": report.path,
        "tests": len(report.cases),
        "modified": report.modified.isoformat(timespec="seconds"),
        "age": report.age(datetime.now(UTC)),
        "out_of_date": None if freshness.allows_pass else freshness.reason,
    }


def print_verification(out: Terminal, result: Verification) -> None:
    _print_reports(out, result)
    for pack in result["packs"]:
        _print_pack(out, pack)
    for note in result["notes"]:
        out.line(Styled("note", "bold"), ": ", note["message"])
    if result["record"] and not result["written"]:
        print_diff(out, result["diff"])
    out.line(Styled(result["summary"], "bold"))
    if result["written"]:
        out.line(result["_next_action"], " ", result["effect"])
    elif result["moved"]:
        out.line("If recorded: ", result["effect"])
    print_moves(out, result["moved"])
    if not result["written"]:
        out.line(result["_next_action"])
    else:
        out.line(_AFTER_RECORDING)
    print_warnings(out, result["warnings"])


def _print_reports(out: Terminal, result: Verification) -> None:
    oldest_first = sorted(result["reports"], key=lambda report: report["modified"])
    for report in oldest_first[:_REPORTS_SHOWN]:
        state = ", out of date" if report["out_of_date"] else ""
        out.line(f"Report {report['path']}: {plural(report['tests'], 'test')}, {report['age']}{state}")
    if newer := len(oldest_first[_REPORTS_SHOWN:]):
        out.line(f"and {plural(newer, 'newer report')}. Use --json to list them all.")
    if oldest_first:
        out.line()


def _print_pack(out: Terminal, pack: VerifiedPack) -> None:
    verdict = "" if pack["verdict"] == "supports" else f" (recorded as: {pack['verdict'] or 'blank'})"
    out.line(Styled(pack["id"], "bold"), "  ", style_tag(pack["result"]), "  ", pack["title"], verdict)
    for check in pack["checks"]:
        out.table([[style_tag(check["result"]), check["label"]]])
        if check["result"] != "pass" or "test" in check["check"]:
            out.line(" " * (len(check["result"]) + 4), Styled(check["detail"], "dim"))
    out.line()
