"""Each command: load the workspace, call the operation, print."""

import gc
import json
from argparse import Namespace
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from forgeplan_lsp.cli import lint_formats, reports
from forgeplan_lsp.cli.terminal import Terminal, note, progress
from forgeplan_lsp.editor.overview import row
from forgeplan_lsp.engine.config_schema import json_schema
from forgeplan_lsp.engine.jobs import finish
from forgeplan_lsp.engine.text import plural
from forgeplan_lsp.engine.verdict import judge
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations import lint, next_steps, phases, since, verdicts
from forgeplan_lsp.operations.parameters import AdvanceParameters, Json, RulesParameters, find, require_rules
from forgeplan_lsp.store.git import workspace_at
from forgeplan_lsp.store.locate import require_root
from forgeplan_lsp.store.project import Project

# In full, the chains of all the artifacts along one long path would grow with its square.
_LONGEST_CHAIN_IN_BULK = 32


def run(arguments: Namespace) -> int:
    if arguments.command == "schema":
        _print_json(json_schema())
        return 0
    project = _load(arguments)
    if arguments.command == "lint":
        return _lint(project, arguments)
    if arguments.command == "check" and arguments.all:
        _check_all(project.workspace, arguments)
        return 0
    result, report = _operate(project, arguments)
    if arguments.json:
        _print_json(result)
    else:
        report(Terminal(), result)
    return 0


def _load(arguments: Namespace) -> Project:
    project = Project(
        require_root(arguments.workspace), arguments.as_of or datetime.now(UTC), arguments.preset
    )
    gc.disable()  # reading makes only objects that stay
    with progress("Reading") as advance:
        finish(project.sync(advance))
    gc.freeze()
    gc.enable()
    fpf = project.workspace.config.fpf
    if arguments.preset and fpf.rules and not fpf.extend:
        note("--preset has no effect: the rules in config.yaml replace the built-in ones.")
    return project


def _operate(project: Project, arguments: Namespace) -> tuple[Json, Callable[[Terminal, Json], None]]:
    workspace = project.workspace
    if arguments.command == "rules":
        filters = {key: getattr(arguments, key) for key in ("action", "name", "source", "summary")}
        return verdicts.rules(workspace, RulesParameters.read(filters)), reports.rules
    if arguments.command == "advance":
        wanted = AdvanceParameters.read({key: getattr(arguments, key) for key in ("id", "to", "reason")})
        return phases.prepare_advance(project, wanted)(None), reports.phase
    if arguments.id is None:
        return finish(next_steps.for_workspace(workspace)), reports.changes
    artifact = find(workspace, arguments.id)
    if arguments.command == "check":
        return verdicts.check(workspace, artifact), reports.check
    if arguments.command == "show":
        return phases.phase(workspace, artifact), reports.phase
    return next_steps.for_artifact(workspace, artifact), reports.steps


def _check_all(workspace: Workspace, arguments: Namespace) -> None:
    require_rules(workspace)
    artifacts = [
        artifact
        for artifact in workspace.artifacts()
        if arguments.status in (None, artifact.status) and arguments.kind in (None, artifact.kind)
    ]
    results, retired = [], 0
    with progress("Checking") as advance:
        for done, artifact in enumerate(artifacts):
            if advance:
                advance(done, len(artifacts))
            verdict = judge(workspace, artifact)
            if arguments.action not in (None, verdict.bucket):
                continue
            if arguments.json:
                results.append(verdicts.check(workspace, artifact, _LONGEST_CHAIN_IN_BULK))
            elif artifact.retired and not arguments.status:
                retired += 1
            else:
                rule = verdict.winner.name if verdict.winner and not artifact.retired else None
                results.append(row(workspace, artifact, "") | {"rule": rule})
    if arguments.json:
        _print_json(results)
    else:
        out = Terminal()
        reports.review(out, results, retired)
        reports.unreadable(out, sorted(workspace.unreadable))


def _lint(project: Project, arguments: Namespace) -> int:
    # A bad ref is refused before anything is fixed.
    before = None if arguments.since is None else workspace_at(project, arguments.since)
    if arguments.fix:
        fixed, refusals = lint.fix(project)
        for refusal in refusals:
            note(f"Not fixed: {refusal}")
    with progress("Linting") as advance:
        entries = lint.entries(project.workspace, advance)
        if before:
            entries = since.new_entries(before, project.workspace, entries)
    style = "json" if arguments.json else arguments.format
    lint_formats.write(style, entries, project.root)
    if arguments.fix and style == "text":
        Terminal().line(f"Fixed {plural(len(fixed), 'file')}.")
    failing = ("error", arguments.fail_on)
    return int(any(entry.problem.severity in failing for entry in entries))


def _print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))
