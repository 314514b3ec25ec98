"""The hover on an artifact's header: a summary and one line for each rule, then the details.

VS Code's hover is about twelve lines high, and that includes the diagnostic above it. So the summary has
three lines besides the winning message, and everything that can wait comes after the rules.
"""

import re
from collections.abc import Iterator
from itertools import islice

from forgeplan_lsp.engine.content.findings import run_content_checks
from forgeplan_lsp.engine.content.table import MUST
from forgeplan_lsp.engine.formatting import clip, exact, listing, plural
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.requirements.coverage import (
    Coverage,
    compute_coverage,
    count_states,
    describe_counts,
)
from forgeplan_lsp.engine.rules.facts import fields_shown
from forgeplan_lsp.engine.rules.policies import find_violations
from forgeplan_lsp.engine.rules.verdict import Outcome, Verdict, format_message
from forgeplan_lsp.engine.score.trust import Trust
from forgeplan_lsp.engine.silencing import read_levels
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import NO_PHASE, TERMS
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import (
    describe_lead_facts,
    describe_limit,
    describe_verdict,
    explain_level,
    explain_limit,
    find_result_span,
    list_omissions,
)
from forgeplan_lsp.features.advice.forecast import Forecast, forecast_expiries
from forgeplan_lsp.features.advice.offers import make_step_call
from forgeplan_lsp.features.advice.plans import Stage, StepPlan, plan
from forgeplan_lsp.features.advice.steps import Step, choose_follow_up_step
from forgeplan_lsp.features.navigation.symbols import find_rule_place
from forgeplan_lsp.features.verify.evidence_basis import classify_basis, count_bases
from forgeplan_lsp.operations.markup import Markup

_MAX_ITEMS = 8
_STEPS_IN_SUMMARY = 2
_REQUIREMENTS_NAMED = 4
_LABEL_WIDTH = len("Not matched  ")
_REQUIREMENT_STATES = (
    "A requirement is checked if a passing check covers it, cited if a pack only mentions it, "
    "and open if it has no evidence. This does not change R_eff."
)
_ADI = "ADI (abduction, deduction, induction): list hypotheses, derive a prediction from each, and test it."


def build_verdict_card(
    workspace: Workspace, verdict: Verdict, markup: Markup, *, with_message: bool
) -> Job[str]:
    """`with_message` is false where the editor shows the verdict's diagnostic above the hover."""
    artifact = verdict.artifact
    steps = (yield from plan(workspace, verdict)) if artifact.needs_evidence else None
    coming = yield from forecast_expiries(workspace, verdict)
    coverage = compute_coverage(workspace, artifact) if artifact.is_decision else []
    terms = [
        TERMS["R_eff"],
        TERMS["pack"],
        *([_REQUIREMENT_STATES] if coverage else []),
        TERMS["phase"],
        _ADI,
    ]
    summary = markup.lines(
        _message(workspace, verdict, markup) if with_message else "",
        markup.text(workspace.unreadable_warning or ""),
        _pack_meaning(workspace, artifact, markup)
        if artifact.is_evidence
        else _score(workspace, verdict, markup),
        _next_step(workspace, verdict, steps, coverage, markup),
        " · ".join(filter(None, (_requirements(coverage, markup), _phase(workspace, artifact, markup)))),
    )
    return markup.paragraphs(
        summary,
        markup.lines(*_rules(workspace, verdict, markup)),
        markup.section("Violated policies", _violated_policies(workspace, artifact, markup)),
        markup.section("All steps", _list_long_plan(verdict, steps, markup)),
        markup.section("Why this score", _why(workspace, verdict, coming, markup)),
        _step_detail(steps, markup),
        markup.section(
            "Outranked rules (they match, but have a lower priority)", _outranked(workspace, verdict, markup)
        ),
        markup.section("Terms", map(markup.text, terms)),
    )


def format_name(artifact: Artifact, markup: Markup, width: int = 48, span: Span | None = None) -> str:
    link = markup.link(artifact.id, artifact, span or artifact.id_span)
    return f"{link} {markup.text(clip(artifact.title, width))}".rstrip()


def _message(workspace: Workspace, verdict: Verdict, markup: Markup) -> str:
    bucket = f"{verdict.bucket or 'No bucket'}:"
    if verdict.artifact.is_evidence:
        result = markup.bold(str(describe_lead_facts(workspace, verdict.artifact)))
        return f"{result} {bucket} {markup.text(describe_verdict(workspace, verdict))}"
    return f"{markup.bold(bucket)} {markup.text(describe_verdict(workspace, verdict))}"


def _pack_meaning(workspace: Workspace, pack: Artifact, markup: Markup) -> str:
    meaning = f"{classify_basis(workspace, pack).sentence} {explain_level(pack)}"
    if workspace.scorer.trust(pack.path).r_eff != workspace.pack_score(pack):
        meaning += f" {explain_limit(workspace, pack)}"
    return markup.text(meaning)


