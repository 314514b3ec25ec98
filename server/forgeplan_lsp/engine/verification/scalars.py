"""What a YAML value without quotes means. Programs differ: YAML 1.1 reads `no` as false, and 1.2 as text."""

from functools import lru_cache
from typing import NamedTuple, TypeGuard

import yaml

from forgeplan_lsp.engine.regex import regex

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_DECIMAL = regex(r"[-+]?[0-9]+")
_OTHER_BASE = regex(r"0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = regex(r"[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]+)?")
_NOT_FINITE = regex(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_TRAILING_ZERO = regex(r"[0-9]++\.[0-9]+0")
_VERSION = regex(r"([0-9]{1,9})(?:\.([0-9]{1,9}))?")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("bool", "int", "float")}
_LONGEST_NUMBER = 200  # so that it fits in a float


class Readings(NamedTuple):
    """A value as each version of YAML reads it. In other formats, both are the same."""

    current: Scalar  # YAML 1.2
    older: Scalar  # YAML 1.1

    @property
    def is_ambiguous(self) -> bool:
        return repr(self.current) != repr(self.older)


def is_number(value: object) -> TypeGuard[int | float]:
    return type(value) in (int, float)


def are_equal(one: Scalar, other: Scalar) -> bool:
    """1 equals 1.0, but not `true` or "1"."""
    return one == other and is_number(one) == is_number(other)


def has_trailing_zero(written: str) -> bool:
    """Whether a number loses a digit that matters in a version, as 3.10 does. 0.80 is a usual ratio."""
    return bool(_TRAILING_ZERO.fullmatch(written)) and not written.startswith("0.")


def read_version(written: str) -> tuple[int, ...] | None:
    found = _VERSION.fullmatch(written)
    return tuple(map(int, found.groups("0"))) if found else None


@lru_cache(maxsize=1024)
def read_plain(written: str) -> Readings:
    if len(written) > _LONGEST_NUMBER:
        return Readings(written, written)
    return Readings(_read_as_current(written), _read_as_older(written))


def _read_as_current(written: str) -> Scalar:
    if _DECIMAL.fullmatch(written):
        return int(written)
    if _OTHER_BASE.fullmatch(written):
        return int(written, 0)
    if _FLOAT.fullmatch(written):
        return float(written)
    if _NOT_FINITE.fullmatch(written):
        return float(written.replace(".", ""))
    return _WORDS.get(written, written)


def _read_as_older(written: str) -> Scalar:
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, written, (True, False))  # type: ignore[no-untyped-call]
    if tag not in _TYPED_TAGS:
        return _WORDS.get(written, written)
    try:
        value: Scalar = yaml.constructor.SafeConstructor().construct_object(yaml.ScalarNode(tag, written))
    except ValueError:  # such as `0x_`
        return written
    return value
