"""The question that the editor asks before an edit: when it is asked, and what it says."""

from typing import NamedTuple

from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.engine.moves import Move, Rating
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.syntax.diff import format_unified_diff
from forgeplan_lsp.operations.edit_flow import PlannedEdit

_MOVES_SHOWN = 5


class Question(NamedTuple):
    message: str
    details: tuple[str, ...]  # lines
    button: str
    diff: str = ""  # of an edit to several files, for a preview


def build_question(plan: PlannedEdit, unsaved: list[str], *, previews: bool = False) -> Question | None:
    """None if the edit needs no confirmation. `unsaved` has the files whose unsaved text it would save."""
    proposal = plan.proposal
    # A request to rename does not say whether the user only wants a preview.
    may_be_preview = previews and proposal.renamed_from
    if not (may_be_preview or proposal.caution or plan.warnings or unsaved or _changes_scores(plan)):
        return None
    paragraphs = [
        proposal.caution.split("\n"),
        _describe_extent(proposal),
        [plan.effect_sentence],
        _describe_moves(plan.effect.moves),
    ]
    paragraphs += ([warning] for warning in plan.short_warnings)
    button = proposal.verb or "Apply"
    if unsaved:
        paragraphs.append([f"This also saves your unsaved changes in {listing(unsaved)}."])
        button = f"Save and {button}"
    lines: list[str] = []
    for paragraph in filter(any, paragraphs):
        lines += [*paragraph, ""]
    return Question(
        f"{proposal.title}?",
        tuple(lines[:-1]),
        button,
        format_unified_diff(proposal.change) if previews else "",
    )


def _describe_extent(proposal: Proposal) -> list[str]:
    lines, count = [], len(proposal.change.files)
    if proposal.renamed_from or (count > 1 and not proposal.change.only_creates):
        lines.append(f"This changes {plural(count, 'file')}.")
    if proposal.left:
        left = plural(len(proposal.left), "line")
        lines.append(f"{proposal.renamed_from} stays on {left}, which you then need to change by hand.")
    return lines


def _changes_scores(plan: PlannedEdit) -> bool:
    """A new file is expected to raise a score a little, so only a drop is worth a question."""
    moves = plan.effect.moves
    if plan.proposal.change.only_creates:
        return any(move.rise < 0 or move.after.r_eff < move.before.r_eff for move in moves)
    return bool(moves)


def _describe_moves(moves: list[Move]) -> list[str]:
    lines = [_describe_move(move) for move in moves[:_MOVES_SHOWN]]
    if hidden := len(moves[_MOVES_SHOWN:]):
        lines.append(f"and {hidden} more")
    return lines


def _describe_move(move: Move) -> str:
    after = "retired" if move.artifact.retired else _format_rating(move.after)
    return f"{move.artifact.id}: {_format_rating(move.before)} → {after}"


def _format_rating(rating: Rating) -> str:
    return f"{rating.bucket} {exact(rating.r_eff)}" if rating.bucket else "no verdict"
