"""Reads single values of config.yaml from their text. A reader raises ValueError with the user's message."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Literal

from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.rules.conditions import FIELDS, OPS_BY_TYPE, THRESHOLDS, FieldTest, parse_expression
from forgeplan_lsp.engine.vocabulary import describe_unknown_name, normalize_word, suggest_name

# The spellings that pydantic accepts for the other true-or-false settings.
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "t", "y", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "f", "n", "0"), False)


class ReadBy:
    """An annotation that names a field's reader. `written_as` is the field's type in the JSON Schema."""

    def __init__(self, read: Callable[[Any], Any], written_as: Any) -> None:
        self.read, self.written_as = read, written_as

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import PlainValidator

        validator = PlainValidator(self.read, json_schema_input_type=self.written_as)
        return validator.__get_pydantic_core_schema__(source, handler)


class ThenReadBy:
    """An annotation that names a further reader, which also receives the section's earlier fields."""

    def __init__(self, read: Callable[[Any, Mapping[str, Any]], Any]) -> None:
        self.read = read

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import AfterValidator

        validator = AfterValidator(lambda value, info: self.read(value, info.data))
        return validator.__get_pydantic_core_schema__(source, handler)


class ItemError(ValueError):
    """An error in one item of a list. The diagnostic marks that item instead of the whole list."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


class UnknownNameError(ValueError):
    """A misspelled name. The diagnostic offers the suggestion as a quick fix."""

    def __init__(self, what: str, written: str, names: Collection[str], context: str = "") -> None:
        super().__init__(context + describe_unknown_name(what, written, names))
        self.suggestion = suggest_name(written, names)


def _each(items: list[Any], read: Callable[[Any], Any]) -> tuple[Any, ...]:
    values = []
    for index, item in enumerate(items):
        try:
            values.append(read(item))
        except ValueError as error:
            raise ItemError(str(error), index) from error
    return tuple(values)


def choice(what: str, names: Collection[str], synonyms: Mapping[str, str] | None = None) -> ReadBy:
    spellings = {normalize_word(name): name for name in names} | dict(synonyms or {})

    def choose(written: Any) -> str:
        if not isinstance(written, str):
            raise ValueError(f"Expected one {what}: {', '.join(names)}.")
        if normalize_word(written) not in spellings:
            raise UnknownNameError(what, written, names)
        return spellings[normalize_word(written)]

    allowed = dict.fromkeys([*names, *(name.lower() for name in names), *(synonyms or ())])
    return ReadBy(choose, Literal[tuple(allowed)])


def choices(what: str, names: Collection[str]) -> ReadBy:
    choose = choice(what, names).read
    one: Any = Literal[tuple(names)]

    def choose_all(written: Any) -> tuple[str, ...]:
        return _each(written, choose) if written and isinstance(written, list) else (choose(written),)

    return ReadBy(choose_all, one | list[one])


def _name(written: Any) -> str:
    if not isinstance(written, str) or not written.strip():
        raise ValueError("Expected a name, or a list of names.")
    return written.strip()


def read_names(written: Any) -> tuple[str, ...]:
    return _each(written, _name) if written and isinstance(written, list) else (_name(written),)


def read_report_paths(written: Any) -> tuple[str, ...]:
    paths = written if isinstance(written, list) else [written]
    if not all(isinstance(path, str) and path.strip() for path in paths):
        raise ValueError("Expected a path or glob, or a list of them.")
    return tuple(path.strip() for path in paths)


def _checked(field: str, number: float) -> float:
    if not math.isfinite(number):
        raise ValueError("Expected a finite number.")
    if number < 0 and field != "days_until_expiry":
        raise ValueError(f"{field} cannot be negative.")
    return int(number) if number.is_integer() and field not in ("r_eff", "overall") else number


def expression(field: str) -> ReadBy:
    return ReadBy(partial(read_expression, field), str | float)


def read_expression(field: str, written: Any) -> tuple[FieldTest, ...]:
    parsed = parse_expression(written if isinstance(written, str) else "")
    return tuple(FieldTest(field, op, _checked(field, number)) for op, number in parsed)


def read_op(op: str | None, comparison: Mapping[str, Any]) -> str | None:
    field = comparison.get("field")
    if field and op not in (suitable := OPS_BY_TYPE[FIELDS[field].type]):
        raise ValueError(f"{op} does not apply to {field}. Use {', '.join(suitable)}.")
    return op


def read_value(written: Any, comparison: Mapping[str, Any]) -> Any:
    field, op = comparison.get("field"), comparison.get("op")
    if not field or not op:
        return written
    if op not in ("in", "not_in"):
        return _operand(field, written)
    if not isinstance(written, list) or not written:
        raise ValueError(f"{op} needs a list of values, such as [a, b].")
    return _each(written, partial(_operand, field))


def _operand(field: str, written: Any) -> Any:
    if not isinstance(written, str):
        raise ValueError("Expected a single value. To compare with a list, use the op in or not_in.")
    if FIELDS[field].type == "boolean":
        if written.lower() not in _BOOLEANS:
            raise ValueError(f"{field} must be true or false, not {quote(written)}.")
        return _BOOLEANS[written.lower()]
    if FIELDS[field].type != "number":
        return written.strip()
    if normalize_word(written) in THRESHOLDS:
        return normalize_word(written)
    try:
        number = float(written)
    except ValueError:
        context = f"{field} must be a number or a threshold. "
        raise UnknownNameError("threshold", written, THRESHOLDS, context) from None
    return _checked(field, number)
