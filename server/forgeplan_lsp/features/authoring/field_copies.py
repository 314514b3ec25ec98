"""Removes redundant statements of an evidence pack's fields, and keeps the author's remarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.field_statements import Statement
from forgeplan_lsp.engine.syntax.text import Edit, Span

_LIST_MARKER = regex(r"[ \t>]*+(?:(?:[-+*•]|[0-9]{1,3}[.)])[ \t]++(?:\[[ xX]\][ \t]++)?)?")
_EMPHASIS = regex(r"\*\*|[*`]|(?<![^\W_])_++|_++(?![^\W_])")
_BEFORE_REMARK = regex(r"[\"'”’»]*+\s*+(?:[,;:—–]|--?\s)?")
_HAS_CHILDREN = regex(r"\n++[ \t]++\S")
_UNDERLINE = regex(r"\n[ |:]*+[-=][-=|: ]*+$", re.MULTILINE)  # of a heading or a table's header
_GENERIC_HEADER = regex(r"\|[ *]*+field[ *]*+\|[ *]*+value[ *]*+\| *+\n[-|: ]++\n", re.IGNORECASE)


def plan_remove_copies(pack: Artifact, copies: Collection[Statement]) -> list[Edit]:
    """Removes each line that has only these statements. Headings and sentences stay as they are."""
    by_line: defaultdict[Span, list[Statement]] = defaultdict(list)
    for statement in read_evidence_fields(pack).statements:
        by_line[pack.text.line_span(statement.span.start)].append(statement)
    redundant, rewrites, deleted = set(copies), [], list[Span]()
    for line, statements in by_line.items():
        if not redundant.issuperset(statements) or not _is_field_line(pack, line, statements[0]):
            continue
        if notes := "\n".join(_write_notes(pack, line, statements)):
            rewrites.append(Edit(line, notes))
        else:
            start = deleted.pop().start if deleted and deleted[-1].end == line.start else line.start
            deleted.append(Span(start, min(line.end + 1, len(pack.text.value))))
    return [*rewrites, *(Edit(_widen_to_block(pack.text.value, lines), "") for lines in deleted)]


def plan_keep_value(pack: Artifact, field: str, value: str) -> list[Edit]:
    """Settles a conflict: one statement gets the value, and the others are removed or made to agree."""
    stated = [
        statement
        for statement in read_evidence_fields(pack).statements
        if statement.field == field and statement.value and statement.form != "fenced"
    ]
    kept = min(stated, key=lambda statement: not statement.is_plain, default=None)
    removals = plan_remove_copies(pack, [statement for statement in stated if statement is not kept])
    edits = list(removals)
    for statement in stated:
        is_removed = any(removal.span.holds(statement.value_span.start + 1) for removal in removals)
        if statement.value != value and not is_removed:
            edits.append(Edit(statement.value_span, value))
    return edits


def _is_field_line(pack: Artifact, line: Span, first: Statement) -> bool:
    has_comment = pack.text[line] != pack.markdown.visible[line.start : line.end]
    is_underlined = _UNDERLINE.match(pack.text.value, line.end)
    return first.form in ("plain", "decorated", "table") and not has_comment and not is_underlined


def _write_notes(pack: Artifact, line: Span, statements: list[Statement]) -> Iterator[str]:
    """Yields a line for each statement that has a remark, or indented text under it."""
    marker = _LIST_MARKER.match(pack.text[line])
    prefix = marker[0] if marker else ""
    has_children = _HAS_CHILDREN.match(pack.text.value, line.end)
    ends = [*(following.span.start for following in statements[1:]), line.end]
    for statement, end in zip(statements, ends, strict=True):
        remark = _read_remark(pack, statement, Span(max(statement.span.start, line.start + len(prefix)), end))
        label = f"Note on {statement.field}"
        if remark and statement.form == "table":
            yield f"{prefix}| {label} | {remark} |"
        elif remark or (has_children and end == line.end):
            yield f"{prefix}{label}: {remark}".rstrip()


def _read_remark(pack: Artifact, statement: Statement, span: Span) -> str:
    """The text after the value, without the marks that close the label's or the value's emphasis."""
    remark = pack.text[Span(statement.value_span.end, span.end)]
    marks = Counter(_EMPHASIS.findall(pack.text[Span(span.start, statement.value_span.end)]))
    for mark, count in marks.items():
        if count % 2:
            remark = remark.replace(mark, "", 1)
    remark = remark.rstrip(" \t|·")
    if statement.remark == "run-on":  # the value is the first word of a sentence
        return statement.written + remark
    separator = _BEFORE_REMARK.match(remark)
    return remark[separator.end() if separator else 0 :].strip()


def _widen_to_block(text: str, lines: Span) -> Span:
    """If a paragraph or a table has nothing else, its header and a blank line go with it."""
    start, end = lines
    if text[end : end + 1] not in ("", "\n"):
        return lines
    block_start = text.rfind("\n\n", 0, start) + 2
    if block_start == start or _GENERIC_HEADER.fullmatch(text, block_start, start):
        return Span(block_start, end + 1) if end < len(text) else Span(block_start - 1, end)
    return lines
