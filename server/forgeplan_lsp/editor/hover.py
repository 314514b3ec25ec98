"""The hover: an artifact's full verdict, or a summary where another file mentions it."""

from collections.abc import Iterator
from itertools import islice

from forgeplan_lsp.advice.explanations import (
    describe_limit,
    lead,
    limit_sentence,
    omissions,
    own_result,
    result_span,
)
from forgeplan_lsp.advice.forecast import Forecast, forecast
from forgeplan_lsp.advice.plans import plan
from forgeplan_lsp.diagnostics.verdicts import VerdictSettings, verdict_problems
from forgeplan_lsp.editor.config_context import config_help
from forgeplan_lsp.editor.markup import Markup
from forgeplan_lsp.editor.navigation import is_header, mention_at, rule_place
from forgeplan_lsp.editor.near_misses import near_misses
from forgeplan_lsp.editor.offers import taking
from forgeplan_lsp.engine.formatting import clip, exact, plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.rules.config import Rule
from forgeplan_lsp.engine.rules.policies import violations_of
from forgeplan_lsp.engine.rules.verdict import Outcome, Verdict, shown_verdict
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace

_MAX_ITEMS = 8


def hover(
    workspace: Workspace, file: File, offset: int, markup: Markup, settings: VerdictSettings
) -> Job[tuple[str, Span] | None]:
    if file.path == CONFIG_PATH:
        found = config_help(workspace.config, file.text, offset)
        if found is None:
            return None
        return markup.paragraphs(markup.bold(found.name), markup.text(found.about)), found.span
    mention = mention_at(workspace, file, offset)
    if isinstance(file, Artifact) and is_header(file, offset):
        on_link = mention and any(link.span.holds(offset) for link in file.links)
        if not on_link:
            diagnostic_text = _verdict_diagnostic(workspace, file, offset, settings)
            return (yield from _full(workspace, file, markup, diagnostic_text)), file.text.line_span(offset)
    if mention is None:
        return None
    return in_brief(workspace, mention.targets, markup), mention.span


def in_brief(workspace: Workspace, artifacts: list[Artifact], markup: Markup) -> str:
    briefs = (_brief(workspace, artifact, markup) for artifact in artifacts[:_MAX_ITEMS])
    return markup.paragraphs(*briefs, markup.text(workspace.unreadable_warning or ""))


def _headline(workspace: Workspace, artifact: Artifact, verdict: Verdict | None, markup: Markup) -> str:
    if verdict is None:
        why = lead(workspace, artifact) if artifact.retired else workspace.config_error
        return markup.text(f"No verdict: {why}")
    score = f"R_eff {exact(verdict.trust.r_eff)} · phase {workspace.state(artifact).phase}"
    if artifact.is_evidence:
        return f"{markup.bold(own_result(workspace, artifact))} · {verdict.bucket or 'No bucket'} · {score}"
    return f"{markup.bold(verdict.bucket or 'No bucket')} · {score}"


def _brief(workspace: Workspace, artifact: Artifact, markup: Markup) -> str:
    verdict = shown_verdict(workspace, artifact)
    return markup.paragraphs(
        _named(artifact, markup, 200),
        markup.text(f"{artifact.kind}, {artifact.status}, {artifact.depth}"),
        _headline(workspace, artifact, verdict, markup),
        markup.text(limit_sentence(workspace, artifact)) if verdict else "",
    )


def _full(workspace: Workspace, artifact: Artifact, markup: Markup, diagnostic_text: str) -> Job[str]:
    """Starts with a summary, because VS Code shows only one paragraph below a diagnostic."""
    verdict = shown_verdict(workspace, artifact)
    headline = _headline(workspace, artifact, verdict, markup)
    if verdict is None:
        return headline
    next_step, step_detail = yield from _next_step(workspace, verdict, markup)
    coming = yield from forecast(workspace, verdict)

    def rule_link(rule: Rule) -> str:
        return markup.link(rule.name, *rule_place(workspace, rule))

    def rule_line(rule: Rule) -> str:
        return f"{rule_link(rule)} ({rule.action}, {rule.priority})"

    def reason(outcome: Outcome) -> str:
        return markup.text(verdict.reason(outcome))

    matched = [rule_line(outcome.rule) for outcome in verdict.matched]
    if verdict.winner:
        headline += f" · {rule_link(verdict.winner)} wins"
        matched[0] += f" {markup.bold('wins')}"
    message = _message(workspace, verdict)
    warning = markup.text(workspace.unreadable_warning or "")
    misses = (
        f"{markup.bold(f'Not {miss.rule.action}:')} {rule_link(miss.rule)} fails because {reason(miss)}"
        for miss in near_misses(verdict)
    )
    return markup.paragraphs(
        markup.lines(
            headline, warning, "" if message in diagnostic_text else markup.text(message), next_step, *misses
        ),
        markup.section("Violated policies", _violated_policies(workspace, artifact, markup)),
        markup.section("Matched rules", matched),
        markup.section(
            "Unmatched rules", (f"{rule_line(miss.rule)}: {reason(miss)}" for miss in verdict.unmatched)
        ),
        markup.section("Why this score", _why(workspace, verdict, coming, markup)),
        step_detail,
    )


