"""The input and output of a content check."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from forgeplan_lsp.engine.content.body import BodyLines
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_whole_file_span
from forgeplan_lsp.engine.syntax.records import Fix
from forgeplan_lsp.engine.syntax.text import Span

QUALITY_SECTIONS = ("Non-Functional Requirements", "NFR", "Quality Attributes")
# Numbering, emoji or emphasis between the #s and the first word of a heading.
_DECORATION = regex(r"(?P<hashes>\s*+#++\s*+)(?P<lead>(?:[IVX]{1,4}[.)]|[A-Z][.)]|[\W\d_])*+)(?P<rest>.*)")
_BOLD_LINE = regex(r"(\*\*|__)([^*_]++)\1:?")
_UNDERLINE = regex(r"={3,}|-{3,}")
_NOT_A_HEADING = regex(r" {4}|\t| *+#[^#\s]")  # indented code, or text such as `#123`


class Hit(NamedTuple):
    message: str
    span: Span
    fixes: tuple[Fix, ...] = ()
    false_alarm: bool = False  # affects formality as in Forgeplan, but is not shown as a diagnostic
    missing_sections: tuple[str, ...] = ()  # adding these sections fixes the problem


class Subject(BodyLines):
    """An artifact's body as Forgeplan reads it."""

    def __init__(self, artifact: Artifact, body: str) -> None:
        super().__init__(body, artifact.body_start)
        self.artifact = artifact

    def is_heading(self, line: int) -> bool:
        """Whether a line that starts with `#` is a heading."""
        return True

    @property
    def title(self) -> Span:
        return find_whole_file_span(self.artifact)

    @cached_property
    def requirements(self) -> range | None:
        return self.section("Functional Requirements", "Requirements", "FR")

    @cached_property
    def qualities(self) -> range | None:
        return self.section(*QUALITY_SECTIONS)

    @cached_property
    def apparent_headings(self) -> list[tuple[int, str, Span]]:
        """Lines that look like headings, as (line number, title, span to replace with a plain heading)."""
        found: list[tuple[int, str, Span]] = []
        for line, _, _ in self.headings:
            if parts := _DECORATION.match(self.lines[line].rstrip()):
                words = parts["rest"].replace("**", "") if "**" in parts["lead"] else parts["rest"]
                found.append((line, words, self.span(line, (parts.start("lead"), parts.end()))))
        for line, (text, following) in enumerate(zip(self.trimmed, [*self.trimmed[1:], ""], strict=True)):
            if bold := _BOLD_LINE.fullmatch(text):
                found.append((line, bold[2].strip(": "), self.span(line)))
            elif text and ":" not in text and _UNDERLINE.fullmatch(following):
                found.append((line, text, Span(self.span(line).start, self.span(line + 1).end)))
        return found

    def heading_span(self, section: range) -> Span:
        return self.span(section.start - 1)


class RenderedSubject(Subject):
    """An artifact's body as a person reads it: comments are not text, and `#` in code is not a heading."""

    def __init__(self, artifact: Artifact) -> None:
        super().__init__(artifact, artifact.markdown.visible[artifact.body_start :])
        self.headings = [heading for heading in self.headings if self.is_heading(heading.line)]

    def is_heading(self, line: int) -> bool:
        is_prose = self.artifact.markdown.kind_at(self.span(line).start) == "prose"
        return is_prose and not _NOT_A_HEADING.match(self.lines[line])


Test = Callable[[Subject], Iterable[Hit]]
