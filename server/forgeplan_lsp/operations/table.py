"""Every operation. A module is imported only when it is needed, because imports dominate start-up."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module

from forgeplan_lsp.operations.operation import FrontEnd, Operation
from forgeplan_lsp.operations.unreadable import note_unreadable

# Each module that declares OPERATIONS, with the first words of its commands on the command line.
_MODULES: dict[str, tuple[str, ...]] = {
    "check": ("fpf",),
    "check_all": ("fpf",),
    "rules": ("fpf",),
    "phases": ("phase",),
    "next_steps": ("next",),
    "listing": ("list",),
    "history": ("history",),
    "forecast": ("forecast",),
    "report": ("report",),
    "gate": (),
    "decisions": ("decisions",),
    "drift": ("drift",),
    "authoring": ("new", "link", "unlink", "rename"),
    "importing": ("import",),
    "lifecycle": ("review", "activate", "supersede", "deprecate", "renew"),
    "verify": ("verify",),
    "record_failure": (),
    "reported_tests": (),
    "add_evidence": (),
    "lint": ("lint",),
    "lint_summary": (),
}
COMMANDS = tuple(dict.fromkeys(word for words in _MODULES.values() for word in words))


def list_operations(front_end: FrontEnd) -> list[Operation]:
    return _offered(_MODULES, front_end)


def find_command(first_word: str) -> list[Operation]:
    """The operations of the command line that start with this word, and others from the same modules."""
    return _offered((module for module, words in _MODULES.items() if first_word in words), "cli")


def _offered(modules: Iterable[str], front_end: FrontEnd) -> list[Operation]:
    return [it for module in modules for it in _declared_in(module) if front_end in it.offered_by]


@cache
def _declared_in(module: str) -> list[Operation]:
    declared: Iterable[Operation] = import_module(f"{__package__}.{module}").OPERATIONS
    return [note_unreadable(it) if it.notes_unreadable else it for it in declared]
