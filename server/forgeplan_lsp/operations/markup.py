"""What a feature shows in an editor: actions, and hover text as Markdown or plain text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from forgeplan_lsp.engine.formatting import escape_markdown, printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span

_OPENS_FALSE_TAG = regex(r"(?<!\\)<(?=[^<>\n]*+\n[^<>]*+>)")


class Call(NamedTuple):
    """A server command and its argument. The protocol layer adds the document's URI."""

    command: str
    argument: dict[str, Any]


class Action(NamedTuple):
    title: str
    change: Change | None = None
    call: Call | None = None
    problem: Problem | None = None
    preferred: bool = False
    kind: str = "quickfix"


@dataclass(frozen=True)
class Markup:
    markdown: bool
    url: Callable[[File, Span], str]
    command_url: Callable[[Call], str] | None = None  # in an editor that runs commands from links

    def text(self, text: str) -> str:
        """Escapes anything that could be markup."""
        text = printable(text).strip()
        return escape_markdown(text) if self.markdown else text

    def bold(self, text: str) -> str:
        return f"**{self.text(text)}**" if self.markdown else self.text(text)

    def link(self, text: str, file: File, span: Span) -> str:
        return f"[{self.text(text)}]({self.url(file, span)})" if self.markdown else self.text(text)

    def action(self, text: str, call: Call) -> str | None:
        return (
            f"[{self.text(text)}]({self.command_url(call)})" if self.markdown and self.command_url else None
        )

    def section(self, title: str, items: Iterable[str]) -> str:
        lines = [f"- {item}" for item in items]
        return "\n".join([self.bold(title) + ("\n" if self.markdown else ""), *lines]) if lines else ""

    def labelled(self, label: str, items: Iterable[str], width: int) -> list[str]:
        """Lines with a label beside the first, since a heading would take a line of its own."""
        if self.markdown:  # an em space is about as wide as two letters, and Markdown keeps it
            first, rest = f"{self.bold(label)} ", "\N{EM SPACE}" * ((len(label) + 3) // 2)
        else:
            first, rest = label.ljust(width), " " * width
        return [(rest if place else first) + item for place, item in enumerate(items)]

    def lines(self, *parts: str) -> str:
        """Joins the lines into one paragraph, which takes less height than a list."""
        paragraph = ("  \n" if self.markdown else "\n").join(filter(None, parts))
        # VS Code ignores emphasis between a < and a later >.
        return _OPENS_FALSE_TAG.sub("&lt;", paragraph) if self.markdown else paragraph

    @staticmethod
    def paragraphs(*parts: str) -> str:
        return "\n\n".join(filter(None, parts))
