"""How much a diagnostic matters, and the ways to write that."""

from typing import Literal, get_args

Severity = Literal["error", "warning", "information", "hint"]
Level = Literal[Severity, "off"]
LEVELS: tuple[Level, ...] = get_args(Level)
LEVEL_SYNONYMS = {"info": "information", "warn": "warning", "false": "off", "ignore": "off"}
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


def gravity(level: Level | None) -> int:
    """From 0 for off, up to an error."""
    return LEVELS[::-1].index(level or "off")
