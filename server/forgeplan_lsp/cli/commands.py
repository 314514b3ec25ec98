"""Runs a command: loads the workspace, calls the operation and prints the result."""

import gc
from argparse import Namespace
from collections.abc import Coroutine
from datetime import UTC, datetime
from typing import Any, cast

from forgeplan_lsp.cli.formatters.table import FORMATTERS
from forgeplan_lsp.cli.output import note, print_json
from forgeplan_lsp.cli.terminal import Terminal, progress
from forgeplan_lsp.disk.head_start import HeadStart
from forgeplan_lsp.disk.lock import WAITING
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.engine.pausable import Job, Result, finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.config_schema import json_schema
from forgeplan_lsp.operations.operation import Operation, Read, Writer
from forgeplan_lsp.operations.parameters import Parameters


class _TerminalWriter(Writer):
    def report_waiting(self) -> None:
        note(WAITING)


def run(arguments: Namespace) -> int:
    if arguments.command == "schema":
        print_json(json_schema())
        return 0
    operation = arguments.operation
    parameters = operation.parameters
    params = parameters.read({name: getattr(arguments, name) for name in parameters.model_fields})
    result = _perform(operation, _load(operation, params, arguments), params)
    formatter = FORMATTERS[operation.result]
    if arguments.as_json:
        formatter.json(result)
    else:
        formatter.text(Terminal(), result)
    return formatter.exit_status(result)


def _load(operation: Operation, params: Parameters, arguments: Namespace) -> Project:
    root = operation.root(arguments.workspace)
    project = Project(root, arguments.as_of or datetime.now(UTC), arguments.preset)
    gc.disable()  # reading creates no garbage
    with progress("Reading") as advance:
        if not _has_read_enough(operation, project, params):
            finish(project.sync(advance))
    gc.freeze()
    gc.enable()
    fpf = project.workspace.config.fpf
    if arguments.preset and fpf.rules and not fpf.extend:
        note("--preset has no effect: the rules in config.yaml replace the built-in ones.")
    return project


def _has_read_enough(operation: Operation, project: Project, params: Parameters) -> bool:
    if not (isinstance(operation, Read) and operation.is_local):
        return False
    head_start = finish(HeadStart.prepare(project))
    if head_start is None:
        return False
    name = getattr(params, "id", "")
    head_start.covers(lambda: project.workspace.graph.resolve(name))
    try:
        return head_start.covers(lambda: finish(operation.answer(project.snapshot(), params)))
    except Refusal:
        return False  # the error's advice may mention any artifact


def _perform(operation: Operation, project: Project, params: Parameters) -> Any:
    if isinstance(operation, Read):
        return _finish_with_progress(operation.answer(project.snapshot(), params))
    return _awaited(operation.run(_TerminalWriter(project), params))


def _finish_with_progress(job: Job[Result]) -> Result:
    with progress("Checking") as advance:
        while advance:
            advance(0, 0)
            try:
                next(job)
            except StopIteration as done:
                return cast(Result, done.value)
    return finish(job)


def _awaited(write: Coroutine[Any, Any, Result]) -> Result:
    import asyncio  # slow to import, and only writers need it

    return asyncio.run(write)
