"""Problems in an evidence pack: fields that are missing, conflicting or unreadable, and expiry."""

import re
from collections.abc import Iterator
from datetime import datetime

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import plural, quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_whole_file_span
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES, Fields, read_evidence_fields
from forgeplan_lsp.engine.syntax.field_statements import Statement
from forgeplan_lsp.engine.syntax.records import Code, Fix, Problem, Related, once_per_file
from forgeplan_lsp.engine.syntax.spelling import find_intended
from forgeplan_lsp.engine.syntax.text import Edit, Span, insert_text
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.features.authoring.field_copies import plan_keep_value, plan_remove_copies
from forgeplan_lsp.features.authoring.pack_fields import plan_add_fields
from forgeplan_lsp.features.verify.packs import is_supporting

_CODES = (
    Code("evidence-field-form", "warning", "Forgeplan cannot read a field in this format", has_safe_fix=True),
    Code("evidence-field-missing", "warning", "The pack has no valid `verdict` or `congruence_level`"),
    Code("evidence-field-conflict", "warning", "A field appears twice with different values"),
    Code("evidence-expired", "warning", "The evidence has expired"),
    Code("evidence-expiring", "information", "The evidence expires within 14 days"),
    Code("valid-until-ignored", "hint", "An expiry date in the body is ignored"),
)
EXPIRY_NOTICE_DAYS = 14
_EXPIRY_IN_BODY = regex(r"^[-*|`_ \t]*+valid[ _-]until[*`_ \t]*+[:|](.*)", re.IGNORECASE | re.MULTILINE)
_PLAIN_TIER = regex(r"(?:t|tier-?)?([123])")
_INDENTED = regex(r"\n++[ \t]++\S")
_EFFECT_IF_MISSING = {
    "verdict": "the pack is scored at congruence level 0",
    "congruence_level": "level 0 is used",
}


def _detect(context: Context, pack: Artifact) -> Iterator[Problem]:
    if pack.is_evidence and not pack.retired:
        yield from _field_problems(pack)
        yield from _expiry_problems(pack, context.workspace.now)


def _expiry_problems(pack: Artifact, now: datetime) -> Iterator[Problem]:
    days = pack.days_until_expiry(now)
    if days is None or days > EXPIRY_NOTICE_DAYS:
        return
    span, date = pack.frontmatter().get("valid_until").span, f"{pack.valid_until:%Y-%m-%d}"
    advice = "Repeat the test and update valid_until, or supersede this pack."
    if pack.checks and is_supporting(pack):
        advice = "When its checks pass, `verify --record` renews it."
    if failure := open_failure(pack, now):
        message = f"This evidence counts as expired, because its checks failed on {failure.day}."
        yield Problem("evidence-expired", f"{message} {advice}", span)
    elif pack.expired(now):
        yield Problem("evidence-expired", f"This evidence expired on {date}. {advice}", span)
    else:
        when = f"in {plural(days, 'day')}" if days else "within a day"
        yield Problem("evidence-expiring", f"This evidence expires {when}, on {date}. {advice}", span)


@once_per_file
def _field_problems(pack: Artifact) -> list[Problem]:
    fields = read_evidence_fields(pack)
    is_absent = {
        "verdict": fields.verdict is None,
        "congruence_level": fields.stated_level is None and not fields.is_unfilled,
        "source_tier": "source_tier" in fields.counted and not fields.value("source_tier"),
    }
    return [
        *_form_problems(pack, fields),
        *(_missing(pack, fields, field) for field in is_absent if is_absent[field]),
        *_conflicts(pack, fields),
        *_ignored_expiry(pack),
    ]


