"""The operations check and rules."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from forgeplan_lsp.advice.explanations import lead, limit_sentence, limiting_path
from forgeplan_lsp.diagnostics.registry import file_faults
from forgeplan_lsp.editor.overview import Lead, foremost
from forgeplan_lsp.engine.checks.findings import CheckFailure, findings
from forgeplan_lsp.engine.formatting import exact
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.conditions import THRESHOLDS, ConditionJson, as_json
from forgeplan_lsp.engine.rules.config import Rule, Source
from forgeplan_lsp.engine.rules.verdict import Verdict, judge
from forgeplan_lsp.engine.score.quality import quality
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.vocabulary import BUCKETS, CONFIG_PATH, Bucket, unknown_name
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import (
    Argument,
    ArtifactParameters,
    Parameters,
    find,
    one_of,
    require_rules,
)
from forgeplan_lsp.operations.unreadable import unreadable_files

_SOURCES = ("config", "default")
_FALSE_ALARM = " It is only quoted or spoken of, so it gets no diagnostic."


class RulesParameters(Parameters):
    action: Annotated[str | None, Argument(choices=BUCKETS)] = Field(
        None, description=f"Only rules that give this bucket: {', '.join(BUCKETS)}."
    )
    name: str | None = Field(None, description="Only the rule with this name.")
    summary: bool = Field(False, description="Give only each rule's name, priority and action.")
    source: Annotated[str | None, Argument(choices=_SOURCES)] = Field(
        None, description="Only rules from this source: config or default."
    )


class RuleSummary(TypedDict):
    name: str
    priority: int
    action: Bucket


class WinningRule(RuleSummary):
    message: str


class UnmatchedRule(RuleSummary):
    reason: str


class FullRule(RuleSummary):
    condition: ConditionJson
    message: str
    source: Source


class FullPolicy(TypedDict):
    name: str
    severity: str
    condition: ConditionJson
    message: str


class Rules(TypedDict):
    """With `summary`, the rules are in brief and the optional keys are left out."""

    source_in_use: Source
    count: int
    rules: list[FullRule | RuleSummary]
    thresholds: NotRequired[dict[str, float]]
    depth_adjustments: NotRequired[dict[str, float]]
    has_config: NotRequired[bool]
    policies: NotRequired[list[FullPolicy]]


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


class FileFault(TypedDict):
    code: str
    severity: str
    line: int
    message: str


class Check(Lead):
    summary: str | None
    artifact: CheckedArtifact
    winning_rule: WinningRule | None
    matched: list[RuleSummary]
    unmatched: list[UnmatchedRule]
    thresholds: CheckThresholds
    score: Score
    findings: list[ContentFinding]
    title: str
    slug: str | None
    path: str
    phase: str
    limit: str
    problems: list[FileFault]
    unreadable_files: list[str]


def check(workspace: Workspace, artifact: Artifact, longest_chain: int | None = None) -> Check:
    require_rules(workspace)
    verdict, summary = judge(workspace, artifact), lead(workspace, artifact)
    message = summary if summary and artifact.retired else verdict.message
    return {
        "summary": summary,
        **foremost(workspace, artifact),
        "artifact": {
            "id": artifact.id,
            "kind": artifact.kind,
            "status": artifact.status,
            "depth": artifact.depth,
            "r_eff": verdict.trust.r_eff,
        },
        "winning_rule": {**_summary(verdict.winner), "message": message} if verdict.winner else None,
        "matched": [_summary(outcome.rule) for outcome in verdict.matched],
        "unmatched": [{**_summary(it.rule), "reason": verdict.reason(it)} for it in verdict.unmatched],
        "thresholds": _thresholds(verdict),
        "score": _score(workspace, verdict, longest_chain),
        "findings": [_finding(artifact, finding) for finding in findings(workspace, artifact)],
        "title": artifact.title,
        "slug": artifact.slug or None,
        "path": artifact.path,
        "phase": workspace.state(artifact).phase,
        "limit": limit_sentence(workspace, artifact),
        "problems": [
            _fault(artifact, it) for it in file_faults(workspace, artifact) if it.severity != "hint"
        ],
        "unreadable_files": unreadable_files(workspace),
    }


def rules(workspace: Workspace, wanted: RulesParameters) -> Rules:
    require_rules(workspace)
    chosen, fpf = _chosen_rules(workspace, wanted), workspace.config.fpf
    result: Rules = {
        "source_in_use": workspace.config.source,
        "count": len(chosen),
        "rules": [_summary(rule) if wanted.summary else _in_full(rule) for rule in chosen],
    }
    if not wanted.summary:
        result["thresholds"] = {name: getattr(fpf.thresholds, name) for name in THRESHOLDS}
        result["depth_adjustments"] = fpf.depth_adjustments.model_dump()
        result["has_config"] = CONFIG_PATH in workspace.files
        result["policies"] = [
            {"name": name, "severity": severity, "condition": as_json(condition), "message": message}
            for name, severity, condition, message, _ in workspace.config.policies
        ]
    return result


def _chosen_rules(workspace: Workspace, wanted: RulesParameters) -> list[Rule]:
    chosen = list(workspace.config.rules)
    if wanted.name is not None:
        names = [rule.name for rule in chosen]
        chosen = [rule for rule in chosen if rule.name.casefold() == wanted.name.strip().casefold()]
        if not chosen:
            raise Refusal(unknown_name("rule", wanted.name, names), "List the rules without a name.")
    if wanted.action is not None:
        action = one_of("action", wanted.action, BUCKETS)
        chosen = [rule for rule in chosen if rule.action == action]
    if wanted.source is not None:
        source = one_of("source", wanted.source, _SOURCES)
        chosen = [rule for rule in chosen if rule.source == source]
    return chosen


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
    parts, trust = quality(workspace, verdict.artifact), verdict.trust
    score: Score = {
        "link_count": parts.link_count,
        "formality": round(parts.formality, 6),
        "granularity": round(parts.granularity, 6),
        "reliability": round(parts.reliability, 6),
        "overall": round(parts.overall, 6),
        "limited_by": [workspace.graph[path].id for path in limiting_path(trust, longest_chain)],
    }
    if longest_chain and trust.length > longest_chain:
        score["limited_by_omitted"] = trust.length - longest_chain
    return score


def _finding(artifact: Artifact, finding: CheckFailure) -> ContentFinding:
    hit = finding.hit
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "line": artifact.text.line_of(hit.span.start) + 1,
        "message": hit.message + (_FALSE_ALARM if hit.false_alarm else ""),
        "false_alarm": hit.false_alarm,
    }


def _fault(artifact: Artifact, problem: Problem) -> FileFault:
    line = artifact.text.line_of(problem.span.start) + 1
    return {"code": problem.code, "severity": str(problem.severity), "line": line, "message": problem.message}


def _summary(rule: Rule) -> RuleSummary:
    return {"name": rule.name, "priority": rule.priority, "action": rule.action}


def _in_full(rule: Rule) -> FullRule:
    return {
        **_summary(rule),
        "condition": as_json(rule.condition),
        "message": rule.message,
        "source": rule.source,
    }


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="fpf_check",
        words="fpf check",
        summary="show which rule wins for an artifact, and why",
        guidance="Judge one artifact: its trust score (R_eff) and what limits it, the winning rule with its "
        "advice (EXPLORE, INVESTIGATE or EXPLOIT), why other rules did not match, and faults in its file. "
        "Call it before you build on an artifact, and after you edit one or its evidence.",
        parameters=ArtifactParameters,
        result=Check,
        run=lambda project, wanted: check(project.workspace, find(project.workspace, wanted.id)),
        is_local=True,
    ),
    Read(
        name="fpf_rules",
        words="fpf rules",
        summary="list the rules in force",
        guidance="List the rules in force, in priority order, with their conditions. "
        "Call it to understand a verdict, or before you edit the rules in .forgeplan/config.yaml.",
        parameters=RulesParameters,
        result=Rules,
        run=lambda project, wanted: rules(project.workspace, wanted),
        is_local=True,
    ),
)
