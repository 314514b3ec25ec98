"""Settings in config.yaml that forgeplan-lsp accepts but the Forgeplan binary (0.31) rejects or ignores."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import Context, Family, find_config_problems
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.rules.config_schema import list_keys_under
from forgeplan_lsp.engine.syntax.records import Code, Problem, once_per_file
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.syntax.yaml_tree import Node
from forgeplan_lsp.engine.vocabulary import BUCKETS

_CODES = (
    Code("rule-without-when", "information", "The Forgeplan binary rejects a rule that has no `when`"),
    Code("forgeplan-differs", "information", "The Forgeplan binary rejects or ignores this setting"),
)
_WHOLE = regex(r"\+?(?:0|[1-9][0-9]{0,19}|0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+)")
_DECIMAL = regex(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_BOOLEANS = ("true", "True", "TRUE", "false", "False", "FALSE")
_DOCUMENT_START = regex(r"^---(?!\S)", re.MULTILINE)


class _Form(NamedTuple):
    """The values that the binary accepts for a key."""

    description: str
    accepts: Callable[[Node], bool]


def _unquoted(node: Node) -> str:
    return "" if node.quoted else node.scalar


def _is_blank(node: Node) -> bool:
    """Whether the value is omitted. The binary accepts that as an empty section or list, but not `null`."""
    return node.span.start == node.span.end


def _whole_number(maximum: int) -> _Form:
    return _Form(
        f"a whole number from 0 to {maximum}, without quotes, a decimal point or a leading zero",
        lambda node: bool(_WHOLE.fullmatch(_unquoted(node))) and int(node.scalar, 0) <= maximum,
    )


def _optional(form: _Form) -> _Form:
    return _Form(form.description, lambda node: node.value is None or form.accepts(node))


_ANYTHING = _Form("anything", lambda node: True)
_BOOLEAN = _Form("true or false, without quotes", lambda node: _unquoted(node) in _BOOLEANS)
_NUMBER = _Form("a number, without quotes", lambda node: bool(_DECIMAL.fullmatch(_unquoted(node))))
_AMOUNT = _Form(
    "a number of 0 or more, without quotes", lambda node: _NUMBER.accepts(node) and float(node.scalar) >= 0
)
_LIST = _Form("a list, in [ ] or as `- ` lines", lambda node: isinstance(node.value, list) or _is_blank(node))
_SECTION = _Form("a mapping of keys to values", lambda node: isinstance(node.value, dict) or _is_blank(node))
_ACTION = _Form(f"exactly one of {', '.join(BUCKETS)}", lambda node: str(node.value).upper() in BUCKETS)

_NUMBER_SECTIONS = ("thresholds", "weights", "cl_penalties", "decay")
_REQUIRED = ("name", "action", "when")
# The keys that the binary reads, grouped by parent key.
_FORMS: dict[str, dict[str, _Form]] = {
    "": {"fpf": _ANYTHING, "phase": _ANYTHING},
    "phase": {"enabled": _BOOLEAN},
    "fpf": {"rules": _LIST, **dict.fromkeys((*_NUMBER_SECTIONS, "adi"), _SECTION)},
    **{section: dict.fromkeys(list_keys_under(["fpf", section]), _AMOUNT) for section in _NUMBER_SECTIONS},
    "adi": {
        "max_hypotheses": _whole_number(2**32 - 1),
        "kb_sections_limit": _whole_number(2**64 - 1),
        "temperature_cap": _NUMBER,
        "auto_save": _BOOLEAN,
    },
    "rules": {
        **dict.fromkeys(("name", "when", "message"), _ANYTHING),
        "action": _ACTION,
        "priority": _whole_number(255),
    },
    "when": {
        **dict.fromkeys(list_keys_under(["fpf", "rules", "when"]), _ANYTHING),
        "is_stale": _optional(_BOOLEAN),
        "links_missing": _optional(_LIST),
    },
}


def _rules_without_when(config: Config) -> Iterator[Problem]:
    without_when = [
        rule for rule in config.root.get("fpf").get("rules").items if not rule.get("when").entries
    ]
    if without_when:
        message = (
            "This rule has no `when`, so the Forgeplan binary rejects the config. "
            "The rule works in forgeplan-lsp. If you also use the binary, write the condition with `when`."
        )
        yield Problem("rule-without-when", message, without_when[0].get("condition").place)


def _binary_differences(config: Config) -> Iterator[Problem]:
    fpf = config.root.get("fpf")
    if config.fpf.extend and config.fpf.rules:
        message = "ignores `extend`, so it uses these rules instead of the built-in rules."
        yield _differs(message, _key_span(fpf.get("extend")))
    for rule in fpf.get("rules").items:
        if rule.get("when").entries and rule.get("condition").entries:
            message = "ignores `condition`, so it uses only `when` for this rule."
            yield _differs(message, rule.get("condition").place)
    yield from _section_differences(config.text, "", config.root)
    if config.root.entries and (second := _DOCUMENT_START.search(config.text.value, config.root.span.end)):
        message = "rejects a config with a second YAML document, even an empty one. Delete this line."
        yield _differs(message, Span(*second.span()))


def _section_differences(text: Text, name: str, section: Node) -> Iterator[Problem]:
    forms = _FORMS[name]
    if name and section.merge:
        yield _differs("does not support `<<` merge keys. Write each key explicitly.", section.merge)
    for key, span in section.repeats:
        if key in forms:
            yield _differs(f"rejects a config that repeats the key {key}. Keep only one.", span)
    for key, node in section.entries.items():
        if key not in forms:
            continue
        written = text[_key_span(node)].strip("\"'")
        if written != key:
            outcome = "rejects a config with" if key in _REQUIRED else "ignores"
            yield _differs(f"{outcome} the spelling {quote(written)}. Write '{key}'.", _key_span(node))
        elif not forms[key].accepts(node):
            yield _differs(f"rejects this config unless {key} is {forms[key].description}.", node.place)
        elif key in _FORMS:
            for part in node.items or [node]:
                yield from _section_differences(text, key, part)


def _key_span(node: Node) -> Span:
    return node.key or node.span


def _differs(predicate: str, span: Span) -> Problem:
    return Problem("forgeplan-differs", f"The Forgeplan binary {predicate}", span)


@once_per_file
def _problems(config: Config) -> list[Problem]:
    return find_config_problems(config, _rules_without_when, _binary_differences)


def _detect(context: Context, config: Config) -> list[Problem]:
    return _problems(config) if context.workspace.uses_binary else []


FAMILY = Family(_CODES, Config, _detect)