def _score(workspace: Workspace, verdict: Verdict, markup: Markup) -> str:
    is_in_message = verdict.winner and "r_eff" in fields_shown(verdict.winner.message)
    score = "" if is_in_message else f"Trust (R_eff) is {exact(verdict.trust.r_eff)}. "
    limit = _with_links(workspace, verdict.trust, explain_limit(workspace, verdict.artifact), markup)
    meaning = markup.bold(f"{verdict.bucket_name}.") + " " if verdict.bucket else ""
    return meaning + score + limit


def _with_links(workspace: Workspace, trust: Trust, sentence: str, markup: Markup) -> str:
    """Link the ids of the artifact and the pack that limit the score."""
    holder = workspace.graph[trust.limit.holder]
    links = {markup.text(holder.id): markup.link(holder.id, holder, holder.id_span)}
    if trust.limit.evidence:
        pack = workspace.graph[trust.limit.evidence]
        links[markup.text(pack.id)] = markup.link(pack.id, pack, find_result_span(workspace, pack))
    ids = re.compile(rf"(?<= )(?:{'|'.join(map(re.escape, links))})(?=[ ,.])")
    return ids.sub(lambda found: links[found[0]], markup.text(sentence))


def _next_step(
    workspace: Workspace, verdict: Verdict, steps: StepPlan | None, coverage: list[Coverage], markup: Markup
) -> str:
    artifact, label = verdict.artifact, markup.bold("Next:")
    if steps is None:
        return f"{label} nothing to fix"
    if not steps.stages and artifact.is_evidence and (step := choose_follow_up_step(workspace, artifact)):
        return f"{label} {_step_link(step, markup)}"
    if not steps.stages and not steps.obstacle:
        counts = "" if artifact.is_evidence else count_bases(workspace, artifact)
        advice = markup.text(_name_remaining_work(workspace, artifact, coverage))
        return f"{label} {advice}" + (f" · {markup.bold('Evidence:')} {counts}" if counts else "")
    if not steps.stages:
        if steps.evidence_may_help:
            return f"{label} add the evidence that the rules ask for (see below)"
        is_weak_pack = artifact.is_evidence and workspace.pack_score(artifact) < workspace.best_pack_score
        if is_weak_pack:
            return f"{label} record any follow-up in a new pack, then supersede this one"
        return f"{label} more evidence cannot raise it to EXPLOIT (see below)"
    if len(steps.stages) > _STEPS_IN_SUMMARY:
        first = _describe_step(steps.stages[0].step, markup)
        return f"{label} {first} (the first of {len(steps.stages)} steps, listed below)"
    titles = "; ".join(_describe_step(stage.step, markup) for stage in steps.stages)
    return f"{label} {titles} → {_promise(verdict, steps.stages)}"


def _name_remaining_work(workspace: Workspace, artifact: Artifact, coverage: list[Coverage]) -> str:
    """What is left to do when the score needs nothing."""
    if any(each.state == "open" for each in coverage):
        return "add evidence for the requirements that lack it"
    levels = read_levels(workspace, artifact)
    missing: list[str] = []
    for rule, severity, hit in run_content_checks(workspace, artifact):
        if severity == MUST and not hit.false_alarm and levels.get(rule) != "off":
            missing += hit.missing_sections
    return f"add the missing sections ({listing(dict.fromkeys(missing), 2)})" if missing else "nothing to fix"


def _list_long_plan(verdict: Verdict, steps: StepPlan | None, markup: Markup) -> Iterator[str]:
    if steps and len(steps.stages) > _STEPS_IN_SUMMARY:
        *earlier, last = (_describe_step(stage.step, markup) for stage in steps.stages)
        yield from earlier
        yield f"{last} → {_promise(verdict, steps.stages)}"


def _promise(verdict: Verdict, stages: list[Stage]) -> str:
    last = stages[-1]
    goal = "trust" if last.bucket in (None, verdict.bucket) else last.bucket
    tests = sum(stage.step.assumes_support for stage in stages)
    condition = {0: "", 1: " if it passes"}.get(tests, " if the tests pass")
    return f"{goal} {exact(last.r_eff)}{condition}"


def _describe_step(step: Step, markup: Markup) -> str:
    """Name all that the step's predicted score depends on."""
    link = _step_link(step, markup)
    if step.retires is None or step.kind == "verify" or "by" in step.facts:
        return link
    return f"{link}, then supersede {'it' if step.retires is step.target else markup.text(step.retires.id)}"


def _requirements(coverage: list[Coverage], markup: Markup) -> str:
    if not coverage:
        return ""
    counts = describe_counts(count_states(coverage))
    lacking = listing((each.requirement.id for each in coverage if each.state == "open"), _REQUIREMENTS_NAMED)
    names = f" (no evidence for {lacking})" if lacking else ""
    return f"{markup.bold('Requirements:')} {markup.text(counts + names)}"


def _phase(workspace: Workspace, artifact: Artifact, markup: Markup) -> str:
    state = workspace.state(artifact)
    phase = "not set" if state.phase == NO_PHASE else state.phase
    if state.error:
        phase = "not known, because its state file cannot be read"
    return f"{markup.bold('Phase:')} {markup.text(phase)}"