def _form_problems(pack: Artifact, fields: Fields) -> Iterator[Problem]:
    """Report fields that Forgeplan cannot read. The fix is automatic, so it keeps the author's remarks."""
    undisputed = (
        stated for stated in fields.counted.values() if stated.value and not _is_disputed(fields, stated)
    )
    misread = [stated for stated in undisputed if not _forgeplan_reads(pack, fields, stated)]
    if not misread:
        return
    title = f"Write {', '.join(quote(_plain_line(stated)) for stated in misread)}"
    fix = Fix(title, plan_edit(pack, *_plan_plain_lines(pack, fields, misread)), safe=True)
    for statement in misread:
        plain, seen = _plain_line(statement), fields.seen_by_forgeplan.get(statement.field, statement)
        if seen is statement:
            cause = "cannot read this format, so it may score the pack differently"
        else:
            cause = "reads this line and ignores the value elsewhere in the file"
        yield Problem(
            "evidence-field-form",
            f"The `forgeplan` command (version 0.31) {cause}. Write `{plain}`.",
            seen.span,
            (fix,),
        )


def _plan_plain_lines(pack: Artifact, fields: Fields, misread: list[Statement]) -> list[Edit]:
    """Return the edits that give each field a plain line in place of its other statements."""
    edits, added = [], []
    for stated in misread:
        if edit := _respelling(pack, fields, stated):
            edits.append(edit)
        else:
            added.append(_plain_line(stated))
    values, respelled = {stated.field: stated.value for stated in misread}, {edit.span for edit in edits}
    copies = [
        stated
        for stated in fields.statements
        if stated.value and stated.value == values.get(stated.field) and stated.rest not in respelled
    ]
    removals = plan_remove_copies(pack, copies)
    if added:
        (offset, _), block = plan_add_fields(pack, added)
        around = (
            removal.span.start for removal in removals if removal.span.start < offset < removal.span.end
        )
        edits.append(insert_text(next(around, offset), block))
    return [*edits, *removals]


def _is_disputed(fields: Fields, counted: Statement) -> bool:
    return counted.field == "verdict" and bool(fields.overruled["verdict"])


def _plain_line(statement: Statement) -> str:
    return f"{'evidence_type' if statement.field == 'type' else statement.field}: {statement.value}"


def _forgeplan_reads(pack: Artifact, fields: Fields, statement: Statement) -> bool:
    seen = fields.seen_by_forgeplan.get(statement.field)
    written = pack.text[seen.rest].strip().lower() if seen else ""
    if statement.field == "source_tier" and (tier := _PLAIN_TIER.fullmatch(written)):
        written = tier[1]
    return written == statement.value


def _respelling(pack: Artifact, fields: Fields, statement: Statement) -> Edit | None:
    """Return an edit that rewrites a plain line whose value is empty or spelled differently (`CL3`)."""
    line = fields.seen_by_forgeplan.get(statement.field) or fields.attempts.get(statement.field)
    if line is None or line.form != "plain":
        return None
    written = pack.text[line.rest].strip(" \t*`\"'")
    if written and (line is not statement or written != statement.written):
        return None
    return Edit(line.rest, f" {statement.value}")


def _missing(pack: Artifact, fields: Fields, field: str) -> Problem:
    options, stated = FIELD_VALUES[field], fields.counted.get(field) or fields.attempts.get(field)
    regions = pack.markdown.regions
    cause = f"The {field} field is missing"
    if stated and stated.written:
        cause = f"{quote(stated.written)} is not a valid {field}"
    elif (example := fields.seen_by_forgeplan.get(field)) and example.form == "fenced" and example.value:
        line = pack.text.line_of(example.span.start) + 1
        reason = "the result is outside it" if fields.fences_are_samples else "has extra text"
        cause = f"Line {line} is read as an example (it is in a code block and {reason})"
    elif field in pack.frontmatter().entries:
        cause = f"{field} is read only from the body, not from the frontmatter"
    elif regions and not regions[-1].closed:
        cause += f" (text after the unclosed {regions[-1].kind} may be ignored)"
    suggestion = find_intended(stated.written, tuple(options)) if stated else None
    advice = f"Did you mean '{suggestion}'?" if suggestion else f"Use one of: {', '.join(options)}."
    message = f"{cause}, so {_EFFECT_IF_MISSING.get(field, 'it is ignored')}. {advice}"
    if field == "verdict" and fields.is_unfilled:
        verdicts, levels = ", ".join(options), ", ".join(FIELD_VALUES["congruence_level"])
        message = f"This pack has no result. Fill in verdict ({verdicts}) and congruence_level ({levels})."

    def stating(value: str) -> Edit:
        edit = _replacing_value(pack, stated, value) if stated else None
        return edit or plan_add_fields(pack, [f"{field}: {value}"])

    fixes = tuple(
        Fix(f"Set {field}: {value} ({about.lower()})", plan_edit(pack, stating(value)))
        for value, about in options.items()
    )
    return Problem(
        "evidence-field-missing", message, stated.span if stated else find_whole_file_span(pack), fixes
    )


