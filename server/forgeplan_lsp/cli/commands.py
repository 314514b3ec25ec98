"""Runs a command: loads the workspace, calls the operation and prints the result."""

import gc
import time
from argparse import Namespace
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, cast

from forgeplan_lsp.engine.pausable import Job, Result, finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.config_schema import build_json_schema
from forgeplan_lsp.operations.operation import Operation, Read, Writer
from forgeplan_lsp.operations.parameters import Parameters
from forgeplan_lsp.operations.terminal import Terminal, note, print_json, show_progress
from forgeplan_lsp.store.disk.head_start import HeadStart
from forgeplan_lsp.store.disk.lock import WAITING
from forgeplan_lsp.store.disk.project import Project


class _TerminalWriter(Writer):
    """A command has nothing else to do while it waits, so it needs no event loop."""

    async def wait_for(self, work: Callable[[], Result]) -> Result:
        return work()

    async def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def report_waiting(self) -> None:
        note(WAITING)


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


def _load(operation: Operation, params: Parameters, arguments: Namespace) -> Project:
    root = operation.root(arguments.workspace)
    project = Project(root, arguments.as_of or datetime.now(UTC), arguments.preset)
    with show_progress("Reading") as advance:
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
    head_start = finish(HeadStart.prepare(project, finish(project.listed())))
    name = getattr(params, "id", "")
    head_start.covers(lambda: project.workspace.graph.resolve(name))
    try:
        return head_start.covers(lambda: finish(operation.answer(project.snapshot(), params)))
    except Refusal:
        return False  # the error's advice may mention any artifact


def _perform(operation: Operation, project: Project, params: Parameters) -> Any:
    if isinstance(operation, Read):
        return _finish_with_progress(operation.answer(project.snapshot(), params))
    from forgeplan_lsp.features.consequences import foresee_consequences  # only an edit needs it

    return finish(operation.run(_TerminalWriter(project, foresee_consequences), params).__await__())


def _finish_with_progress(job: Job[Result]) -> Result:
    with show_progress("Checking") as advance:
        while advance:
            advance(0, 0)
            try:
                next(job)
            except StopIteration as done:
                return cast(Result, done.value)
    return finish(job)
