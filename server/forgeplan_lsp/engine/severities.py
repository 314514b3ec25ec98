"""Diagnostic severities and their accepted spellings."""

from typing import Literal, get_args

Severity = Literal["error", "warning", "information", "hint"]
Level = Literal[Severity, "off"]
LEVELS: tuple[Level, ...] = get_args(Level)
LEVEL_SYNONYMS = {"info": "information", "warn": "warning", "false": "off", "ignore": "off"}
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


def severity_rank(level: Level | None) -> int:
    """Rank a level, from 0 for `off` to 4 for `error`."""
    return LEVELS[::-1].index(level or "off")
