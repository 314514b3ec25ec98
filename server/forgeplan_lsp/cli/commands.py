"""Runs a command: loads the workspace, calls the operation and prints the result."""

import gc
from argparse import Namespace
from datetime import UTC, datetime
from typing import Any, cast

from forgeplan_lsp.cli.reader import Reader, TerminalWriter
from forgeplan_lsp.engine.pausable import Job, Result, finish
from forgeplan_lsp.engine.rules.config_schema import build_json_schema
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import Parameters
from forgeplan_lsp.operations.terminal import Terminal, note, print_json, show_progress
from forgeplan_lsp.store.disk.project import Project


def run(arguments: Namespace) -> int:
    if arguments.command == "schema":
        print_json(build_json_schema())
        return 0
    operation: Operation = arguments.operation
    given = {name: getattr(arguments, name) for name in operation.parameters.declared()}
    params = operation.parameters(**{name: value for name, value in given.items() if value is not None})
    result = _perform(operation, _load(operation, params, arguments), params)
    if arguments.as_json:
        operation.output.json(result)
    else:
        operation.output.text(Terminal(), result)
    return operation.output.exit_status(result)


def _perform(operation: Operation, reader: Reader, params: Parameters) -> Any:
    if isinstance(operation, Read):
        return _finish_with_progress(operation.answer(reader.project.snapshot(), params))
    from forgeplan_lsp.features.consequences import foresee_consequences  # only an edit needs it

    return finish(operation.run(TerminalWriter(reader, foresee_consequences), params).__await__())


def _load(operation: Operation, params: Parameters, arguments: Namespace) -> Reader:
    root = operation.root(arguments.workspace)
    project = Project(root, arguments.as_of or datetime.now(UTC), arguments.preset)
    reader = Reader(project, operation, params)
    with show_progress("Reading") as advance:
        reader.read_needed(advance)
    gc.freeze()
    gc.enable()
    fpf = project.workspace.config.fpf
    if arguments.preset and fpf.rules and not fpf.extend:
        note("--preset has no effect: the rules in config.yaml replace the built-in ones.")
    return reader


def _finish_with_progress(job: Job[Result]) -> Result:
    with show_progress("Checking") as advance:
        while advance:
            advance(0, 0)
            try:
                next(job)
            except StopIteration as done:
                return cast(Result, done.value)
    return finish(job)
