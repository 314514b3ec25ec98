"""Every diagnostic that an editor would show with every file open, and the fixes that need no choice."""

from typing import NamedTuple

from forgeplan_lsp.editor.actions import safe_edits
from forgeplan_lsp.editor.config_problems import RuleReport
from forgeplan_lsp.editor.diagnostics import graded, open_diagnostics
from forgeplan_lsp.editor.evidence_problems import field_problems
from forgeplan_lsp.editor.settings import Settings
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.census import take_census
from forgeplan_lsp.engine.files import File, Problem
from forgeplan_lsp.engine.jobs import finish
from forgeplan_lsp.engine.reading import parse_file
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import apply_edits
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.parameters import Json
from forgeplan_lsp.store.project import Progress, Project
from forgeplan_lsp.store.writes import rewrite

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


def fix(project: Project) -> tuple[list[str], list[Refusal]]:
    """The paths that were rewritten, and why others could not be."""
    fixed, refusals = [], []
    for path, file in sorted(project.workspace.files.items()):
        mended = _mended(project.workspace, file)
        if mended is not file:
            try:
                rewrite(project.root, file, mended.raw)
                fixed.append(path)
            except Refusal as refusal:
                refusals.append(refusal)
            project.refresh(path)
    return fixed, refusals


def _mended(workspace: Workspace, file: File) -> File:
    for _ in range(_FIX_ROUNDS):
        problems = list(file.problems)
        if isinstance(file, Artifact) and file.is_evidence and not file.retired:
            problems += field_problems(file)
        edits = safe_edits(graded(workspace, file, problems))
        if not edits:
            break
        changed = parse_file(file.path, apply_edits(file.raw.decode(), edits).encode())
        if file.readable and not changed.readable:
            break  # it would pass the size limit
        file = changed
    return file
