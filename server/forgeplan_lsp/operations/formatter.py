"""How the command line prints one type of result."""

from collections.abc import Callable
from typing import Any, NamedTuple

from forgeplan_lsp.operations import output_parts as parts
from forgeplan_lsp.operations.output import print_json
from forgeplan_lsp.operations.terminal import Terminal

TextFormatter = Callable[[Terminal, Any], None]


class Formatter(NamedTuple):
    text: TextFormatter
    json: Callable[[Any], None] = print_json
    exit_status: Callable[[Any], int] = lambda _result: 0


Formatters = dict[object, Formatter]  # by the type of the result


def then_warnings(text: TextFormatter) -> Formatter:
    def show(out: Terminal, result: Any) -> None:
        text(out, result)
        parts.print_warnings(out, result.get("warnings", []))

    return Formatter(show)
