"""Reads the files of the built-in presets. A test validates them, so they are not validated at each start."""

from functools import cache
from pkgutil import get_data
from typing import Any

from forgeplan_lsp.engine.rules.conditions import FIELDS
from forgeplan_lsp.engine.rules.config_readers import read_expression, read_names, read_value
from forgeplan_lsp.engine.rules.config_schema import ConditionTree, RuleEntry, When
from forgeplan_lsp.engine.syntax.records import File


@cache
def read_preset_file(name: str) -> File:
    """Its path is relative to the engine package."""
    path = f"presets/{name}.yaml"
    return File(path, get_data("forgeplan_lsp.engine", path) or b"", ())


def find_preset_entry(written: dict[str, Any]) -> RuleEntry:
    return RuleEntry(
        name=written["name"],
        priority=int(written["priority"]),
        action=written["action"],
        message=written["message"],
        when=_when(written["when"]) if "when" in written else None,
        condition=_tree(written["condition"]) if "condition" in written else None,
    )


def _when(written: dict[str, Any]) -> When:
    values: dict[str, Any] = {
        key: read_expression(key, value) if FIELDS[key].type == "number" else read_names(value)
        for key, value in written.items()
    }
    return When(**values)


def _tree(written: dict[str, Any]) -> ConditionTree:
    if "field" in written:
        value = read_value(written["value"], written)
        return ConditionTree(field=written["field"], op=written["op"], value=value)
    groups: dict[str, Any] = {key: tuple(map(_tree, parts)) for key, parts in written.items()}
    return ConditionTree(**groups)
