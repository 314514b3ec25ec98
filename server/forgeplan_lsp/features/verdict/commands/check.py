"""The command `fpf check ID`: which rule wins for an artifact, and why."""

from collections.abc import Iterator
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from forgeplan_lsp.engine.content.findings import ContentFailure, is_waived_by_import, run_content_checks
from forgeplan_lsp.engine.formatting import decimal, exact
from forgeplan_lsp.engine.rules.conditions import list_comparisons
from forgeplan_lsp.engine.rules.verdict import Verdict, format_message, judge
from forgeplan_lsp.engine.score.quality import compute_quality
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.vocabulary import (
    NO_PHASE,
    STATUSES,
    TERMS,
    UNREADABLE_PHASE,
)
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import (
    Lead,
    describe_lead_facts,
    describe_verdict,
    explain_limit,
    find_limiting_path,
    list_lead_facts,
)
from forgeplan_lsp.features.diagnostics.registry import find_file_problems
from forgeplan_lsp.features.diagnostics.score_warnings import list_unreadable_files
from forgeplan_lsp.features.verdict.commands.rules import RuleSummary, format_rule, summarize_rule
from forgeplan_lsp.operations.formatter import then_warnings
from forgeplan_lsp.operations.operation import Operation, Read
from forgeplan_lsp.operations.parameters import (
    ArtifactParameters,
    find,
    require_rules,
)
from forgeplan_lsp.operations.terminal import Part, Styled, Terminal, style_tag

_LIMITS_SHOWN = 8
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
    bucket_name: str | None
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
    limiting_pack: str | None  # the id of the evidence pack that lowers R_eff
    problems: list[FileProblem]
    unreadable_files: list[str]
    _next_action: str | None  # null for a pack or a retired artifact


def check(workspace: Workspace, artifact: Artifact, longest_chain: int | None = None) -> RuleCheck:
    require_rules(workspace)
    verdict, summary = judge(workspace, artifact), describe_lead_facts(workspace, artifact)
    message = summary if summary and artifact.retired else describe_verdict(workspace, verdict)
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
        "bucket_name": verdict.bucket_name,
        "thresholds": _thresholds(verdict),
        "exploit_threshold": _exploit_threshold(workspace, verdict),
        "score": _score(workspace, verdict, longest_chain),
        "findings": [_finding(artifact, finding) for finding in run_content_checks(workspace, artifact)],
        "title": artifact.title,
        "slug": artifact.slug or None,
        "path": artifact.path,
        "phase": workspace.state(artifact).phase,
        "phase_error": workspace.state(artifact).error,
        "limit": explain_limit(workspace, artifact),
        "limiting_pack": _find_limiting_pack(workspace, verdict),
        "problems": [
            _problem(artifact, problem)
            for problem in find_file_problems(workspace, artifact)
            if problem.severity != "hint"
        ],
        "unreadable_files": list_unreadable_files(workspace),
        "_next_action": _choose_next_action(verdict),
    }


def _choose_next_action(verdict: Verdict) -> str | None:
    artifact, name = verdict.artifact, verdict.artifact.handle
    if artifact.retired or artifact.is_evidence:
        return None
    steps = f"run `forgeplan-lsp next {name}`."
    if verdict.bucket == "INVESTIGATE" and artifact.is_decision:
        return f"For what to test, run `forgeplan-lsp reason {name}`. For the steps to EXPLOIT, {steps}"
    if verdict.bucket == "EXPLOIT" and artifact.status == "draft":
        return f"Run `forgeplan-lsp review {name}`, then `forgeplan-lsp activate {name}`."
    return f"For what to do next, {steps}"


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


def _find_limiting_pack(workspace: Workspace, verdict: Verdict) -> str | None:
    limit = verdict.trust.limit
    return workspace.graph[limit.evidence].id if limit.evidence and limit.score < 1 else None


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


def _finding(artifact: Artifact, finding: ContentFailure) -> ContentFinding:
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


def _print_check(out: Terminal, result: RuleCheck) -> None:
    out.line(Styled(result["artifact"]["id"], "bold"), "  ", result["title"])
    out.line()
    _print_headline(out, result)
    out.line()
    out.table([*_trust_rows(result), *_state_rows(result), *_quality_rows(result)], "")
    _print_rules(out, result)
    sections: dict[str, list[list[Part]]] = {
        "Problems": [_finding_row(problem, problem["code"]) for problem in result["problems"]],
        "Content checks": [_finding_row(finding, finding["rule"]) for finding in result["findings"]],
    }
    for title, table in sections.items():
        if table:
            out.heading(title)
            out.table(table)
    out.line()
    out.line(Styled(TERMS["R_eff"], "dim"))
    if result["result"] or result["limiting_pack"]:
        out.line(Styled(TERMS["pack"], "dim"))
    if result["_next_action"]:
        out.line(Styled(result["_next_action"], "dim"))


