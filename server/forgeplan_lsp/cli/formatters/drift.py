"""The output of `drift`."""

from forgeplan_lsp.cli.formatters.parts import standing
from forgeplan_lsp.cli.terminal import Part, Terminal
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.operations.drift import Drift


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
