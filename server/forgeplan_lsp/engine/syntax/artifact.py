"""One artifact: what its frontmatter says."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.markdown import Markdown, markdown
from forgeplan_lsp.engine.syntax.records import File, once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml
from forgeplan_lsp.engine.vocabulary import KINDS_OWING_NO_EVIDENCE, RETIRED, is_minted, name_key

# A link between two packs would zero the newer one, so a superseded pack names it in its body.
SUCCESSOR_NOTE = "Superseded by"
_SUCCESSOR = re.compile(rf"^{SUCCESSOR_NOTE} ([\w-]++)", re.MULTILINE)


class Link(NamedTuple):
    target: str
    key: str
    relation: str
    span: Span  # of the target


@dataclass(eq=False)
class Artifact(File):
    id: str
    written_id: str
    slug: str
    kind: str
    status: str
    depth: str
    title: str
    tags: tuple[str, ...]
    valid_until: datetime | None
    links: tuple[Link, ...]
    id_span: Span  # key and value: where the verdict goes
    frontmatter_span: Span  # between the two `---` lines
    body_start: int

    @property
    def names(self) -> tuple[str, ...]:
        """The keys by which links reach it."""
        return tuple(dict.fromkeys(name_key(name) for name in (self.id, self.slug) if name))

    @property
    def key(self) -> str | None:
        """A minted slug. It is then the artifact's identity, and the id may repeat."""
        return self.slug if is_minted(self.slug) else None

    @property
    def handle(self) -> str:
        """The name to write in a link to it."""
        return self.key or self.id

    @property
    def retired(self) -> bool:
        return self.status in RETIRED

    @property
    def is_evidence(self) -> bool:
        return self.kind == "evidence"

    @property
    def owes_evidence(self) -> bool:
        return self.kind not in KINDS_OWING_NO_EVIDENCE

    @property
    def body(self) -> str:
        return self.text.value[self.body_start :]

    @property
    def markdown(self) -> Markdown:
        return markdown(self.text.value, self.body_start)

    def frontmatter(self) -> Node:
        """Parsed again on demand: keeping 10,000 trees costs more than it saves."""
        return parse_yaml(self.text[self.frontmatter_span], self.frontmatter_span.start)

    def expired(self, now: datetime) -> bool:
        return self.valid_until is not None and self.valid_until < now

    def stale(self, now: datetime) -> bool:
        return self.status == "stale" or self.expired(now)

    def days_until_expiry(self, now: datetime) -> int | None:
        return None if self.valid_until is None else (self.valid_until - now).days


@once_per_file
def title_span(artifact: Artifact) -> Span:
    """The body's first top-level heading, or else the id."""
    titles = (heading.span for heading in artifact.markdown.headings() if heading.level == 1)
    return next(titles, artifact.id_span)


@once_per_file
def noted_successor(pack: Artifact) -> str:
    found = _SUCCESSOR.search(pack.markdown.prose, pack.body_start) if pack.is_evidence else None
    return found[1] if found else ""
