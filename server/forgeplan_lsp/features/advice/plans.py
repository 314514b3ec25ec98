"""Plans the steps that take an artifact to EXPLOIT. Each step is tried on a fork to compute its scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import exact, listing
from forgeplan_lsp.engine.pausable import Job
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.rules.conditions import list_comparisons
from forgeplan_lsp.engine.rules.verdict import Outcome, Verdict, judge, judge_pausably
from forgeplan_lsp.engine.rules.wording import explain_outcome
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.vocabulary import RANKS, Bucket
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import explain_limit
from forgeplan_lsp.features.advice.link_penalties import find_penalty_links
from forgeplan_lsp.features.advice.reach import find_reachable_exploit_rule
from forgeplan_lsp.features.advice.steps import (
    Step,
    choose_step_for_limit,
    choose_step_for_pack,
    list_open_requirements,
    list_phase_steps,
    list_renewal_steps,
    list_requirement_steps,
    make_evidence_step,
)

_STEPS_RANKED = 5
_STEPS_TRIED = 200
_MAX_PACKS_TO_SUGGEST = 5


class Stage(NamedTuple):
    step: Step
    r_eff: float  # after the step
    bucket: Bucket | None


class StepPlan(NamedTuple):
    stages: list[Stage]
    obstacle: str | None  # why the stages do not reach EXPLOIT, or None if they do
    evidence_may_help: bool = False  # whether other evidence might remove the obstacle


class Lift(NamedTuple):
    artifact: Artifact
    before: Bucket | None
    after: Bucket


class Leverage(NamedTuple):
    step: Step
    lifted: list[Lift]


@dataclass
class _Candidate:
    step: Step
    helps: list[tuple[Artifact, Bucket | None]] = field(default_factory=list)  # with their current buckets


def plan(workspace: Workspace, start: Verdict) -> Job[StepPlan]:
    """Try steps on a copy of the workspace, to find those that raise an artifact towards EXPLOIT."""
    if start.bucket == "EXPLOIT":
        return StepPlan([], None)
    trial = workspace.fork()
    stages, last = yield from _take_steps(trial, start.artifact.path)
    if last.bucket != "EXPLOIT" and len(stages) == limits.PLAN_STEPS:
        last = judge(trial, last.artifact, r_eff=trial.best_pack_score)  # the best case with more steps
        if last.bucket == "EXPLOIT":
            return StepPlan(
                stages,
                f"More steps are needed. Only the first {limits.PLAN_STEPS} are shown.",
            )
    stages = _up_to_last_gain(start, stages)
    if last.bucket == "EXPLOIT":
        return StepPlan(stages, None)
    if reachable := find_reachable_exploit_rule(trial, last):
        return StepPlan(stages, _explain_unmet_rule(trial, last, reachable), evidence_may_help=True)
    return StepPlan(stages, _obstacle(trial, last))


def find_first_step(workspace: Workspace, start: Verdict) -> Step | None:
    """Return only the first step, which is much faster than computing the whole plan."""
    return None if start.bucket == "EXPLOIT" else next(_steps_best_first(workspace, start), None)


def survey_workspace(workspace: Workspace) -> Job[list[Leverage]]:
    """Return the single steps that raise the most decisions to a higher bucket."""
    candidates = yield from _candidates(workspace)
    # A step can raise only the artifacts that it helps, so the steps that help the most are tried first.
    candidates.sort(key=lambda candidate: (-len(candidate.helps), candidate.step.target.status == "draft"))
    best: list[Leverage] = []
    for candidate in candidates[:_STEPS_TRIED]:
        if len(best) == _STEPS_RANKED and len(best[-1].lifted) >= len(candidate.helps):
            break
        lifted = yield from _lifted(workspace, candidate)
        if lifted:
            best.append(Leverage(candidate.step, lifted))
            best = sorted(best, key=lambda leverage: -len(leverage.lifted))[:_STEPS_RANKED]
    return best


def _candidates(workspace: Workspace) -> Job[list[_Candidate]]:
    by_step: dict[tuple[str, str, str], _Candidate] = {}
    penalized: list[Verdict] = []
    for_pack = cache(
        choose_step_for_pack
    )  # cached: one pack may limit thousands of artifacts, and lists them all
    for artifact in workspace.artifacts():
        yield
        if artifact.retired or not artifact.is_decision:
            continue
        verdict = judge(workspace, artifact)
        if verdict.bucket == "EXPLOIT":
            continue
        steps = [
            choose_step_for_limit(workspace, verdict, for_pack),
            *list_renewal_steps(workspace, verdict, for_pack),
        ]
        distinct = {(step.kind, step.target.path, step.facts.get("link", "")): step for step in steps if step}
        for key, step in distinct.items():
            candidate = by_step.setdefault(key, _Candidate(step))
            if step.kind != "change-link":
                candidate.helps.append((artifact, verdict.bucket))
        if verdict.trust.r_eff < verdict.trust.limit.score:
            penalized.append(verdict)
    # Changing a link helps every artifact that its penalty lowers, whatever that artifact's own step is.
    for verdict in penalized:
        yield
        for link in find_penalty_links(workspace, verdict.artifact, verdict.trust):
            if changing := by_step.get(("change-link", link.source.path, link.target.path)):
                changing.helps.append((verdict.artifact, verdict.bucket))
    return list(by_step.values())


def _lifted(workspace: Workspace, candidate: _Candidate) -> Job[list[Lift]]:
    trial, lifted = workspace.after(_change_of(candidate.step)), []
    for artifact, before in candidate.helps:
        yield
        changed = trial.graph[artifact.path]
        after = None if changed.retired else judge(trial, changed).bucket
        if after and RANKS[after] > RANKS[before]:
            lifted.append(Lift(artifact, before, after))
    return lifted


def _change_of(step: Step) -> Change:
    """Return the step's change, or an empty change if the file's layout cannot be edited automatically."""
    try:
        return step.change()
    except Refusal:
        return Change()


def _take_steps(trial: Workspace, path: str) -> Job[tuple[list[Stage], Verdict]]:
    stages: list[Stage] = []
    verdict = judge(trial, trial.graph[path])
    while verdict.bucket != "EXPLOIT" and len(stages) < limits.PLAN_STEPS:
        step = next(_steps_best_first(trial, verdict), None)
        if step is None:
            break
        if not trial.make(_change_of(step)):
            break
        verdict = yield from judge_pausably(trial, trial.graph[path])
        stages.append(Stage(step, verdict.trust.r_eff, verdict.bucket))
    return stages, verdict


def _steps_best_first(workspace: Workspace, verdict: Verdict) -> Iterator[Step]:
    artifact, used = verdict.artifact, workspace.config.fields_in_use
    renewing = list_renewal_steps(workspace, verdict, choose_step_for_pack)
    moving = list_phase_steps(workspace, artifact) if _may_depend_on_phase(workspace, verdict) else []
    for step in renewing + moving + list_requirement_steps(workspace, artifact):
        trial = workspace.after(_change_of(step))
        if judge(trial, trial.graph[artifact.path]).bucket == "EXPLOIT":
            yield step
    if raising := choose_step_for_limit(workspace, verdict, choose_step_for_pack):
        yield raising
    yield from renewing
    counts_packs = bool(used & {"evidence_count", "link_count", "has_evidence"}) and not artifact.is_evidence
    if counts_packs and len(workspace.scorer.own(artifact.path).evidence) < _MAX_PACKS_TO_SUGGEST:
        yield make_evidence_step(workspace, artifact)


def _may_depend_on_phase(workspace: Workspace, verdict: Verdict) -> bool:
    """Whether another phase alone could let an EXPLOIT rule win."""
    if "phase" not in workspace.config.fields_in_use:
        return False
    for rule, trace in verdict.matched + verdict.unmatched:
        if rule.action != "EXPLOIT":
            continue
        if trace.holds or any(test.field == "phase" for test in list_comparisons(rule.condition)):
            return True
    return False


def _up_to_last_gain(start: Verdict, stages: list[Stage]) -> list[Stage]:
    rank, r_eff, keep = RANKS[start.bucket], start.trust.r_eff, 0
    for count, stage in enumerate(stages, 1):
        if RANKS[stage.bucket] > rank or stage.r_eff > r_eff:
            rank, r_eff, keep = max(rank, RANKS[stage.bucket]), max(r_eff, stage.r_eff), count
    return stages[:keep]


def _explain_unmet_rule(workspace: Workspace, verdict: Verdict, exploit: Outcome) -> str:
    if exploit.trace.holds:
        why = _explain_outranking(verdict, exploit)
    else:
        why = f"{exploit.rule.name} {explain_outcome(exploit.trace, verdict.facts)}."
    if ids := list_open_requirements(workspace, verdict.artifact):
        why += f" There is no evidence for {listing(ids)}."
    return f"A higher score is not enough for EXPLOIT, but other evidence may be: {why}"


def _explain_outranking(verdict: Verdict, outranked: Outcome) -> str:
    winner = verdict.matched[0]
    return f"{winner.rule.name} wins over {outranked.rule.name} while {verdict.explanation(winner)}."


def _obstacle(workspace: Workspace, verdict: Verdict) -> str:
    limit, best = verdict.trust.limit, workspace.best_pack_score
    if limit.cause == "result" and limit.holder == verdict.artifact.path and limit.score < best:
        return (
            "More evidence cannot raise it to EXPLOIT, because a pack is scored by its own result. "
            "Record the follow-up work in a new pack, then mark this pack as superseded."
        )
    exploit_rules = [
        outcome for outcome in verdict.matched + verdict.unmatched if outcome.rule.action == "EXPLOIT"
    ]
    if not exploit_rules:
        why = "no enabled rule has the action EXPLOIT."
    elif exploit_rules[0].trace.holds:
        why = _explain_outranking(verdict, exploit_rules[0])
    else:
        outcome = exploit_rules[0]
        why = f"even in the best case, {outcome.rule.name} {explain_outcome(outcome.trace, verdict.facts)}."
        if verdict.facts.values.get("r_eff", verdict.trust.r_eff) < best:
            why += f" {explain_limit(workspace, verdict.artifact)}"
        elif best < 1:
            why += f" With your fpf.cl_penalties, no evidence scores more than {exact(best)}."
    return f"More evidence cannot raise it to EXPLOIT: {why}"
