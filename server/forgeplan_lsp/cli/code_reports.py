"""The results of decisions and drift, laid out for a person at a terminal."""

from forgeplan_lsp.cli.edit_reports import standing
from forgeplan_lsp.cli.terminal import Part, Styled, Terminal
from forgeplan_lsp.engine.formatting import clip, plural
from forgeplan_lsp.engine.vocabulary import RETIRED
from forgeplan_lsp.operations.decisions import DecisionRow, DecisionsByFile
from forgeplan_lsp.operations.drift import Drift


def decisions(out: Terminal, result: DecisionsByFile) -> None:
    for file in result["files"]:
        out.line(Styled(file["path"], "bold"), f": {plural(file['count'], 'decision')}")
        out.table([_decision(row) for row in file["decisions"]], clip_last=True)


def drift(out: Terminal, result: Drift) -> None:
    rows: list[list[Part]] = [
        [
            it["id"],
            *standing(it),
            f"{plural(it['commits'], 'commit')} since {it['evidence']}",
            it["since"],
            it["title"],
        ]
        for it in result["artifacts"]
    ]
    out.table(rows, "", clip_last=True)
    out.line(f"{plural(result['count'], 'artifact')} with code that is newer than the evidence.")


def _decision(row: DecisionRow) -> list[Part]:
    how = Styled(f"lists {row['pattern']}" if row["pattern"] else f"cited on line {row['line']}", "dim")
    if row["status"] not in RETIRED:
        return [clip(row["id"], 24), *standing(row), how, row["title"]]
    successor = f"See {row['successor']}. " if row["successor"] else ""
    return [clip(row["id"], 24), Styled(row["status"], "dim"), "", how, successor + row["title"]]
