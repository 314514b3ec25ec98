"""The output of `review`."""

from forgeplan_lsp.features.authoring.commands.lifecycle import Review
from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.output_parts import print_warnings
from forgeplan_lsp.operations.terminal import Styled, Terminal


def print_review(out: Terminal, result: Review) -> None:
    out.line(
        Styled(result["id"], "bold"),
        " passes review." if result["can_activate"] else " does not pass review.",
    )
    for blocker in result["blockers"]:
        out.line(Styled("blocker", "bold red"), ": ", blocker)
    print_warnings(out, result["warnings"])
    out.line(result["_next_action"])


FORMATTERS: Formatters = {Review: Formatter(print_review)}
