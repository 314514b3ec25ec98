"""The diagnostics of a whole workspace, each with its file."""

from collections.abc import Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.diagnostic_family import RuleReport
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.rule_counts import count_rules
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.findings import Finding, group_by_cause
from forgeplan_lsp.features.verdict.diagnostic import VerdictSettings, diagnose_open_file


class Entry(NamedTuple):
    file: File
    problem: Problem
    finding: Finding | None = None  # set if a gate rule reported it


class CauseGroup(NamedTuple):
    """Findings with one cause."""

    severity: Severity
    findings: list[Finding]


def group_entries(entries: Iterable[Entry]) -> list[CauseGroup]:
    """Groups the entries that have a finding, in the order of `group_by_cause`."""
    severities = {
        entry.finding: entry.problem.severity or "information" for entry in entries if entry.finding
    }
    return [CauseGroup(severities[findings[0]], findings) for findings in group_by_cause(severities)]


def diagnose(workspace: Workspace, files: Iterable[File]) -> Job[list[Entry]]:
    """What an editor with the default settings would show for these files, ordered by path and position."""
    config, settings = workspace.config, VerdictSettings()
    report = RuleReport(config, (yield from count_rules(workspace))) if config.fpf.rules else None
    entries = []
    for file in sorted(files, key=lambda it: it.path):
        yield
        problems = diagnose_open_file(workspace, file, settings, report)
        entries += [Entry(file, problem) for problem in sorted(problems, key=lambda it: it.span.start)]
    return entries
