"""An artifact and the values in its frontmatter."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown import Markdown, parse_markdown
from forgeplan_lsp.engine.syntax.misspelled_keys import SCORING_KEYS, MisspelledKey
from forgeplan_lsp.engine.syntax.records import File, once_per_file
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node, parse_yaml
from forgeplan_lsp.engine.verification.declared import Check, Declared
from forgeplan_lsp.engine.vocabulary import KINDS_WITHOUT_EVIDENCE, RETIRED, is_minted, name_key

# A link between two packs would lower the newer one's R_eff, so the successor is named in the body.
SUCCESSOR_NOTE = "Superseded by"
_SUCCESSOR = regex(rf"^{SUCCESSOR_NOTE} ([\w-]++)", re.MULTILINE)


class Link(NamedTuple):
    target: str
    key: str
    relation: str
    span: Span  # of the target


@dataclass(eq=False, repr=False, slots=True)
class Artifact(File):
    id: str
    written_id: str
    slug: str
    kind: str
    status: str
    has_status: bool  # without one, `status` is the default
    depth: str
    title: str
    domain: str
    project_type: str
    tags: tuple[str, ...]
    imported_from: str  # the path of the plain ADR that it came from, if any
    valid_until: datetime | None
    links: tuple[Link, ...]
    declared: Declared
    misspelled_keys: tuple[MisspelledKey, ...]
    id_span: Span  # the key and its value; the verdict is shown here
    title_key_span: Span | None
    frontmatter_span: Span  # between the two `---` lines
    body_start: int
    names: tuple[str, ...] = field(init=False)  # the normalized id and slug, which links can use

    def __post_init__(self) -> None:
        self.names = tuple(dict.fromkeys(name_key(name) for name in (self.id, self.slug) if name))

    @property
    def key(self) -> str | None:
        """The slug, if it is a generated key. The key then identifies the artifact, and ids may repeat."""
        return self.slug if is_minted(self.slug) else None

    @property
    def handle(self) -> str:
        """The name to use in a link to this artifact."""
        return self.key or self.id

    @property
    def retired(self) -> bool:
        return self.status in RETIRED

    @property
    def is_evidence(self) -> bool:
        return self.kind == "evidence"

    @property
    def needs_evidence(self) -> bool:
        return self.kind not in KINDS_WITHOUT_EVIDENCE

    @property
    def misspells_a_scoring_key(self) -> bool:
        return not self.retired and any(key.intended in SCORING_KEYS for key in self.misspelled_keys)

    @property
    def is_decision(self) -> bool:
        return self.needs_evidence and not self.is_evidence

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.declared.checks

    @property
    def body(self) -> str:
        return self.text.value[self.body_start :]

    @property
    def markdown(self) -> Markdown:
        return parse_markdown(self.text.value, self.body_start)

    def frontmatter(self) -> Node:
        """Parse the frontmatter again. Keeping the tree of every file would use too much memory."""
        return parse_yaml(self.text[self.frontmatter_span], self.frontmatter_span.start)

    def expired(self, now: datetime) -> bool:
        return self.valid_until is not None and self.valid_until < now

    def stale(self, now: datetime) -> bool:
        return self.status == "stale" or self.expired(now)

    def days_until_expiry(self, now: datetime) -> int | None:
        return None if self.valid_until is None else (self.valid_until - now).days


def is_prose_at(artifact: Artifact, offset: int) -> bool:
    """Keeps the answer with the file, so that a check which runs again need not parse the body again."""
    key = (is_prose_at, offset)
    if key not in artifact.derived:
        artifact.derived[key] = artifact.markdown.kind_at(offset) == "prose"
    return bool(artifact.derived[key])


@once_per_file
def find_title_span(artifact: Artifact) -> Span:
    """The span of the first top-level heading, or of the id if there is no such heading."""
    titles = (heading.span for heading in artifact.markdown.headings() if heading.level == 1)
    return next(titles, artifact.id_span)


@once_per_file
def find_whole_file_span(artifact: Artifact) -> Span:
    """Where to show a problem of the whole file. The `id` line is kept for the verdict."""
    title = find_title_span(artifact)
    if title != artifact.id_span:
        return title
    return artifact.title_key_span or artifact.text.line_span(0)


@once_per_file
def find_noted_successor(pack: Artifact) -> str:
    """The id after "Superseded by" in a pack's body, or an empty string."""
    found = _SUCCESSOR.search(pack.markdown.prose, pack.body_start) if pack.is_evidence else None
    return found[1] if found else ""
