"""Reads the checks that are given to `new`, with the code that reads a pack's `checks`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from textwrap import dedent, indent
from typing import Any

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.refusal import Refusal, UsageError
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.records import FILE_START, File
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.syntax.yaml_errors import YamlError
from forgeplan_lsp.engine.syntax.yaml_tree import parse_yaml, quote_double
from forgeplan_lsp.engine.verification.declared import Check, Cover
from forgeplan_lsp.engine.verification.parsing import parse_declared
from forgeplan_lsp.engine.verification.typed_values import INVALID

GivenCheck = str | dict[str, Any]

_EXAMPLE = 'Write one key on each line, or quote the values, as in {file: "src/*.{ts,tsx}", contains: "a"}.'
_LIST_START = regex(r"(?:#.*+\n\s*+)*+(?:-\s|\[)")
_KEYS_ON_ONE_LINE = regex(r"(?:- ++)?(?P<entries>\w++: .*+)\s*+")


def read_given_checks(
    tests: Sequence[str], given: Sequence[GivenCheck], covers: Sequence[str]
) -> list[Check]:
    """Returns each check once. Each covers its own requirements, and those in `covers`."""
    shared = [text.strip() for text in covers]
    if not all(shared):
        raise UsageError("The covers option is empty.", "Give a requirement's id, such as FR-001.")
    if not all(pattern.strip() for pattern in tests):
        raise Refusal("The test option is empty.", "Give a test's name or a pattern.")
    checks = [Check(test=pattern.strip()) for pattern in tests]
    checks += (check for item in given for check in _read(item if isinstance(item, str) else _as_json(item)))
    covered: dict[Check, list[str]] = {}
    for check in checks:
        covered.setdefault(check, []).extend(cover.text for cover in check.covers)
    return [replace(check, covers=_as_covers([*own, *shared])) for check, own in covered.items()]


def _as_covers(texts: Iterable[str]) -> tuple[Cover, ...]:
    return tuple(Cover(text, FILE_START) for text in dict.fromkeys(texts))


def _as_json(value: Any, depth: int = 0) -> str:
    """Unlike `json.dumps`, it escapes what YAML would read as a line break."""
    if isinstance(value, dict) and depth < limits.YAML_DEPTH:
        entries = (f"{quote_double(key)}: {_as_json(item, depth + 1)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list) and depth < limits.YAML_DEPTH:
        return "[" + ", ".join(_as_json(item, depth + 1) for item in value) + "]"
    return quote_double(value) if isinstance(value, str) else json.dumps(value)


def _read(typed: str) -> Sequence[Check]:
    if len(typed) > limits.BODY_CHARS:
        raise Refusal(f"The check is longer than {limits.BODY_CHARS:,} characters.", "Shorten it.")
    advice = "It has a no-break space. Use normal spaces." if "\xa0" in typed else _EXAMPLE
    try:
        source = _as_frontmatter(typed)
        file = File("evidence/check.md", source.encode(), ())
        declared, problems = parse_declared(parse_yaml(source), file, file.text, is_pack=True)
    except YamlError as error:
        raise Refusal(f"The check {quote(typed)} is not valid YAML. {error}", advice) from None
    except UnicodeEncodeError:
        raise Refusal(f"The check {quote(typed)} is not valid Unicode.", "Pass it as UTF-8.") from None
    for problem in problems:
        if problem.code == INVALID.name:
            raise Refusal(f"The check {quote(typed)} is invalid. {problem.message}", advice)
    if not declared.checks:
        raise Refusal("The check option is empty.", _EXAMPLE)
    return declared.checks


def _as_frontmatter(typed: str) -> str:
    """Accepts one check or a list of them, also with the line `checks:` that a pack has."""
    text = _without_margin(Text(typed).value).removeprefix("---\n")
    text = _without_margin(text.removeprefix("checks:"))
    source = _as_checks(text)
    try:
        parse_yaml(source)
    except YamlError:
        # `file: a, contains: b` is YAML only in braces.
        if line := _KEYS_ON_ONE_LINE.fullmatch(text):
            return _as_checks("{" + line["entries"] + "}")
    return source


def _without_margin(text: str) -> str:
    return dedent(text).lstrip("\n")


def _as_checks(text: str) -> str:
    lines = indent(text.removesuffix("\n"), "  ")
    return f"checks:\n{lines}\n" if _LIST_START.match(text) else f"checks:\n-\n{lines}\n"
