"""Parses `checks`, `checked_at` and `checked_commit`, and reports their mistakes."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import starmap

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import Code, File, Fix, Problem
from forgeplan_lsp.engine.syntax.spelling import plan_respellings
from forgeplan_lsp.engine.syntax.text import Edit, Span, Text
from forgeplan_lsp.engine.syntax.yaml_tree import Node, quote_double
from forgeplan_lsp.engine.verification.declared import (
    CONTENT_KEYS,
    COVERS,
    ITEM_KEYS,
    NOTHING_DECLARED,
    PATTERN_KEYS,
    Check,
    Cover,
    Declared,
)
from forgeplan_lsp.engine.verification.key_claims import (
    CONDITIONS,
    find_key_mistakes,
    read_key_claim,
    read_typed,
)
from forgeplan_lsp.engine.verification.line_patterns import find_pattern_mistake
from forgeplan_lsp.engine.verification.typed_values import INVALID, find_misread_value
from forgeplan_lsp.engine.vocabulary import describe_unknown_name, suggest_name

_MISPLACED = Code("misplaced-checks", "warning", "Only an evidence pack can have `checks`")
_UNQUOTED = Code("check-needs-quotes", "warning", "YAML tools may rewrite this text", has_safe_fix=True)
CODES = (INVALID, _MISPLACED, _UNQUOTED)

_IN_ONE_FILE = {"contains", "contains_pattern"}
_NOT_TEXT = ("every", *CONDITIONS)
_NEEDS_TARGET = "A check needs `test:` or `file:`."
_TOO_COMPLEX = (
    f"A pattern can have at most {limits.PATTERN_CHARS} characters, {limits.PATTERN_STARS} stars "
    f"and {limits.PATTERN_CHOICES // 2} choices in braces. Split it."
)
# Marks the pack that `verify --record` creates, with a copy of the checks of a refuting one.
_COPIED_CHECKS = regex(r"(?m)^The checks of \S+ were verified on \d{4}-")
# Numbers and booleans that Forgeplan respells when it saves a file: 1.10 becomes 1.1, and 0x1F becomes 31.
_RESPELLED_VALUE = regex(
    r"[-+]?(?:0[xob][0-9a-fA-F]+|[0-9]*\.[0-9]+|[0-9]+\.|[0-9.]+[eE][-+]?[0-9]+)|\+[0-9]+|True|TRUE|False|FALSE"
)


def looks_like_checks(node: Node) -> bool:
    return any({"test", "file"} & item.entries.keys() for item in node.items or [node])


def parse_declared(root: Node, file: File, text: Text, *, is_pack: bool) -> tuple[Declared, list[Problem]]:
    node = root.entries.get("checks")
    if node is None or node.key is None:
        return NOTHING_DECLARED, []
    if not is_pack:
        message = "These checks are ignored. Move them to an evidence pack that informs this artifact."
        return NOTHING_DECLARED, [Problem(_MISPLACED.name, message, node.key)] * looks_like_checks(node)
    reader = _Reader(file, text)
    checks, checked_at = (
        (*reader.checks(node), *reader.strays(root)),
        reader.checked_at(root.get("checked_at")),
    )
    return Declared(checks, node.key, checked_at, root.get("checked_commit").scalar), reader.problems


class _Reader:
    def __init__(self, file: File, text: Text) -> None:
        self.file, self.text = file, text
        self.problems: list[Problem] = []

    def checks(self, node: Node) -> tuple[Check, ...]:
        if node.value and not isinstance(node.value, list):
            message = "checks must be a list. Start each check with `- test:` or `- file:`."
            return (self.invalid(node.place, [_invalid(message, node.place)]),)
        return tuple(self.check(item) for item in node.items if item.value is not None)

    def strays(self, root: Node) -> Iterator[Check]:
        """What is outside the list is not read, and the pack must not pass on the rest."""
        for key, span in root.repeats:
            if key == "checks":
                message = "The checks under this second `checks` are not read. Move them to the first list."
                yield self.invalid(span, [_invalid(message, span)])
        for key in (*CONTENT_KEYS, "every", *CONDITIONS):
            # An artifact's own `key` is its name.
            if key != "key" and (place := root.get(key).key):
                message = f"`{key}` is not part of any check. Indent it to line up with its `file`."
                yield self.invalid(place, [_invalid(message, place)])

    def checked_at(self, node: Node) -> date | None:
        try:
            return None if node.value is None else datetime.fromisoformat(node.scalar).date()
        except ValueError:
            message = "checked_at is not an ISO date, so the pack does not count as checked. Use YYYY-MM-DD."
            self.problems.append(Problem("invalid-date", message, node.place))
            return None

    def check(self, item: Node) -> Check:
        span = self.span_of(item)
        for find_mistakes in (self.key_mistakes, self.shape_mistakes, self.value_mistakes):
            if mistakes := list(find_mistakes(item)):
                return self.invalid(span, mistakes)
        self.problems += self.unquoted_values(item)
        test, file = item.get("test"), item.get("file")
        check = Check(
            test.scalar,
            file.scalar,
            self.searched_text(item.get("contains")),
            self.searched_text(item.get("lacks")),
            self.searched_text(item.get("contains_pattern")),
            self.searched_text(item.get("lacks_pattern")),
            every=read_typed(item.get("every")).current is True and bool(_IN_ONE_FILE & item.entries.keys()),
            key=read_key_claim(item) if "key" in item.entries else None,
            span=span,
            target_span=test.span if test.scalar else file.span,
            covers=tuple(self.covers(item.get(COVERS))),
        )
        if check.file and check.pattern.is_past_limits:
            return self.invalid(span, [_invalid(_TOO_COMPLEX, file.span)])
        if check.file and check.pattern.path is None:
            message = (
                "This path is outside the repository, so it never matches. Start from the repository root."
            )
            self.problems.append(_invalid(message, file.span))
        return check

    def covers(self, node: Node) -> Iterator[Cover]:
        """A mistake here is reported, but the check itself can still run."""
        for value in node.items if isinstance(node.value, list) else [node]:
            if value.scalar:
                margin = int(value.quoted)
                yield Cover(value.scalar, Span(value.span.start + margin, value.span.end - margin))
            elif value.value:
                message = "`covers` takes requirement ids. Write them as in `[FR-001, PRD-018 NFR-2]`."
                self.problems.append(_invalid(message, value.place))

    def invalid(self, span: Span, mistakes: list[Problem]) -> Check:
        self.problems += mistakes
        return Check(error=mistakes[0].message, span=span, target_span=mistakes[0].span)

    def span_of(self, item: Node) -> Span:
        """A block mapping's own span continues to the start of the next item."""
        if item.flow or not item.entries:
            return item.span
        end = max(node.span.end for node in item.entries.values())
        return Span(item.span.start, end) if item.span.holds(end) else item.span

    def key_mistakes(self, item: Node) -> Iterator[Problem]:
        for key, span in item.repeats:
            yield _invalid(f"The key {quote(key)} is repeated. Start a new check with `- `.", span)
        for key, node in item.entries.items():
            place = node.key or node.span
            if key == COVERS:
                continue
            if key not in ITEM_KEYS:
                fixes = plan_respellings(self.file, place, suggest_name(key, ITEM_KEYS))
                yield Problem(INVALID.name, describe_unknown_name("key", key, ITEM_KEYS), place, fixes)
            elif not self.is_meant_as_text(key, node):
                continue
            elif not self.is_generated(key, node) and (
                misread := find_misread_value(self.file, self.text, item, key)
            ):
                yield misread
            elif key == "equals":
                continue
            elif isinstance(node.value, list | dict):
                message = f"`{key}` must be one text. Write one check for each value."
                yield _invalid(message, place)
            elif not node.scalar:
                yield _invalid(f"`{key}` is empty. Give it a value.", place)

    def is_meant_as_text(self, key: str, node: Node) -> bool:
        if key == "equals":
            is_null = self.text[node.span].lower() in ("null", "~")
            return not (is_null or isinstance(node.value, list | dict))
        return key not in _NOT_TEXT and not (key == "key" and isinstance(node.value, list))

    def is_generated(self, key: str, node: Node) -> bool:
        """Whether the value is in JSON, or as our commands write it. Its escapes are then intended."""
        written = self.text[node.span]
        if node.key and self.text[node.key].startswith('"') and written.startswith('"'):
            return True
        if not isinstance(node.value, str) or written != quote_double(node.value):
            return False
        is_name = key == "test" or (key == "file" and node.value.isprintable())
        return is_name or bool(_COPIED_CHECKS.search(self.text.value))

    def shape_mistakes(self, item: Node) -> Iterator[Problem]:
        places = {key: node.key or node.span for key, node in item.entries.items()}
        text_keys = [key for key in places if key in CONTENT_KEYS]
        if "test" in places and "file" in places:
            message = "A check has either `test` or `file`. Start a new check with `- `."
            yield _invalid(message, max(places["test"], places["file"]))
        elif text_keys and "file" not in places:
            yield _invalid(f"`{text_keys[0]}` needs a `file` in the same check.", places[text_keys[0]])
        elif len(text_keys) > 1:
            message = f"A check has either `{text_keys[0]}` or `{text_keys[1]}`. Write one check for each."
            yield _invalid(message, places[text_keys[1]])
        elif "key" not in places and (condition := next((key for key in places if key in CONDITIONS), None)):
            yield _invalid(f"`{condition}` needs a `key` in the same check.", places[condition])
        elif "every" in places and not text_keys:
            yield _invalid(
                "`every` needs `contains` or `contains_pattern` in the same check.", places["every"]
            )
        elif not places.keys() - {COVERS}:
            yield _invalid(_NEEDS_TARGET, self.text.line_span(item.span.start))

    def value_mistakes(self, item: Node) -> Iterator[Problem]:
        for key, node in item.entries.items():
            if key == "key":
                yield from starmap(_invalid, find_key_mistakes(item))
            elif key in PATTERN_KEYS and (message := find_pattern_mistake(self.searched_text(node))):
                yield _invalid(message, node.span)
            elif key == "every" and not _is_valid_every(item):
                yield _invalid("Write `every: true`, or remove it.", node.place)

    def unquoted_values(self, item: Node) -> Iterator[Problem]:
        for key, node in item.entries.items():
            if key not in _NOT_TEXT and _RESPELLED_VALUE.fullmatch(self.text[node.span]):
                message = (
                    f"Without quotes, YAML does not read {node.scalar} as text, and Forgeplan may respell it."
                )
                change = plan_edit(self.file, Edit(node.span, quote_double(node.scalar)))
                yield Problem(
                    _UNQUOTED.name, message, node.span, (Fix("Put it in quotes", change, safe=True),)
                )

    def searched_text(self, node: Node) -> str:
        """Spaces inside quotes are part of the text. The line break that ends a block scalar is not."""
        return node.value.strip("\n") if isinstance(node.value, str) else ""


def _is_valid_every(item: Node) -> bool:
    """`lacks` and `key` always apply to every file, so `false` would be untrue there."""
    value = read_typed(item.get("every")).current
    return value is True or (value is False and bool(_IN_ONE_FILE & item.entries.keys()))


def _invalid(message: str, span: Span) -> Problem:
    return Problem(INVALID.name, message, span)
