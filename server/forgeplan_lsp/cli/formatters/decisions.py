"""The output of `decisions`."""

from forgeplan_lsp.cli.formatters.parts import rating_of
from forgeplan_lsp.cli.terminal import Part, Styled, Terminal
from forgeplan_lsp.engine.formatting import clip, plural
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.operations.decisions import DecisionRow, DecisionsByFile


def decisions(out: Terminal, result: DecisionsByFile) -> None:
    for file in result["files"]:
        out.line(Styled(file["path"], "bold"), f": {plural(file['count'], 'decision')}")
        out.table([_decision(row) for row in file["decisions"]], clip_last=True)


def _decision(row: DecisionRow) -> list[Part]:
    how = Styled(f"lists {row['pattern']}" if row["pattern"] else f"cited on line {row['line']}", "dim")
    if row["status"] not in RETIRED:
        return [clip(row["id"], 24), *rating_of(row), how, row["title"]]
    successor = f"See {row['successor']}. " if row["successor"] else ""
    return [clip(row["id"], 24), Styled(row["status"], "dim"), "", how, successor + row["title"]]
