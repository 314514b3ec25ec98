"""The output of `decisions`."""

from forgeplan_lsp.engine.formatting import clip, listing, plural
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.features.code.commands.decisions import CheckRow, DecisionRow, DecisionsByFile
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.output_parts import format_rating
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal


def print_decisions(out: Terminal, result: DecisionsByFile) -> None:
    for file in result["files"]:
        checks = file.get("checks", [])
        counts = plural(file["count"], "decision") + (f", {plural(len(checks), 'check')}" if checks else "")
        out.line(Styled(file["path"], "bold"), f": {counts}")
        out.table([_decision(row) for row in file["decisions"]], clip_last=True)
        out.table([_check(row) for row in checks])


def _check(row: CheckRow) -> list[Part]:
    role = (
        f"{row['verdict'] or 'evidence for'} {listing(row['evidence_for'], 3)}" if row["evidence_for"] else ""
    )
    return [clip(row["id"], 24), Styled(role, "dim"), f"check: {row['label']}"]


def _decision(row: DecisionRow) -> list[Part]:
    how = Styled(f"lists {row['pattern']}" if row["pattern"] else f"cited on line {row['line']}", "dim")
    if row["status"] not in RETIRED:
        return [clip(row["id"], 24), *format_rating(row), how, row["title"]]
    successor = f"See {row['successor']}. " if row["successor"] else ""
    return [clip(row["id"], 24), Styled(row["status"], "dim"), "", how, successor + row["title"]]


FORMATTERS: Formatters = {DecisionsByFile: then_warnings(print_decisions)}
