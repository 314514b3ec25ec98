"""Adds to each result with a score what that score ignores: unreadable files and misplaced settings."""

from typing import Any

from forgeplan_lsp.engine.silencing import read_levels
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.config_names import find_key_problems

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


def add_score_warnings(result: Any, workspace: Workspace) -> Any:
    added = list_score_warnings(workspace)
    if not added:
        return result
    warnings = [*result.get("warnings", ()), *added]
    return result | {"warnings": warnings, "unreadable_files": list_unreadable_files(workspace)}
