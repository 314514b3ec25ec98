"""Accepts enum values from a newer protocol. lsprotocol would reject the whole message."""

from collections.abc import Sequence
from enum import Enum, EnumType
from types import NoneType
from typing import Any, get_args, get_origin


def ignore_unknown_members(converter: Any) -> None:
    """Drops unknown values from a list, and treats a single unknown value as missing."""
    converter.register_structure_hook_func(_is_enum_list, _known_members)
    converter.register_structure_hook_func(_is_optional_enum, _member)


def _is_enum_list(annotation: Any) -> bool:
    return get_origin(annotation) is Sequence and isinstance(get_args(annotation)[0], EnumType)


def _is_optional_enum(annotation: Any) -> bool:
    choices = get_args(annotation)
    return choices[1:] == (NoneType,) and isinstance(choices[0], EnumType)


def _known_members(values: list[Any], annotation: Any) -> list[Enum]:
    members = (_member(value, annotation) for value in values)
    return [member for member in members if member is not None]


def _member(value: Any, annotation: Any) -> Enum | None:
    enum: type[Enum] = get_args(annotation)[0]
    try:
        return enum(value)
    except ValueError:
        return None
