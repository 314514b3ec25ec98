"""The output of `phase show` and `phase advance`."""

from forgeplan_lsp.features.phase.command import PhaseAdvance, PhaseStanding, PhaseState
from forgeplan_lsp.operations import edit_output as edits
from forgeplan_lsp.operations import output_parts as parts
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal


def print_phase(out: Terminal, result: PhaseState) -> None:
    out.line(*_at_phase(result))
    history: list[list[Part]] = []
    for entry in result["history"]:
        move = f"{entry['from']} > {entry['to']}" if "from" in entry else entry["to"]
        history.append([Styled(str(entry.get("at", "")), "dim"), move, str(entry.get("reason", ""))])
    out.table(history)
    out.line(result["_next_action"])


def print_advance(out: Terminal, result: PhaseAdvance) -> None:
    if result["written"]:
        out.line(*_at_phase(result), f" (previous phase: {result['previous_phase']})")
    elif result["changed"]:
        edits.print_diff(out, result["diff"])
    else:
        out.line(*_at_phase(result))
    parts.print_warnings(out, result["warnings"])
    out.line(result["_next_action"])


def _at_phase(result: PhaseStanding) -> list[Part]:
    return [Styled(result["artifact_id"], "bold"), " is at phase ", Styled(result["current_phase"], "bold")]


FORMATTERS: Formatters = {PhaseState: Formatter(print_phase), PhaseAdvance: Formatter(print_advance)}
