"""Where an evidence pack says less to Forgeplan than it does to its reader."""

import re
from collections.abc import Iterator
from datetime import datetime

from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.evidence import FIELD_VALUES, Fields, Statement, evidence_fields
from forgeplan_lsp.engine.files import Fix, Problem, once_per_file
from forgeplan_lsp.engine.markdown import blank_comments, title_span
from forgeplan_lsp.engine.text import Edit, Span, Text, insertion, plural, quote

EXPIRY_NOTICE_DAYS = 14
_EXPIRY_IN_BODY = re.compile(r"^[-*|`_ \t]*+valid[ _-]until[*`_ \t]*+[:|](.*)", re.IGNORECASE | re.MULTILINE)
_TABLE_ROWS = re.compile(r"(?:\n[^\n|]*+\|.*+)*+")
_DIVIDER = re.compile(r"\n[ |:]*+-[-|: ]*+(?:\n|\Z)")
_COST_OF_ABSENCE = {"verdict": "the pack counts as level 0", "congruence_level": "it counts as 0"}


def expiry_problems(pack: Artifact, now: datetime) -> Iterator[Problem]:
    days = pack.days_until_expiry(now)
    if days is None or days > EXPIRY_NOTICE_DAYS:
        return
    span, date = pack.frontmatter().get("valid_until").span, f"{pack.valid_until:%Y-%m-%d}"
    advice = "Repeat it and move the date on, or supersede it."
    if pack.expired(now):
        yield Problem("evidence-expired", f"This evidence expired on {date}. {advice}", span)
    else:
        when = f"in {plural(days, 'day')}" if days else "within a day"
        yield Problem("evidence-expiring", f"This evidence expires {when}, on {date}. {advice}", span)


@once_per_file
def field_problems(pack: Artifact) -> list[Problem]:
    fields = evidence_fields(pack)
    problems = [
        problem
        for statement in fields.counted.values()
        if statement.value
        and (problem := _form_problem(pack.text, statement, fields.blanks.get(statement.field)))
    ]
    absent = [] if fields.verdict else ["verdict"]
    absent += ["congruence_level"] if fields.stated_level is None else []
    absent += ["source_tier"] if "source_tier" in fields.counted and not fields.value("source_tier") else []
    return [*problems, *(_missing(pack, fields, field) for field in absent), *_ignored_expiry(pack)]


def _form_problem(text: Text, statement: Statement, blank: Statement | None) -> Problem | None:
    is_type = statement.field == "type"
    plain = (
        f"{'evidence_type' if is_type and statement.form != 'plain' else statement.field}: {statement.value}"
    )
    bare = blank_comments(text[statement.rest]).strip().lower()
    placeholder = blank and blank_comments(text[blank.rest]).strip()
    if blank and placeholder:
        message = f"Forgeplan reads this placeholder, not the value stated elsewhere. Write `{plain}` here."
        return _rewriting(message, blank.line, plain, (_restating(text, blank, plain),))
    # A tier has several plain spellings.
    is_tier = statement.field == "source_tier" and re.fullmatch(r"(t|tier-?)?[123]", bare)
    if statement.form == "plain" and (bare == statement.value or is_tier):
        return None
    message = (
        f"Forgeplan 0.31 does not read this form, so it may score the pack differently. Write `{plain}`."
    )
    return _rewriting(message, statement.line, plain, _as_plain_line(text, statement, plain))


def _rewriting(message: str, span: Span, plain: str, edits: tuple[Edit, ...]) -> Problem:
    return Problem("evidence-field-form", message, span, (Fix(f"Rewrite as '{plain}'", edits, safe=True),))


def _as_plain_line(text: Text, statement: Statement, plain: str) -> tuple[Edit, ...]:
    line = statement.line
    if "<!--" in text[line] or "-->" in text[text.line_span(line.start)]:
        return (insertion(line.start, f"{plain}\nNote: "),)  # moving text could open or close a comment
    remark = text[statement.remark].strip(" \t|").lstrip("—–-:;,. ")
    lines = f"{plain}\nNote: {remark}" if re.search(r"\w", remark) else plain
    if statement.form != "table":
        return (Edit(Span(text.line_span(line.start).start, line.end), lines),)
    rows = _TABLE_ROWS.match(text.value, line.end)
    below = Span(line.end, rows.end() if rows else line.end)
    if "<!--" in text[below] or not below.start < below.end:
        return (Edit(line, f"\n{lines}"),)
    moved = insertion(below.end, f"\n\n{lines}")
    if _DIVIDER.match(text.value, line.end):
        return (moved,)  # a table cannot lose its first row
    return Edit(Span(text.line_span(line.start).start, line.end + 1), ""), moved


def _restating(text: Text, stated: Statement, plain: str) -> Edit:
    """In place of a plain line that has no valid value. One with a remark stays, as a note."""
    line = Span(stated.line.start, stated.line.start + len(text[stated.line].partition("<!--")[0].rstrip()))
    words = re.findall(r"\w+", text[Span(stated.remark.start, line.end)].lower())
    if any(
        word != "or" and word.removeprefix("cl") not in FIELD_VALUES.get(stated.field, ()) for word in words
    ):
        return insertion(line.start, f"{plain}\nNote: ")
    return Edit(line, plain)


def _missing(pack: Artifact, fields: Fields, field: str) -> Problem:
    text, options = pack.text, FIELD_VALUES[field]
    stated = fields.counted.get(field) or fields.blanks.get(field)
    cause = f"No {field} is stated"
    if stated and stated.written:
        cause = f"{quote(stated.written)} is no {field}"
    elif field in pack.frontmatter().entries:
        cause = f"{field} counts only in the body, not in the frontmatter"
    elif pack.body.rfind("<!--") > pack.body.rfind("-->"):
        cause += " before a comment that is never closed"
    message = f"{cause}, so {_COST_OF_ABSENCE.get(field, 'it is ignored')}. Use one of: {', '.join(options)}."

    def stating(value: str) -> Edit:
        if stated:
            return _restating(text, stated, f"{field}: {value}")
        offset = _place_for_fields(pack, fields)
        return insertion(offset, f"{'' if text.value[offset - 1] == chr(10) else chr(10)}{field}: {value}\n")

    fixes = tuple(
        Fix(f"Set {field}: {value} ({about.lower()})", (stating(value),)) for value, about in options.items()
    )
    return Problem("evidence-field-missing", message, stated.line if stated else title_span(pack), fixes)


def _place_for_fields(pack: Artifact, fields: Fields) -> int:
    """Beside the other plain fields, or else under the title."""
    plain = [statement.line for statement in fields.counted.values() if statement.form == "plain"]
    if plain:
        return min(plain).start
    title = title_span(pack)
    if title == pack.id_span or "<!--" in pack.text[pack.text.line_span(title.start)]:
        return pack.body_start
    after = min(pack.text.line_span(title.start).end + 1, len(pack.text.value))
    return after + pack.text.value.startswith("\n", after)


def _ignored_expiry(pack: Artifact) -> Iterator[Problem]:
    for found in _EXPIRY_IN_BODY.finditer(blank_comments(pack.body)):
        agrees = pack.valid_until and f"{pack.valid_until:%Y-%m-%d}" in found[1]
        if re.search(r"\d", found[1]) and not agrees:
            message = "This date has no effect: only `valid_until` in the frontmatter expires evidence."
            span = Span(pack.body_start + found.start(), pack.body_start + found.end())
            yield Problem("valid-until-ignored", message, span)
            return
