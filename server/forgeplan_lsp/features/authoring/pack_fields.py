"""Adds plain `field: value` lines to an evidence pack."""

from forgeplan_lsp.engine.syntax.artifact import Artifact, find_title_span
from forgeplan_lsp.engine.syntax.evidence_fields import Fields, read_evidence_fields
from forgeplan_lsp.engine.syntax.text import Edit, blank_line_before, insert_text


def plan_add_fields(pack: Artifact, lines: list[str]) -> Edit:
    """Inserts the lines before any existing field, since the first counts. Avoids lists, tables and code."""
    text, body, fields = pack.text.value, pack.markdown, read_evidence_fields(pack)
    block = "".join(f"{line}\n" for line in [*lines, *_repeat_fenced_fields(fields, lines)])
    stated = [*fields.counted.values(), *fields.seen_by_forgeplan.values()]
    first = min(stated, key=lambda field: field.span, default=None)
    if first and first.form == "plain" and text[first.span.start - 1] == "\n":
        return insert_text(first.span.start, block)
    limit = first.span.start if first else find_title_span(pack).start
    if first and body.second_block and limit < body.content_start:
        return insert_text(body.second_block.content.start, block)
    offset = body.content_start
    for heading in body.headings():
        line_end = pack.text.line_span(heading.span.end).end
        if heading.span.start > limit or (first and heading.span.holds(limit) and first.form != "heading"):
            break
        if body.kind_at(line_end) == "prose":
            offset = min(line_end + 1, len(text))
    gap_after = "" if text[offset : offset + 1] in ("", "\n") else "\n"
    return insert_text(offset, blank_line_before(text, offset) + block + gap_after)


def _repeat_fenced_fields(fields: Fields, lines: list[str]) -> list[str]:
    """A result outside a code fence makes samples of the fields inside one, so they move out with it."""
    added = {line.partition(":")[0] for line in lines}
    if "verdict" not in added:
        return []
    repeated = []
    for field, statement in fields.counted.items():
        if statement.form == "fenced" and field not in added:
            repeated.append(f"{field}: {statement.value or statement.written}")
    return repeated
