"""What a `key` check says about a value in a JSON, YAML or TOML file."""

import json
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite

from forgeplan_lsp.engine.formatting import clip, printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.syntax.yaml_tree import Node, quote_single
from forgeplan_lsp.engine.verification.scalars import (
    Readings,
    Scalar,
    are_equal,
    has_trailing_zero,
    is_number,
    read_plain,
    read_version,
)

CONDITIONS = ("equals", "at_least", "at_most", "absent")
_COMPARISONS = {"equals": operator.eq, "at_least": operator.ge, "at_most": operator.le}
# Excludes what other path languages give a meaning, because `absent` would pass on such a name.
_NAME_BETWEEN_DOTS = regex(r"(?!\s|\$$)[^.*\[\]\"'\\]+(?<!\s)")


@dataclass(frozen=True)
class Expected:
    source: str  # as YAML, in one spelling for each value
    readings: Readings = field(compare=False)


@dataclass(frozen=True)
class KeyClaim:
    path: tuple[str, ...]
    equals: Expected | None = None
    at_least: int | float | None = None
    at_most: int | float | None = None
    absent: bool = False
    is_top_level: bool = False  # `absent` on a list of one name, which cannot mean a deeper key
    zero_ended: tuple[tuple[str, str], ...] = ()  # each bound that is written like 3.10, with its text

    @property
    def is_dotted(self) -> bool:
        return not self.is_top_level and all(map(_NAME_BETWEEN_DOTS.fullmatch, self.path))

    @property
    def label(self) -> str:
        written = self.written["key"]
        return printable(written if isinstance(written, str) else json.dumps(written, ensure_ascii=False))

    @property
    def operands(self) -> dict[str, str]:
        """The value of `equals`, or of each bound, as YAML."""
        if self.equals:
            return {"equals": self.equals.source}
        bounds = {"at_least": self.at_least, "at_most": self.at_most}
        return {name: str(it) for name, it in bounds.items() if it is not None} | dict(self.zero_ended)

    @property
    def written(self) -> dict[str, Scalar | list[str]]:
        entries: dict[str, Scalar | list[str]] = {
            "key": ".".join(self.path) if self.is_dotted else list(self.path)
        }
        if self.equals:
            return entries | {"equals": self.equals.readings.current}
        others = {"at_least": self.at_least, "at_most": self.at_most, "absent": self.absent or None}
        return entries | {key: value for key, value in others.items() if value is not None}

    @property
    def condition(self) -> str:
        """What follows "is", such as "at least 2"."""
        if self.equals:
            return printable(clip(self.equals.source))
        return (
            " and ".join(f"{name.replace('_', ' ')} {it}" for name, it in self.operands.items()) or "absent"
        )

    def accepts_as_version(self, written: str) -> bool | None:
        """The answer if the numbers are versions. None unless one of them has a trailing zero."""
        if self.absent or not any(map(has_trailing_zero, (written, *self.operands.values()))):
            return None
        version, answers = read_version(written), []
        for name, operand in self.operands.items():
            if version is None or (other := read_version(operand)) is None:
                return None
            answers.append(_COMPARISONS[name](version, other))
        return all(answers)

    def accepts(self, value: Readings) -> set[bool]:
        """The answers under both versions of YAML."""
        if self.equals:
            return set(map(are_equal, value, self.equals.readings))
        return set(map(self._is_in_range, value))

    def implies(self, other: "KeyClaim") -> bool:
        if self.absent or other.absent:
            return self.absent and other.absent and other.path[: len(self.path)] == self.path
        if self.path != other.path:
            return False
        if self.equals:
            return other.accepts(self.equals.readings) == {True}
        ends = (
            float("-inf") if self.at_least is None else self.at_least,
            float("inf") if self.at_most is None else self.at_most,
        )
        return all(other.accepts(Readings(end, end)) == {True} for end in ends)

    def _is_in_range(self, value: Scalar) -> bool:
        return (
            is_number(value)
            and not self.absent
            and (self.at_least is None or value >= self.at_least)
            and (self.at_most is None or value <= self.at_most)
        )


