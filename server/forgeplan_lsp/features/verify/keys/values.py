"""The tree that each format is read into."""

from dataclasses import dataclass

from forgeplan_lsp.engine.verification.scalars import Readings


class UnparsableError(Exception):
    """The message says why, as a clause."""


@dataclass(slots=True)
class Value:
    content: "Readings | list[Value] | dict[str, Value]"
    line: int | None = None  # of its key, if it has one. From 1
    is_repeated: bool = False  # its key appears more than once, and this is the last value
    tag: str = ""  # a YAML tag, whose meaning is up to the program that reads the file
    written: str = ""  # the text of a number, where the reader has it


def read_float(written: str) -> Value:
    return Value(Readings(float(written), float(written)), written=written)


def add_entry(entries: dict[str, Value], name: str, value: Value, line: int) -> None:
    value.line, value.is_repeated = line, name in entries
    entries[name] = value
