"""The output of `drift`."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.features.code.commands.drift import Drift
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.output_parts import format_rating
from forgeplan_lsp.operations.terminal import Part, Terminal


def print_drift(out: Terminal, result: Drift) -> None:
    rows: list[list[Part]] = [
        [
            row["id"],
            *format_rating(row),
            f"{plural(row['commits'], 'commit')} since {row['evidence']}",
            row["since"],
            row["title"],
        ]
        for row in result["artifacts"]
    ]
    out.table(rows, "", clip_last=True)
    out.line(f"{plural(result['count'], 'artifact')} whose code changed after the latest evidence.")


FORMATTERS: Formatters = {Drift: then_warnings(print_drift)}
