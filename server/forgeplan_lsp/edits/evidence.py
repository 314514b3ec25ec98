"""A new evidence pack, and plain field lines for one that exists."""

from collections.abc import Mapping, Sequence

from forgeplan_lsp.edits.frontmatter import NewLink, link_lines
from forgeplan_lsp.engine.syntax.artifact import Artifact, title_span
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.syntax.text import Edit, blank_line_before, insertion
from forgeplan_lsp.engine.syntax.yaml_tree import yaml_scalar

BLANK_RESULT = {"verdict": "", "congruence_level": "", "evidence_type": ""}


def pack_text(
    name: str, key: str | None, title: str, informs: Sequence[str], result: Mapping[str, str]
) -> str:
    identity = f"id: {name}\nslug: {key}" if key else f"id: {name}"
    links = link_lines([NewLink(target, "informs") for target in informs])
    lines = "".join(f"{field}: {value}\n" for field, value in result.items())
    return (
        f"---\n{identity}\ntitle: {yaml_scalar(title)}\nkind: evidence\nstatus: draft\ndepth: tactical\n"
        f"links:\n{links}---\n\n# {name}: {title}\n\n## Structured Fields\n\n{lines}\n"
        "## Measurement\n\n## Result\n"
    )


def adding_fields(pack: Artifact, lines: list[str]) -> Edit:
    """Ahead of every plain line for a field, since the first counts, and inside no list, table or fence."""
    text, body, fields = pack.text.value, pack.markdown, evidence_fields(pack)
    block = "".join(f"{line}\n" for line in lines)
    stated = [*fields.counted.values(), *fields.seen_by_forgeplan.values()]
    first = min(stated, key=lambda it: it.span, default=None)
    if first and first.form == "plain" and text[first.span.start - 1] == "\n":
        return insertion(first.span.start, block)
    limit = first.span.start if first else title_span(pack).start
    if first and body.second_block and limit < body.content_start:
        return insertion(body.second_block.content.start, block)
    offset = body.content_start
    for heading in body.headings():
        line_end = pack.text.line_span(heading.span.start).end
        if heading.span.start > limit:
            break
        if body.kind_at(line_end) == "prose":
            offset = min(line_end + 1, len(text))
    gap_after = "" if text[offset : offset + 1] in ("", "\n") else "\n"
    return insertion(offset, blank_line_before(text, offset) + block + gap_after)
