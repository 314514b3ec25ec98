"""Tells whether an evidence pack has text of its own. What that text says is for a reviewer to judge."""

import re
from collections.abc import Iterable, Iterator

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.templates import extract_authored_text

HOW_TO_STATE_A_RESULT = "Write what was measured and what came out."

_SLOT = regex(r'\{[^\W\d][^{}"]*+\}')
# The header that `forgeplan get` prints, which is often saved with the body.
_PRINTED_HEADER = regex(r"^ID: .*+\n(?:[A-Z]\w++: .*+\n)++", re.MULTILINE)
# The tables of fields in Forgeplan's template.
_FIELD_TABLE = regex(
    r"^\| *+Field *+\| *+Value *+\|.*+"
    r"(?:\n\| *+(?:[-:]++|Status|Created|Updated|Date|Valid Until|Target|Type|Verdict|CL) *+\|.*+)*+",
    re.MULTILINE,
)
# The sections that a template or a command writes.
_BOOKKEEPING_SECTION = regex(
    r"(?:supersession|deprecation|(?:renewal|failed checks) \(.*|follows up|requirement"
    r"|related(?: artifacts)?)",
    re.IGNORECASE,
)


def has_content(workspace: Workspace, pack: Artifact) -> bool:
    """Whether the pack has any text besides its fields, headings, comments and template."""
    template = workspace.folder_contents.templates.get(pack.kind)
    key = has_content, template and template.raw  # nothing else in the workspace affects it
    if key not in pack.derived:
        pack.derived[key] = bool(first_line(workspace, pack))
    return bool(pack.derived[key])


def first_line(workspace: Workspace, pack: Artifact) -> str:
    """Returns the first line of the pack's own text, or "" if it has none."""
    return next(iter(list_own_lines(workspace, pack)), "")


def list_own_lines(workspace: Workspace, artifact: Artifact, without: Iterable[Span] = ()) -> list[str]:
    """Returns the lines of the author's own text, outside the given spans."""
    text = extract_authored_text(workspace, artifact, without=(*_boilerplate(artifact), *without))
    return list(find_written_lines(text))


def find_written_lines(text: str) -> Iterator[str]:
    """Leaves out the lines that have only markup, such as a rule or an empty bullet."""
    return (line for line in text.split("\n") if any(character.isalnum() for character in line))


def _boilerplate(pack: Artifact) -> Iterator[Span]:
    """Yields the fields, the unfilled slots, and the sections that only record links or a status."""
    for statement in read_evidence_fields(pack).statements if pack.is_evidence else ():
        # A remark after the verdict may be the result itself.
        keeps_remark = statement.field == "verdict" or statement.remark == "run-on"
        yield Span(statement.span.start, statement.value_span.end) if keeps_remark else statement.span
    body = pack.markdown
    for pattern in (_SLOT, _PRINTED_HEADER, _FIELD_TABLE):
        yield from (Span(*found.span()) for found in pattern.finditer(body.prose, pack.body_start))
    headings = list(body.headings())
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if _BOOKKEEPING_SECTION.fullmatch(heading.title):
            yield Span(heading.span.end, following.span.start if following else len(body.text))
