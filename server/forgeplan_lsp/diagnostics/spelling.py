"""Keys and values that are ignored because they are misspelled.

Files can have custom keys, so a key is reported only if its value is also valid for the known key.
"""

import re
from collections.abc import Callable, Iterator

from forgeplan_lsp.diagnostics.family import Family
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import FIELD_VALUES, evidence_fields
from forgeplan_lsp.engine.syntax.field_statements import statements, valid_value
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.spelling import intended, respelling
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.vocabulary import (
    DEPTHS,
    KINDS,
    STANDARD_ID,
    STATUSES,
    TYPE_PENALTIES,
    VERDICT_SCORES,
    kind_of,
    nearest,
)

_KEY = Code("misspelled-key", "error", "A key looks misspelled and is ignored")
_VALUE = Code("misspelled-value", "warning", "A `verdict` or `evidence_type` value looks misspelled")
_PENALIZED_TYPES = tuple(name for name, cost in TYPE_PENALTIES.items() if cost)
_BODY_KEYS = (*FIELD_VALUES, "type")
_LABELLED_WORD = re.compile(
    r"^[-+*>#|`_ \t]*+(?P<key>[^\W\d_][\w -]{1,20}[^\W_])[*`_ \t]*+[:|][*`_\"' \t]*+(?P<value>[\w-]++)",
    re.MULTILINE,
)


def _contains_links(node: Node) -> bool:
    items = node.items or [node]
    return any(
        {"target", "relation"} & item.entries.keys() or STANDARD_ID.match(item.scalar) for item in items
    )


_VALUE_FITS: dict[str, Callable[[Node], object]] = {
    "links": _contains_links,
    "valid_until": lambda node: re.search("[0-9]{2}", node.scalar),
    "status": lambda node: nearest(node.scalar, STATUSES, cutoff=0.8),
    "depth": lambda node: nearest(node.scalar, DEPTHS, cutoff=0.8),
    "kind": lambda node: kind_of(node.scalar) in KINDS,
    "slug": lambda node: node.scalar,
    "title": lambda node: node.scalar,
    "tags": lambda node: node.value,
}
_FREE_TEXT_KEYS = ("slug", "title", "tags")  # these accept any value, so a typo is less certain


@once_per_file
def _misspellings(artifact: Artifact) -> list[Problem]:
    problems = list(_frontmatter_keys(artifact))
    if artifact.is_evidence and not artifact.retired:
        problems += [*_field_keys(artifact), *_field_values(artifact)]
    return problems


def _frontmatter_keys(artifact: Artifact) -> Iterator[Problem]:
    entries = artifact.frontmatter().entries
    for key, node in entries.items():
        name = intended(key, tuple(_VALUE_FITS))
        if not (name and node.key and _VALUE_FITS[name](node)):
            continue
        if name not in entries:
            yield _key_problem(artifact, node.key, name, "warning" if name in _FREE_TEXT_KEYS else None)
        elif name == "links" or (name == "valid_until" and not artifact.valid_until):
            # No quick fix: correcting the spelling would duplicate the key.
            message = f"The key {quote(key)} is ignored. Move its value to '{name}'."
            yield Problem(_KEY.name, message, node.key)


def _field_keys(pack: Artifact) -> Iterator[Problem]:
    body, fields = pack.markdown, evidence_fields(pack)
    read = {pack.text.line_of(statement.rest.start) for statement in statements(pack)}
    for line in _LABELLED_WORD.finditer(body.visible, pack.body_start):
        field = intended(line["key"], _BODY_KEYS)
        value = field and valid_value(field, line["value"])
        if not (field and value) or pack.text.line_of(line.start()) in read:
            continue
        is_example = body.kind_at(line.start("key")) == "fence" and field in fields.counted
        is_harmless = value == fields.value(field) or (field == "type" and value not in _PENALIZED_TYPES)
        if not (is_example or is_harmless):
            yield _key_problem(pack, Span(*line.span("key")), field)


def _key_problem(artifact: Artifact, span: Span, name: str, severity: Severity | None = None) -> Problem:
    message = f"The key {quote(artifact.text[span])} is ignored. Did you mean '{name}'?"
    return Problem(_KEY.name, message, span, (respelling(artifact, span, name),), severity=severity)


def _field_values(pack: Artifact) -> Iterator[Problem]:
    fields = evidence_fields(pack)
    for statement in statements(pack):
        is_example = statement.form == "fenced" and statement not in fields.counted.values()
        if statement.value or is_example:
            continue
        written, span = statement.written, statement.value_span
        if statement.field in ("evidence_type", "type"):
            name = intended(written, _PENALIZED_TYPES)
            if name and name != fields.type:
                message = (
                    f"Unknown evidence type {quote(written)}, so no penalty applies. Did you mean '{name}'?"
                )
                yield Problem(_VALUE.name, message, span, (respelling(pack, span, name),))
        elif statement.field == "verdict" and fields.verdict:  # otherwise evidence-field-missing reports it
            name = intended(written, tuple(VERDICT_SCORES))
            if name and name != fields.verdict and statement.remark != "run-on":
                message = f"{quote(written)} is not a valid verdict and is ignored. Did you mean '{name}'?"
                yield Problem(_VALUE.name, message, span, (respelling(pack, span, name),), severity="error")


FAMILY = Family((_KEY, _VALUE), Artifact, lambda _, artifact: _misspellings(artifact))
