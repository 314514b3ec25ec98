"""The merge gate. This is the only code that decides whether a workspace or a branch passes.

To add a rule, write a function in `rules/` that returns findings, and call it in `_findings`.
A finding blocks a merge if it has an objection and no waiver.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.severities import Severity
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.registry import grade_problems
from forgeplan_lsp.features.gate.baseline import Baseline
from forgeplan_lsp.features.gate.check_run import CheckRun
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.compare.old_problems import OldProblems
from forgeplan_lsp.features.gate.entries import Entry, diagnose
from forgeplan_lsp.features.gate.findings import Finding
from forgeplan_lsp.features.gate.rules.id_collisions import find_id_collisions
from forgeplan_lsp.features.gate.rules.silencings import apply_base_rules, find_silencings_added


@dataclass(frozen=True)
class GateOptions:
    enforce: bool = True  # False is `lint` without `--gate`: findings are reported, but are not errors
    fail_on: Literal["error", "warning"] = "error"
    selects: Callable[[Entry], bool] = lambda _entry: True
    diagnoses: bool = True  # False reports only what the gate's rules find


class GateResult(NamedTuple):
    """What the command line, the MCP tools and the editor each present in their own way."""

    entries: list[Entry]
    passes: bool | None  # None if tests that have not run decide
    is_complete: bool = True  # False if those tests can add an entry


def run_gate(
    baseline: Baseline | None, snapshot: Workspace, checks: CheckRun, options: GateOptions
) -> Job[GateResult]:
    """Judges what is new since the baseline. Without a baseline, judges every diagnostic."""
    if baseline:
        entries = yield from _new_entries(baseline, snapshot, checks, options)
    else:
        entries = yield from diagnose(snapshot, snapshot.files.values())
    entries = [entry for entry in entries if options.selects(entry)]
    if options.enforce and snapshot.config_error:
        entries = _with_config_error(snapshot, entries)
    fails = any(entry.problem.severity in ("error", options.fail_on) for entry in entries)
    return GateResult(entries, passes=not fails)


def _new_entries(
    baseline: Baseline, snapshot: Workspace, checks: CheckRun, options: GateOptions
) -> Job[list[Entry]]:
    as_written = Comparison(_comparable_base(baseline.base, snapshot), snapshot)
    judged = Comparison(as_written.before, apply_base_rules(as_written)) if options.enforce else as_written
    findings = yield from _findings(baseline, as_written, judged, checks)
    reported = [entry for finding in findings for entry in _unless_silenced(judged.after, finding, options)]
    if not options.diagnoses:
        return reported
    diagnostics = yield from _new_diagnostics(baseline.base, judged, options)
    return _without_repeats(diagnostics, reported, judged.after, options) + reported


def _comparable_base(base: Workspace, snapshot: Workspace) -> Workspace:
    """An invalid config gives no verdicts, so a branch that fixes it could hide anything."""
    if not base.config_error or snapshot.config_error:
        return base
    repaired = base.fork()
    repaired.put(CONFIG_PATH, snapshot.files.get(CONFIG_PATH))
    return repaired


def _findings(
    baseline: Baseline, as_written: Comparison, judged: Comparison, checks: CheckRun
) -> Job[list[Finding]]:
    from forgeplan_lsp.features.gate.rules.trust import TrustRules  # a plain `lint` does not need it

    collisions = list(find_id_collisions(judged, baseline.merge_base.ref, baseline.tip or judged.before))
    if as_written.after.config_error:
        return collisions
    trust_findings = yield from TrustRules(judged, baseline.waivers, baseline.commit_order, checks).findings()
    return [*find_silencings_added(as_written), *collisions, *trust_findings]


def _unless_silenced(workspace: Workspace, finding: Finding, options: GateOptions) -> list[Entry]:
    usual = next(
        (policy.severity for policy in workspace.config.policies if policy.name == finding.code), None
    )
    message = f"{finding.message} {finding.advice}" if options.enforce or finding.waiver else finding.message
    problem = Problem(finding.code, message.strip(), finding.span, severity=None if usual == "off" else usual)
    kept = grade_problems(workspace, finding.file, [problem])
    if options.enforce or finding.waiver:
        kept = [graded_problem._replace(severity=_severity(finding)) for graded_problem in kept]
    return [Entry(finding.file, graded_problem, finding) for graded_problem in kept]


def _severity(finding: Finding) -> Severity:
    if finding.blocks:
        return "error"
    return "warning" if finding.warning and not finding.waiver else "information"


def _new_diagnostics(base: Workspace, comparison: Comparison, options: GateOptions) -> Job[list[Entry]]:
    after, earlier_of = comparison.after, comparison.sides.earlier_of
    diagnosed = yield from diagnose(after, after.files.values())
    current = list(filter(options.selects, diagnosed))
    # Only an artifact's earlier version can have its diagnostics, so skip the base's other artifacts.
    needed = {earlier_of.get(entry.file) for entry in current if isinstance(entry.file, Artifact)}
    base_files = [file for file in base.files.values() if file in needed or not isinstance(file, Artifact)]
    old = OldProblems(comparison, base.config)
    for entry in (yield from diagnose(base, base_files)):
        old.add(entry.file, entry.problem)
    return [entry for entry in current if not old.match(entry.file, entry.problem)]


def _without_repeats(
    diagnostics: list[Entry], reported: list[Entry], workspace: Workspace, options: GateOptions
) -> list[Entry]:
    """Drops the diagnostics that say the same as a finding."""
    covered = {(entry.file, entry.problem.code) for entry in reported}
    if options.enforce:
        # A score change already shows the new verdict, and a pack's verdict only repeats its result.
        moved = {entry.file for entry in reported if entry.finding and entry.finding.score_change}
        packs = {artifact for artifact in workspace.artifacts() if artifact.is_evidence}
        covered |= {(file, rule.name) for file in moved | packs for rule in workspace.config.rules}
    return [entry for entry in diagnostics if (entry.file, entry.problem.code) not in covered]


def _with_config_error(snapshot: Workspace, entries: list[Entry]) -> list[Entry]:
    """No score can be checked, so this blocks even if the error is old, silenced or not selected."""
    if any(entry.file.path == CONFIG_PATH and entry.problem.severity == "error" for entry in entries):
        return entries
    config = snapshot.files[CONFIG_PATH]
    return [Entry(config, config.problems[0]._replace(severity="error")), *entries]