def _violated_policies(workspace: Workspace, artifact: Artifact, markup: Markup) -> Iterator[str]:
    for name, violation in violations_of(workspace, artifact).items():
        yield f"{markup.link(name, workspace.config, violation.policy.span)}: {markup.text(violation.reason)}"


def _verdict_diagnostic(
    workspace: Workspace, artifact: Artifact, offset: int, settings: VerdictSettings
) -> str:
    """Returns the verdict diagnostic's text if it is at this offset. The editor shows it above the hover."""
    problems = verdict_problems(workspace, artifact, settings, with_related=False)
    return next((problem.message for problem in problems if problem.span.holds(offset)), "")


def _message(workspace: Workspace, verdict: Verdict) -> str:
    artifact = verdict.artifact
    is_limited_by_others = artifact.is_evidence and verdict.trust.r_eff != workspace.pack_score(artifact)
    return limit_sentence(workspace, artifact) if is_limited_by_others else verdict.message


def _named(artifact: Artifact, markup: Markup, width: int = 48, span: Span | None = None) -> str:
    link = markup.link(artifact.id, artifact, span or artifact.id_span)
    return f"{link} {markup.text(clip(artifact.title, width))}".rstrip()


def _next_step(workspace: Workspace, verdict: Verdict, markup: Markup) -> Job[tuple[str, str]]:
    """Returns a line for the summary, and a paragraph with details."""
    if not verdict.artifact.needs_evidence:
        return markup.text(f"A {verdict.artifact.kind} does not need evidence."), ""
    stages, obstacle = yield from plan(workspace, verdict)
    if not stages:
        return markup.text(obstacle or ""), ""
    step, last = stages[0].step, stages[-1]
    if len(stages) == 1:
        label, outcome = "Next:", "Result:"
    else:
        label, outcome = f"Next (1 of {len(stages)}):", "After all steps:"
    outcome += f" R_eff {exact(last.r_eff)}"
    outcome += f" and {last.bucket}." if last.bucket else "."
    title = markup.action(step.title, taking(step)) or markup.link(
        step.title, step.target, step.target.id_span
    )
    detail = " ".join(filter(None, (step.detail, obstacle)))
    return (
        f"{markup.bold(label)} {title}. {markup.text(outcome)}",
        f"{markup.bold('About the next step:')} {markup.text(detail)}" if detail else "",
    )


def _why(workspace: Workspace, verdict: Verdict, coming: Forecast | None, markup: Markup) -> Iterator[str]:
    yield from _chain(workspace, verdict.trust, markup)
    omitted = omissions(workspace, verdict.artifact)
    for other, _, why in omitted[:_MAX_ITEMS]:
        yield f"Not counted: {_named(other, markup)} ({why})"
    if omitted[_MAX_ITEMS:]:
        yield f"Not counted: {len(omitted) - _MAX_ITEMS} more"
    if coming:
        name = markup.link(coming.pack.id, coming.pack, coming.pack.id_span)
        bucket = coming.bucket or "unmatched"
        yield f"After {coming.moment:%Y-%m-%d}, when {name} expires, the bucket becomes {bucket}"


def _chain(workspace: Workspace, trust: Trust, markup: Markup) -> Iterator[str]:
    graph, limit = workspace.graph, trust.limit
    for path, relation, cost in islice(trust.steps(), _MAX_ITEMS):
        penalty = f"link penalty {exact(cost)}" if cost else "no link penalty"
        yield f"{relation} {_named(graph[path], markup)}: {penalty}"
    if trust.length > _MAX_ITEMS:
        yield f"{plural(trust.length - _MAX_ITEMS, 'more link')}, to {_named(graph[limit.holder], markup)}"
    if limit.evidence:
        pack = graph[limit.evidence]
        result = f"scores {exact(limit.score)} ({describe_limit(workspace, limit)})"
        if limit.cause == "evidence":
            yield f"weakest evidence {_named(pack, markup, span=result_span(workspace, pack))}: {result}"
        else:
            yield f"{markup.text(pack.id)} is an evidence pack, and {result}"
    elif limit.cause == "no-evidence" and graph[limit.holder].is_evidence:
        yield f"{markup.text(graph[limit.holder].id)} is linked only to retired packs, so it scores 0.00"
    elif limit.cause == "no-evidence":
        yield f"{markup.text(graph[limit.holder].id)} has no evidence that counts, so it scores 0.00"
    else:
        yield "that artifact was already counted on another path, so here it scores 1.00"
