"""How the command line prints a result, and the pieces of output that several commands share."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from forgeplan_lsp.engine.formatting import clip, exact
from forgeplan_lsp.engine.vocabulary import NO_PHASE
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal, print_json, style_tag

if TYPE_CHECKING:  # every command loads this module, and few need these rows
    from forgeplan_lsp.operations.rows import Moved, RatingJson

_MOVES_SHOWN = 30

TextFormatter = Callable[[Terminal, Any], None]


class Formatter(NamedTuple):
    text: TextFormatter
    json: Callable[[Any], None] = print_json
    exit_status: Callable[[Any], int] = lambda _result: 0


ONLY_JSON = Formatter(lambda _out, result: print_json(result))


def then_warnings(text: TextFormatter) -> Formatter:
    """Returns a formatter that prints the text, and then the result's warnings."""

    def show(out: Terminal, result: Any) -> None:
        text(out, result)
        print_warnings(out, result.get("warnings", []))

    return Formatter(show)


class PackRow(NamedTuple):
    id: str
    result: str
    score: float
    status: str
    title: str


def print_packs(out: Terminal, rows: Iterable[PackRow]) -> None:
    """Packs are shown by their own result. A bucket would mislead, since it can come from a linked pack."""
    titles: list[Part] = [
        Styled(title, "bold") for title in ("EVIDENCE", "RESULT", "SCORE", "STATUS", "TITLE")
    ]
    cells = ([clip(row.id, 24), row.result, exact(row.score), row.status, row.title] for row in rows)
    out.table([titles, *cells], "", clip_last=True)
    out.line()


def format_phase(phase: str) -> str:
    return "-" if phase == NO_PHASE else phase


def print_moves(out: Terminal, moved: "list[Moved]") -> None:
    out.table(
        [
            [move["id"], *format_rating(move["before"]), "->", *format_rating(move["after"])]
            for move in moved[:_MOVES_SHOWN]
        ]
    )
    if moved[_MOVES_SHOWN:]:
        out.line(f"  and {len(moved) - _MOVES_SHOWN} more artifacts. Use --json to list them all.")


def format_rating(score: "RatingJson") -> list[Part]:
    return [style_tag(score["bucket"] or "no bucket"), exact(score["r_eff"])]


def print_warnings(out: Terminal, texts: list[str]) -> None:
    for warning in texts:
        out.line(style_tag("warning"), ": ", warning)
