"""Finds an operation's formatter. Only that module is imported."""

from importlib import import_module

from forgeplan_lsp.cli.formatters.formatter import Formatter, Formatters
from forgeplan_lsp.operations.operation import Operation

# Each module that declares FORMATTERS, with the operations whose results it prints.
_MODULES = {
    "check": ("fpf_check", "fpf_check_all"),
    "rules": ("fpf_rules",),
    "phases": ("phase", "phase_advance"),
    "next_steps": ("next",),
    "edits": ("new", "link", "unlink", "rename", "activate", "supersede", "deprecate", "renew"),
    "importing": ("import",),
    "verify": ("verify",),
    "review": ("review",),
    "listing": ("list",),
    "decisions": ("decisions",),
    "drift": ("drift",),
    "history": ("history",),
    "forecast": ("forecast",),
    "report": ("report",),
    "lint": ("lint_report", "lint_fix"),
}


def formatter_of(operation: Operation) -> Formatter:
    module = next(module for module, names in _MODULES.items() if operation.name in names)
    formatters: Formatters = import_module(f"{__package__}.{module}").FORMATTERS
    return formatters[operation.result]