def _replacing_value(pack: Artifact, stated: Statement, value: str) -> Edit | None:
    """Return an edit that replaces an invalid value and keeps any remark, or None if a line is needed."""
    text, line = pack.text, pack.text.line_span(stated.span.start)
    is_alone = stated.remark == "none" and stated.span.end == line.end and "<!--" not in text[line]
    if stated.form == "fenced":
        return None
    if stated.form == "plain" and is_alone:
        return Edit(stated.rest, f" {value}")
    if stated.form == "plain":
        return insert_text(stated.rest.start, f" {value}\nNote:")
    has_children = _INDENTED.match(text.value, line.end)
    if stated.form == "decorated" and is_alone and stated.span == line and not has_children:
        return Edit(line, f"{stated.field}: {value}")
    if not stated.written:
        return None
    if stated.remark == "run-on":
        return insert_text(stated.value_span.start, f"{value} — ")
    return Edit(stated.value_span, value)


def _conflicts(pack: Artifact, fields: Fields) -> Iterator[Problem]:
    for field, counted in fields.counted.items():
        if not counted.value:
            continue
        winner = f"`{_plain_line(counted)}` on line {pack.text.line_of(counted.span.start) + 1}"
        related = (Related(pack, counted.span, "This value is used"),)
        fixes = tuple(_offer_each_value(pack, fields, counted))
        for other in fields.overruled[field]:
            if field == "verdict":
                message = f"This pack has conflicting results. The weakest is used: {winner}. Keep only one."
                yield Problem("evidence-field-conflict", message, other.span, fixes, related, "error")
            elif other.is_plain or (other.remark != "run-on" and field != "type"):
                message = f"This value is ignored because {winner} is used. Make the values match."
                yield Problem("evidence-field-conflict", message, other.span, fixes, related)


def _offer_each_value(pack: Artifact, fields: Fields, counted: Statement) -> Iterator[Fix]:
    """Only the author knows which value is right, so none of these fixes is automatic."""
    rivals = fields.overruled[counted.field]
    if not rivals or counted.form == "fenced":
        return
    for value in dict.fromkeys(stated.value for stated in (counted, *rivals)):
        if value:
            edits = plan_keep_value(pack, counted.field, value)
            yield Fix(f"Keep only '{counted.field}: {value}'", plan_edit(pack, *edits))


def _ignored_expiry(pack: Artifact) -> Iterator[Problem]:
    body = pack.markdown
    for found in _EXPIRY_IN_BODY.finditer(body.visible, pack.body_start):
        agrees = pack.valid_until and f"{pack.valid_until:%Y-%m-%d}" in found[1]
        if re.search(r"\d", found[1]) and not agrees and not body.is_fenced(found.start()):
            message = "This date is ignored. To set an expiry date, use `valid_until` in the frontmatter."
            yield Problem("valid-until-ignored", message, Span(*found.span()))
            return


FAMILY = Family(_CODES, Artifact, _detect)
