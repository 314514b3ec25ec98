"""Every diagnostic that an editor would show with every file open, and the fixes that need no choice."""

from typing import NamedTuple

from forgeplan_lsp.diagnostics.family import RuleReport
from forgeplan_lsp.diagnostics.registry import open_diagnostics, safe_change
from forgeplan_lsp.editor.settings import Settings
from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.pausable import finish
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.rule_counts import take_census
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.operation import Writer
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.store.project import Progress

# Quoting a title makes a file readable, which may bring its evidence fields to light.
_FIX_ROUNDS = 5


class Entry(NamedTuple):
    file: File
    problem: Problem
    extra: Json | None = None  # further keys for the JSON format


def entries(workspace: Workspace, progress: Progress | None = None) -> list[Entry]:
    config, settings = workspace.config, Settings()
    report = RuleReport(config, finish(take_census(workspace))) if config.fpf.rules else None
    found = []
    for done, (_, file) in enumerate(sorted(workspace.files.items())):
        problems = open_diagnostics(workspace, file, settings, report)
        found += [Entry(file, problem) for problem in sorted(problems, key=lambda it: it.span.start)]
        if progress:
            progress(done, len(workspace.files))
    return found


async def fix(writer: Writer) -> tuple[list[str], list[Refusal]]:
    """The paths that were rewritten, and why others could not be."""
    workspace = writer.project.workspace
    fixed: dict[str, None] = {}
    refusals = []
    for path in sorted(workspace.files):
        try:
            for _ in range(_FIX_ROUNDS):
                change = safe_change(workspace, workspace.files[path])
                if not change or len(change.files[0].after) > limits.FILE_BYTES:
                    break
                async with writer.locked():
                    writer.write(change)
                fixed[path] = None
        except Refusal as refusal:
            refusals.append(refusal)
    return list(fixed), refusals
