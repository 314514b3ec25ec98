"""The verdict diagnostic, on an artifact's id. Its code is the name of the winning rule."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from forgeplan_lsp.engine.diagnostic_family import RuleReport
from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.rules.verdict import Verdict, find_shown_verdict
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.severities import Level
from forgeplan_lsp.engine.silencing import EVERY_VERDICT, read_levels
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.records import File, Problem, Related
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import (
    describe_lead_facts,
    describe_limit,
    describe_verdict,
    explain_limit,
    find_result_span,
    summarize_pack,
)
from forgeplan_lsp.features.diagnostics import rules
from forgeplan_lsp.features.diagnostics.registry import FAMILIES, WHILE_CLOSED, detect_problems

DEFAULT_LEVELS: dict[str, Level] = {"EXPLORE": "warning", "INVESTIGATE": "information", "EXPLOIT": "hint"}
_STEPS_SHOWN = 4


@dataclass(frozen=True)
class VerdictSettings:
    whole_workspace: bool = False
    levels: dict[str, Level] = field(default_factory=DEFAULT_LEVELS.copy)
    shown_in_hover: bool = False  # the editor puts diagnostics above the hover, as VS Code does


def diagnose_open_file(
    workspace: Workspace, file: File, settings: VerdictSettings, report: RuleReport | None = None
) -> list[Problem]:
    """Returns the file's verdict, followed by all its problems."""
    problems = detect_problems(FAMILIES, workspace, file, report)
    if isinstance(file, Artifact):
        return _diagnose_verdict(workspace, file, settings, is_open=True) + problems
    return problems


def diagnose_closed_file(workspace: Workspace, file: File, settings: VerdictSettings) -> list[Problem]:
    """Returns the problems that affect other files, plus verdicts if they are enabled for all files."""
    problems = detect_problems(WHILE_CLOSED, workspace, file)
    if isinstance(file, Artifact) and settings.whole_workspace:
        verdicts = _diagnose_verdict(workspace, file, settings, is_open=False)
        return verdicts + detect_problems([rules.POLICIES], workspace, file) + problems
    return problems


def choose_level(workspace: Workspace, verdict: Verdict, settings: VerdictSettings) -> Level:
    """Returns the diagnostic's severity. A level from the workspace or the file overrides the editor's."""
    artifact, rule = verdict.artifact, verdict.winner
    if rule is None:
        return "off"
    overrides = read_levels(workspace, artifact)
    if override := overrides.get(rule.name.lower()) or overrides.get(EVERY_VERDICT):
        return override
    level = settings.levels[rule.action]
    # A new pack's one warning says what to fill in.
    is_unfilled = artifact.is_evidence and read_evidence_fields(artifact).is_unfilled
    is_quiet = is_unfilled or not artifact.needs_evidence
    return "hint" if is_quiet and level != "off" else level


def _diagnose_verdict(
    workspace: Workspace, artifact: Artifact, settings: VerdictSettings, *, is_open: bool
) -> list[Problem]:
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None or verdict.winner is None:
        return []
    level = choose_level(workspace, verdict, settings)
    if level == "off":
        return []
    # The hover explains the score, and a long diagnostic above it would push it out of sight.
    is_brief = is_open and settings.shown_in_hover
    message = _write_message(workspace, verdict, is_brief=is_brief)
    # A closed file's verdict is not published again when this warning changes.
    if is_open and workspace.unreadable_warning:
        message += f" {workspace.unreadable_warning}"
    related = tuple(_find_related(workspace, verdict.trust)) if is_open and not is_brief else ()
    return [Problem(verdict.winner.name, message, artifact.id_span, related=related, severity=level)]


def _write_message(workspace: Workspace, verdict: Verdict, *, is_brief: bool) -> str:
    artifact = verdict.artifact
    message = f"{verdict.bucket}: {describe_verdict(workspace, verdict)}"
    if artifact.is_evidence:
        describe_result = describe_lead_facts if is_brief else summarize_pack
        return f"{describe_result(workspace, artifact)} {message}"
    if is_brief or verdict.bucket == "EXPLOIT" or verdict.trust.r_eff == 1:
        return message
    return f"{message} {explain_limit(workspace, artifact)}"


def _find_related(workspace: Workspace, trust: Trust) -> Iterator[Related]:
    """Yields the cause of the score, then the dependencies that lead to it."""
    graph, limit = workspace.graph, trust.limit
    if limit.evidence and (trust.length or limit.cause == "evidence"):
        pack = graph[limit.evidence]
        message = f"{pack.id} scores {exact(limit.score)} ({describe_limit(workspace, limit)})"
        yield Related(pack, find_result_span(workspace, pack), message)
    elif limit.cause == "no-evidence" and trust.length:
        holder = graph[limit.holder]
        yield Related(holder, holder.id_span, f"{holder.id} has no usable evidence")
    for path, relation, cost in islice(trust.steps(), _STEPS_SHOWN):
        is_listed_as_cause = path == limit.holder and limit.cause in ("result", "no-evidence")
        if not is_listed_as_cause:
            dependency = graph[path]
            penalty = f", link penalty {exact(cost)}" if cost else ""
            yield Related(dependency, dependency.id_span, f"Through {dependency.id} ({relation}{penalty})")
