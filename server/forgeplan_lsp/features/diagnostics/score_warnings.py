"""Adds to each result with a score what that score ignores: unreadable files and misplaced settings."""

from dataclasses import replace
from typing import Any

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.silencing import read_levels
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.config_names import find_key_problems
from forgeplan_lsp.operations.operation import Operation, Read, Write, Writer
from forgeplan_lsp.store.disk.snapshot import Snapshot

_MOST_LISTED = 20


def list_unreadable_files(workspace: Workspace) -> list[str]:
    return sorted(workspace.unreadable)[:_MOST_LISTED]


def list_score_warnings(workspace: Workspace) -> list[str]:
    config = workspace.config
    warnings = [
        f"In config.yaml, {problem.message}"
        for problem in find_key_problems(config)[:_MOST_LISTED]
        if read_levels(workspace, config).get(problem.code) != "off"
    ]
    return [*warnings, workspace.unreadable_warning] if workspace.unreadable_warning else warnings


def note_unreadable(operation: Operation) -> Operation:
    """Wraps an operation so that its result has `unreadable_files` and a warning, if there are any."""
    return _noting_read(operation) if isinstance(operation, Read) else _noting_write(operation)


def _noting_read(operation: Read[Any, Any]) -> Operation:
    def run(snapshot: Snapshot, params: Any) -> Job[Any]:
        result = yield from operation.answer(snapshot, params)
        return add_score_warnings(result, snapshot.workspace)

    return replace(operation, run=run)


def _noting_write(operation: Write[Any, Any]) -> Operation:
    async def run(writer: Writer, params: Any) -> Any:
        result = await operation.run(writer, params)
        return add_score_warnings(result, writer.project.workspace)

    return replace(operation, run=run)


def add_score_warnings(result: Any, workspace: Workspace) -> Any:
    added = list_score_warnings(workspace)
    if not added:
        return result
    warnings = [*result.get("warnings", ()), *added]
    return result | {"warnings": warnings, "unreadable_files": list_unreadable_files(workspace)}
