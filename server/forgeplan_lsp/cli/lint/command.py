"""Runs lint: fixes, finds, selects, prints, and gives the exit status."""

import asyncio
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from forgeplan_lsp.cli.lint import annotations, markdown, sarif, text
from forgeplan_lsp.cli.lint.report import Report, as_json
from forgeplan_lsp.cli.lint.selection import Selection
from forgeplan_lsp.cli.output import note
from forgeplan_lsp.cli.terminal import Terminal, progress
from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.git.baseline import find_fork, read_baseline
from forgeplan_lsp.git.repository import repository_around
from forgeplan_lsp.operations import lint, since
from forgeplan_lsp.operations.decisions import touched_decisions
from forgeplan_lsp.operations.operation import Writer

_WRITERS = {
    "text": text.write,
    "json": as_json,
    "github": annotations.write,
    "sarif": sarif.write,
    "markdown": markdown.write,
}


def run(writer: Writer, arguments: Namespace) -> int:
    project, style = writer.project, "json" if arguments.json else arguments.format
    # Bad arguments are refused before anything is fixed.
    baseline = (
        None if arguments.since is None else read_baseline(project, find_fork(project, arguments.since))
    )
    selection = Selection(project, arguments, baseline.base if baseline else None)
    if arguments.fix:
        fixed, refusals = asyncio.run(lint.fix(writer, selection.covers))
        for refusal in refusals:
            note(f"Not fixed: {refusal}")
    with progress("Linting") as advance:
        if baseline:
            entries = since.new_entries(baseline, project.workspace, gated=arguments.gate, progress=advance)
        else:
            entries = lint.entries(project.workspace, advance)
    entries = selection.chosen(entries)
    fails = any(entry.problem.severity in ("error", arguments.fail_on) for entry in entries)
    shown = selection.shown(entries, with_hints=style in ("json", "sarif") or arguments.statistics)
    folder = _folder(project.root, from_top=style in ("github", "sarif", "markdown"))
    report = Report(project.workspace, folder, shown, len(entries) - len(shown), arguments.since, fails)
    if baseline and style == "markdown":
        report.touched = touched_decisions(project, baseline.fork.base)
    if arguments.statistics:
        text.statistics(report, as_json=style == "json")
    else:
        _WRITERS[style](report)
    if report.caveat and style not in ("text", "markdown"):  # those two include it
        note(f"warning: {report.caveat}")
    if arguments.fix and style == "text":
        Terminal().line(f"Fixed {plural(len(fixed), 'file')}.")
    return int(fails)


def _folder(root: Path, *, from_top: bool) -> Path:
    """How the workspace is named in the output. A code host wants that from the repository's top."""
    if from_top:
        place = root.parent.resolve() / root.name
        with suppress(Refusal, ValueError), repository_around(root) as repository:
            return place.relative_to(repository.top)
    return root.relative_to(Path.cwd() if root.is_relative_to(Path.cwd()) else root.parent)
