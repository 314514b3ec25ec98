"""The output of `list`."""

from forgeplan_lsp.engine.formatting import clip, plural
from forgeplan_lsp.engine.vocabulary import UNREADABLE_PHASE
from forgeplan_lsp.features.verdict.commands.listing import Listed, ListedWithResult, Listing
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.output_parts import PackRow, format_phase, format_rating, print_packs
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal


def print_list(out: Terminal, result: Listing) -> None:
    titles: list[Part] = [
        Styled(title, "bold") for title in ("ID", "BUCKET", "R_EFF", "STATUS", "PHASE", "TITLE")
    ]
    artifacts = result["artifacts"]
    rows = [
        [clip(row["id"], 24), *format_rating(row), row["status"], _phase(row), _title(row)]
        for row in artifacts
        if "result" not in row
    ]
    if rows:
        out.table([titles, *rows], "", clip_last=True)
        out.line()
    pack_rows = [
        PackRow(row["id"], row["result"], row["own_score"], row["status"], row["title"])
        for row in artifacts
        if "result" in row
    ]
    if pack_rows:
        print_packs(out, pack_rows)
    is_cut = len(artifacts) < result["count"]
    shown = f"; showing the first {len(artifacts)}. Use --limit to see more" if is_cut else ""
    out.line(f"{plural(result['count'], 'artifact')}{shown}.")


def _phase(row: Listed) -> str:
    return UNREADABLE_PHASE if row["phase_error"] else format_phase(row["phase"])


def _title(row: ListedWithResult) -> str:
    return f"(checks failed) {row['title']}" if "failed_evidence" in row else row["title"]


FORMATTERS: Formatters = {Listing: then_warnings(print_list)}
