"""The verdict diagnostic, whose code is the name of the winning rule, and a file's diagnostics with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from forgeplan_lsp.engine.diagnostic_family import RuleReport
from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.severities import Level
from forgeplan_lsp.engine.silencing import EVERY_VERDICT, read_levels
from forgeplan_lsp.engine.syntax.artifact import Artifact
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
    problems = detect_problems(FAMILIES, workspace, file, report)
    if isinstance(file, Artifact):
        return diagnose_verdict(workspace, file, settings, with_related=True) + problems
    return problems


def diagnose_closed_file(workspace: Workspace, file: File, settings: VerdictSettings) -> list[Problem]:
    """Return the problems that affect other files, plus verdicts if they are enabled for all files."""
    problems = detect_problems(WHILE_CLOSED, workspace, file)
    if isinstance(file, Artifact) and settings.whole_workspace:
        verdicts = diagnose_verdict(workspace, file, settings, with_related=False)
        return verdicts + detect_problems([rules.POLICIES], workspace, file) + problems
    return problems


def diagnose_verdict(
    workspace: Workspace, artifact: Artifact, settings: VerdictSettings, *, with_related: bool
) -> list[Problem]:
    verdict = find_shown_verdict(workspace, artifact)
    if verdict is None or verdict.winner is None:
        return []
    rule, levels = verdict.winner, read_levels(workspace, artifact)
    default_level: Level = settings.levels[rule.action]
    if not artifact.needs_evidence and default_level != "off":
        default_level = "hint"
    level = levels.get(rule.name.lower()) or levels.get(EVERY_VERDICT) or default_level
    if level == "off":
        return []
    message = f"{rule.action}: {describe_verdict(workspace, verdict)}"
    is_brief = settings.shown_in_hover and with_related  # the hover below it explains the score
    if artifact.is_evidence:
        describe = describe_lead_facts if is_brief else summarize_pack
        message = f"{describe(workspace, artifact)} {message}"
    elif not is_brief and rule.action != "EXPLOIT" and verdict.trust.r_eff < 1:
        message += f" {explain_limit(workspace, artifact)}"
    # Only for open files: a closed file's verdict is not published again when this warning changes.
    if with_related and workspace.unreadable_warning:
        message += f" {workspace.unreadable_warning}"
    # Above the hover, related places would push the rules out of sight. The hover links to them.
    related = tuple(_limits(workspace, verdict.trust)) if with_related and not is_brief else ()
    return [Problem(rule.name, message, artifact.id_span, related=related, severity=level)]


def _limits(workspace: Workspace, trust: Trust) -> Iterator[Related]:
    """Yield the cause of the score, then the dependencies that lead to it."""
    graph, limit = workspace.graph, trust.limit
    if limit.evidence and (trust.length or limit.cause == "evidence"):
        pack = graph[limit.evidence]
        message = f"{pack.id} scores {exact(limit.score)} ({describe_limit(workspace, limit)})"
        yield Related(pack, find_result_span(workspace, pack), message)
    elif limit.cause == "no-evidence" and trust.length:
        holder = graph[limit.holder]
        yield Related(holder, holder.id_span, f"{holder.id} has no usable evidence")
    for path, relation, cost in islice(trust.steps(), _STEPS_SHOWN):
        if path != limit.holder or limit.cause in ("evidence", "revisit"):
            penalty = f", link penalty {exact(cost)}" if cost else ""
            yield Related(graph[path], graph[path].id_span, f"Through {graph[path].id} ({relation}{penalty})")
