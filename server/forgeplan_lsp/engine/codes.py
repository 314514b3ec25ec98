"""Diagnostic codes other than rule names and content checks. Each has an entry in docs/diagnostics.md."""

from typing import Literal, get_args

Severity = Literal["error", "warning", "information", "hint"]
Level = Literal[Severity, "off"]
LEVELS: tuple[Level, ...] = get_args(Level)
LEVEL_SYNONYMS = {"info": "information", "warn": "warning", "false": "off", "ignore": "off"}

EVERY_VERDICT = "verdict"  # in silencing, stands for all rule names

CODES: dict[str, Severity] = {
    "unreadable-file": "error",
    "invalid-frontmatter": "error",
    "title-needs-quotes": "error",
    "repeated-key": "error",
    "unknown-kind": "error",
    "unknown-status": "error",
    "unknown-depth": "error",
    "unknown-relation": "error",
    "invalid-date": "error",
    "invalid-link": "error",
    "duplicate-id": "error",
    "broken-link": "warning",
    "self-link": "warning",
    "repeated-link": "warning",
    "ambiguous-link": "warning",
    "supersedes-unretired": "warning",
    "rests-on-retired": "information",
    "dependency-cycle": "information",
    "evidence-field-form": "warning",
    "evidence-field-missing": "warning",
    "evidence-field-conflict": "warning",
    "evidence-expired": "warning",
    "evidence-expiring": "information",
    "valid-until-ignored": "hint",
    "second-frontmatter": "hint",
    "file-name": "hint",
    "unreadable-state": "error",
    "ambiguous-state": "warning",
    "invalid-config": "error",
    "no-verdict": "warning",
    "unknown-rule-value": "warning",
    "unreachable-value": "warning",
    "thresholds-out-of-order": "warning",
    "misplaced-key": "warning",
    "unknown-placeholder": "warning",
    "rules-leave-gaps": "warning",
    "rule-without-when": "information",
    "forgeplan-differs": "information",
    "rule-outranked": "information",
    "rule-change-impact": "information",
    "invalid-silencing": "warning",
    "verdict-moved": "information",
}
