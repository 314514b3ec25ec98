"""The command `fpf check ID`: which rule wins for an artifact, and why."""

from collections.abc import Iterator
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.checks.findings import CheckFailure, is_waived_by_import, run_content_checks
from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.rules.conditions import list_comparisons
from forgeplan_lsp.engine.rules.verdict import Verdict, format_message, judge
from forgeplan_lsp.engine.score.quality import compute_quality
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import describe_lead_facts, find_limiting_path, limit_sentence
from forgeplan_lsp.features.advice.lead import Lead, list_lead_facts
from forgeplan_lsp.features.diagnostics.registry import find_file_problems
from forgeplan_lsp.features.diagnostics.score_warnings import list_unreadable_files
from forgeplan_lsp.features.verdict.commands.rules import RuleSummary, summarize_rule
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import (
    ArtifactParameters,
    find,
    require_rules,
)

_FALSE_ALARM = " The text only quotes or mentions it, so no diagnostic is shown."
_IMPORTED = " An imported record does not need it."


class WinningRule(RuleSummary):
    message: str


class UnmatchedRule(RuleSummary):
    reason: str


class ExplainedRule(RuleSummary):
    outcome: Literal["wins", "outranked", "unmatched"]
    explanation: str  # the reason in plain words
    message: str | None  # of an outranked rule


class CheckedArtifact(TypedDict):
    id: str
    kind: str
    status: str
    depth: str
    r_eff: float


class CheckThresholds(TypedDict):
    explore_reff: float
    investigate_reff: float
    exploit_reff: float
    depth_adjustment: str


class Score(TypedDict):
    link_count: int
    formality: float
    granularity: float
    reliability: float
    overall: float
    limited_by: list[str]
    limited_by_omitted: NotRequired[int]


class ContentFinding(TypedDict):
    rule: str
    severity: str
    line: int
    message: str
    false_alarm: bool


class FileProblem(TypedDict):
    code: str
    severity: str
    line: int
    message: str


class RuleCheck(Lead):
    summary: str | None
    artifact: CheckedArtifact
    winning_rule: WinningRule | None
    matched: list[RuleSummary]
    unmatched: list[UnmatchedRule]
    rules: list[ExplainedRule]
    thresholds: CheckThresholds
    exploit_threshold: float | None  # with the depth adjustment; null if no rule uses it
    score: Score
    findings: list[ContentFinding]
    title: str
    slug: str | None
    path: str
    phase: str
    phase_error: str | None  # why the state file cannot be read
    limit: str
    problems: list[FileProblem]
    unreadable_files: list[str]


def check(workspace: Workspace, artifact: Artifact, longest_chain: int | None = None) -> RuleCheck:
    require_rules(workspace)
    verdict, summary = judge(workspace, artifact), describe_lead_facts(workspace, artifact)
    message = summary if summary and artifact.retired else verdict.message
    return {
        "summary": summary,
        **list_lead_facts(workspace, artifact),
        "artifact": {
            "id": artifact.id,
            "kind": artifact.kind,
            "status": artifact.status,
            "depth": artifact.depth,
            "r_eff": verdict.trust.r_eff,
        },
        "winning_rule": {**summarize_rule(verdict.winner), "message": message} if verdict.winner else None,
        "matched": [summarize_rule(outcome.rule) for outcome in verdict.matched],
        "unmatched": [
            {**summarize_rule(outcome.rule), "reason": verdict.reason(outcome)}
            for outcome in verdict.unmatched
        ],
        "rules": list(_explained_rules(workspace, verdict)),
        "thresholds": _thresholds(verdict),
        "exploit_threshold": _exploit_threshold(workspace, verdict),
        "score": _score(workspace, verdict, longest_chain),
        "findings": [_finding(artifact, finding) for finding in run_content_checks(workspace, artifact)],
        "title": artifact.title,
        "slug": artifact.slug or None,
        "path": artifact.path,
        "phase": workspace.state(artifact).phase,
        "phase_error": workspace.state(artifact).error,
        "limit": limit_sentence(workspace, artifact),
        "problems": [
            _problem(artifact, problem)
            for problem in find_file_problems(workspace, artifact)
            if problem.severity != "hint"
        ],
        "unreadable_files": list_unreadable_files(workspace),
    }


def _explained_rules(workspace: Workspace, verdict: Verdict) -> Iterator[ExplainedRule]:
    for outcome in (*verdict.matched, *verdict.unmatched):
        rule = outcome.rule
        explained: ExplainedRule = {
            **summarize_rule(rule),
            "outcome": "wins" if rule is verdict.winner else "unmatched",
            "explanation": verdict.explanation(outcome),
            "message": None,
        }
        if outcome.trace.holds and rule is not verdict.winner:
            explained["outcome"], explained["message"] = "outranked", format_message(workspace, verdict, rule)
        yield explained


def _exploit_threshold(workspace: Workspace, verdict: Verdict) -> float | None:
    tests = (test for rule in workspace.config.rules for test in list_comparisons(rule.condition))
    is_used = any(test.value == "exploit_reff" for test in tests)
    return round(sum(verdict.facts.threshold("exploit_reff")), 9) if is_used else None


def _thresholds(verdict: Verdict) -> CheckThresholds:
    thresholds = verdict.facts.fpf.thresholds
    _, added = verdict.facts.threshold("exploit_reff")
    return {
        "explore_reff": thresholds.explore_reff,
        "investigate_reff": thresholds.investigate_reff,
        "exploit_reff": thresholds.exploit_reff,
        "depth_adjustment": f"+{exact(added)} for {verdict.artifact.depth}",
    }


def _score(workspace: Workspace, verdict: Verdict, longest_chain: int | None) -> Score:
    parts, trust = compute_quality(workspace, verdict.artifact), verdict.trust
    score: Score = {
        "link_count": parts.link_count,
        "formality": round(parts.formality, 6),
        "granularity": round(parts.granularity, 6),
        "reliability": round(parts.reliability, 6),
        "overall": round(parts.overall, 6),
        "limited_by": [workspace.graph[path].id for path in find_limiting_path(trust, longest_chain)],
    }
    if longest_chain and trust.length > longest_chain:
        score["limited_by_omitted"] = trust.length - longest_chain
    return score


def _finding(artifact: Artifact, finding: CheckFailure) -> ContentFinding:
    hit = finding.hit
    why_not_shown = _IMPORTED if is_waived_by_import(artifact, finding.rule) else _FALSE_ALARM
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "line": artifact.text.line_of(hit.span.start) + 1,
        "message": hit.message + (why_not_shown if hit.false_alarm else ""),
        "false_alarm": hit.false_alarm,
    }


def _problem(artifact: Artifact, problem: Problem) -> FileProblem:
    line = artifact.text.line_of(problem.span.start) + 1
    return {"code": problem.code, "severity": str(problem.severity), "line": line, "message": problem.message}


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="fpf_check",
        words="fpf check",
        summary="show which rule wins for an artifact, and why",
        guidance="Get an artifact's R_eff, what limits it, its winning rule and its problems.",
        parameters=ArtifactParameters,
        result=RuleCheck,
        run=lambda snapshot, params: check(snapshot.workspace, find(snapshot.workspace, params.id)),
        is_local=True,
    ),
)
