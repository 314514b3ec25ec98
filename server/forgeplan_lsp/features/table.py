"""Every operation. A module is imported only when it is needed, because imports dominate start-up."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.features.diagnostics.score_warnings import add_score_warnings
from forgeplan_lsp.operations.operation import FrontEnd, Operation, Read, Write, Writer
from forgeplan_lsp.store.disk.snapshot import Snapshot

# Each module that declares OPERATIONS, with the first words of its commands on the command line.
# A new command needs only a row here. If the editor offers it, also run `make generate`.
_MODULES: dict[str, tuple[str, ...]] = {
    "verdict.commands.check": ("fpf",),
    "verdict.commands.check_all": ("fpf",),
    "verdict.commands.rules": ("fpf",),
    "phase.command": ("phase",),
    "advice.commands.next_steps": ("next",),
    "verdict.commands.listing": ("list",),
    "search.command": ("search",),
    "verdict.commands.score": ("score",),
    "reasoning.command": ("reason",),
    "requirements.command": ("requirements",),
    "history.command": ("history",),
    "advice.commands.forecast": ("forecast",),
    "report.command": ("report",),
    "gate.command": (),
    "code.commands.decisions": ("decisions",),
    "code.commands.drift": ("drift",),
    "creating.commands.new": ("new",),
    "authoring.commands.link": ("link", "unlink"),
    "authoring.commands.rename": ("rename",),
    "importing.command": ("import",),
    "review.command": ("review", "activate"),
    "authoring.commands.lifecycle": ("supersede", "deprecate", "renew"),
    "verify.commands.verify": ("verify",),
    "verify.commands.record_failure": (),
    "verify.commands.reported_tests": (),
    "creating.commands.add_evidence": (),
    "lint.commands.lint": ("lint",),
    "lint.commands.summary": (),
}
COMMANDS = tuple(dict.fromkeys(word for words in _MODULES.values() for word in words))


def list_operations(front_end: FrontEnd) -> list[Operation]:
    return _list_offered(_MODULES, front_end)


def find_command(first_word: str) -> list[Operation]:
    """The operations of the command line that start with this word, and others from the same modules."""
    return _list_offered((module for module, words in _MODULES.items() if first_word in words), "cli")


def _list_offered(modules: Iterable[str], front_end: FrontEnd) -> list[Operation]:
    return [it for module in modules for it in _import_operations(module) if front_end in it.offered_by]


@cache
def _import_operations(module: str) -> list[Operation]:
    declared: Iterable[Operation] = import_module(f"{__package__}.{module}").OPERATIONS
    return [_warn_in_result(it) if it.notes_unreadable else it for it in declared]


def _warn_in_result(operation: Operation) -> Operation:
    """Wraps an operation so that its result has `unreadable_files` and a warning, if there are any."""
    return _wrap_read(operation) if isinstance(operation, Read) else _wrap_write(operation)


def _wrap_read(operation: Read[Any, Any]) -> Operation:
    def run(snapshot: Snapshot, params: Any) -> Job[Any]:
        result = yield from operation.answer(snapshot, params)
        return add_score_warnings(result, snapshot.workspace)

    return replace(operation, run=run)


def _wrap_write(operation: Write[Any, Any]) -> Operation:
    async def run(writer: Writer, params: Any) -> Any:
        result = await operation.run(writer, params)
        return add_score_warnings(result, writer.project.workspace)

    return replace(operation, run=run)
