"""Each command: load the workspace, call the operation, print."""

import gc
from argparse import Namespace
from collections.abc import Coroutine, Iterator
from datetime import UTC, datetime
from typing import Any

from forgeplan_lsp.cli import reports
from forgeplan_lsp.cli.output import note, print_json
from forgeplan_lsp.cli.terminal import Terminal, progress
from forgeplan_lsp.disk.head_start import HeadStart
from forgeplan_lsp.disk.locate import require_root
from forgeplan_lsp.disk.lock import WAITING
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.editor.overview import row
from forgeplan_lsp.engine.pausable import Result, finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.config_schema import json_schema
from forgeplan_lsp.engine.rules.verdict import Verdict, judge
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations import verdicts
from forgeplan_lsp.operations.operation import Operation, Read, Writer
from forgeplan_lsp.operations.parameters import require_rules

# In full, the chains of all the artifacts along one long path would grow with its square.
_LONGEST_CHAIN_IN_BULK = 32


class _TerminalWriter(Writer):
    def report_waiting(self) -> None:
        note(WAITING)


def run(arguments: Namespace) -> int:
    if arguments.command == "schema":
        print_json(json_schema())
        return 0
    project = _load(arguments)
    if arguments.command == "lint":
        from forgeplan_lsp.cli.lint import command

        return command.run(_TerminalWriter(project), arguments)
    if arguments.command == "check" and arguments.all:
        _check_all(project.workspace, arguments)
        return 0
    result = _perform(arguments.operation, project, arguments)
    if arguments.json:
        print_json(result)
    else:
        reports.BY_RESULT[arguments.operation.result](Terminal(), result)
    return 0


def _load(arguments: Namespace) -> Project:
    operation = getattr(arguments, "operation", None)
    root = operation.root(arguments.workspace) if operation else require_root(arguments.workspace)
    project = Project(root, arguments.as_of or datetime.now(UTC), arguments.preset)
    gc.disable()  # reading makes only objects that stay
    with progress("Reading") as advance:
        if not _has_read_enough(project, arguments):
            finish(project.sync(advance))
    gc.freeze()
    gc.enable()
    fpf = project.workspace.config.fpf
    if arguments.preset and fpf.rules and not fpf.extend:
        note("--preset has no effect: the rules in config.yaml replace the built-in ones.")
    return project


def _has_read_enough(project: Project, arguments: Namespace) -> bool:
    operation = getattr(arguments, "operation", None)
    if not (isinstance(operation, Read) and operation.is_local) or getattr(arguments, "all", False):
        return False
    head_start = finish(HeadStart.prepare(project))
    if head_start is None:
        return False
    name = getattr(arguments, "id", "")
    head_start.covers(lambda: project.workspace.graph.resolve(name))
    try:
        return head_start.covers(lambda: _perform(operation, project, arguments))
    except Refusal:
        return False  # its advice may name any artifact


def _perform(operation: Operation, project: Project, arguments: Namespace) -> Any:
    parameters = operation.parameters
    wanted = parameters.read({name: getattr(arguments, name) for name in parameters.model_fields})
    if isinstance(operation, Read):
        return finish(operation.answer(project, wanted))
    return _awaited(operation.run(_TerminalWriter(project), wanted))


def _awaited(write: Coroutine[Any, Any, Result]) -> Result:
    import asyncio  # slow to import, and only writers need it

    return asyncio.run(write)


def _check_all(workspace: Workspace, arguments: Namespace) -> None:
    require_rules(workspace)
    if arguments.json:
        chosen = _chosen(workspace, arguments)
        print_json([verdicts.check(workspace, it.artifact, _LONGEST_CHAIN_IN_BULK) for it in chosen])
        return
    found = [(row(workspace, it.artifact, ""), it.winner) for it in _chosen(workspace, arguments)]
    shown = [(entry, winner) for entry, winner in found if arguments.status or not entry["retired"]]
    out = Terminal()
    reports.overview(out, shown, retired=len(found) - len(shown))
    reports.unreadable(out, sorted(workspace.unreadable))


def _chosen(workspace: Workspace, arguments: Namespace) -> Iterator[Verdict]:
    artifacts = workspace.artifacts()
    with progress("Checking") as advance:
        for done, artifact in enumerate(artifacts):
            if advance:
                advance(done, len(artifacts))
            if arguments.status in (None, artifact.status) and arguments.kind in (None, artifact.kind):
                verdict = judge(workspace, artifact)
                if arguments.action in (None, verdict.bucket):
                    yield verdict
