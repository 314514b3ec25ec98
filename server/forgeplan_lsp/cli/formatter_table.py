"""Finds an operation's formatter. Only that module is imported."""

from importlib import import_module

from forgeplan_lsp.operations.formatter import Formatter, Formatters
from forgeplan_lsp.operations.operation import Operation

# Each module that declares FORMATTERS, with the operations whose results it prints.
_MODULES = {
    "operations.edit_output": (
        "new",
        "link",
        "unlink",
        "rename",
        "activate",
        "supersede",
        "deprecate",
        "renew",
    ),
}


def formatter_of(operation: Operation) -> Formatter:
    if operation.output:
        return operation.output
    module = next(module for module, names in _MODULES.items() if operation.name in names)
    formatters: Formatters = import_module(f"forgeplan_lsp.{module}").FORMATTERS
    return formatters[operation.result]