def _print_headline(out: Terminal, result: RuleCheck) -> None:
    winner = result["winning_rule"]
    if result["summary"]:
        out.line(Styled(result["summary"], "bold"))
    if result["retired"]:
        out.line("It has no verdict. The rules below show what would apply if it were not retired.")
    elif winner:
        is_pack, name = result["result"] is not None, result["bucket_name"]
        meaning = f" ({name.lower()})" if name and not is_pack else ""
        out.line(style_tag(winner["action"]), f"{meaning}  ", winner["message"])
    else:
        out.line("No rule matches.")


def _trust_rows(result: RuleCheck) -> Iterator[list[Part]]:
    artifact = result["artifact"]
    yield ["Trust (R_eff)", exact(artifact["r_eff"]), result["limit"]]
    chain = [artifact["id"], *result["score"]["limited_by"]]
    if len(chain) > 2:
        shown = chain if len(chain) <= _LIMITS_SHOWN else [*chain[: _LIMITS_SHOWN - 2], "…", chain[-1]]
        yield ["", "", " -> ".join(shown)]


def _state_rows(result: RuleCheck) -> Iterator[list[Part]]:
    artifact, phase = result["artifact"], UNREADABLE_PHASE if result["phase_error"] else result["phase"]
    yield ["Kind", artifact["kind"], ""]
    yield ["Status", artifact["status"], Styled(STATUSES.get(artifact["status"], ""), "dim")]
    stakes = "How much is at stake."
    if result["exploit_threshold"] is not None:
        stakes += f" At this depth, EXPLOIT needs R_eff {exact(result['exploit_threshold'])}."
    yield ["Depth", artifact["depth"], Styled(stakes, "dim")]
    yield ["Phase", "not set" if phase == NO_PHASE else phase, Styled(TERMS["phase"], "dim")]


def _quality_rows(result: RuleCheck) -> Iterator[list[Part]]:
    score = result["score"]
    yield [
        "Quality",
        decimal(score["overall"]),
        Styled("From 0 to 1. The geometric mean of these three:", "dim"),
    ]
    for name, value, meaning in (
        ("formality", score["formality"], "How well the text passes the content checks."),
        (
            "granularity",
            score["granularity"],
            "How detailed the text is: its sections, checklist and length.",
        ),
        ("reliability", score["reliability"], "R_eff, the number of links, and not being stale."),
    ):
        yield [f"  {name}", decimal(value), Styled(meaning, "dim")]


def _print_rules(out: Terminal, result: RuleCheck) -> None:
    sections = (
        ("Matched (the lowest priority number wins)", True),
        ("Not matched", False),
    )
    for title, is_matched in sections:
        rules = [rule for rule in result["rules"] if (rule["outcome"] != "unmatched") == is_matched]
        if rules:
            out.heading(title)
            header: list[Part] = [Styled(name, "dim") for name in ("PRIORITY", "RULE", "BUCKET", "WHY")]
            out.table([header, *(row for rule in rules for row in _rule_rows(rule))])


def _rule_rows(rule: ExplainedRule) -> Iterator[list[Part]]:
    prefix = "" if rule["outcome"] == "unmatched" else f"{rule['outcome']}: "
    yield [*format_rule(rule), prefix + rule["explanation"]]
    if rule["message"]:
        yield ["", "", "", Styled(rule["message"], "dim")]


def _finding_row(finding: FileProblem | ContentFinding, name: str) -> list[Part]:
    return [
        Styled(f"line {finding['line']}", "dim"),
        style_tag(finding["severity"]),
        name,
        finding["message"],
    ]


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="fpf_check",
        words="fpf check",
        summary="show which rule wins for an artifact, and why",
        guidance="Get the winning rule, R_eff, its limit, and problems.",
        parameters=ArtifactParameters,
        result=RuleCheck,
        output=then_warnings(_print_check),
        run=lambda snapshot, params: check(snapshot.workspace, find(snapshot.workspace, params.id)),
        is_local=True,
    ),
)
