"""Keys and values that are ignored because they are misspelled."""

from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Family
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES, read_evidence_fields
from forgeplan_lsp.engine.syntax.field_statements import valid_value
from forgeplan_lsp.engine.syntax.misspelled_keys import SCORING_KEYS
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.spelling import find_intended, plan_respelling
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import (
    TYPE_PENALTIES,
    VERDICT_SCORES,
)

_KEY = Code("misspelled-key", "error", "A key looks misspelled and is ignored")
_VALUE = Code("misspelled-value", "warning", "A `verdict` or `evidence_type` value looks misspelled")
_PENALIZED_TYPES = tuple(name for name, cost in TYPE_PENALTIES.items() if cost)
_BODY_KEYS = (*FIELD_VALUES, "type")
_LABELLED_WORD = regex(
    r"\n[-+*>#|`_ \t]*+(?P<key>[^\W\d_][\w -]{1,20}[^\W_])[*`_ \t]*+[:|][*`_\"' \t]*+(?P<value>[\w-]++)"
)


def _frontmatter_keys(artifact: Artifact) -> Iterator[Problem]:
    for span, name, is_duplicate in artifact.misspelled_keys:
        if is_duplicate:  # no quick fix: correcting the spelling would repeat the key
            message = f"The key {quote(artifact.text[span])} is ignored. Move its value to '{name}'."
            yield Problem(_KEY.name, message, span)
        else:  # the other keys accept any value, so a typo is less certain
            yield _key_problem(artifact, span, name, None if name in SCORING_KEYS else "warning")


@once_per_file
def _evidence_fields(artifact: Artifact) -> list[Problem]:
    if not artifact.is_evidence or artifact.retired:
        return []
    return [*_field_keys(artifact), *_field_values(artifact)]


def _field_keys(pack: Artifact) -> Iterator[Problem]:
    body, fields = pack.markdown, read_evidence_fields(pack)
    read = {pack.text.line_of(statement.rest.start) for statement in fields.statements}
    for line in _LABELLED_WORD.finditer(body.visible, pack.body_start - 1):
        field = find_intended(line["key"], _BODY_KEYS)
        value = field and valid_value(field, line["value"])
        if not (field and value) or pack.text.line_of(line.start("key")) in read:
            continue
        is_example = body.is_fenced(line.start("key")) and (
            fields.fences_are_samples or field in fields.counted
        )
        is_harmless = value == fields.value(field) or (field == "type" and value not in _PENALIZED_TYPES)
        if not (is_example or is_harmless):
            yield _key_problem(pack, Span(*line.span("key")), field)


def _key_problem(artifact: Artifact, span: Span, name: str, severity: Severity | None = None) -> Problem:
    message = f"The key {quote(artifact.text[span])} is ignored. Did you mean '{name}'?"
    return Problem(_KEY.name, message, span, (plan_respelling(artifact, span, name),), severity=severity)


def _field_values(pack: Artifact) -> Iterator[Problem]:
    fields = read_evidence_fields(pack)
    for statement in fields.statements:
        is_example = statement.form == "fenced" and statement not in fields.counted.values()
        if statement.value or is_example:
            continue
        written, span = statement.written, statement.value_span
        if statement.field in ("evidence_type", "type"):
            name = find_intended(written, _PENALIZED_TYPES)
            if name and name != fields.type:
                message = (
                    f"Unknown evidence type {quote(written)}, so no penalty applies. Did you mean '{name}'?"
                )
                yield Problem(_VALUE.name, message, span, (plan_respelling(pack, span, name),))
        elif statement.field == "verdict" and fields.verdict:  # otherwise evidence-field-missing reports it
            name = find_intended(written, tuple(VERDICT_SCORES))
            if name and name != fields.verdict and statement.remark != "run-on":
                message = f"{quote(written)} is not a valid verdict and is ignored. Did you mean '{name}'?"
                yield Problem(
                    _VALUE.name, message, span, (plan_respelling(pack, span, name),), severity="error"
                )


KEY_FAMILY = Family((_KEY,), Artifact, lambda _, artifact: _frontmatter_keys(artifact), while_closed=True)
FIELD_FAMILY = Family((_VALUE,), Artifact, lambda _, artifact: _evidence_fields(artifact))
