"""The results of the operations that edit, and of review and list, laid out for a person at a terminal."""

from forgeplan_lsp.cli.terminal import Part, Styled, Terminal, tagged
from forgeplan_lsp.engine.formatting import clip, exact, plural
from forgeplan_lsp.operations.editing import Edited, Moved, StandingJson
from forgeplan_lsp.operations.lifecycle import Review
from forgeplan_lsp.operations.listing import Listing

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": "", "\\": "dim"}
_MOVES_SHOWN = 30


def edited(out: Terminal, result: Edited) -> None:
    for line in result["diff"].split("\n")[:-1]:
        style = (
            "bold"
            if line.startswith(("--- a/", "--- /dev/null", "+++ b/"))
            else _DIFF_STYLES.get(line[0], "bold")
        )
        out.line(Styled(line.removesuffix("\r"), style))
    if result["files"]:
        out.heading(result["effect"])
    moves(out, result["moved"])
    warnings(out, result["warnings"])
    if result["files"] and not result["written"]:
        out.line(
            f"Nothing was written. Without --dry-run, this changes {plural(len(result['files']), 'file')}."
        )
    else:
        written = f"Wrote {plural(len(result['files']), 'file')}. " if result["written"] else ""
        out.line(written, result["_next_action"])


def review(out: Terminal, result: Review) -> None:
    out.line(
        Styled(result["id"], "bold"),
        " passes review." if result["can_activate"] else " does not pass review.",
    )
    for blocker in result["blockers"]:
        out.line(Styled("blocker", "bold red"), ": ", blocker)
    warnings(out, result["warnings"])
    out.line(result["_next_action"])


def listing(out: Terminal, result: Listing) -> None:
    titles: list[Part] = [Styled(it, "bold") for it in ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "TITLE")]
    rows = [
        [clip(it["id"], 24), *standing(it), it["status"], it["phase"], it["title"]]
        for it in result["artifacts"]
    ]
    if rows:
        out.table([titles, *rows], "", clip_last=True)
        out.line()
    shown = f"; --limit shows more than these {len(rows)}" if len(rows) < result["count"] else ""
    out.line(f"{plural(result['count'], 'artifact')}{shown}.")


def moves(out: Terminal, moved: list[Moved]) -> None:
    out.table(
        [[it["id"], *standing(it["before"]), ">", *standing(it["after"])] for it in moved[:_MOVES_SHOWN]]
    )
    if moved[_MOVES_SHOWN:]:
        out.line(f"  and {len(moved) - _MOVES_SHOWN} more; --json lists them all")


def standing(score: StandingJson) -> list[Part]:
    return [tagged(score["bucket"] or "-"), exact(score["r_eff"])]


def warnings(out: Terminal, texts: list[str]) -> None:
    for warning in texts:
        out.line(tagged("warning"), ": ", warning)