def format_key(path: tuple[str, ...]) -> str:
    return KeyClaim(path).label


def read_typed(node: Node) -> Readings:
    text = node.value if isinstance(node.value, str) else ""
    return Readings(text, text) if node.quoted else read_plain(text)


def read_key_claim(item: Node) -> KeyClaim:
    """For an item in which `find_key_mistakes` finds none."""
    key = item.get("key")
    bounds = ((name, item.get(name).scalar) for name in ("at_least", "at_most"))
    return KeyClaim(
        tuple(str(name.value) for name in key.items) or tuple(key.scalar.split(".")),
        _read_expected(item.entries["equals"]) if "equals" in item.entries else None,
        _read_number(item.get("at_least")),
        _read_number(item.get("at_most")),
        "absent" in item.entries,
        is_top_level="absent" in item.entries and len(key.items) == 1,
        zero_ended=tuple((name, text) for name, text in bounds if has_trailing_zero(text)),
    )


def find_key_mistakes(item: Node) -> Iterator[tuple[str, Span]]:
    key = item.get("key")
    if not all(isinstance(name.value, str) for name in key.items or [key]):
        yield "`key` takes names with dots between them, or a list of names.", key.place
    elif not key.items and not all(map(_NAME_BETWEEN_DOTS.fullmatch, key.scalar.split("."))):
        message = (
            "Write a key as `jobs.test.steps.0`, with no wildcards. "
            "If a name has a dot or another symbol, use a list: `[exports, './*']`."
        )
        yield message, key.place
    given = [name for name in item.entries if name in CONDITIONS]
    if not given:
        yield "`key` needs `equals`, `at_least`, `at_most` or `absent: true`.", key.key or key.span
    elif given[1:] and set(given) != {"at_least", "at_most"}:
        other = next(name for name in given[1:] if {name, given[0]} != {"at_least", "at_most"})
        yield f"A check has either `{given[0]}` or `{other}`. Remove one.", item.entries[other].place
    for name in given:
        if mistake := _find_value_mistake(name, item.entries[name]):
            yield mistake, item.entries[name].place
    least, most = _read_number(item.get("at_least")), _read_number(item.get("at_most"))
    if least is not None and most is not None and least > most:
        yield "`at_most` is less than `at_least`, so no value passes. Swap them.", item.get("at_most").place


def _find_value_mistake(name: str, node: Node) -> str | None:
    value = read_typed(node).current
    if name == "absent":
        return None if value is True else "`absent` can only be `true`. To require a value, use `equals`."
    if name != "equals":
        return f"`{name}` takes a number, such as `2` or `0.8`." if _read_number(node) is None else None
    if isinstance(node.value, list | dict):
        return "`equals` takes one value. Write a check for each, with a key such as `lib.0`."
    if node.span.start == node.span.end:
        return "`equals` is empty. Give it a value, such as `true`, `null` or `''`."
    if isinstance(value, float) and not isfinite(value):
        return "`equals` cannot be infinity or NaN. Put text in single quotes."
    return None


def _read_number(node: Node) -> int | float | None:
    value = read_typed(node).current
    if not is_number(value) or not isfinite(value):
        return None
    return int(value) if value == int(value) else value


def _read_expected(node: Node) -> Expected:
    readings = read_typed(node)
    if readings.is_ambiguous:
        return Expected(node.scalar, readings)
    if isinstance(readings.current, str):
        return Expected(quote_single(readings.current), readings)
    if has_trailing_zero(node.scalar):
        return Expected(node.scalar, readings)
    number = _read_number(node)
    if isinstance(number, float) and "e" in repr(number):  # YAML 1.1 would read `1e-05` as text
        return Expected(node.scalar, readings)
    return Expected(json.dumps(readings.current if number is None else number), readings)
