"""The output of `verify`."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.features.verify.commands.verify import Verification, VerifiedPack
from forgeplan_lsp.operations.edit_output import print_diff
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.output_parts import print_moves, print_warnings
from forgeplan_lsp.operations.terminal import Styled, Terminal, style_tag

_REPORTS_SHOWN = 10
_AFTER_RECORDING = (
    "For what to do next, run `forgeplan-lsp next`. "
    "To share the results, run `forgeplan-lsp report --out DIR`."
)


def print_verification(out: Terminal, result: Verification) -> None:
    _reports(out, result)
    for pack in result["packs"]:
        _pack(out, pack)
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


def exit_status(result: Verification) -> int:
    return 1 if result["unrecorded_failures"] or result["ignored_checks"] or result["report_error"] else 0


def _reports(out: Terminal, result: Verification) -> None:
    oldest_first = sorted(result["reports"], key=lambda report: report["modified"])
    for report in oldest_first[:_REPORTS_SHOWN]:
        state = ", out of date" if report["out_of_date"] else ""
        out.line(f"Report {report['path']}: {plural(report['tests'], 'test')}, {report['age']}{state}")
    if newer := len(oldest_first[_REPORTS_SHOWN:]):
        out.line(f"and {plural(newer, 'newer report')}. Use --json to list them all.")
    if oldest_first:
        out.line()


def _pack(out: Terminal, pack: VerifiedPack) -> None:
    verdict = "" if pack["verdict"] == "supports" else f" (recorded as: {pack['verdict'] or 'blank'})"
    out.line(Styled(pack["id"], "bold"), "  ", style_tag(pack["result"]), "  ", pack["title"], verdict)
    for check in pack["checks"]:
        out.table([[style_tag(check["result"]), check["label"]]])
        if check["result"] != "pass" or "test" in check["check"]:
            out.line(" " * (len(check["result"]) + 4), Styled(check["detail"], "dim"))
    out.line()


FORMATTERS: Formatters = {Verification: Formatter(print_verification, exit_status=exit_status)}
