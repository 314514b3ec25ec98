"""The operations check and rules."""

from forgeplan_lsp.editor.artifact_problems import artifact_problems
from forgeplan_lsp.editor.diagnostics import graded
from forgeplan_lsp.editor.overview import foremost
from forgeplan_lsp.engine.artifact import Artifact
from forgeplan_lsp.engine.checks.review import findings
from forgeplan_lsp.engine.conditions import THRESHOLDS, as_json
from forgeplan_lsp.engine.config import Rule
from forgeplan_lsp.engine.explain import lead, limit_sentence, limiting_path
from forgeplan_lsp.engine.quality import quality
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import exact
from forgeplan_lsp.engine.verdict import judge
from forgeplan_lsp.engine.vocabulary import BUCKETS, CONFIG_PATH, unknown_name
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.operations.parameters import SOURCES, Json, RulesParameters, one_of, require_rules

_UNREADABLE_SHOWN = 20
_FALSE_ALARM = " It is only quoted or spoken of, so it gets no diagnostic."


def check(workspace: Workspace, artifact: Artifact, longest_chain: int | None = None) -> Json:
    require_rules(workspace)
    verdict, text = judge(workspace, artifact), artifact.text
    trust, facts = verdict.trust, verdict.facts
    score: Json = {key: round(value, 6) for key, value in quality(workspace, artifact)._asdict().items()}
    score["limited_by"] = [workspace.graph[path].id for path in limiting_path(trust, longest_chain)]
    if longest_chain and trust.length > longest_chain:
        score["limited_by_omitted"] = trust.length - longest_chain
    problems = graded(workspace, artifact, artifact_problems(workspace, artifact))
    summary = lead(workspace, artifact)
    message = summary if artifact.retired else verdict.message
    return {
        "summary": summary,
        **foremost(workspace, artifact),
        "artifact": {key: facts[key] for key in ("id", "kind", "status", "depth", "r_eff")},
        "winning_rule": verdict.winner and _summary(verdict.winner) | {"message": message},
        "matched": [_summary(outcome.rule) for outcome in verdict.matched],
        "unmatched": [_summary(it.rule) | {"reason": verdict.reason(it)} for it in verdict.unmatched],
        "thresholds": {
            **{name: facts.threshold(name)[0] for name in THRESHOLDS},
            "depth_adjustment": f"+{exact(facts.threshold('exploit_reff')[1])} for {artifact.depth}",
        },
        "score": score,
        "findings": [
            {
                "rule": rule,
                "severity": severity,
                "line": text.line_of(hit.span.start) + 1,
                "message": hit.message + (_FALSE_ALARM if hit.false_alarm else ""),
                "false_alarm": hit.false_alarm,
            }
            for rule, severity, hit in findings(workspace, artifact)
        ],
        "title": artifact.title,
        "slug": artifact.slug or None,
        "path": artifact.path,
        "phase": facts["phase"],
        "limit": limit_sentence(workspace, artifact),
        "problems": [
            {
                "code": it.code,
                "severity": it.severity,
                "line": text.line_of(it.span.start) + 1,
                "message": it.message,
            }
            for it in problems
            if it.severity != "hint"
        ],
        "unreadable_files": sorted(workspace.unreadable)[:_UNREADABLE_SHOWN],
    }


def rules(workspace: Workspace, wanted: RulesParameters) -> Json:
    require_rules(workspace)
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
        source = one_of("source", wanted.source, SOURCES)
        chosen = [rule for rule in chosen if rule.source == source]
    described = [_summary(rule) if wanted.summary else _in_full(rule) for rule in chosen]
    result = {"source_in_use": workspace.config.source, "count": len(described), "rules": described}
    if wanted.summary:
        return result
    fpf = workspace.config.fpf
    return result | {
        "thresholds": {name: getattr(fpf.thresholds, name) for name in THRESHOLDS},
        "depth_adjustments": fpf.depth_adjustments.model_dump(),
        "has_config": CONFIG_PATH in workspace.files,
    }


def _summary(rule: Rule) -> Json:
    return {"name": rule.name, "priority": rule.priority, "action": rule.action}


def _in_full(rule: Rule) -> Json:
    return _summary(rule) | {
        "condition": as_json(rule.condition),
        "message": rule.message,
        "source": rule.source,
    }
