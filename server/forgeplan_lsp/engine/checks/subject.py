"""What a content check is given, and what it gives back."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.files import Fix
from forgeplan_lsp.engine.markdown import Body, title_span
from forgeplan_lsp.engine.text import Span
from forgeplan_lsp.engine.yaml_tree import Node


class Hit(NamedTuple):
    message: str
    span: Span
    fixes: tuple[Fix, ...] = ()


class Subject(Body):
    def __init__(self, artifact: Artifact) -> None:
        super().__init__(artifact.body, artifact.body_start)
        self.artifact = artifact

    @property
    def title(self) -> Span:
        return title_span(self.artifact)

    @cached_property
    def frontmatter(self) -> Node:
        return self.artifact.frontmatter()

    @cached_property
    def requirements(self) -> range | None:
        return self.section("Functional Requirements", "Requirements", "FR")

    def heading_span(self, section: range) -> Span:
        return self.span(section.start - 1)

    def match_span(self, line: int, found: re.Match[str] | None) -> Span:
        return self.span(line, found.span() if found else None)


Test = Callable[[Subject], Hit | None]
