"""Pieces of output that several commands share."""

from forgeplan_lsp.cli.terminal import Part, Terminal, tagged
from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.operations.editing import Moved, RatingJson

_MOVES_SHOWN = 30


def moves(out: Terminal, moved: list[Moved]) -> None:
    out.table(
        [
            [move["id"], *rating_of(move["before"]), "->", *rating_of(move["after"])]
            for move in moved[:_MOVES_SHOWN]
        ]
    )
    if moved[_MOVES_SHOWN:]:
        out.line(f"  and {len(moved) - _MOVES_SHOWN} more artifacts. Use --json to list them all.")


def rating_of(score: RatingJson) -> list[Part]:
    return [tagged(score["bucket"] or "no bucket"), exact(score["r_eff"])]


def warnings(out: Terminal, texts: list[str]) -> None:
    for warning in texts:
        out.line(tagged("warning"), ": ", warning)