def _step_link(step: Step, markup: Markup) -> str:
    title = step.short_title or step.title
    return markup.action(title, make_step_call(step)) or markup.link(title, step.target, step.target.id_span)


def _step_detail(steps: StepPlan | None, markup: Markup) -> str:
    if steps is None:
        return ""
    first = [stage.step for stage in steps.stages[:1]]
    link_changes = [stage.step for stage in steps.stages if stage.step.kind == "change-link"]
    details = dict.fromkeys(step.detail for step in first + link_changes[:1])
    detail = " ".join(filter(None, (*details, steps.obstacle)))
    return f"{markup.bold('About the next step:')} {markup.text(detail)}" if detail else ""


def _rules(workspace: Workspace, verdict: Verdict, markup: Markup) -> Iterator[str]:
    def describe(outcome: Outcome) -> str:
        rule = outcome.rule
        name = markup.link(rule.name, *find_rule_place(workspace, rule))
        if rule is verdict.winner:
            name += f" {markup.bold('wins')}"
        elif outcome.trace.holds and not rule.name.upper().endswith(f"_{rule.action}"):
            name += f" ({rule.action})"
        return f"{'✓' if outcome.trace.holds else '·'} {name}: {markup.text(verdict.explanation(outcome))}"

    # The built-in rules come first, so that a long list of custom rules cannot push them out of view.
    unmatched = sorted(verdict.unmatched, key=lambda outcome: outcome.rule.source == "config")
    yield from markup.labelled("Matched", map(describe, verdict.matched), _LABEL_WIDTH)
    yield from markup.labelled("Not matched", map(describe, unmatched), _LABEL_WIDTH)


def _outranked(workspace: Workspace, verdict: Verdict, markup: Markup) -> Iterator[str]:
    for rule, _ in verdict.matched[1:]:
        yield markup.text(f"{rule.name}: {format_message(workspace, verdict, rule)}")


def _violated_policies(workspace: Workspace, artifact: Artifact, markup: Markup) -> Iterator[str]:
    for name, violation in find_violations(workspace, artifact).items():
        yield f"{markup.link(name, workspace.config, violation.policy.span)}: {markup.text(violation.reason)}"


def _why(workspace: Workspace, verdict: Verdict, coming: Forecast | None, markup: Markup) -> Iterator[str]:
    yield from _chain(workspace, verdict.trust, markup)
    if evidence := _evidence(workspace, verdict.artifact, markup):
        yield f"Evidence: {evidence}"
    omitted = list_omissions(workspace, verdict.artifact)
    for other, _, why in omitted[:_MAX_ITEMS]:
        yield f"Not counted: {format_name(other, markup)} ({why})"
    if omitted[_MAX_ITEMS:]:
        yield f"Not counted: {len(omitted) - _MAX_ITEMS} more"
    if coming:
        name = markup.link(coming.pack.id, coming.pack, coming.pack.id_span)
        bucket = coming.bucket or "unmatched"
        yield f"After {coming.moment:%Y-%m-%d}, when {name} expires, the bucket becomes {bucket}"


def _evidence(workspace: Workspace, artifact: Artifact, markup: Markup) -> str:
    paths = () if artifact.is_evidence else workspace.scorer.own(artifact.path).evidence
    packs = [workspace.graph[path] for path in paths[:_MAX_ITEMS]]
    labels = [
        f"{markup.link(pack.id, pack, pack.id_span)} ({classify_basis(workspace, pack).label})"
        for pack in packs
    ]
    return ", ".join(labels) + (f" and {len(paths) - _MAX_ITEMS} more" if paths[_MAX_ITEMS:] else "")


def _chain(workspace: Workspace, trust: Trust, markup: Markup) -> Iterator[str]:
    graph, limit = workspace.graph, trust.limit
    for path, relation, cost in islice(trust.steps(), _MAX_ITEMS):
        penalty = f"link penalty {exact(cost)}" if cost else "no link penalty"
        yield f"{relation} {format_name(graph[path], markup)}: {penalty}"
    if trust.length > _MAX_ITEMS:
        holder = format_name(graph[limit.holder], markup)
        yield f"{plural(trust.length - _MAX_ITEMS, 'more link')}, to {holder}"
    if limit.evidence:
        pack = graph[limit.evidence]
        result = f"scores {exact(limit.score)} ({describe_limit(workspace, limit)})"
        if limit.cause == "evidence":
            name = format_name(pack, markup, span=find_result_span(workspace, pack))
            yield f"weakest evidence {name}: {result}"
        else:
            yield f"{markup.text(pack.id)} is an evidence pack, and {result}"
    elif limit.cause == "no-evidence" and graph[limit.holder].is_evidence:
        yield f"{markup.text(graph[limit.holder].id)} is linked only to retired packs, so it scores 0.00"
    elif limit.cause == "no-evidence":
        yield f"{markup.text(graph[limit.holder].id)} has no evidence that counts, so it scores 0.00"
    else:
        yield f"{markup.text(graph[limit.holder].id)} is reached twice, and counts only the first time"
